package dev.datamart.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** The latest run of one retention rule. */
@ApiObject
public record RetentionState(
        @Required @JsonPropertyDescription("The datasource that the rule is for.")
        String datasource,

        @JsonPropertyDescription("When the last run that finished began, in RFC 3339.") @Nullable
        String lastRun,

        @JsonPropertyDescription("When the next run is due.") @Nullable
        String nextRun,

        @JsonPropertyDescription("Versions that the latest run moved to the cold table; so far, while it is under way.")
        long cooledRows,

        @JsonPropertyDescription("Versions that the latest run deleted for good, hot or cold.")
        long deletedRows,

        @JsonPropertyDescription(
                "Cold versions that the latest run brought back, since they are younger than coolAfter.")
        long restoredRows,

        @JsonPropertyDescription("Cold versions that the latest run took from another datasource to coolTo.")
        long movedRows,

        @JsonPropertyDescription("Closed versions that stay because they have no time. See legacyClosedBefore.")
        long unknownAgeRows) {}
