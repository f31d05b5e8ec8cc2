package dev.datamart.parquet;

import dev.datamart.model.Column;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** How each logical type is stored in Parquet. */
final class ParquetTypes {
    static final String LIST = "list";
    static final String ELEMENT = "element";

    private static final int DIGITS_IN_LONG = 18;
    private static final int DECIMAL_BYTES = 16;

    private ParquetTypes() {}

    /** Every column is optional, so that a file can hold whatever a table does. */
    static MessageType schema(List<Column> columns) {
        return new MessageType("row", columns.stream().map(ParquetTypes::field).toList());
    }

    private static Type field(Column column) {
        return column.type().array()
                ? Types.optionalList()
                        .element(scalar(column.type().element()).named(ELEMENT))
                        .named(column.name())
                : scalar(column.type()).named(column.name());
    }

    /** A UUID is text, because not every reader knows the format's own type for it. */
    private static Types.PrimitiveBuilder<PrimitiveType> scalar(LogicalType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
            case SMALLINT -> Types.optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.intType(16, true));
            case INT32 -> Types.optional(PrimitiveTypeName.INT32);
            case BIGINT -> Types.optional(PrimitiveTypeName.INT64);
            case FLOAT -> Types.optional(PrimitiveTypeName.FLOAT);
            case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE);
            case DECIMAL ->
                (type.size() <= DIGITS_IN_LONG
                                ? Types.optional(PrimitiveTypeName.INT64)
                                : Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                                        .length(DECIMAL_BYTES))
                        .as(LogicalTypeAnnotation.decimalType(type.scale(), type.size()));
            case DATE -> Types.optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
            case TIME ->
                Types.optional(PrimitiveTypeName.INT64).as(LogicalTypeAnnotation.timeType(false, TimeUnit.MICROS));
            case TIMESTAMP, TIMESTAMPTZ ->
                Types.optional(PrimitiveTypeName.INT64)
                        .as(LogicalTypeAnnotation.timestampType(
                                type.kind() == LogicalType.Kind.TIMESTAMPTZ, TimeUnit.MICROS));
            case VARCHAR, UUID -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
            case JSON -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.jsonType());
            case BYTES -> Types.optional(PrimitiveTypeName.BINARY);
            case ARRAY -> throw new IllegalArgumentException("an array has one dimension");
        };
    }

    static void write(LogicalType type, Datum value, RecordConsumer out) {
        switch (type.kind()) {
            case BOOLEAN -> out.addBoolean(value.asLong() != 0);
            case SMALLINT, INT32, DATE -> out.addInteger(Math.toIntExact(value.asLong()));
            case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> out.addLong(value.asLong());
            case FLOAT -> out.addFloat((float) value.asDouble());
            case DOUBLE -> out.addDouble(value.asDouble());
            case DECIMAL -> writeDecimal(type, value.asDecimal(), out);
            case VARCHAR, UUID, JSON, BYTES -> out.addBinary(Binary.fromConstantByteArray(value.asBytes()));
            case ARRAY -> writeList(type.element(), ArrayText.elements(type, value), out);
        }
    }

    private static void writeDecimal(LogicalType type, BigDecimal value, RecordConsumer out) {
        if (type.size() <= DIGITS_IN_LONG) {
            out.addLong(value.movePointRight(type.scale()).longValueExact());
            return;
        }
        byte[] digits = value.setScale(type.scale()).unscaledValue().toByteArray();
        byte[] padded = new byte[DECIMAL_BYTES];
        Arrays.fill(padded, (byte) (value.signum() < 0 ? -1 : 0));
        System.arraycopy(digits, 0, padded, DECIMAL_BYTES - digits.length, digits.length);
        out.addBinary(Binary.fromConstantByteArray(padded));
    }

    private static void writeList(LogicalType type, List<@Nullable Datum> elements, RecordConsumer out) {
        out.startGroup();
        if (!elements.isEmpty()) {
            out.startField(LIST, 0);
            for (Datum element : elements) {
                out.startGroup();
                if (element != null) {
                    out.startField(ELEMENT, 0);
                    write(type, element, out);
                    out.endField(ELEMENT, 0);
                }
                out.endGroup();
            }
            out.endField(LIST, 0);
        }
        out.endGroup();
    }

    /** Returns what turns the stored values of a type that is no array back into those that were written. */
    static PrimitiveConverter reader(LogicalType type, Consumer<Datum> values) {
        boolean decimal = type.kind() == LogicalType.Kind.DECIMAL;
        return new PrimitiveConverter() {
            @Override
            public void addBoolean(boolean value) {
                addLong(value ? 1 : 0);
            }

            @Override
            public void addInt(int value) {
                addLong(value);
            }

            @Override
            public void addLong(long value) {
                values.accept(
                        decimal ? new Datum.Decimal(BigDecimal.valueOf(value, type.scale())) : new Datum.Whole(value));
            }

            @Override
            public void addFloat(float value) {
                addDouble(value);
            }

            @Override
            public void addDouble(double value) {
                values.accept(new Datum.Real(value));
            }

            @Override
            public void addBinary(Binary value) {
                values.accept(
                        decimal
                                ? new Datum.Decimal(new BigDecimal(new BigInteger(value.getBytes()), type.scale()))
                                : new Datum.Bytes(value.getBytes()));
            }
        };
    }
}
