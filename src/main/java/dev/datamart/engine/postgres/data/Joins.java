package dev.datamart.engine.postgres.data;

import dev.datamart.engine.postgres.client.PlannerSettings;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;

/** Chooses how a batch meets its table. The planner's own choice rests on statistics, which bulk changes outdate. */
final class Joins {
    /** Reading a table is cheaper than looking up a batch that is larger than this fraction of it. */
    private static final int TABLE_PER_BATCH = 50;

    private record Sizes(long worthReading, long table) {}

    private Joins() {}

    /**
     * Returns the condition that {@code a}, in {@code t_actual}, is the current version of the batch's row {@code s}.
     * Either way of joining costs in proportion to the batch.
     */
    static String choose(Transaction transaction, EntityTables tables, String batch) {
        String sql = """
                SELECT pg_relation_size(%1$s) * %2$s, pg_relation_size(%3$s)
                  + (SELECT coalesce(sum(pg_relation_size(inhrelid)), 0) FROM pg_inherits WHERE inhparent = %3$s::regclass)""".formatted(Sql.literal(batch), TABLE_PER_BATCH, Sql.literal(tables.actual()));
        Sizes sizes = transaction
                .query(sql, row -> new Sizes(row.getLong(1), row.getLong(2)))
                .get(0);
        if (sizes.worthReading() < sizes.table()) {
            return byLookup(transaction, tables);
        }
        // An empty table is left to the planner, whatever an earlier table of the commit has chosen.
        transaction.execute(sizes.table() > 0 ? PlannerSettings.BY_READING : PlannerSettings.AS_PLANNED);
        return tables.sameKey() + " AND a.sys_to IS NULL";
    }

    /** As {@link #choose}, but each row of the batch is looked up, in the batch's order. */
    static String byLookup(Transaction transaction, EntityTables tables) {
        transaction.execute(PlannerSettings.BY_LOOKUP);
        // No key is NULL. Naming the batch keeps the planner from taking the current rows for few, and starting there.
        return "%s AND (a.sys_to IS NULL OR s.%s IS NULL)"
                .formatted(
                        tables.sameKey(), Sql.name(tables.shape().primaryKey().get(0)));
    }

    /**
     * Whether a hash of the analysed batch would not fit the server's memory, so that a join would go through the table once for each part of it.
     * A key takes about 64 bytes, and a hash may have twice {@code work_mem}. It is false on Greenplum, whose rows have no one order to keep.
     */
    static boolean spills(Transaction transaction, String batch) {
        return transaction.flavour().addressesRows()
                && transaction.finds(
                        "SELECT 1 FROM pg_class WHERE oid = %s::regclass AND reltuples * 32 > pg_size_bytes(current_setting('work_mem'))"
                                .formatted(Sql.literal(batch)));
    }
}
