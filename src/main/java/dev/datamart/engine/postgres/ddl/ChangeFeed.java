package dev.datamart.engine.postgres.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.TableNames;
import dev.datamart.state.format.TableStateRow;
import java.util.List;

/** The function {@code t_changes}. It stores nothing: a commit's changes are the versions that it opened and closed. */
public final class ChangeFeed {

    private ChangeFeed() {}

    /**
     * The declared columns, {@code _cn} and {@code _change}. The bounds are SQL expressions.
     *
     * @param tables those that hold the entity's versions
     * @param guard a condition that fails if the answer would be incomplete
     */
    public static String query(Entity entity, List<String> tables, String after, String upTo, String guard) {
        String columns = Sql.names(entity.shape().columnNames());
        String images = tables.stream()
                .map(table -> """
                SELECT %1$s, sys_from AS _cn, NULL::text AS _old FROM %2$s WHERE %3$s AND sys_from > %4$s AND sys_from <= %5$s
                UNION ALL
                SELECT %1$s, sys_to + 1, CASE sys_op WHEN 1 THEN 'delete' ELSE 'update_preimage' END FROM %2$s
                WHERE %3$s AND sys_to >= %4$s AND sys_to < %5$s""".formatted(columns, Sql.name(entity.schema(), table), guard, after, upTo))
                .collect(joining("\nUNION ALL\n"));
        return """
                SELECT %s, _cn, coalesce(_old,
                  CASE count(*) OVER (PARTITION BY %s, _cn) WHEN 1 THEN 'insert' ELSE 'update_postimage' END) AS _change
                FROM (%s) images""".formatted(columns, Sql.names(entity.shape().primaryKey()), images);
    }

    /** Like {@code t_as_of} it is inlined, and so reads with its caller's rights. */
    static Helper function(Entity entity, PhysicalTable actual, List<String> tables, List<String> readers) {
        String name = TableNames.changes(entity.table());
        String function = "FUNCTION " + Sql.name(entity.schema(), name);
        String columns = entity.shape().columnNames().stream()
                .map(column -> Sql.name(column) + " "
                        + actual.column(column).orElseThrow().type())
                .collect(joining(", "));
        String body = query(
                entity,
                tables,
                "$1",
                "coalesce($2, " + RowVersion.CURRENT + ")",
                "(SELECT " + Sql.name(entity.schema(), guardName(entity)) + "($1, $2))");
        return PostgresHelpers.helper(
                entity,
                name + "(bigint, bigint)",
                function + "(bigint, bigint)",
                "EXECUTE",
                readers.stream().map(Sql::name).toList(),
                """
                CREATE %s(from_cn bigint, to_cn bigint DEFAULT NULL) RETURNS TABLE (%s, _cn bigint, _change text)
                LANGUAGE sql STABLE AS $body$%s$body$""".formatted(function, columns, body));
    }

    /** It runs with the operator's rights, and is written as {@link AsOfFunction}'s guard is. */
    static Helper guard(Entity entity) {
        String function = "FUNCTION " + Sql.name(entity.schema(), guardName(entity)) + "(bigint, bigint)";
        String body = """
                DECLARE
                  horizon bigint;
                  latest bigint;
                  erased bigint;
                BEGIN
                  SELECT e.history_from, e.last_cn, pg_catalog.json_extract_path_text(e.state::pg_catalog.json, 'operations', 'lastErased')
                  INTO horizon, latest, erased FROM %1$s e WHERE e.table_name = %2$s;
                  IF $1 IS NULL THEN
                    RAISE 'from_cn is NULL; give 0 for all changes';
                  ELSIF horizon IS NULL OR latest < 0 THEN
                    RAISE 'the history of %% is not in this database yet', %2$s;
                  ELSIF horizon > 0 AND $1 < horizon THEN
                    RAISE 'the history of %% before cn %% was deleted or cooled elsewhere; read the table again', %2$s, horizon;
                  ELSIF $1 > 0 AND $1 < erased AND ($2 IS NULL OR $2 >= erased) THEN
                    RAISE 'keys were erased from %% at cn %%; drop your copy and read the table again', %2$s, erased;
                  END IF;
                  RETURN true;
                END""".formatted(Sql.name(entity.schema(), TableStateRow.TABLE), Sql.literal(entity.table()));
        return PostgresHelpers.helper(
                entity,
                guardName(entity) + "(bigint, bigint)",
                function,
                "EXECUTE",
                List.of("PUBLIC"),
                "CREATE %s RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER AS $body$%s$body$"
                        .formatted(function, AsOfFunction.withQualifiedOperators(body)));
    }

    private static String guardName(Entity entity) {
        return entity.table() + "_horizon";
    }
}
