package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Syntax;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Native partitions by a date or time. */
@ApiObject
public record PartitionSpec(
        @Required
        @Size(max = Limits.IDENTIFIER)
        @Pattern(Syntax.IDENTIFIER_FORM)
        @JsonPropertyDescription(
                "A DATE, TIMESTAMP or TIMESTAMPTZ column that is not nullable. It need not be in the key.")
        @Nullable
        String column,

        @Required
        @Size(max = Limits.WORD)
        @JsonPropertyDescription(
                "How long a partition is: day, week, month or year. Weeks start on Monday, and days in UTC.")
        @Nullable
        String every) {}
