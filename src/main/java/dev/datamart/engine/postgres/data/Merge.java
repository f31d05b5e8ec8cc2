package dev.datamart.engine.postgres.data;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;

/** The statements that bring staged rows into {@code t_actual}. */
final class Merge {
    private static final String MATCHED = "pg_temp._datamart_matched";

    private final Transaction transaction;
    private final EntityTables tables;
    private final long cn;
    private final String staged;

    private Merge(Transaction transaction, EntityTables tables, long cn) {
        this.transaction = transaction;
        this.tables = tables;
        this.cn = cn;
        this.staged = tables.of(EntityTables.Batch.STAGED, cn);
    }

    static void run(Transaction transaction, EntityTables tables, long cn) {
        new Merge(transaction, tables, cn).run();
        // The status reads the table's count of rows next, and from version 15 the server would hold it back for
        // seconds.
        transaction.execute(
                "DO 'BEGIN IF current_setting(''server_version_num'')::integer >= 150000 THEN PERFORM pg_stat_force_next_flush(); END IF; END'");
    }

    private void run() {
        String current = Joins.choose(transaction, tables, staged);
        // A lookup by key would try every partition.
        if (tables.shape().design().partitioning() == null && Joins.spills(transaction, staged)) {
            changeInTableOrder(current);
        } else {
            change(staged, current);
        }
        transaction.executeLong(insert(
                keepsHistory()
                        ? ""
                        : " AND NOT EXISTS (SELECT 1 FROM %s a WHERE %s)"
                                .formatted(tables.actual(), tables.sameKey())));
    }

    /** A join that spills would write each page of the table many times, so the rows that it finds are first sorted by their pages. */
    private void changeInTableOrder(String current) {
        String key = EntityTables.each(tables.keyColumns(), ", ", column -> "s." + Sql.name(column.name()));
        transaction.executeLong("CREATE TEMPORARY TABLE %s AS SELECT %s FROM %s s JOIN %s a ON %s ORDER BY a.ctid"
                .formatted(
                        MATCHED,
                        keepsHistory() ? key + ", s.sys_op" : "s.*",
                        staged,
                        tables.actual(),
                        keepsHistory() ? current : tables.sameKey()));
        transaction.executeLong(Preparation.analyse(tables, MATCHED));
        change(MATCHED, Joins.byLookup(transaction, tables));
        transaction.execute("DROP TABLE " + MATCHED);
        Joins.choose(transaction, tables, staged);
    }

    /** Closes, deletes or overwrites the rows that a batch has the keys of. */
    private void change(String batch, String current) {
        if (keepsHistory()) {
            transaction.executeLong(close(batch, current));
            return;
        }
        String deletes = current + " AND s.sys_op = 1";
        transaction.executeLong(
                tables.entity().keepDeleted()
                        ? close(batch, deletes)
                        : "DELETE FROM %s a USING %s s WHERE %s".formatted(tables.actual(), batch, deletes));
        transaction.executeLong(overwrite(batch));
    }

    private boolean keepsHistory() {
        return tables.entity().kind().keepsHistory();
    }

    private String close(String batch, String condition) {
        return "UPDATE %s a SET sys_to = %s, sys_op = coalesce(s.sys_op, 0) FROM %s s WHERE %s"
                .formatted(tables.actual(), cn - 1, batch, condition);
    }

    /** Updates in place, because a delete and an insert would trigger users' foreign keys. */
    private String overwrite(String batch) {
        String values = EntityTables.each(
                tables.otherColumns(), "", column -> "%1$s = s.%1$s, ".formatted(Sql.name(column.name())));
        return "UPDATE %s a SET %ssys_from = %s, sys_to = NULL, sys_op = 0 %s AND %s"
                .formatted(tables.actual(), values, cn, Preparation.upserts(batch), tables.sameKey());
    }

    private String insert(String condition) {
        return "INSERT INTO %s (%s)%s SELECT %s, %s, NULL, 0 %s%s"
                .formatted(
                        tables.actual(),
                        Sql.names(tables.versionColumns()),
                        transaction.flavour().overridingIdentity(),
                        Sql.names(tables.shape().columnNames()),
                        cn,
                        Preparation.upserts(staged),
                        condition);
    }
}
