package dev.datamart.engine.tarantool.data;

import dev.datamart.data.Block;
import dev.datamart.engine.tarantool.ddl.FieldType;
import dev.datamart.model.Column;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.BadValueException;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import io.tarantool.driver.mappers.converters.value.defaults.DefaultExtensionValueToBigDecimalConverter;
import io.tarantool.driver.mappers.converters.value.defaults.DefaultExtensionValueToUUIDConverter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.msgpack.core.MessageIntegerOverflowException;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessagePacker;
import org.msgpack.value.ArrayValue;
import org.msgpack.value.Value;

/** Between values and a tuple's fields. Throws {@link IllegalArgumentException} for a misfit. */
public final class Cells {
    private static final DefaultExtensionValueToBigDecimalConverter DECIMALS =
            new DefaultExtensionValueToBigDecimalConverter();
    private static final DefaultExtensionValueToUUIDConverter UUIDS = new DefaultExtensionValueToUUIDConverter();
    private static final byte DECIMAL = 1;
    private static final byte UUID_EXTENSION = 2;
    private static final int UUID_VARIANT = 19;

    /** No number or time is written with more bytes. */
    private static final int MAX_LITERAL = 4096;

    private Cells() {}

    /** The MessagePack of a canonical value. */
    public static byte[] packed(LogicalType type, Datum value) {
        Block block = new Block();
        try (MessagePacker packer = MessagePack.newDefaultPacker(block)) {
            pack(type, value, packer, block);
            packer.flush();
            return block.takeStream().readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether {@code unsigned} or {@code uuid} holds it. The server would store a UUID of the reserved variant, and then fail to read it. */
    public static boolean holds(Datum value) {
        return value instanceof Datum.Whole whole ? whole.value() >= 0 : value.asBytes()[UUID_VARIANT] < 'e';
    }

    /** Throws {@link IllegalArgumentException} for a canonical value that the column's native type cannot hold. */
    static Datum requireHeld(Column column, Datum value) {
        if (column.isNative(Dbms.TARANTOOL) && !holds(value)) {
            throw new BadValueException(
                    value.text(column.type()),
                    "does not fit its native type " + FieldType.of(column).type());
        }
        return value;
    }

    /** Takes a canonical value, and a packer that writes to the block. */
    static void pack(Column column, Datum value, MessagePacker packer, Block block) throws IOException {
        if (column.type().kind() == LogicalType.Kind.UUID && column.isNative(Dbms.TARANTOOL)) {
            byte[] bytes = HexFormat.of().parseHex(value.text(column.type()).replace("-", ""));
            packer.packExtensionTypeHeader(UUID_EXTENSION, bytes.length).writePayload(bytes);
        } else {
            pack(column.type(), value, packer, block);
        }
    }

    private static void pack(LogicalType type, Datum value, MessagePacker packer, Block block) throws IOException {
        switch (type.kind()) {
            case BOOLEAN -> packer.packBoolean(value.asLong() != 0);
            case SMALLINT, INT32, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> packer.packLong(value.asLong());
            case FLOAT, DOUBLE -> packer.packDouble(value.asDouble());
            case DECIMAL -> packDecimal(value.asDecimal(), packer);
            case VARCHAR, UUID, JSON ->
                packer.packRawStringHeader(value.asBytes().length).flush();
            case BYTES -> packer.packBinaryHeader(value.asBytes().length).flush();
            case ARRAY -> packElements(type, value, packer, block);
        }
        if (value instanceof Datum.Bytes bytes && !type.array()) {
            block.share(bytes.value());
        }
    }

    private static void packElements(LogicalType type, Datum array, MessagePacker packer, Block block)
            throws IOException {
        List<@Nullable Datum> elements = ArrayText.elements(type, array);
        packer.packArrayHeader(elements.size());
        for (Datum element : elements) {
            if (element == null) {
                packer.packNil();
            } else {
                pack(type.element(), element, packer, block);
            }
        }
    }

    /** The scale, and then a digit in each half byte and the sign in the last. The driver takes a new buffer for each. */
    private static void packDecimal(BigDecimal value, MessagePacker packer) throws IOException {
        String digits = value.unscaledValue().abs() + (value.signum() < 0 ? "d" : "c");
        byte[] packed = HexFormat.of().parseHex(digits.length() % 2 == 0 ? digits : "0" + digits);
        packer.packExtensionTypeHeader(DECIMAL, 1 + packed.length)
                .packInt(value.scale())
                .writePayload(packed);
    }

    /** The canonical value. A string is a literal of any type, and for BYTES the bytes themselves. */
    static @Nullable Datum value(LogicalType type, Value field) {
        if (field.isNilValue()) {
            return null;
        }
        Datum value = field.isRawValue() ? ofString(type, field.asRawValue().asByteArray()) : ofOther(type, field);
        if (value == null) {
            throw new IllegalArgumentException("a MessagePack "
                    + field.getValueType().name().toLowerCase(Locale.ROOT) + " is not a " + type + " value");
        }
        return value;
    }

    private static Datum ofString(LogicalType type, byte[] bytes) {
        return switch (type.kind()) {
            case VARCHAR, UUID, JSON, BYTES, ARRAY -> new Datum.Bytes(bytes).canonical(type);
            default -> {
                String text = new String(bytes, 0, Math.min(bytes.length, MAX_LITERAL), StandardCharsets.UTF_8);
                if (bytes.length > MAX_LITERAL) {
                    throw Values.refusal(type, text);
                }
                yield literal(type, text);
            }
        };
    }

    private static @Nullable Datum ofOther(LogicalType type, Value field) {
        return switch (type.kind()) {
            case BOOLEAN ->
                field.isBooleanValue() ? new Datum.Whole(field.asBooleanValue().getBoolean() ? 1 : 0) : null;
            case ARRAY -> field.isArrayValue() ? array(type, field.asArrayValue()) : null;
            case SMALLINT, INT32, BIGINT -> isLong(field) ? whole(type, field) : converted(type, field);
            case DOUBLE -> field.isFloatValue() ? real(type, field) : converted(type, field);
            case FLOAT -> isFloat(field) ? real(type, field) : converted(type, field);
            case DECIMAL ->
                isExtension(field, DECIMAL)
                        ? new Datum.Decimal(decimal(field)).canonical(type)
                        : converted(type, field);
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> field.isIntegerValue() ? time(type, field) : null;
            case UUID ->
                isExtension(field, UUID_EXTENSION)
                        ? literal(
                                type, UUIDS.fromValue(field.asExtensionValue()).toString())
                        : null;
            case VARCHAR, JSON, BYTES -> null;
        };
    }

    private static Datum array(LogicalType type, ArrayValue field) {
        List<@Nullable String> texts = new ArrayList<>();
        for (Value item : field) {
            Datum element = value(type.element(), item);
            texts.add(element == null ? null : element.text(type.element()));
        }
        return Datum.parse(type, ArrayText.join(type, texts, text -> text));
    }

    /** A writer's number of another kind than its column's is taken as its literal would be. */
    private static @Nullable Datum converted(LogicalType type, Value field) {
        if (field.isIntegerValue()) {
            return literal(type, field.asIntegerValue().toBigInteger().toString());
        }
        if (field.isFloatValue()) {
            return literal(type, Double.toString(field.asFloatValue().toDouble()));
        }
        return isExtension(field, DECIMAL) ? literal(type, decimal(field).toPlainString()) : null;
    }

    private static Datum literal(LogicalType type, String text) {
        return Datum.parse(type, Values.canonical(type, text));
    }

    private static Datum whole(LogicalType type, Value field) {
        return new Datum.Whole(field.asIntegerValue().asLong()).canonical(type);
    }

    private static Datum real(LogicalType type, Value field) {
        return new Datum.Real(field.asFloatValue().toDouble()).canonical(type);
    }

    private static BigDecimal decimal(Value field) {
        try {
            BigDecimal value = DECIMALS.fromValue(field.asExtensionValue());
            if (value.scale() < -MAX_LITERAL || value.scale() > MAX_LITERAL) {
                throw new ArithmeticException("its digits would fill the heap");
            }
            return value;
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("the decimal is out of range", e);
        }
    }

    private static Datum time(LogicalType type, Value field) {
        try {
            return whole(type, field);
        } catch (IllegalArgumentException | MessageIntegerOverflowException e) {
            throw new IllegalArgumentException("the value is out of range for a " + type, e);
        }
    }

    private static boolean isLong(Value field) {
        return field.isIntegerValue() && field.asIntegerValue().isInLongRange();
    }

    private static boolean isFloat(Value field) {
        return field.isFloatValue()
                && field.asFloatValue().toDouble()
                        == (double) field.asFloatValue().toFloat();
    }

    private static boolean isExtension(Value field, byte type) {
        return field.isExtensionValue() && field.asExtensionValue().getType() == type;
    }
}
