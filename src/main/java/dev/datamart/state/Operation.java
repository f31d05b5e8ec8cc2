package dev.datamart.state;

import dev.datamart.model.Column;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import java.util.List;

/**
 * One write to one table, as the bookkeeping keeps it. The operations of a commit across tables share their cn and uid.
 *
 * @param uid of whatever asked for it, so that it finds its operation again after a crash
 * @param name for people
 * @param datasources those that must get the batch
 * @param terms {@link Terms#NONE} until the commit is asked for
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
        Terms terms,
        Counts counts,
        String message,
        CommitInfo info) {
    public Operation {
        if (phase.compareTo(Phase.COMMITTING) > 0) {
            terms = terms.within(RowScope.ALL, terms.sparesKeys());
        }

        datasources = List.copyOf(datasources);
    }

    /** What the loaded rows mean. In every mode, neither deleting an absent key nor upserting an unchanged row does anything. */
    public enum Mode {
        /** Each row upserts or deletes its key. */
        MERGE,
        /** A merge of a view's changes, or a patch if its terms list columns. */
        CHANGES,
        /** As {@link #MERGE}, and every key in the scope that the batch lacks is deleted. */
        REPLACE,
        /** The rows are deletes, and every version of their keys goes, whether or not one is current. */
        ERASE,
        /** The rows are versions with their own times, for a table that has none. */
        HISTORY
    }

    /** A phase only ever gives way to a later one, so the latest that any node of any of a commit's tables shows is the true one. */
    public enum Phase {
        OPEN,
        /** The writer has asked for the commit. It can still fail. */
        COMMITTING,
        /** Staged everywhere. From here it only goes forward. */
        APPLYING,
        ABORTED,
        FAILED,
        COMMITTED;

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

    public boolean loadsHistory() {
        return mode == Mode.HISTORY;
    }

    public boolean isPatch() {
        return mode == Mode.CHANGES && !terms.columns().isEmpty();
    }

    /** Whether the {@link #missing} columns take their values from the current rows, rather than fail the batch. */
    public boolean keepsMissing() {
        return isPatch() || terms.missing() == Terms.Missing.KEEP;
    }

    /**
     * Returns the columns that an upsert may lack, and that are then not to be reset. Every row of a patch lacks them. Any
     * other row lacks one if it has NULL or the declared default there, so a value that a function gave counts as given.
     */
    public List<Column> missing(Shape shape) {
        if (terms.columns().isEmpty() || (!isPatch() && terms.missing() == Terms.Missing.RESET)) {
            return List.of();
        }
        return shape.columns().stream()
                .filter(column -> !terms.columns().contains(column.name()) && !shape.isKey(column))
                .toList();
    }

    /** Returns the shape that the loaded rows must have, in which a column that is kept need not have a value. */
    public Shape loaded(Shape shape) {
        return keepsMissing()
                ? shape.allowingNull(missing(shape).stream().map(Column::name).toList())
                : shape;
    }

    public Operation committing(Terms asked) {
        return new Operation(cn, uid, name, mode, intake, datasources, Phase.COMMITTING, asked, counts, message, info);
    }

    public Operation applying(Counts prepared) {
        return new Operation(cn, uid, name, mode, intake, datasources, Phase.APPLYING, terms, prepared, message, info);
    }

    /** With only those of its datasources that it has reached. */
    public Operation on(List<String> reached) {
        return new Operation(cn, uid, name, mode, intake, reached, phase, terms, counts, message, info);
    }

    /** Returns it in the same phase, with what holds it up. */
    public Operation heldUp(String why) {
        return ended(phase, why);
    }

    public Operation ended(Phase end, String why) {
        return new Operation(cn, uid, name, mode, intake, datasources, end, terms, counts, why, info);
    }

    public Operation with(CommitInfo newInfo) {
        return new Operation(cn, uid, name, mode, intake, datasources, phase, terms, counts, message, newInfo);
    }
}
