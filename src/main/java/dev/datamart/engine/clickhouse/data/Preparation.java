package dev.datamart.engine.clickhouse.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.RowRules;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.state.Operation;
import java.util.ArrayList;
import java.util.List;

/** Checks a sealed load table, and stages what it asks for. Rows without JSON stay in the servers. */
final class Preparation {
    private static final String UPSERTS = "ifNull(sys_op, 0) = 0";

    /** What a sound batch holds. */
    private record Findings(long rows, boolean deletes) {}

    private final Shards shards;
    private final Shape shape;
    private final String loaded;
    private final Operation operation;
    private final long cn;
    private String batch;

    Preparation(Shards shards, String sealed, Operation operation) {
        this.operation = operation;
        this.cn = operation.cn();
        this.shards = shards;
        this.shape = shards.shape();
        this.loaded = shards.all(sealed);
        // Under other names first, since an alias would hide the loaded column from the expressions beside it.
        List<String> converted = new ArrayList<>();
        List<String> named = new ArrayList<>();
        for (Column column : shape.columns()) {
            String alias = "_c" + converted.size();
            String value = LoadColumns.stored(column);
            String given = isPatchedOver(column) ? "0" : UPSERTS;
            converted.add((isKey(column) ? "assumeNotNull(" + value + ")" : "if(" + given + ", " + value + ", NULL)")
                    + " AS " + alias);
            named.add(alias + " AS " + Sql.name(column.name()));
        }
        this.batch = "(SELECT %s, _op AS sys_op FROM (SELECT %s, ifNull(sys_op, 0) AS _op FROM %s))"
                .formatted(String.join(", ", named), String.join(", ", converted), loaded);
    }

    void read(Receiver<Row> rows) {
        checkValues();
        new RowReader(shards, shape).batch(batch, rows);
    }

    Operation.Counts stage() {
        Operation.Mode mode = operation.mode();
        Findings found = checkValues();
        shards.catchUp(shards.actual());
        String current = shards.current();
        if (shape.hasJson()) {
            batch = RespelledRows.loaded(shards, cn).fill(batch, new RowRules(operation.loaded(shape))::respelled);
        }
        String old = comparable(current);
        batch = new MissingColumns(shards, operation).resolved(batch, old);
        String given = operation.terms().sparesKeys() ? "(SELECT * FROM " + batch + " WHERE sys_op = 0)" : batch;
        String scope = ClickHouseTypes.within(operation.terms().scope(), shape);
        if (!operation.terms().scope().isAll()) {
            checkScope(given, scope);
        }
        checkKeys(given);
        // Comparing costs as much as staging does, and a first load has nothing to compare with.
        boolean first = shards.firstRow("SELECT 1 FROM " + shards.all(shards.actual()) + " LIMIT 1")
                .isEmpty();
        StagedTable staged = new StagedTable(shards, cn);
        staged.create();
        String key = shards.key();
        String target = shards.spread(staged.name());
        shards.run(
                shards.first(),
                "INSERT INTO %1$s SELECT * FROM %2$s WHERE sys_op = 0 AND %3$s"
                        .formatted(
                                target,
                                batch,
                                first
                                        ? "true"
                                        : "%1$s GLOBAL NOT IN (SELECT %1$s FROM %2$s)".formatted(fingerprint(), old)));
        boolean replaces = mode == Operation.Mode.REPLACE;
        String deleted = operation.erases()
                ? batch + " WHERE sys_op = 1"
                : "%1$s AND %6$s AND (%2$s) GLOBAL %3$s (SELECT %2$s FROM %4$s WHERE %5$s)"
                        .formatted(
                                current,
                                key,
                                replaces ? "NOT IN" : "IN",
                                batch,
                                operation.terms().sparesKeys() ? "true" : "sys_op = " + (replaces ? 0 : 1),
                                scope);
        if (replaces || found.deletes) {
            shards.run(
                    shards.first(),
                    "INSERT INTO %1$s (%2$s, sys_op) SELECT %2$s, 1 FROM %3$s".formatted(target, key, deleted));
        }
        return staged.counts(found.rows);
    }

