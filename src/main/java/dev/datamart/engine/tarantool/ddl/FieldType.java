package dev.datamart.engine.tarantool.ddl;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.datamart.model.Column;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A field's type with the logical type that its format notes, if any. As a physical type: {@code integer/DATE}. */
public record FieldType(
        String type, @JsonProperty("logical_type") @Nullable String logicalType) {
    public static FieldType of(LogicalType logical) {
        String type = switch (logical.kind()) {
            case BOOLEAN -> "boolean";
            case ARRAY -> "array";
            case SMALLINT, INT32, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> "integer";
            case FLOAT, DOUBLE -> "number";
            case VARCHAR, UUID, JSON -> "string";
            case DECIMAL -> "decimal";
            case BYTES -> "varbinary";
        };
        return new FieldType(type, logical.toString());
    }

    public static FieldType of(Column column) {
        FieldType plain = of(column.type());
        return new FieldType(
                column.nativeType(Dbms.TARANTOOL)
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .orElse(plain.type),
                plain.logicalType);
    }

    public static FieldType parse(String physical) {
        String[] parts = physical.split("/", 2);
        return new FieldType(parts[0], parts.length == 1 ? null : parts[1]);
    }

    FieldType noting(LogicalType logical) {
        return new FieldType(type, logical.toString());
    }

    boolean stores(LogicalType logical) {
        return logicalType == null ? type.equals(of(logical).type) : equals(of(logical));
    }

    /** Whether it is the column's type. A field that others made notes no logical type, and is taken as it is. */
    boolean suits(Column column) {
        return logicalType == null ? type.equals(of(column).type) : equals(of(column));
    }

    /** A decimal field says nothing of its precision, so without a note it has no logical type. */
    Optional<LogicalType> logical() {
        Stream<String> candidates = logicalType == null
                ? Stream.of("BOOLEAN", "BIGINT", "DOUBLE", "VARCHAR", "BYTES")
                : Stream.of(logicalType);
        try {
            return candidates.map(LogicalType::parse).filter(this::stores).findFirst();
        } catch (IllegalArgumentException unknownNote) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return logicalType == null ? type : type + "/" + logicalType;
    }
}
