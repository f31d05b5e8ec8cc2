package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Durations;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Syntax;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The retention rule that a Datasource gives to its tables. */
@ApiObject
@ValidationRule(value = "has(self.coolAfter) || has(self.deleteAfter)", message = RetentionSpec.IDLE)
@ValidationRule(
        value = "has(self.coolAfter) || !has(self.coolTo)",
        fieldPath = ".coolTo",
        message = RetentionSpec.NEVER_COOLS)
@ValidationRule(
        value = "!has(self.coolAfter) || self.coolAfter.matches('" + Durations.AGE_FORM + "')",
        fieldPath = ".coolAfter",
        message = Durations.AGE_FIX)
@ValidationRule(
        value = "!has(self.deleteAfter) || self.deleteAfter.matches('" + Durations.AGE_FORM + "')",
        fieldPath = ".deleteAfter",
        message = Durations.AGE_FIX)
public record DefaultRetentionSpec(
        @Size(max = Limits.WORD) @JsonPropertyDescription("As in a table's rule. Default: never.") @Nullable
        String coolAfter,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.RESOURCE_NAME_FORM)
        @JsonPropertyDescription("As in a table's rule. Default: this Datasource.")
        @Nullable
        String coolTo,

        @Size(max = Limits.WORD) @JsonPropertyDescription("As in a table's rule. Default: never.") @Nullable
        String deleteAfter,

        @Size(max = Limits.SCHEDULE) @JsonPropertyDescription("As in a table's rule. Default: every hour.") @Nullable
        String schedule) {}
