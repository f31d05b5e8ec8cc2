package dev.datamart.engine.postgres.data;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.catalog.Publications;
import dev.datamart.engine.postgres.client.PlannerSettings;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.EntityTables.Batch;
import dev.datamart.engine.postgres.ddl.ValueSql;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.type.LogicalType;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes an operation's rows from its load table to its staged one. */
final class Preparation {
    private final Transaction transaction;
    private final Fence fence;
    private final EntityTables tables;
    private final Operation operation;
    private final Operation.Mode mode;
    private final long cn;
    private final String sealed;
    private final String staged;
    private final String key;

    Preparation(Transaction transaction, Fence fence, Operation operation) {
        this.transaction = transaction;
        this.fence = fence;
        this.tables = new EntityTables(fence.entity());
        this.operation = operation;
        this.mode = operation.mode();
        this.cn = operation.cn();
        this.sealed = tables.of(Batch.SEALED, cn);
        this.staged = tables.of(Batch.STAGED, cn);
        this.key = Sql.names(tables.shape().primaryKey());
    }

    /** Seals the load table, and streams its rows. */
    void read(Receiver<Row> rows) {
        sealDurably();
        new BatchCheck(tables).run(transaction, sealed);
        CopyRows.batch(tables.shape()).read(transaction, tidy(), rows);
    }

    private void sealDurably() {
        Bookkeeping.fence(transaction, fence);
        Publications.requireNone(transaction, fence.entity().schema());
        seal();
        transaction.commit();
    }

    Operation.Counts run() {
        sealDurably();

        Bookkeeping.fence(transaction, fence);
        new MissingColumns(transaction, tables, operation).resolve(sealed);
        BatchCheck.Findings loaded = new BatchCheck(tables).run(transaction, sealed);
        transaction.executeLong(analyse(tables, sealed));
        String given = operation.terms().sparesKeys() ? tidy() + " WHERE sys_op IS DISTINCT FROM 1" : tidy();
        refuseOutsideScope(given);
        boolean repeats = repeatsAKey("(" + given + ")");
        if (repeats) {
            for (List<@Nullable String> twice : repeatedKey("(" + tables.distinct(given) + ")")) {
                throw BadBatchException.twoRows(tables.shape(), twice);
            }
        }
        if (mode != Operation.Mode.REPLACE
                && !repeats
                && !loaded.untidy()
                && !transaction.finds("SELECT 1 FROM " + sealed + " s WHERE " + unchanged() + " LIMIT 1")) {
            transaction.execute(tables.rename(Batch.SEALED, Batch.STAGED, cn));
            if (loaded.deletes() == 0) {
                transaction.commit();
                return new Operation.Counts(loaded.rows(), loaded.rows(), 0);
            }
        } else {
            copy(repeats ? tables.distinct(given) : given);
        }
        String sql = "SELECT (SELECT count(*) %s), (SELECT count(*) %s)"
                .formatted(upserts(staged), deletes(transaction, tables, staged, operation.erases()));
        Operation.Counts counts =
                transaction.queryOne(sql, row -> new Operation.Counts(loaded.rows(), row.getLong(1), row.getLong(2)));
        transaction.commit();
        return counts;
    }

    /** The FROM and WHERE of a batch's upserts. */
    static String upserts(String batch) {
        return "FROM " + batch + " s WHERE s.sys_op IS DISTINCT FROM 1";
    }

    /** The FROM and WHERE of those of a batch's deletes that find a current row, or of all in an erasure. */
    static String deletes(Transaction transaction, EntityTables tables, String batch, boolean erases) {
        if (erases) {
            return "FROM " + batch + " s WHERE s.sys_op = 1";
        }
        return "FROM %s s WHERE s.sys_op = 1 AND EXISTS (SELECT 1 FROM %s a WHERE %s)"
                .formatted(batch, tables.actual(), Joins.choose(transaction, tables, batch));
    }

    static String analyse(EntityTables tables, String batch) {
        return "ANALYZE %s (%s, sys_op)"
                .formatted(batch, Sql.names(tables.shape().primaryKey()));
    }

