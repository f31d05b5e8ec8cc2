package dev.datamart.engine.postgres.data;

import dev.datamart.data.Block;
import dev.datamart.data.RowRules;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import dev.datamart.model.type.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** COPY's binary format, for the declared columns and then some system columns. It names no types, so they must be exact. */
final class CopyBinary {
    static final byte[] HEADER = Arrays.copyOf("PGCOPY\n\377\r\n".getBytes(StandardCharsets.ISO_8859_1), 19);
    static final byte[] TRAILER = {-1, -1};

    /** The server counts from 2000. */
    private static final long EPOCH_DAY = 10_957;

    private static final long EPOCH_MICROS = EPOCH_DAY * Values.MICROS_PER_DAY;
    private static final BigInteger BASE = BigInteger.valueOf(10_000);
    private static final LogicalType TEXT = LogicalType.of(Kind.VARCHAR);
    private static final int LONG_DIGITS = 18;
    private static final int NEGATIVE = 0x4000;

    /** The server's own type holds nothing that these do not, but for a length that each destination checks. */
    private static final Set<Kind> TRUSTED = EnumSet.of(Kind.VARCHAR, Kind.JSON);

    private final Shape shape;
    private final List<Column> columns;
    private final RowRules rules;

    CopyBinary(Shape shape, List<Column> system) {
        this.shape = shape;
        this.columns = new ArrayList<>(shape.columns());
        this.columns.addAll(system);
        this.rules = new RowRules(shape);
    }

    List<Column> columns() {
        return columns;
    }

    /** An array travels as its text. */
    static String type(Column column) {
        return column.type().array() ? "varchar" : PostgresTypes.unbounded(PostgresTypes.of(column.type()));
    }

    void write(List<@Nullable Datum> values, Block out) {
        out.room(2).putShort((short) (columns.size() - omitted(values)));
        for (int i = 0; i < columns.size(); i++) {
            Datum value = values.get(i);
            if (value == null) {
                out.room(4).putInt(-1);
            } else if (value != Datum.Omitted.VALUE) {
                write(columns.get(i).type(), trimmed(columns.get(i), value), out);
            }
        }
    }

    static int omitted(List<@Nullable Datum> values) {
        int count = 0;
        for (int i = 0; i < values.size(); i++) {
            count += values.get(i) == Datum.Omitted.VALUE ? 1 : 0;
        }
        return count;
    }

    /** An unbounded {@code numeric} would keep the zeros that only the logical type's scale asks for. */
    private static Datum trimmed(Column column, Datum value) {
        return value instanceof Datum.Decimal decimal && column.isNative(Dbms.POSTGRESQL)
                ? new Datum.Decimal(decimal.value().stripTrailingZeros())
                : value;
    }

    /** Reads one row, or throws {@link BadBatchException} for a value outside its logical type. */
    List<@Nullable Datum> read(ByteBuffer in) {
        if (in.getShort() != columns.size()) {
            throw new IllegalStateException("COPY gave other columns than were selected");
        }
        List<@Nullable Datum> values = new ArrayList<>(columns.size());
        for (Column column : columns) {
            int length = in.getInt();
            values.add(length < 0 ? null : read(column.type(), in, length));
        }
        for (int i = 0; i < columns.size(); i++) {
            Datum value = values.get(i);
            if (value instanceof Datum.Real && columns.get(i).type().kind() == Kind.DECIMAL) {
                throw BadBatchException.inColumn(
                        shape,
                        rules.key(values),
                        columns.get(i).name(),
                        Values.refusal(columns.get(i).type(), "NaN"));
            }
            if (value != null && !TRUSTED.contains(columns.get(i).type().kind())) {
                values.set(i, rules.canonical(values, columns.get(i), value));
            }
        }
        return values;
    }

