package dev.datamart.ingest.parquet;

import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** The logical type that holds all that a Parquet field can. */
final class ParquetTypes {
    private static final LogicalType UNSIGNED_64 = LogicalType.parse("DECIMAL(20,0)");

    private ParquetTypes() {}

    /** Gives JSON for a field that no load reads, whose refusal then says so. */
    static LogicalType of(Type field) {
        if (ParquetList.isList(field)) {
            LogicalType element = scalar(ParquetList.element(field));
            return (element.kind() == Kind.JSON ? LogicalType.of(Kind.VARCHAR) : element).inArray();
        }
        return field.isPrimitive() ? scalar(field.asPrimitiveType()) : LogicalType.of(Kind.JSON);
    }

    private static LogicalType scalar(PrimitiveType type) {
        LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
        if (meaning instanceof DecimalLogicalTypeAnnotation decimal
                && decimal.getPrecision() <= LogicalType.MAX_PRECISION) {
            return new LogicalType(Kind.DECIMAL, decimal.getPrecision(), decimal.getScale());
        }
        if (meaning instanceof IntLogicalTypeAnnotation integer) {
            int bits = integer.getBitWidth() * (integer.isSigned() ? 1 : 2);
            return bits > Long.SIZE
                    ? UNSIGNED_64
                    : LogicalType.of(
                            bits <= Short.SIZE ? Kind.SMALLINT : bits == Integer.SIZE ? Kind.INT32 : Kind.BIGINT);
        }
        return LogicalType.of(
                meaning == null ? stored(type) : ParquetValues.isUnderstood(type) ? meant(meaning) : Kind.BYTES);
    }

    private static Kind meant(LogicalTypeAnnotation meaning) {
        if (meaning instanceof TimestampLogicalTypeAnnotation time) {
            return time.isAdjustedToUTC() ? Kind.TIMESTAMPTZ : Kind.TIMESTAMP;
        } else if (meaning instanceof DateLogicalTypeAnnotation) {
            return Kind.DATE;
        } else if (meaning instanceof TimeLogicalTypeAnnotation) {
            return Kind.TIME;
        } else if (meaning instanceof UUIDLogicalTypeAnnotation) {
            return Kind.UUID;
        } else if (meaning instanceof JsonLogicalTypeAnnotation) {
            return Kind.JSON;
        }
        return meaning instanceof Float16LogicalTypeAnnotation ? Kind.FLOAT : Kind.VARCHAR;
    }

    private static Kind stored(PrimitiveType type) {
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> Kind.BOOLEAN;
            case INT32 -> Kind.INT32;
            case INT64 -> Kind.BIGINT;
            case INT96 -> Kind.TIMESTAMPTZ;
            case FLOAT -> Kind.FLOAT;
            case DOUBLE -> Kind.DOUBLE;
            case BINARY, FIXED_LEN_BYTE_ARRAY -> Kind.BYTES;
        };
    }
}