    private void refuseOutsideScope(String rows) {
        if (!operation.terms().scope().isAll()) {
            String sql = "SELECT %s FROM (%s) s WHERE (sys_op = 0 AND %s) IS NOT TRUE LIMIT 1"
                    .formatted(BatchCheck.shownKey(tables.shape()), rows, scope());
            for (List<@Nullable String> outside :
                    transaction.queryLong(sql, row -> BatchCheck.key(tables.shape(), row))) {
                throw BadBatchException.outsideScope(tables.shape(), outside);
            }
        }
    }

    private String scope() {
        return ValueSql.within(operation.terms().scope(), tables.shape());
    }

    private void seal() {
        if (tables.exists(transaction, Batch.SEALED, cn)) {
            transaction.execute(tables.drop(Batch.STAGED, cn));
        } else if (tables.exists(transaction, Batch.STAGED, cn)) {
            // An earlier attempt staged the loaded rows as they were.
            transaction.execute(tables.rename(Batch.STAGED, Batch.SEALED, cn));
        } else if (tables.exists(transaction, Batch.LOAD, cn)) {
            new LoadTable(transaction, tables, cn).seal();
        } else {
            throw new BadBatchException(
                    "the load table " + tables.bare(Batch.LOAD, cn) + " is gone; load the rows again");
        }
    }

    /** The condition that the row {@code s} upserts what its key already has. */
    private String unchanged() {
        return "EXISTS (SELECT 1 FROM %s a WHERE %s AND s.sys_op IS DISTINCT FROM 1 AND %s)"
                .formatted(tables.actual(), Joins.choose(transaction, tables, sealed), tables.sameValues());
    }

    /** A single number or time is sorted in a third of the time that grouping takes. */
    private boolean repeatsAKey(String rows) {
        LogicalType type = tables.keyColumns().get(0).type();
        boolean sortsFast = tables.keyColumns().size() == 1 && (type.isInteger() || type.isTime());
        return sortsFast
                ? transaction.finds("SELECT 1 FROM %s s HAVING count(DISTINCT %s) < count(*)".formatted(rows, key))
                : !repeatedKey(rows).isEmpty();
    }

    private List<List<@Nullable String>> repeatedKey(String rows) {
        return transaction.queryLong(
                "SELECT %s FROM %s s GROUP BY %s HAVING count(*) > 1 LIMIT 1"
                        .formatted(BatchCheck.shownKey(tables.shape()), rows, key),
                row -> BatchCheck.key(tables.shape(), row));
    }

    /** The sealed rows with tidy values, and nothing but the key in a delete. */
    private String tidy() {
        String columns = EntityTables.each(tables.shape().columns(), ", ", column -> {
            String name = Sql.name(column.name());
            String value = BatchCheck.tidy(column);
            return (tables.isKey(column) ? value : "CASE WHEN sys_op = 1 THEN NULL ELSE " + value + " END") + " AS "
                    + name;
        });
        return "SELECT %s, coalesce(sys_op, 0) AS sys_op FROM %s".formatted(columns, sealed);
    }

    private void copy(String rows) {
        tables.create(transaction, Batch.STAGED, cn);
        // A join that spills shuffles the rows, and inserting them so would write each page of the key's index many
        // times.
        String order = Joins.spills(transaction, sealed) ? " ORDER BY " + key : "";
        transaction.executeLong(
                "INSERT INTO %s SELECT * FROM (%s) s WHERE NOT %s%s".formatted(staged, rows, unchanged(), order));
        if (mode == Operation.Mode.REPLACE) {
            transaction.execute(PlannerSettings.BY_READING);
            transaction.executeLong("""
                    INSERT INTO %1$s (%2$s, sys_op) SELECT DISTINCT %2$s, 1 FROM %3$s a
                    WHERE a.sys_to IS NULL AND %6$s AND NOT EXISTS (SELECT 1 FROM (%4$s) s WHERE %5$s)""".formatted(staged, key, tables.actual(), tidy(), tables.sameKey(), scope()));
        }
        transaction.executeLong(analyse(tables, staged));
    }
}