    private static void write(LogicalType type, Datum value, Block out) {
        switch (type.kind()) {
            case BOOLEAN -> field(out, 1).put((byte) value.asLong());
            case SMALLINT ->
                field(out, 2).putShort((short) value.canonical(type).asLong());
            case INT32 -> field(out, 4).putInt(Math.toIntExact(value.asLong()));
            case BIGINT, TIME -> field(out, 8).putLong(value.asLong());
            case DATE -> field(out, 4).putInt(Math.toIntExact(value.asLong() - EPOCH_DAY));
            case TIMESTAMP, TIMESTAMPTZ -> field(out, 8).putLong(Math.subtractExact(value.asLong(), EPOCH_MICROS));
            case FLOAT -> field(out, 4).putFloat((float) value.asDouble());
            case DOUBLE -> field(out, 8).putDouble(value.asDouble());
            case DECIMAL -> writeNumeric(value.asDecimal(), out);
            case VARCHAR, UUID, BYTES -> {
                out.room(4).putInt(value.asBytes().length);
                out.share(value.asBytes());
            }
            case ARRAY -> write(TEXT, Datum.parse(TEXT, ArrayText.inBraces(value.text(type))), out);
            case JSON -> {
                // jsonb is the number of its format, and then text.
                out.room(5).putInt(value.asBytes().length + 1).put((byte) 1);
                out.share(value.asBytes());
            }
        }
    }

    private static ByteBuffer field(Block out, int length) {
        return out.room(4 + length).putInt(length);
    }

    private static Datum read(LogicalType type, ByteBuffer in, int length) {
        return switch (type.kind()) {
            case BOOLEAN -> new Datum.Whole(in.get());
            case SMALLINT -> new Datum.Whole(in.getShort());
            case INT32 -> new Datum.Whole(in.getInt());
            case BIGINT, TIME -> new Datum.Whole(in.getLong());
            case DATE -> new Datum.Whole(in.getInt() + EPOCH_DAY);
            // Infinity wraps around, and is then still far outside the calendar.
            case TIMESTAMP, TIMESTAMPTZ -> new Datum.Whole(in.getLong() + EPOCH_MICROS);
            case FLOAT -> new Datum.Real(in.getFloat());
            case DOUBLE -> new Datum.Real(in.getDouble());
            case DECIMAL -> readNumeric(in);
            case VARCHAR, UUID, BYTES, ARRAY -> bytes(in, length);
            case JSON -> bytes(in.position(in.position() + 1), length - 1);
        };
    }

    private static Datum bytes(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return new Datum.Bytes(bytes);
    }

    /** The count of digits in base 10,000, the power of the first, the sign, the decimal scale, and the digits. */
    private static void writeNumeric(BigDecimal value, Block out) {
        int scale = Math.max(value.scale(), 0);
        int fraction = (scale + 3) / 4;
        BigDecimal whole = value.abs().movePointRight(fraction * 4).setScale(0);
        short[] digits = new short[whole.precision() / 4 + 1];
        int count = 0;
        for (; whole.precision() > LONG_DIGITS; whole = whole.movePointLeft(4).setScale(0, RoundingMode.DOWN)) {
            digits[count++] = whole.toBigInteger().mod(BASE).shortValue();
        }
        for (long rest = whole.longValue(); rest > 0; rest /= 10_000) {
            digits[count++] = (short) (rest % 10_000);
        }
        ByteBuffer field = field(out, 8 + 2 * count)
                .putShort((short) count)
                .putShort((short) (count - fraction - 1))
                .putShort((short) (value.signum() < 0 ? NEGATIVE : 0))
                .putShort((short) scale);
        while (count > 0) {
            field.putShort(digits[--count]);
        }
    }

    /** NaN and the infinities, which no decimal holds, come as a {@link Datum.Real}. */
    private static Datum readNumeric(ByteBuffer in) {
        int count = Short.toUnsignedInt(in.getShort());
        int weight = in.getShort();
        int sign = Short.toUnsignedInt(in.getShort());
        int scale = in.getShort();
        if (sign > NEGATIVE) {
            return new Datum.Real(Double.NaN);
        }
        BigDecimal digits = BigDecimal.ZERO;
        for (int i = 0; i < count; i++) {
            digits = digits.movePointRight(4).add(BigDecimal.valueOf(in.getShort()));
        }
        return new Datum.Decimal((sign == NEGATIVE ? digits.negate() : digits)
                .scaleByPowerOfTen(4 * (weight + 1 - count))
                .setScale(scale));
    }
}
