package dev.datamart.model.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.time.DateTimeException;
import java.util.Arrays;

/** A value of a row in transit, in one of four binary forms. Its column's {@link LogicalType} says what it means. */
public sealed interface Datum {
    /** An integer, a BOOLEAN as 1 or 0, or a date or time as {@link Values#toEpoch} counts it. */
    record Whole(long value) implements Datum {}

    /** A DOUBLE, or a FLOAT widened to one. */
    record Real(double value) implements Datum {}

    /** With its type's scale. */
    record Decimal(BigDecimal value) implements Datum {}

    /** BYTES, or the UTF-8 of a VARCHAR, UUID, JSON or {@link ArrayText array}. The array is shared and never changed. */
    @SuppressWarnings("ArrayRecordComponent")
    record Bytes(byte[] value) implements Datum {
        @Override
        public boolean equals(Object other) {
            return other instanceof Bytes bytes && Arrays.equals(value, bytes.value);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(value);
        }
    }

    /** In a load, a value that the database is to fill in, as for a column that an INSERT leaves out. */
    enum Omitted implements Datum {
        VALUE
    }

    default long asLong() {
        return ((Whole) this).value();
    }

    default double asDouble() {
        return ((Real) this).value();
    }

    default BigDecimal asDecimal() {
        return ((Decimal) this).value();
    }

    default byte[] asBytes() {
        return ((Bytes) this).value();
    }

    /** From the canonical text of {@link Values}. */
    static Datum parse(LogicalType type, String text) {
        return switch (type.kind()) {
            case BOOLEAN -> new Whole(text.equals("true") ? 1 : 0);
            case SMALLINT, INT32 -> new Whole(Integer.parseInt(text));
            case BIGINT -> new Whole(Long.parseLong(text));
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> new Whole(Values.toEpoch(type, text));
            case FLOAT -> new Real(Float.parseFloat(text));
            case DOUBLE -> new Real(Double.parseDouble(text));
            case DECIMAL -> new Decimal(new BigDecimal(text));
            case VARCHAR, UUID, JSON, ARRAY -> new Bytes(text.getBytes(UTF_8));
            case BYTES -> new Bytes(Values.toBytes(text));
        };
    }

    /** The inverse of {@link #parse}. */
    default String text(LogicalType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Boolean.toString(asLong() != 0);
            case SMALLINT, INT32, BIGINT -> Long.toString(asLong());
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Values.ofEpoch(type, asLong());
            case FLOAT -> Float.toString((float) asDouble());
            case DOUBLE -> Double.toString(asDouble());
            case DECIMAL -> asDecimal().toPlainString();
            case VARCHAR, UUID, JSON, ARRAY -> new String(asBytes(), UTF_8);
            case BYTES -> Values.ofBytes(asBytes());
        };
    }

    /** For a message: the text of any value, also one outside its type, or the start of a long one. */
    default String shown(LogicalType type) {
        if (this == Omitted.VALUE) {
            return "DEFAULT";
        }
        if (this instanceof Bytes bytes && bytes.value().length > 400) {
            return new Bytes(Arrays.copyOf(bytes.value(), 400)).text(type);
        }
        if (this instanceof Real real && !Double.isFinite(real.value())) {
            return Double.toString(real.value());
        }
        try {
            return text(type);
        } catch (DateTimeException beyondTheCalendar) {
            return Long.toString(asLong());
        }
    }

    /** As {@link Values#canonical}, for a value from a DBMS whose own types let more through. */
    default Datum canonical(LogicalType type) {
        return switch (type.kind()) {
            case BOOLEAN, BIGINT, BYTES -> this;
            case SMALLINT -> require(type, asLong() == (short) asLong());
            case INT32 -> require(type, asLong() == (int) asLong());
            case DATE -> require(type, isInCalendar(asLong()));
            case TIME -> require(type, asLong() >= 0 && asLong() < Values.MICROS_PER_DAY);
            case TIMESTAMP, TIMESTAMPTZ -> require(type, isInCalendar(Math.floorDiv(asLong(), Values.MICROS_PER_DAY)));
            // Adding zero makes one value of both zeros.
            case FLOAT, DOUBLE ->
                new Real(require(type, Double.isFinite(asDouble())).asDouble() + 0.0);
            case DECIMAL ->
                asDecimal().scale() == type.scale() && asDecimal().precision() <= type.size()
                        ? this
                        : parse(type, Values.canonical(type, text(type)));
            case UUID -> parse(type, Values.canonical(type, shown(type)));
            case VARCHAR, JSON -> requireText(type);
            case ARRAY -> parse(type, Values.canonical(type, requireText(type).text(type)));
        };
    }

    private Datum require(LogicalType type, boolean fits) {
        if (!fits) {
            throw Values.refusal(type, shown(type));
        }
        return this;
    }

    private Datum requireText(LogicalType type) {
        int characters;
        try {
            characters = storableLength(asBytes());
            if (type.kind() == LogicalType.Kind.JSON) {
                JsonText.check(asBytes());
            }
        } catch (IllegalArgumentException e) {
            throw Values.refusal(type, shown(type), e);
        }
        return require(type, type.size() == 0 || type.array() || characters <= type.size());
    }

    private static boolean isInCalendar(long day) {
        return day >= Values.FIRST_DAY && day <= Values.LAST_DAY;
    }

    /** Makes no copy of the text, which may be large. */
    private static int storableLength(byte[] text) {
        int characters = 0;
        boolean ascii = true;
        for (byte unit : text) {
            if (unit == 0) {
                Values.requireStorable("\0");
            }
            ascii &= unit > 0;
            characters += (unit & 0xc0) == 0x80 ? 0 : 1;
        }
        if (!ascii) {
            CharsetDecoder decoder = UTF_8.newDecoder();
            ByteBuffer in = ByteBuffer.wrap(text);
            CharBuffer out = CharBuffer.allocate(256);
            CoderResult result;
            do {
                result = decoder.decode(in, out.clear(), true);
            } while (result.isOverflow());
            if (result.isError()) {
                throw new Values.Flaw("the text is not UTF-8");
            }
        }
        return characters;
    }
}