    private Findings checkValues() {
        List<String> cases = new ArrayList<>();
        for (Column column : operation.loaded(shape).columns().stream()
                .filter(given -> !isPatchedOver(given))
                .toList()) {
            String applies = (isKey(column) ? "" : UPSERTS + " AND ") + Sql.name(column.name());
            if (!column.nullable()) {
                cases.add(applies + " IS NULL, " + Sql.literal("required column " + column.name() + " has no value"));
            }
            LoadColumns.fits(column, shards.abilities())
                    .ifPresent(rule -> cases.add("%s IS NOT NULL AND NOT ifNull(%s, 0), %s"
                            .formatted(
                                    applies,
                                    rule.fits(),
                                    Sql.literal("column " + column.name() + ": " + rule.problem()))));
        }
        String problem = "multiIf(ifNull(sys_op, 0) NOT IN (0, 1), 'sys_op is neither 0 nor 1', %s, '')"
                .formatted(String.join(", ", cases));
        List<String> counts = shards.firstRow(
                "SELECT count(), countIf(%s != ''), countIf(sys_op = 1) FROM %s".formatted(problem, loaded));
        if (!counts.get(1).equals("0")) {
            String key = new RowReader(shards, shape).shownKey();
            List<String> row =
                    shards.firstRow("SELECT %s AS _problem, %s FROM %s WHERE _problem != '' ORDER BY _problem LIMIT 1"
                            .formatted(problem, key, loaded));
            throw BadBatchException.inRow(shape, new ArrayList<>(row.subList(1, row.size())), row.get(0));
        }
        return new Findings(Long.parseLong(counts.get(0)), !counts.get(2).equals("0"));
    }

    /** Whether a patch takes the column from the current rows, whatever was loaded there. */
    private boolean isPatchedOver(Column column) {
        return operation.isPatch()
                && operation.missing(shape).stream()
                        .anyMatch(missing -> missing.name().equals(column.name()));
    }

    /** The current rows of the batch's keys, spelt as the batch is. */
    private String comparable(String current) {
        String rows = "%1$s AND (%2$s) GLOBAL IN (SELECT %2$s FROM %3$s)".formatted(current, shards.key(), batch);
        return shape.hasJson() ? RespelledRows.current(shards, cn).fill(rows, new RowRules(shape)::comparable) : rows;
    }

    private void checkScope(String rows, String scope) {
        RowReader reader = new RowReader(shards, shape);
        List<String> outside = shards.firstRow("SELECT %s FROM %s WHERE NOT ifNull(sys_op = 0 AND %s, 0) LIMIT 1"
                .formatted(reader.shownKey(), rows, scope));
        if (!outside.isEmpty()) {
            throw BadBatchException.outsideScope(shape, reader.key(outside));
        }
    }

    private void checkKeys(String rows) {
        // Most batches repeat no key, and finding that out reads no other column.
        if (shards.firstRow("SELECT 1 FROM %s GROUP BY %s HAVING count() > 1 LIMIT 1".formatted(rows, shards.key()))
                .isEmpty()) {
            return;
        }
        RowReader reader = new RowReader(shards, shape);
        String twice =
                "SELECT %4$s FROM %2$s GROUP BY %1$s HAVING min(%3$s) != max(%3$s) OR min(sys_op) != max(sys_op) LIMIT 1"
                        .formatted(shards.key(), rows, fingerprint(), reader.shownKey());
        List<String> stored = shards.firstRow(twice);
        if (!stored.isEmpty()) {
            throw BadBatchException.twoRows(shape, reader.key(stored));
        }
    }

    /** 128 bits of a row's declared values, in which NULL is a value too and zero has no sign. One text is hashed in a third of the time of several values. */
    private String fingerprint() {
        return shape.columns().stream()
                .map(column -> "CAST(%1$s%3$s, 'Nullable(%2$s)')"
                        .formatted(
                                Sql.name(column.name()),
                                ClickHouseTypes.stored(column.type()),
                                switch (column.type().kind()) {
                                    case FLOAT, DOUBLE -> " + 0";
                                    default -> "";
                                }))
                .collect(joining(", ", "reinterpretAsUInt128(sipHash128(formatRow('RowBinary', ", ")))"));
    }

    private boolean isKey(Column column) {
        return shape.primaryKey().contains(column.name());
    }
}
