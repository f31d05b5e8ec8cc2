package dev.datamart.engine.postgres.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.TableNames;
import dev.datamart.state.WriteState;
import dev.datamart.state.format.OperationRow;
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
                SELECT %1$s, sys_from AS _cn, false AS _old FROM %2$s WHERE %3$s AND sys_from > %4$s AND sys_from <= %5$s
                UNION ALL
                SELECT %1$s, sys_to + 1, true FROM %2$s
                WHERE %3$s AND sys_to >= %4$s AND sys_to < %5$s""".formatted(columns, Sql.name(entity.schema(), table), guard, after, upTo))
                .collect(joining("\nUNION ALL\n"));
        return """
                SELECT %s, _cn, CASE count(*) OVER (PARTITION BY %s, _cn)
                  WHEN 1 THEN CASE WHEN _old THEN 'delete' ELSE 'insert' END
                  ELSE CASE WHEN _old THEN 'update_preimage' ELSE 'update_postimage' END END AS _change
                FROM (%s) images""".formatted(columns, Sql.names(entity.shape().primaryKey()), images);
    }

    /** Like {@code t_as_of} it is inlined, and so reads with its caller's rights. */
    static Helper function(Entity entity, PhysicalTable actual, List<String> tables, List<String> readers) {
        String name = TableNames.changes(entity.table());
        String function = "FUNCTION " + Sql.name(entity.schema(), name);
        // Older Prostore numbers its first operation 0.
        String body = query(
                entity,
                tables,
                "CASE $1 WHEN 0 THEN -1 ELSE $1 END",
                "coalesce($2, " + RowVersion.CURRENT + ")",
                guarded(entity, "$1, $2"));
        return PostgresHelpers.helper(
                entity,
                name + "(bigint, bigint)",
                function + "(bigint, bigint)",
                "EXECUTE",
                readers.stream().map(Sql::name).toList(),
                """
                CREATE %s(from_cn bigint, to_cn bigint DEFAULT NULL) RETURNS TABLE (%s, _cn bigint, _change text)
                LANGUAGE sql STABLE AS $body$%s$body$""".formatted(function, declarations(entity, actual), body));
    }

    /** The function {@code t_as_of_cn}. It can answer for a cn exactly when the feed can both end and start there. */
    static Helper asOfCn(Entity entity, PhysicalTable actual, List<String> tables, List<String> readers) {
        String name = Digest.shorten(TableNames.asOfCn(entity.table()), PostgresLayout.MAX_NAME);
        String function = "FUNCTION " + Sql.name(entity.schema(), name) + "(bigint)";
        String body = tables.stream()
                .map(table -> "SELECT %s FROM %s WHERE %s AND sys_from <= $1 AND (sys_to IS NULL OR sys_to >= $1)"
                        .formatted(
                                Sql.names(entity.shape().columnNames()),
                                Sql.name(entity.schema(), table),
                                guarded(entity, "$1, $1")))
                .collect(joining("\nUNION ALL\n"));
        return PostgresHelpers.helper(
                entity,
                name + "(bigint)",
                function,
                "EXECUTE",
                readers.stream().map(Sql::name).toList(),
                "CREATE %s RETURNS TABLE (%s) LANGUAGE sql STABLE AS $body$%s$body$"
                        .formatted(function, declarations(entity, actual), body));
    }

    /** It runs with the operator's rights, and is written as {@link AsOfFunction}'s guard is. */
    static Helper guard(Entity entity) {
        String function = "FUNCTION " + Sql.name(entity.schema(), guardName(entity)) + "(bigint, bigint)";
        String body = """
                DECLARE
                  up_to bigint := coalesce($2, %4$s);
                  horizon bigint;
                  latest bigint;
                  writes pg_catalog.json;
                  pending bigint;
                  stage pg_catalog.text;
                  gap bigint;
                  complete bigint;
                BEGIN
                  SELECT e.history_from, e.last_cn, pg_catalog.json_extract_path(e.state::pg_catalog.json, 'operations')
                  INTO horizon, latest, writes FROM %1$s e WHERE e.table_name = %2$s;
                  pending := pg_catalog.json_extract_path_text(writes, 'unfinished', '0', 'cn');
                  stage := pg_catalog.json_extract_path_text(writes, 'unfinished', '0', 'phase');
                  complete := pg_catalog.json_extract_path_text(writes, 'completeUpTo');
                  IF $1 IS NULL THEN
                    RAISE 'the cn is NULL; for all changes, start from 0';
                  ELSIF horizon IS NULL OR latest < 0 THEN
                    RAISE 'the history of %% is not in this database yet', %2$s;
                  ELSIF horizon > 0 AND up_to = 0 THEN
                    RAISE 'the versions of %% before cn %% were deleted or cooled elsewhere; read %%_as_of for a later time', %2$s, horizon, %2$s;
                  ELSIF horizon > 0 AND $1 < horizon THEN
                    %6$s
                    RAISE 'the history of %% before cn %% was deleted or cooled elsewhere; read the table again', %2$s, horizon;
                  ELSIF complete IS NOT NULL AND up_to < %4$s AND up_to > greatest(complete, latest) THEN
                    RAISE 'this datasource may lack commits of %% up to that cn; stop at %%, or ask a required datasource', %2$s, latest;
                  ELSIF latest < pending AND pending <= up_to
                      AND (stage = 'APPLYING' OR (up_to < %4$s AND (stage = 'OPEN' OR stage = 'COMMITTING'))) THEN
                    RAISE 'operation %% of %% has not ended; try again, or stop before it', pending, %2$s;
                  END IF;
                  FOR gap IN SELECT pg_catalog.json_array_elements_text(pg_catalog.json_extract_path(writes, 'rewrites')) LOOP
                    IF gap = %5$s THEN
                      RAISE 'a plan is changing the values of %%; try again', %2$s;
                    ELSIF $1 > 0 AND $1 < gap AND gap <= up_to THEN
                      RAISE 'a plan changed values of %% at cn %%; drop your copy and read the table again', %2$s, gap;
                    END IF;
                  END LOOP;
                  gap := pg_catalog.json_extract_path_text(writes, 'lastErased');
                  IF gap > up_to THEN
                    SELECT pg_catalog.max(o.cn) INTO gap FROM %3$s o
                    WHERE o.table_name = %2$s AND o.cn > $1 AND o.cn <= up_to AND o.phase = 'COMMITTED'
                      AND pg_catalog.json_extract_path_text(o.state::pg_catalog.json, 'mode') = 'ERASE';
                  END IF;
                  IF $1 > 0 AND $1 < gap THEN
                    RAISE 'keys were erased from %% at cn %%; drop your copy and read the table again', %2$s, gap;
                  END IF;
                  RETURN true;
                END""".formatted(
                        Sql.name(entity.schema(), TableStateRow.TABLE),
                        Sql.literal(entity.table()),
                        Sql.name(entity.schema(), OperationRow.TABLE),
                        RowVersion.CURRENT,
                        WriteState.REWRITING,
                        AsOfFunction.failIfCooled(entity.schema(), entity.table(), "$1", "changes or export"));
        return PostgresHelpers.helper(
                entity,
                guardName(entity) + "(bigint, bigint)",
                function,
                "EXECUTE",
                List.of("PUBLIC"),
                "CREATE %s RETURNS boolean LANGUAGE plpgsql STABLE SECURITY DEFINER AS $body$%s$body$"
                        .formatted(function, AsOfFunction.withQualifiedOperators(body)));
    }

    /** Returns a condition that fails unless the feed is whole in this range. For {@code 0, 0} it fails unless all versions are here. */
    static String guarded(Entity entity, String range) {
        return "(SELECT " + Sql.name(entity.schema(), guardName(entity)) + "(" + range + "))";
    }

    private static String declarations(Entity entity, PhysicalTable actual) {
        return entity.shape().columnNames().stream()
                .map(column -> Sql.name(column) + " "
                        + actual.column(column).orElseThrow().type())
                .collect(joining(", "));
    }

    private static String guardName(Entity entity) {
        return entity.table() + "_horizon";
    }
}
