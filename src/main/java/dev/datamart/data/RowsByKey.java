package dev.datamart.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings the rows of each key together, in the order of two numbers that each is given, by way of a {@link DiskSort}. */
public final class RowsByKey implements AutoCloseable {
    private static final byte NULL = 0;
    private static final byte OMITTED = 1;
    private static final byte WHOLE = 2;
    private static final byte REAL = 3;
    private static final byte DECIMAL = 4;
    private static final byte BYTES = 5;

    /** A row with its numbers, and whether it is the first of its key. */
    public record Entry(Row row, long order, long tieBreak, boolean first) {}

    private final int[] key;
    private final DiskSort sort;
    private ByteBuffer out = ByteBuffer.allocate(1024);

    /** Takes rows that start with the columns of the shape. */
    public RowsByKey(Shape shape) {
        this(shape.keyPositions(), DiskSort.RUN_BYTES);
    }

    /** Takes the positions of the key's values, and how much memory to use. */
    public RowsByKey(int[] key, long memoryBytes) {
        this.key = key.clone();
        this.sort = new DiskSort(memoryBytes);
    }

    /** A record is the length of its key, the key, the numbers, and the row. */
    public void add(Row row, long order, long tieBreak) {
        out.clear().putInt(0);
        for (int position : key) {
            put(row.values().get(position));
        }
        out.putInt(0, out.position());
        room(2 * Long.BYTES + 1)
                .putLong(order ^ Long.MIN_VALUE)
                .putLong(tieBreak ^ Long.MIN_VALUE)
                .put((byte) (row.deletes() ? 1 : 0));
        row.values().forEach(this::put);
        sort.add(Arrays.copyOf(out.array(), out.position()));
    }

    public void forEach(Consumer<Entry> entries) {
        sort.forEach(new Consumer<>() {
            private byte[] previous = {};

            @Override
            public void accept(byte[] record) {
                ByteBuffer in = ByteBuffer.wrap(record);
                int end = in.getInt();
                boolean first = !Arrays.equals(record, 0, end, previous, 0, Math.min(end, previous.length));
                previous = record;
                long order = in.position(end).getLong() ^ Long.MIN_VALUE;
                long tieBreak = in.getLong() ^ Long.MIN_VALUE;
                boolean deletes = in.get() == 1;
                List<@Nullable Datum> values = new ArrayList<>();
                while (in.hasRemaining()) {
                    values.add(value(in));
                }
                entries.accept(new Entry(new Row(values, deletes), order, tieBreak, first));
            }
        });
    }

    @Override
    public void close() {
        sort.close();
    }

    private void put(@Nullable Datum value) {
        if (value instanceof Datum.Whole whole) {
            room(1 + Long.BYTES).put(WHOLE).putLong(whole.value());
        } else if (value instanceof Datum.Real real) {
            room(1 + Long.BYTES).put(REAL).putDouble(real.value());
        } else if (value instanceof Datum.Decimal decimal) {
            put(DECIMAL, decimal.value().toPlainString().getBytes(UTF_8));
        } else if (value instanceof Datum.Bytes bytes) {
            put(BYTES, bytes.value());
        } else {
            room(1).put(value == null ? NULL : OMITTED);
        }
    }

    private void put(byte tag, byte[] bytes) {
        room(1 + Integer.BYTES + bytes.length).put(tag).putInt(bytes.length).put(bytes);
    }

    private ByteBuffer room(int bytes) {
        if (out.remaining() < bytes) {
            out = ByteBuffer.allocate(out.capacity() + Math.max(out.capacity() / 2, bytes))
                    .put(out.flip());
        }
        return out;
    }

    private static @Nullable Datum value(ByteBuffer in) {
        return switch (in.get()) {
            case NULL -> null;
            case OMITTED -> Datum.Omitted.VALUE;
            case WHOLE -> new Datum.Whole(in.getLong());
            case REAL -> new Datum.Real(in.getDouble());
            case DECIMAL -> new Datum.Decimal(new BigDecimal(new String(bytes(in), UTF_8)));
            default -> new Datum.Bytes(bytes(in));
        };
    }

    private static byte[] bytes(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }
}
