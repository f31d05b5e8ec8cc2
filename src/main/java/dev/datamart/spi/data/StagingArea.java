package dev.datamart.spi.data;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.model.type.Datum;
import dev.datamart.state.Operation;
import java.util.Optional;
import java.util.Set;

/**
 * Holds the rows of an operation until it is applied.
 * Rows of {@code t_staging} that belong to no operation are never committed and never removed.
 */
public interface StagingArea {

    /** The types of a load table's columns. */
    enum LoadTypes {
        /** The declared types, which are quickest to fill, for a writer whose values are known to fit. */
        DECLARED,
        /** Wider ones, so that a value which the server would round, cut or wrap is still there to be refused. */
        WIDE
    }
    /**
     * Makes the operation's load table: the declared columns in their {@link Fence#loadColumns load order}, all nullable and with
     * their defaults, and {@code sys_op} (0 or left out to upsert, 1 to delete). Returns its name as a statement takes it.
     * Not called once {@link #prepare} has been.
     */
    String open(Operation operation, LoadTypes types);

    /** Lets a role fill an open load table. Fails as {@code REJECTED} if there is no such role. */
    void grant(long cn, String role);

    /** Fills an open load table as a writer would: with no lock or fence, and failing once the table is sealed. */
    Sink<Row> load(long cn);

    /** How many versions a commit opened and closed, and how many of the opened ones were of new keys. */
    record Reversal(long opened, long closed, long added) {}

    /**
     * Fills an open load table inside the DBMS with what undoes an earlier commit: the versions that it closed, and deletes of the keys that
     * it added. It reads what {@link VersionStore#scan} would. Returns empty, and has loaded nothing, if the rows must pass through {@link #load}.
     */
    default Optional<Reversal> loadReversal(long cn, long reverted) {
        return Optional.empty();
    }

    /** The columns of the load table that have a default. Only these may be {@link Datum.Omitted} in a load. */
    Set<String> filledColumns(long cn);

    /**
     * Seals the load table, so that a writer in flight finishes first and a late one gets an error. Then checks it against
     * the logical types, and stages here what is to be done: one row for each key, the upserts that differ from their current rows, and
     * deletes of exactly those keys that have a current row and are to lose it, or for an erasure of all its keys. Whatever the mode, what is staged is then
     * applied as a plain merge. A repeat must start from the rows that were loaded, not from an earlier result. A Replace keeps to
     * the scope and the spared keys of its terms.
     *
     * @throws BadBatchException for two different rows with one key, a {@link Operation#missing missing} column that would be reset, a missing required value, a value outside its logical
     *     type, a {@code sys_op} other than 0 or 1, a row outside the scope, or a load table that is gone
     */
    Operation.Counts prepare(Operation operation);

    /**
     * In place of {@link #prepare}: seals the load table as that does, and streams its rows as they are. They have the columns of the
     * fence's entity, which may be more than the table's. Throws {@link BadBatchException} for a value outside its type.
     */
    void readLoaded(Operation operation, Receiver<Row> rows);

    /** Streams what {@link #prepare} staged. Once that is applied, it may also give deletes of keys that had no row. */
    void readStaged(long cn, Receiver<Row> rows);

    /** Stages rows that another datasource prepared, in place of any that an earlier attempt left. Whatever it takes must apply. */
    Sink<Row> stage(long cn);

    /** Drops all tables of the operation, if there are any, and purges what a committed one has left unreadable. */
    void discard(Operation operation);

    /** Whether {@code t_staging} holds rows that belong to no operation. */
    boolean hasStrayRows();
}
