package dev.datamart.engine;

import dev.datamart.model.Row;
import dev.datamart.model.RowVersion;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Moves the rows of one datasource, on all its nodes.
 *
 * <p>Every method may be the last thing before a crash, or be cut short by one, and is then called again with the same
 * operation: each must end the same however often it runs. Each transaction that changes the entity's own tables, or an
 * operation's, first passes {@link Tenure#verify} under the entity's lock, where the DBMS has one.
 * Rows of {@code t_staging} that belong to no operation are never committed and never removed.
 */
public interface RowStore {
    /**
     * Makes the operation's load table, which the tenure's writers may fill: the declared columns, all nullable and with
     * their defaults, and {@code sys_op} (0 or left out to upsert, 1 to delete). Returns its name as a statement takes it.
     * Not called once {@link #prepare} has been.
     */
    String open(Tenure tenure, Operation operation);

    /** Fills an open load table as a writer would: with no lock or fence, and failing once the table is sealed. */
    Sink<Row> load(Tenure tenure, long cn);

    /**
     * Seals the load table, so that a writer in flight finishes first and a late one gets an error. Then checks it against
     * the logical types, and stages here what is to be done: one row for each key, upserts as the mode asks for them, and
     * deletes of exactly those keys that have a current row and are to lose it. Whatever the mode, what is staged is then
     * applied as a plain merge. A repeat must start from the rows that were loaded, not from an earlier result.
     *
     * @throws BadBatchException for two different rows with one key, a missing required value, a value outside its logical
     *     type, a {@code sys_op} other than 0 or 1, or a load table that is gone
     */
    Operation.Counts prepare(Tenure tenure, Operation operation);

    /** Streams what {@link #prepare} staged. */
    void readStaged(Tenure tenure, long cn, Consumer<Row> rows);

    /** Stages rows that another datasource prepared, in place of any that an earlier attempt left. Whatever it takes must apply. */
    Sink<Row> stage(Tenure tenure, long cn);

    /**
     * Closes the current versions of the staged keys at {@code cn - 1}, and gives the upserts new ones. Where the DBMS can,
     * the same transaction records the cn as the claim's last; the caller does so anyway afterwards, on every node.
     * It fails, rather than apply nothing, if what was staged is gone.
     */
    void apply(Tenure tenure, Operation operation);

    /** Drops all tables of the operation, if there are any, and purges what a committed one has left unreadable. */
    void discard(Tenure tenure, Operation operation);

    /** Writes the row to {@link OperationRow#TABLE} in place of its earlier entry, and forgets those past {@link OperationRow#KEPT}. */
    void log(Tenure tenure, OperationRow row);

    Optional<OperationRow> logged(Tenure tenure, long cn);

    /** Whether {@code t_staging} holds rows that belong to no operation. */
    boolean hasStrayRows(Tenure tenure);

    /** Streams every version, with those in {@link Tenure#ownColdTable}. Needs no fence. */
    void scan(Tenure tenure, Consumer<RowVersion> versions);

    /** Replaces all that the entity has here with these versions, leaving out any that its own cold table already holds. */
    Sink<RowVersion> refill(Tenure tenure);

    /** Of the current versions, computed in the database. Only for a {@link Checksum#isPortable portable} shape. */
    Checksum current(Tenure tenure);

    /** Of the closed versions with {@code sys_to >= from} that {@link #scan} would give, likewise. */
    Checksum closed(Tenure tenure, long from);

    /** Adds rows to a proxy table: all or none where the DBMS can do that. */
    Sink<Row> insert(Tenure tenure);

    /** Whether an {@link #insert} that is not finished leaves no row. */
    default boolean insertsAtomically() {
        return false;
    }
}
