package dev.datamart.engine.postgres.data;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.client.PlannerSettings;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.EntityTables.Batch;
import dev.datamart.engine.postgres.ddl.PostgresDefaults;
import dev.datamart.engine.postgres.ddl.PostgresLayout;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Column;
import dev.datamart.model.Digest;
import dev.datamart.model.type.LogicalType;
import dev.datamart.spi.data.StagingArea.LoadTypes;
import dev.datamart.spi.data.StagingArea.Reversal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The table that an operation's writer fills. The server rounds or cuts a value to fit its column without a word, so a
 * {@link LoadTypes#WIDE wide} table has wider types, each with a constraint that the value fits the declared one.
 */
record LoadTable(Transaction transaction, EntityTables tables, long cn) {

    /** Takes the columns in the order that they are to have. */
    void create(List<Column> columns, LoadTypes types) {
        Map<String, String> declared = tables.types(transaction);
        // These are the defaults that no spec can state, such as a sequence.
        Map<String, String> inherited = ColumnDefaults.expressions(transaction, tables.actual());
        tables.create(transaction, Batch.LOAD, cn, EntityTables.each(columns, ", ", column -> {
            String name = Sql.name(column.name());
            String type = requireNonNull(declared.get(column.name()));
            String wide = types == LoadTypes.WIDE ? wider(column, type) : type;
            String stated = PostgresDefaults.evaluated(column, transaction.flavour());
            String value = column.defaultValue() == null && inherited.containsKey(column.name())
                    ? inherited.get(column.name())
                    : stated == null ? null : PostgresDefaults.sql(stated);
            if (wide.equals(type)) {
                return name + " " + type + (value == null ? "" : " DEFAULT " + value);
            }
            String constraint = Digest.shorten(column.name() + " must fit " + type, PostgresLayout.MAX_NAME);
            return "%1$s %2$s%3$s CONSTRAINT %4$s CHECK (%1$s = CAST(CAST(%1$s AS %5$s) AS %2$s))"
                    .formatted(
                            name,
                            wide,
                            value == null ? "" : " DEFAULT CAST(" + value + " AS " + type + ")",
                            Sql.name(constraint),
                            type);
        }));
    }

    /**
     * Loads what undoes a commit from the tables that hold the versions, in one statement and so from one snapshot. Returns empty if they have
     * other types than this table, since a cast might round their values.
     */
    Optional<Reversal> reverse(List<String> versionTables, long reverted) {
        String load = tables.of(Batch.LOAD, cn);
        if (transaction.finds("""
                SELECT 1 FROM pg_attribute l JOIN pg_attribute v USING (attname)
                WHERE l.attrelid = %s::regclass AND v.attrelid = ANY (ARRAY[%s]::regclass[]) AND NOT l.attisdropped
                  AND (l.atttypid, l.atttypmod) <> (v.atttypid, v.atttypmod)""".formatted(Sql.literal(load), Sql.literals(versionTables)))) {
            return Optional.empty();
        }
        String columns = Sql.names(tables.shape().columnNames());
        UnaryOperator<String> versions = condition -> versionTables.stream()
                .map(table -> "SELECT %s FROM %s WHERE %s".formatted(columns, table, condition))
                .collect(joining(" UNION ALL ", "(", ")"));
        String opened = versions.apply("sys_from = " + reverted);
        String closed = versions.apply("sys_to = " + (reverted - 1));
        transaction.execute(PlannerSettings.BY_READING);
        long rows = transaction.executeLong(
                """
                INSERT INTO %1$s (%2$s, sys_op) SELECT *, 0 FROM %3$s a
                UNION ALL SELECT %4$s, 1 FROM %5$s s WHERE NOT EXISTS (SELECT 1 FROM %3$s a WHERE %6$s)""".formatted(load, columns, closed, tables.keyAndNulls(), opened, tables.sameKey()));
        return Optional.of(transaction.queryOne(
                "SELECT (SELECT count(*) FROM %s s), count(*) FROM %s WHERE sys_op = 1".formatted(opened, load),
                row -> new Reversal(row.getLong(1), rows - row.getLong(2), row.getLong(2))));
    }

    /**
     * Puts the rows under the sealed name, in the declared types. The lock waits for writers in flight, and those that
     * wait behind it no longer find the table.
     */
    void seal() {
        String load = tables.of(Batch.LOAD, cn);
        if (!transaction.finds(
                "SELECT 1 FROM pg_constraint WHERE contype = 'c' AND conrelid = " + Sql.literal(load) + "::regclass")) {
            transaction.execute(tables.rename(Batch.LOAD, Batch.SEALED, cn));
            return;
        }
        transaction.execute("LOCK TABLE " + load + " IN ACCESS EXCLUSIVE MODE");
        refuseBinaryIntegers(load);
        tables.create(transaction, Batch.SEALED, cn);
        transaction.executeLong("INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s"
                .formatted(tables.of(Batch.SEALED, cn), Sql.names(tables.batchColumns()), load));
        transaction.execute(tables.drop(Batch.LOAD, cn));
    }

    /**
     * Ends the sessions that still write to the table of an operation that was given up, as far as this login may. One whose client
     * is frozen would keep the table from being dropped, and so the next operation from opening. Greenplum also lists the locks of
     * its segments, whose pids are those of other machines.
     */
    void endWriters() {
        transaction.execute("DO " + Sql.literal("""
            DECLARE writer integer;
            BEGIN
              FOR writer IN
                SELECT pid FROM pg_catalog.pg_locks l
                WHERE relation = pg_catalog.to_regclass(%s) AND mode = 'RowExclusiveLock' AND granted
                  AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
                  AND coalesce(pg_catalog.row_to_json(l) ->> 'gp_segment_id', '-1') = '-1'
              LOOP
                BEGIN
                  PERFORM pg_catalog.pg_terminate_backend(writer);
                EXCEPTION WHEN insufficient_privilege THEN NULL;
                END;
              END LOOP;
            END""".formatted(Sql.literal(tables.of(Batch.LOAD, cn)))));
    }

    /** A binary COPY of the bigint 5 is also a valid numeric: zero, with five decimal places. Larger ones fail that COPY. */
    private void refuseBinaryIntegers(String load) {
        for (Column column : tables.shape().columns()) {
            String sql =
                    "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM %1$s WHERE %2$s::text !~ '^0[.0]*$') AND EXISTS (SELECT 1 FROM %1$s WHERE %2$s::text <> '0')";
            if (column.type().kind() == LogicalType.Kind.BIGINT
                    && transaction.finds(sql.formatted(load, Sql.name(column.name())))) {
                throw new BadBatchException(
                        "column " + column.name() + " has only zeros with decimal places, as a binary COPY of bigints"
                                + " into this load table's numeric column gives; load with valuesChecked: true");
            }
        }
    }

    private static String wider(Column column, String type) {
        return PostgresTypes.normalise(type)
                .replaceFirst("^(smallint|integer|bigint|numeric\\([0-9,]+\\))(?=$|\\[)", "numeric")
                .replaceFirst("^varchar\\([0-9]+\\)", "varchar")
                .replaceFirst("^date(?=$|\\[)", "timestamp")
                .replaceFirst("^(time|timestamp)\\([0-5]\\)", "$1")
                .replaceFirst("^real$", column.type().kind() == LogicalType.Kind.DOUBLE ? "double precision" : "real");
    }
}
