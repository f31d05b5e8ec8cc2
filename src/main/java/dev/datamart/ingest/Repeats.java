package dev.datamart.ingest;

import dev.datamart.data.Row;
import dev.datamart.data.RowsByKey;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Deals with the rows of a source that share a key, in bounded memory. Its methods throw {@link UncheckedIOException}. */
public sealed interface Repeats extends AutoCloseable {
    /** Two rows that have one key, and differ. */
    record Conflict(String key, long firstLine, long secondLine) {}

    void add(InputRow.Change change);

    /** Passes on the rows that it has held back. */
    void finish();

    /** Gives the conflicts among the rows, unless it was to settle them. */
    void conflicts(Consumer<Conflict> found);

    @Override
    void close();

    /** Passes every row on at once. The commit finds a conflict, and only then is it worth sorting the keys to name its lines. */
    final class Passing implements Repeats {
        private static final int RUN_BYTES = 1 << 20;

        private final Shape shape;
        private final int[] key;
        private final Consumer<Row> target;
        private final RowsByKey keys;
        private boolean noting;

        public Passing(Shape shape, Consumer<Row> target) {
            this.shape = shape;
            this.key = shape.keyPositions();
            this.target = target;
            this.keys = new RowsByKey(IntStream.range(0, key.length).toArray(), RUN_BYTES);
            this.noting = key.length > 0;
        }

        @Override
        public void add(InputRow.Change change) {
            Row row = change.row();
            target.accept(row);
            if (noting && hasKey(key, row)) {
                @Nullable Datum[] values = new Datum[key.length];
                Arrays.setAll(values, i -> row.values().get(key[i]));
                try {
                    keys.add(new Row(Arrays.asList(values), false), change.line(), digest(row));
                } catch (UncheckedIOException noTemporaryDirectory) {
                    // The load needs none, and the commit's own refusal still names the key.
                    noting = false;
                }
            }
        }

        @Override
        public void finish() {}

        @Override
        public void conflicts(Consumer<Conflict> found) {
            AtomicReference<RowsByKey.@Nullable Entry> first = new AtomicReference<>();
            if (noting) {
                keys.forEach(entry -> {
                    RowsByKey.Entry earlier = first.get();
                    if (earlier == null || entry.first()) {
                        first.set(entry);
                    } else if (entry.tieBreak() != earlier.tieBreak()) {
                        found.accept(new Conflict(shown(shape, entry.row().values()), earlier.order(), entry.order()));
                    }
                });
            }
        }

        @Override
        public void close() {
            keys.close();
        }
    }

    /** Holds all rows back, and then passes on the one of each key that has the highest rank, and among those the last line. */
    final class KeepingLast implements Repeats {
        private final int[] key;
        private final Consumer<Row> target;
        private final RowsByKey rows;

        public KeepingLast(Shape shape, Consumer<Row> target) {
            this.key = shape.keyPositions();
            this.target = target;
            this.rows = new RowsByKey(shape);
        }

        @Override
        public void add(InputRow.Change change) {
            if (hasKey(key, change.row())) {
                // The complement reverses the order, so the winner comes first.
                rows.add(change.row(), ~change.rank(), ~change.line());
            } else {
                target.accept(change.row());
            }
        }

        @Override
        public void finish() {
            rows.forEach(entry -> {
                if (entry.first()) {
                    target.accept(entry.row());
                }
            });
            rows.close();
        }

        @Override
        public void conflicts(Consumer<Conflict> found) {}

        @Override
        public void close() {
            rows.close();
        }
    }

    /** A key that is left to the database is a new one in each row. */
    private static boolean hasKey(int[] key, Row row) {
        for (int position : key) {
            if (row.values().get(position) == Datum.Omitted.VALUE) {
                return false;
            }
        }
        return true;
    }

    private static long digest(Row row) {
        CRC32C bytes = new CRC32C();
        long digest = row.deletes() ? 1 : 0;
        for (Datum value : row.values()) {
            if (value instanceof Datum.Bytes text) {
                bytes.update(text.value());
            }
            long part = value instanceof Datum.Whole whole
                    ? whole.value()
                    : value instanceof Datum.Bytes ? bytes.getValue() : Objects.hashCode(value);
            // Any large odd factor spreads the bits.
            digest = (Long.rotateLeft(digest, 29) + 2 * part + (value == null ? 0 : 1)) * 0x9E3779B97F4A7C15L;
        }
        return digest;
    }

    private static String shown(Shape shape, List<@Nullable Datum> key) {
        List<@Nullable String> texts = new ArrayList<>();
        for (String name : shape.primaryKey()) {
            Datum value = key.get(texts.size());
            texts.add(
                    value == null
                            ? null
                            : value.shown(shape.column(name).orElseThrow().type()));
        }
        return BadBatchException.key(shape, texts);
    }
}
