package dev.datamart.model;

import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.UUID;

/** A default that differs from row to row. Dates and times without a zone are those of UTC. */
public enum DefaultFunction {
    NOW,
    TODAY,
    RANDOM_UUID;

    /** The one function that gives values of this type, if any does. */
    public static Optional<DefaultFunction> of(LogicalType type) {
        return Optional.ofNullable(
                switch (type.kind()) {
                    case TIME, TIMESTAMP, TIMESTAMPTZ -> NOW;
                    case DATE -> TODAY;
                    case UUID -> RANDOM_UUID;
                    default -> null;
                });
    }

    /** In the form of {@link Values}. A native type may keep no fractions, so its column gets whole seconds. */
    public String value(Column column, Instant now) {
        long micros = ChronoUnit.MICROS.between(
                Instant.EPOCH, column.nativeTypes().isEmpty() ? now : now.truncatedTo(ChronoUnit.SECONDS));
        LogicalType type = column.type();
        return switch (this) {
            case NOW -> Values.ofEpoch(type, type.isTimestamp() ? micros : micros % Values.MICROS_PER_DAY);
            case TODAY -> Values.ofEpoch(type, micros / Values.MICROS_PER_DAY);
            case RANDOM_UUID -> UUID.randomUUID().toString();
        };
    }
}
