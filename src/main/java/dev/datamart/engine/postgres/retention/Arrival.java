package dev.datamart.engine.postgres.retention;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.client.PlannerSettings;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.BatchCheck;
import dev.datamart.engine.postgres.data.EntityTables;
import dev.datamart.engine.postgres.data.PostgresVersions;
import dev.datamart.engine.postgres.ddl.PostgresLayout;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Digest;
import dev.datamart.state.Fence;
import java.util.List;

/** The receiving end of one batch of closed versions, in a cold table or in {@code t_actual}, within a fenced transaction of its datasource. */
final class Arrival {
    private final Transaction transaction;
    private final EntityTables tables;
    private final String name;
    private final List<String> columns;
    private final boolean compares;

    /** With {@code compares}, the batch may have versions that are here already. Without, the key refuses those. */
    Arrival(Transaction transaction, Fence fence, String name, StoredTable source, boolean compares) {
        this.transaction = transaction;
        this.tables = new EntityTables(fence.entity());
        this.name = name;
        this.columns = source.columns();
        this.compares = compares || isHot();
        StoredTable.lock(transaction, tables.qualified(name))
                .unfitFor(source, tables.shape())
                .ifPresent(why -> {
                    throw refusal(why);
                });
        if (this.compares) {
            transaction.execute("CREATE TABLE %s (LIKE %s)%s"
                    .formatted(
                            inlet(),
                            tables.qualified(name),
                            transaction.flavour().batchClauses(tables.shape().distributedBy())));
        }
    }

    /** The table that the batch is written to. One made for comparing never outlives the transaction. */
    String inlet() {
        return tables.qualified(compares ? comparing(name) : name);
    }

    static String comparing(String table) {
        return Digest.shorten("_datamart_cooling_" + table, PostgresLayout.MAX_NAME);
    }

    /** Throws unless the table now has all that the source gave, and returns whether some of it was there before. */
    boolean settle(long given, long taken) {
        if (given != taken) {
            throw refusal("took " + taken + " of " + given + " versions");
        }
        return compares && merge() < given;
    }

    /** Adds what was written for comparing, and returns how many of those versions were new. */
    long merge() {
        String cold = tables.qualified(name);
        String same = tables.sameKey() + " AND a.sys_from = s.sys_from";
        transaction.executeLong(PlannerSettings.BY_INDEX + "; ANALYZE " + inlet());
        String missing = "%s s WHERE NOT EXISTS (SELECT 1 FROM %s a WHERE %s)".formatted(inlet(), cold, same);
        long added = isHot()
                ? PostgresVersions.insert(transaction, tables, columns, missing)
                : transaction.executeLong(
                        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s".formatted(cold, Sql.names(columns), missing));
        String equal = columns.stream()
                .map(column -> "a.%1$s::text IS NOT DISTINCT FROM s.%1$s::text".formatted(Sql.name(column)))
                .collect(joining(" AND "));
        String sql = "SELECT %s, sys_from FROM %s s WHERE NOT EXISTS (SELECT 1 FROM %s a WHERE %s AND %s) LIMIT 1"
                .formatted(Sql.names(tables.shape().primaryKey()), inlet(), cold, same, equal);
        for (String version : transaction.queryLong(
                sql,
                row -> BadBatchException.key(tables.shape(), BatchCheck.key(tables.shape(), row)) + " and sys_from "
                        + row.getLong("sys_from"))) {
            throw refusal("has other content for the version with " + version + "; remove the wrong one");
        }
        transaction.execute("DROP TABLE " + inlet());
        return added;
    }

    private boolean isHot() {
        return name.equals(tables.versions());
    }

    private EngineException refusal(String why) {
        return new EngineException(
                EngineException.Kind.REJECTED, (isHot() ? "the table " : "the cold table ") + name + " " + why);
    }
}
