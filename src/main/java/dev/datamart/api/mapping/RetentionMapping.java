package dev.datamart.api.mapping;

import dev.datamart.api.spec.DefaultRetentionSpec;
import dev.datamart.api.spec.RetentionSpec;
import dev.datamart.api.validation.Durations;
import dev.datamart.api.validation.Limits;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.Schedule;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks retention rules and fills in their defaults. */
public final class RetentionMapping {

    private RetentionMapping() {}

    static List<RetentionRule> toRules(@Nullable List<RetentionSpec> specs, List<String> datasources) {
        Field field = Field.SPEC.child("retention");
        List<RetentionRule> rules = field.list(specs, Limits.DATASOURCES, (at, spec) -> toRule(at, spec, datasources));
        field.distinct(rules, ".datasource", RetentionRule::datasource);
        return rules;
    }

    /** Returns the rule that a Datasource gives to its tables. */
    public static Optional<RetentionRule> toDefaultRule(String datasource, @Nullable DefaultRetentionSpec spec) {
        return Optional.ofNullable(spec)
                .map(given -> new RetentionSpec(
                        datasource,
                        given.coolAfter(),
                        given.coolTo(),
                        given.deleteAfter(),
                        given.schedule(),
                        null,
                        null))
                .map(rule -> toRule(Field.SPEC.child("retention"), rule, List.of(datasource)));
    }

    private static RetentionRule toRule(Field field, RetentionSpec spec, List<String> datasources) {
        String datasource = field.child("datasource").resourceName(spec.datasource());
        field.child("datasource")
                .check(
                        datasources.contains(datasource),
                        "the table is not on '" + datasource + "': name one of spec.datasources");
        Duration coolAfter = age(field.child("coolAfter"), spec.coolAfter());
        Duration deleteAfter = age(field.child("deleteAfter"), spec.deleteAfter());
        field.check(coolAfter != null || deleteAfter != null, RetentionSpec.IDLE);
        field.child("coolTo").check(coolAfter != null || spec.coolTo() == null, RetentionSpec.NEVER_COOLS);
        field.child("deleteAfter")
                .check(
                        coolAfter == null || deleteAfter == null || deleteAfter.compareTo(coolAfter) > 0,
                        "would delete versions before they cool: make it longer than coolAfter, or remove one of"
                                + " the two");
        return new RetentionRule(
                datasource,
                coolAfter,
                field.child("coolTo").resourceName(Objects.requireNonNullElse(spec.coolTo(), datasource)),
                deleteAfter,
                spec.schedule() == null
                        ? RetentionSpec.HOURLY
                        : field.child("schedule").parsed(spec.schedule(), Limits.SCHEDULE, Schedule::parse),
                field.child("batchSize").number(spec.batchSize(), 1, Limits.BATCH_SIZE, RetentionSpec.BATCH_SIZE),
                spec.legacyClosedBefore() == null
                        ? null
                        : field.child("legacyClosedBefore")
                                .parsed(spec.legacyClosedBefore(), Limits.WORD, RetentionMapping::time));
    }

    private static @Nullable Duration age(Field field, @Nullable String text) {
        return text == null ? null : field.parsed(text, Limits.WORD, Durations::parseAge);
    }

    private static Instant time(String text) {
        LogicalType type = LogicalType.of(LogicalType.Kind.TIMESTAMPTZ);
        return Instant.EPOCH.plus(Values.toEpoch(type, Values.canonical(type, text)), ChronoUnit.MICROS);
    }
}
