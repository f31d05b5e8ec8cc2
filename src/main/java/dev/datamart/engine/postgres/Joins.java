package dev.datamart.engine.postgres;

import java.util.Optional;

/** Chooses how a batch meets its table. The planner's own choice rests on statistics, which bulk changes outdate. */
final class Joins {
    /** Reading a table is cheaper than looking up a batch that is larger than this fraction of it. */
    private static final int TABLE_PER_BATCH = 50;

    static final String BY_LOOKUP =
            "SET LOCAL enable_nestloop = on; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off";
    static final String BY_READING =
            "SET LOCAL enable_nestloop = off; SET LOCAL enable_hashjoin = on; SET LOCAL enable_mergejoin = on";

    private Joins() {}

    /** Either way the cost is bounded by the size of the batch. A partitioned table has no size, and is left to the planner. */
    static void choose(Transaction transaction, String batch, String table) {
        String sql =
                "SELECT pg_relation_size(%s), pg_relation_size(%s)".formatted(Sql.literal(batch), Sql.literal(table));
        transaction
                .query(
                        sql,
                        row -> row.getLong(2) == 0
                                ? Optional.<String>empty()
                                : Optional.of(
                                        row.getLong(1) * TABLE_PER_BATCH < row.getLong(2) ? BY_LOOKUP : BY_READING))
                .get(0)
                .ifPresent(transaction::execute);
    }
}
