package dev.datamart.model;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What happens to the closed versions in one datasource as they age.
 *
 * @param coolTo already defaulted to {@code datasource}; meaningless without {@code coolAfter}
 * @param schedule five cron fields, in UTC
 */
public record RetentionRule(
        String datasource,
        @Nullable Duration coolAfter,
        String coolTo,
        @Nullable Duration deleteAfter,
        String schedule,
        int batchSize,
        @Nullable Instant legacyClosedBefore) {

    public boolean cools() {
        return coolAfter != null;
    }
}
