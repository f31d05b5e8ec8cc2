package dev.datamart.engine.clickhouse.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.physical.Validity;
import dev.datamart.state.format.OperationRow;
import dev.datamart.state.format.TableStateRow;
import java.util.List;
import java.util.stream.Stream;

/**
 * The views {@code t_commits}, {@code t_changes}, {@code t_as_of_cn} and {@code t_versions} of one entity.
 *
 * @param outputs the declared columns as the read view shows them
 * @param shown their types and descriptions there
 */
public record ClickHouseHelpers(
        String database, Entity entity, String outputs, List<PhysicalColumn> shown, List<String> readers) {

    List<Helper> all() {
        if (entity.exposesHistory()) {
            return List.of(commits(), changes(), asOfCn(), versions());
        }
        return entity.kind() == EntityKind.SNAPSHOT_TABLE ? List.of(commits()) : List.of();
    }

    /**
     * The outputs, {@code _cn} and {@code _change}. The bounds are SQL expressions. Summing the signs of the rows in range
     * does what FINAL would do to the whole table.
     */
    public static String changes(Shape shape, String outputs, String versions, String after, String upTo) {
        return """
                SELECT %1$s, _cn, _change FROM (
                  SELECT %2$s, _cn, if(count() OVER (PARTITION BY %3$s, _cn) = 1,
                    if(_old, 'delete', 'insert'), if(_old, 'update_preimage', 'update_postimage')) AS _change
                  FROM (SELECT %2$s, sys_from AS _cn, 0 AS _old, sign FROM %4$s WHERE sys_from > %5$s AND sys_from <= %6$s
                        UNION ALL
                        SELECT %2$s, sys_to + 1 AS _cn, 1 AS _old, sign FROM %4$s WHERE sys_to >= %5$s AND sys_to < %6$s)
                  GROUP BY %2$s, _cn, _old HAVING sum(sign) > 0)""".formatted(
                        outputs, Sql.names(shape.columnNames()), Sql.names(shape.primaryKey()), versions, after, upTo);
    }

    private Helper changes() {
        return view(
                TableNames.changes(entity.table()),
                "WITH %s AS _last %s"
                        .formatted(
                                CommittedCn.ofRange(database, entity.table(), "{from_cn:Int64}", "{to_cn:Int64}"),
                                changes(
                                        entity.shape(),
                                        outputs,
                                        Sql.name(database, TableNames.actual(entity.table())),

                                        // Older Prostore numbers its first operation 0.
                                        "if({from_cn:Int64} = 0, -1, {from_cn:Int64})",
                                        "_last")));
    }

    /** It can answer for a cn exactly when the feed can both end and start there. */
    private Helper asOfCn() {
        return view(
                TableNames.asOfCn(entity.table()),
                "WITH assumeNotNull(%s) AS _cn SELECT %s FROM %s FINAL WHERE sys_from <= _cn AND sys_to >= _cn"
                        .formatted(
                                CommittedCn.ofRange(database, entity.table(), "{cn:Int64}", "{cn:Int64}"),
                                outputs,
                                Sql.name(database, TableNames.actual(entity.table()))));
    }

    /**
     * The log is joined on the node that takes the query, since one that joined the cluster later lacks the earlier entries. The
     * last commit may not be logged yet. A cn that the log lacks is its own time, as in {@code t_as_of}.
     */
    private Helper versions() {
        String times = """
                (SELECT cn AS _at, max(micros) AS _micros
                 FROM (SELECT cn, JSONExtractInt(state, 'time') AS micros FROM %1$s WHERE table_name = %3$s AND phase = '%4$s'
                       UNION ALL
                       SELECT last_cn, JSONExtractInt(state, 'operations', 'lastCommitTime') FROM %2$s FINAL WHERE table_name = %3$s)
                 GROUP BY cn)""".formatted(
                        Sql.name(database, OperationRow.TABLE),
                        Sql.name(database, TableStateRow.TABLE),
                        Sql.literal(entity.table()),
                        OperationRow.COMMITTED);
        Validity own = Validity.of(entity.shape());
        String query = """
                SELECT %1$s AS %2$s, if(_v._open, NULL, %3$s) AS %4$s, toBool(_v._open) AS %5$s, %6$s
                FROM (WITH assumeNotNull(%7$s) AS _cn
                      SELECT %8$s, sys_from, sys_to >= _cn AS _open, if(_open, 0, sys_to + 1) AS _end FROM %9$s FINAL WHERE sys_from <= _cn) AS _v
                LEFT JOIN %10$s AS _opening ON _opening._at = _v.sys_from
                LEFT JOIN %10$s AS _closing ON _closing._at = _v._end""".formatted(
                        instant("_v.sys_from", "_opening"),
                        Sql.name(own.from()),
                        instant("_v._end", "_closing"),
                        Sql.name(own.to()),
                        Sql.name(own.current()),
                        entity.shape().columnNames().stream()
                                .map(column -> "_v.%1$s AS %1$s".formatted(Sql.name(column)))
                                .collect(joining(", ")),
                        CommittedCn.ofAllVersions(database, entity.table()),
                        outputs,
                        Sql.name(database, TableNames.actual(entity.table())),
                        times);
        // A view without parameters keeps its columns' types, so a new type must change its statement.
        String columns = Stream.concat(
                        Stream.of(
                                PhysicalColumn.of(own.from(), ClickHouseTypes.INSTANT, false),
                                PhysicalColumn.of(own.to(), ClickHouseTypes.INSTANT, true),
                                PhysicalColumn.of(own.current(), "Bool", false)),
                        shown.stream())
                .map(ColumnEdit::described)
                .collect(joining(", ", " (", ")"));
        return view(TableNames.versions(entity.table()), columns, query);
    }

    private static String instant(String cn, String commit) {
        return "fromUnixTimestamp64Micro(if(%1$s < %3$d, 0, greatest(%1$s, ifNull(%2$s._micros, 0))), 'UTC')"
                .formatted(cn, commit, RowVersion.FIRST_TIMED_CN);
    }

    private Helper commits() {
        return view(TableNames.commits(entity.table()), """
                SELECT cn, fromUnixTimestamp64Micro(if(JSONHas(state, 'time'), JSONExtractInt(state, 'time'), cn), 'UTC') AS time,
                       nullIf(JSONExtractString(state, 'author'), '') AS author, nullIf(JSONExtractString(state, 'comment'), '') AS comment,
                       JSONExtractString(state, 'name') AS operation,
                       initcap(replaceOne(JSONExtractString(state, 'mode'), 'CHANGES', 'PATCH')) AS mode,
                       JSONExtractInt(state, 'counts', 'upserted') AS upserted, JSONExtractInt(state, 'counts', 'deleted') AS deleted,
                       arrayMap(other -> JSONExtractString(other, 'table'), JSONExtractArrayRaw(state, 'others')) AS other_tables,
                       nullIf(JSONExtractString(state, 'id'), '') AS id, nullIf(JSONExtractString(state, 'cursor', 'name'), '') AS cursor_name,
                       nullIf(JSONExtractString(state, 'cursor', 'value'), '') AS cursor_value
                FROM %s FINAL WHERE table_name = %s AND phase = '%s'""".formatted(
                        Sql.name(database, OperationRow.TABLE), Sql.literal(entity.table()), OperationRow.COMMITTED));
    }

    private Helper view(String name, String query) {
        return view(name, "", query);
    }

    /** The comment that says it is whole comes last, since there is no transaction. */
    private Helper view(String name, String columns, String query) {
        String view = Sql.name(database, name);
        return Helper.desired(
                entity.table(),
                name,
                comment -> Stream.of(
                                Stream.of(
                                        "CREATE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s"
                                                .formatted(view + columns, query, Sql.literal(comment + "0"))),
                                readers.stream().map(role -> "GRANT SELECT ON " + view + " TO " + Sql.name(role)),
                                Stream.of("ALTER TABLE " + view + " MODIFY COMMENT " + Sql.literal(comment)))
                        .flatMap(some -> some)
                        .toList());
    }
}
