package dev.datamart.engine.postgres.data;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import java.util.List;

/** The statements that bring staged rows into {@code t_actual}. */
final class Merge {
    private final EntityTables tables;
    private final long cn;
    private final String staged;
    private final String current;
    private final String overriding;

    private Merge(Transaction transaction, EntityTables tables, long cn) {
        this.tables = tables;
        this.cn = cn;
        this.staged = tables.of(EntityTables.Batch.STAGED, cn);
        this.current = Joins.choose(transaction, tables, staged);
        this.overriding = transaction.flavour().overridingIdentity();
    }

    static void run(Transaction transaction, EntityTables tables, long cn) {
        new Merge(transaction, tables, cn).statements().forEach(transaction::executeLong);
        // The status reads the table's count of rows next, and from version 15 the server would hold it back for
        // seconds.
        transaction.execute(
                "DO 'BEGIN IF current_setting(''server_version_num'')::integer >= 150000 THEN PERFORM pg_stat_force_next_flush(); END IF; END'");
    }

    private List<String> statements() {
        if (tables.entity().kind().keepsHistory()) {
            return List.of(close(""), insert(""));
        }
        String deletes = " AND s.sys_op = 1";
        return List.of(
                tables.entity().keepDeleted()
                        ? close(deletes)
                        : "DELETE FROM %s a USING %s s WHERE %s%s".formatted(tables.actual(), staged, current, deletes),
                overwrite(),
                insert(" AND NOT EXISTS (SELECT 1 FROM %s a WHERE %s)".formatted(tables.actual(), tables.sameKey())));
    }

    private String close(String condition) {
        return "UPDATE %s a SET sys_to = %s, sys_op = coalesce(s.sys_op, 0) FROM %s s WHERE %s%s"
                .formatted(tables.actual(), cn - 1, staged, current, condition);
    }

    /** Updates in place, because a delete and an insert would trigger users' foreign keys. */
    private String overwrite() {
        String values = EntityTables.each(
                tables.otherColumns(), "", column -> "%1$s = s.%1$s, ".formatted(Sql.name(column.name())));
        return "UPDATE %s a SET %ssys_from = %s, sys_to = NULL, sys_op = 0 %s AND %s"
                .formatted(tables.actual(), values, cn, Preparation.upserts(staged), tables.sameKey());
    }

    private String insert(String condition) {
        return "INSERT INTO %s (%s)%s SELECT %s, %s, NULL, 0 %s%s"
                .formatted(
                        tables.actual(),
                        Sql.names(tables.versionColumns()),
                        overriding,
                        Sql.names(tables.shape().columnNames()),
                        cn,
                        Preparation.upserts(staged),
                        condition);
    }
}
