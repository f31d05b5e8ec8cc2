package dev.datamart.engine.postgres;

import dev.datamart.engine.postgres.client.Product;
import dev.datamart.engine.postgres.ddl.SurroundingSteps;
import dev.datamart.model.Design;
import dev.datamart.model.Index;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.plan.Change;
import dev.datamart.plan.Migration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where one version of a DBMS built on PostgreSQL differs from it. The defaults are PostgreSQL's own. */
public interface Flavour {
    /**
     * The flavour for the server that a probe found.
     *
     * @throws dev.datamart.error.EngineException {@code MISCONFIGURED} for another product, or a version too old
     */
    Flavour recognise(Product server);

    /** The table with its distribution and storage, given those that the spec and the catalog name. */
    default PhysicalTable place(
            PhysicalTable plain, List<String> distributedBy, boolean cold, Optional<PhysicalTable> existing) {
        return plain;
    }

    /** What follows the column list in CREATE TABLE, with its leading space. An empty storage is the plain table. */
    default String tableClauses(List<String> distributedBy, String storage) {
        return "";
    }

    /** As {@link #tableClauses}, for a table or partition in a declared design. */
    default String designClauses(Shape shape) {
        return "";
    }

    /**
     * The part of a design that this DBMS takes.
     *
     * @throws dev.datamart.model.InvalidSpecException if this version cannot
     */
    default Design supported(Design design) {
        return new Design(design.partitioning(), List.of(), Map.of(), null);
    }

    /** The normal form of the storage that a design gives a table, or each of its partitions. */
    default String storage(Design design) {
        return "";
    }

    /** As {@link #tableClauses}, for the table of a batch. A vacuum would only hold up its seal. */
    default String batchClauses(List<String> distributedBy) {
        return " WITH (autovacuum_enabled = false)";
    }

    /**
     * What each transaction sets, besides what every version has. The timeout frees the entity's lock from a frozen
     * client. Compiling a statement costs more than a batch takes.
     */
    default String settings() {
        return "SET LOCAL idle_in_transaction_session_timeout = '5min'; SET LOCAL jit = off";
    }

    /** An expression that gives a transaction's sorts and joins more memory than the server's default, which spills at 100,000 keys. */
    default String workMemory() {
        return "CASE WHEN pg_size_bytes(current_setting('work_mem')) = 4 * 1024 * 1024 THEN set_config('work_mem', '32MB', true) END";
    }

    /**
     * A query that gives, for each {@code pg_class c} that meets the condition, its name, the space-separated positions
     * of its distribution columns, and its storage.
     */
    default Optional<String> placementQuery(String condition) {
        return Optional.empty();
    }

    /** Whether the catalog queries gain from one plan for all entities. */
    default boolean keepsPlans() {
        return true;
    }

    /** Whether {@code ctid} names one row, and a DELETE can hand its rows to an INSERT or a COPY. */
    default boolean addressesRows() {
        return true;
    }

    /** Whether a row's {@code xmin} is of the same counter as the sessions' {@code backend_xmin}. */
    default boolean hasOneTransactionCounter() {
        return true;
    }

    /** Whether writers go on while an index is built or a check is validated. */
    default boolean scansBesideWriters() {
        return true;
    }

    /** Whether LOCK TABLE takes a view, and with it the view's table. */
    default boolean locksViews() {
        return true;
    }

    /** Whether SET NOT NULL relies on a validated check instead of reading the table. */
    default boolean trustsChecks() {
        return true;
    }

    /** Throws {@link dev.datamart.model.InvalidSpecException} unless a table that is placed so can have this unique index. */
    default void requireUnique(Index index, List<String> distributedBy) {}

    /** Throws {@link dev.datamart.model.InvalidSpecException} if values would not reach a column's native type unchanged. */
    default void requireNativeTypes(Shape shape) {}

    /** Whether {@code gen_random_uuid()} needs no extension. */
    default boolean hasRandomUuid() {
        return false;
    }

    /** What lets an INSERT give values to an identity column, with its leading space. */
    default String overridingIdentity() {
        return " OVERRIDING SYSTEM VALUE";
    }

    /** Whether a new column or type, which PostgreSQL would only note in its catalog, is written for every row. */
    default boolean rewrites(PhysicalTable table, Change change) {
        return false;
    }

    /**
     * What the changes to an existing table need besides their own statements.
     *
     * @throws dev.datamart.plan.UnsupportedChangeException when they cannot be made safely
     */
    default SurroundingSteps surrounding(Migration migration, PhysicalTable desired) {
        return SurroundingSteps.NONE;
    }

    /** A server's error text, without what differs from one try to the next. */
    default String steady(String message) {
        return message;
    }
}
