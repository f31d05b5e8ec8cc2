package dev.datamart.state;

import dev.datamart.model.Shape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One write to one table, as the bookkeeping keeps it. The operations of a commit across tables share their cn and uid.
 *
 * @param uid of whatever asked for it, so that it finds its operation again after a crash
 * @param name for people
 * @param datasources those that must get the batch
 * @param expectedRows how many rows must have been loaded, if the writer said so
 * @param patched the columns that a patch gives, besides the key; empty for any other write
 * @param message why it was aborted or failed, or what holds up its apply; otherwise empty
 */
public record Operation(
        long cn,
        String uid,
        String name,
        Mode mode,
        String intake,
        List<String> datasources,
        Phase phase,
        @Nullable Long expectedRows,
        Counts counts,
        String message,
        List<String> patched,
        CommitInfo info) {
    public Operation {
        patched = List.copyOf(patched);
        datasources = List.copyOf(datasources);
    }

    /** What the loaded rows mean. In every mode, deleting an absent key does nothing. */
    public enum Mode {
        /** Every upsert makes a version. */
        MERGE,
        /** Only an upsert that differs from the current row makes a version. */
        CHANGES,
        /** As {@link #CHANGES}, and every key that the batch lacks is deleted. */
        REPLACE,
        /** The rows are deletes, and every version of their keys goes, whether or not one is current. */
        ERASE
    }

    /** A phase only ever gives way to a later one, so the latest that any node shows is the true one. */
    public enum Phase {
        OPEN,
        /** The writer has asked for the commit. It can still fail. */
        COMMITTING,
        /** Staged everywhere. From here it only goes forward. */
        APPLYING,
        COMMITTED,
        ABORTED,
        FAILED;

        public boolean isFinal() {
            return compareTo(APPLYING) > 0;
        }
    }

    /**
     * The size of a batch.
     *
     * @param loaded rows that the writer put in, repeats included
     * @param upserted new versions
     * @param deleted current rows that are deleted
     */
    public record Counts(long loaded, long upserted, long deleted) {
        public static final Counts NONE = new Counts(0, 0, 0);

        public Counts plus(Counts other) {
            return new Counts(loaded + other.loaded, upserted + other.upserted, deleted + other.deleted);
        }
    }

    public boolean erases() {
        return mode == Mode.ERASE;
    }

    public boolean isPatch() {
        return !patched.isEmpty();
    }

    /** The columns whose values a patch takes from the current rows. */
    public List<String> kept(Shape shape) {
        return shape.columnNames().stream()
                .filter(column -> isPatch()
                        && !patched.contains(column)
                        && !shape.primaryKey().contains(column))
                .toList();
    }

    public Operation committing(@Nullable Long expected, List<String> columns) {
        return new Operation(
                cn, uid, name, mode, intake, datasources, Phase.COMMITTING, expected, counts, message, columns, info);
    }

    public Operation applying(Counts prepared) {
        return new Operation(
                cn,
                uid,
                name,
                mode,
                intake,
                datasources,
                Phase.APPLYING,
                expectedRows,
                prepared,
                message,
                patched,
                info);
    }

    /** With only those of its datasources that it has reached. */
    public Operation on(List<String> reached) {
        return new Operation(cn, uid, name, mode, intake, reached, phase, expectedRows, counts, message, patched, info);
    }

    public Operation ended(Phase end, String why) {
        return new Operation(cn, uid, name, mode, intake, datasources, end, expectedRows, counts, why, patched, info);
    }

    public Operation with(CommitInfo newInfo) {
        return new Operation(
                cn, uid, name, mode, intake, datasources, phase, expectedRows, counts, message, patched, newInfo);
    }
}
