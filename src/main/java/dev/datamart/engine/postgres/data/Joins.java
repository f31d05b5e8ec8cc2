package dev.datamart.engine.postgres.data;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;

/** Chooses how a batch meets its table. The planner's own choice rests on statistics, which bulk changes outdate. */
public final class Joins {
    /** Reading a table is cheaper than looking up a batch that is larger than this fraction of it. */
    private static final int TABLE_PER_BATCH = 50;

    public static final String BY_LOOKUP =
            "SET LOCAL enable_nestloop = on; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off";
    static final String BY_READING =
            "SET LOCAL enable_nestloop = off; SET LOCAL enable_hashjoin = on; SET LOCAL enable_mergejoin = on";

    /** An earlier table of the same commit may have made its own choice. */
    private static final String AS_PLANNED =
            "SET LOCAL enable_nestloop TO DEFAULT; SET LOCAL enable_hashjoin TO DEFAULT; SET LOCAL enable_mergejoin TO DEFAULT";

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
            transaction.execute(BY_LOOKUP);
            // No key is NULL. Naming the batch keeps the planner from taking the current rows for few, and starting
            // there.
            return "%s AND (a.sys_to IS NULL OR s.%s IS NULL)"
                    .formatted(
                            tables.sameKey(),
                            Sql.name(tables.shape().primaryKey().get(0)));
        }
        // An empty table is left to the planner.
        transaction.execute(sizes.table() > 0 ? BY_READING : AS_PLANNED);
        return tables.sameKey() + " AND a.sys_to IS NULL";
    }
}
