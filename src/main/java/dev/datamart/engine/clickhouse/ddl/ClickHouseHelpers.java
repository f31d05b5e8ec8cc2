package dev.datamart.engine.clickhouse.ddl;

import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.TableNames;
import dev.datamart.state.format.OperationRow;
import java.util.List;
import java.util.stream.Stream;

/**
 * The views {@code t_commits}, {@code t_changes} and {@code t_as_of_cn} of one entity.
 *
 * @param outputs the declared columns as the read view shows them
 */
public record ClickHouseHelpers(String database, Entity entity, String outputs, List<String> readers) {

    List<Helper> all() {
        if (entity.exposesHistory()) {
            return List.of(commits(), changes(), asOfCn());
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

    /** The comment that says it is whole comes last, since there is no transaction. */
    private Helper view(String name, String query) {
        String view = Sql.name(database, name);
        return Helper.desired(
                entity.table(),
                name,
                comment -> Stream.of(
                                Stream.of(
                                        "CREATE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s"
                                                .formatted(view, query, Sql.literal(comment + "0"))),
                                readers.stream().map(role -> "GRANT SELECT ON " + view + " TO " + Sql.name(role)),
                                Stream.of("ALTER TABLE " + view + " MODIFY COMMENT " + Sql.literal(comment)))
                        .flatMap(some -> some)
                        .toList());
    }
}
