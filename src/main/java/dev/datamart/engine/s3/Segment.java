package dev.datamart.engine.s3;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Extent;

/**
 * One Parquet file of a cold table, which never changes. This record is stored as it is, and holds no value of a row.
 *
 * @param layout the position of its columns in {@link Archive#layouts}
 * @param largestRow as {@link Extent} counts it
 * @param oldest its smallest {@code sys_to}
 * @param newest its largest
 */
record Segment(
        String name, int layout, long rows, long bytes, long largestRow, long oldest, long newest, String sha256) {
    boolean overlaps(Cutoff cutoff) {
        return newest >= cutoff.from() && oldest < cutoff.before() && !cutoff.takesNothing();
    }

    boolean isWithin(Cutoff cutoff) {
        return cutoff.contains(oldest) && cutoff.contains(newest);
    }
}
