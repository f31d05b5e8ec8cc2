package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Durations;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Syntax;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** A retention rule as a manifest declares it. */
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
public record RetentionSpec(
        @Required
        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.RESOURCE_NAME_FORM)
        @JsonPropertyDescription("The one of spec.datasources whose history the rule is for.")
        @Nullable
        String datasource,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription("The age, such as 90d, at which a closed version moves to the cold table. A longer one"
                + " brings versions back. Default: never.")
        @Nullable
        String coolAfter,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.RESOURCE_NAME_FORM)
        @JsonPropertyDescription(
                "The PostgreSQL, Greenplum or S3 Datasource that holds the cold table. Another one gets the versions that are cold already. Default: the rule's own datasource.")
        @Nullable
        String coolTo,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription(
                "The age, such as 5y, at which a closed version is deleted for good, hot or cold. Must be"
                        + " above coolAfter. Default: never.")
        @Nullable
        String deleteAfter,

        @Size(max = Limits.SCHEDULE)
        @JsonPropertyDescription(
                "When the rule runs: five cron fields, in UTC. Default: \"" + RetentionSpec.HOURLY + "\", every hour.")
        @Nullable
        String schedule,

        @Min(1)
        @Max(Limits.BATCH_SIZE)
        @JsonPropertyDescription(
                "The most rows that one transaction moves or deletes. Default: " + RetentionSpec.BATCH_SIZE + ".")
        @Nullable
        Long batchSize,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription("A time, such as 2024-01-31T00:00:00Z, from which to age versions that older Prostore"
                + " closed with a counter instead of a time. Default: such versions stay.")
        @Nullable
        String legacyClosedBefore) {
    public static final String HOURLY = "0 * * * *";
    public static final int BATCH_SIZE = 50_000;
    public static final String IDLE = "the rule does nothing: set coolAfter, deleteAfter or both";
    public static final String NEVER_COOLS = "has no effect without coolAfter: set that, or remove coolTo";
}
