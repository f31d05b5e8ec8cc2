package dev.datamart.data;

import dev.datamart.error.BadBatchException;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How much a source is about to send, as its server has measured it.
 *
 * @param largestRow the most bytes of heap that one row takes
 */
public record Extent(long rows, long largestRow) {
    /** The most bytes of text, JSON and BYTES in a row that passes through this process: 16 MiB, and room beside them. */
    public static final int MAX_ROW_BYTES = 17 << 20;

    /** For a command's file, which no other transfer competes with. */
    public static final Extent UNMEASURED = new Extent(0, 0);

    /** The heap that a row or a value takes, besides its bytes. */
    private static final int OVERHEAD = 48;

    /** Takes the bytes of the largest row as {@link #MAX_ROW_BYTES} counts them. */
    public static Extent of(Shape shape, long rows, long largestRow) {
        return new Extent(rows, largestRow + OVERHEAD * (shape.columns().size() + 1L));
    }

    public static BadBatchException tooLarge(Shape shape, List<@Nullable String> key, long bytes) {
        return BadBatchException.inRow(
                shape,
                key,
                "the values take %s bytes, and the limit for a row that passes through the operator is %s MiB"
                        .formatted(bytes, MAX_ROW_BYTES >> 20));
    }

    public Extent plus(Extent other) {
        return new Extent(rows + other.rows, Math.max(largestRow, other.largestRow));
    }

    /** Returns the row's size as {@link #largestRow} counts it. */
    public static long heapOf(RowValues row) {
        long bytes = OVERHEAD;
        for (Datum value : row.values()) {
            bytes += OVERHEAD + (value instanceof Datum.Bytes large ? large.value().length : 0);
        }
        return bytes;
    }

    /** The most that these rows can put into a buffer of this size. */
    long filling(long buffer) {
        return Math.min(buffer, Math.min(rows, buffer) * largestRow);
    }
}
