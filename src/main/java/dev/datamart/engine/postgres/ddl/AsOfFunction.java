package dev.datamart.engine.postgres.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.TableNames;
import dev.datamart.plan.Attachment;
import dev.datamart.plan.Change;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Statement;
import dev.datamart.state.format.OperationRow;
import dev.datamart.state.format.TableStateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The function {@code t_as_of}, and the guard that finds the cn of a time, or fails if the answer is not sure. */
public final class AsOfFunction {
    static final String ARGUMENTS = "(timestamptz)";

    /** Stands for the columns of {@code t} in their order there, which depends on when each was added. */
    private static final String COLUMNS = "<columns>";

    private static final String UNION = "\nUNION ALL\n";
    private static final String BEFORE_GUARD = "\n-- guard\n";
    private static final Pattern OPERATORS = Pattern.compile(" ([<>]=?|[-=*+]) ");
    private static final String MICROS = "(extract(epoch FROM $1) * 1000000)::bigint";

    /** How formats 1 and 2 read each table: they took the time for the cn. */
    private static final Pattern FORMER_READING =
            Pattern.compile("SELECT " + COLUMNS + " FROM (\\S+)\nWHERE \\(SELECT \\S+\\) AND "
                    + Pattern.quote("sys_from <= (SELECT %1$s)\n  AND (sys_to IS NULL OR sys_to >= (SELECT %1$s))"
                            .formatted(MICROS)));

    private final Migration migration;
    private final PhysicalView desired;
    private final Optional<PhysicalView> existing;
    private final ReadView view;
    private final String schema;
    private final String table;

    AsOfFunction(Migration migration, PhysicalView desired, ReadView view) {
        this.migration = migration;
        this.desired = desired;
        this.view = view;
        this.schema = migration.entity().schema();
        this.table = migration.entity().table();
        this.existing = migration.observed().structure().view(desired.name());
    }

    /** Takes the tables that hold the entity's versions, {@code t_actual} first. */
    static PhysicalView desired(Entity entity, List<String> tables) {
        List<String> qualified =
                tables.stream().map(name -> Sql.name(entity.schema(), name)).toList();
        return new PhysicalView(
                TableNames.asOf(entity.table()),
                entity.shape().columnNames(),
                definition(entity.schema(), entity.table(), qualified));
    }

    private static String definition(String schema, String table, List<String> tables) {
        // As subqueries, the calls are not made for each row, and the caller's conditions still reach the indexes. The
        // first is made even if there are no rows.
        String body = tables.stream()
                .map(name -> """
                SELECT %1$s FROM %2$s
                WHERE (SELECT %3$s($1)) IS NOT NULL AND sys_from <= (SELECT %3$s($1))
                  AND (sys_to IS NULL OR sys_to >= (SELECT %3$s($1)))""".formatted(COLUMNS, name, guard(schema, table)))
                .collect(joining(UNION));
        return body + BEFORE_GUARD + guardBody(schema, table, tables);
    }

    /**
     * Takes the columns of the view that it returns, in their order. A function of format 1 or 2 counts as today's, and comes
     * with the correction that makes it so, since an upgrade must need no plan.
     */
    public static PhysicalView observed(
            String schema,
            String name,
            List<String> columns,
            String body,
            String guardBody,
            Consumer<Helper> corrections) {
        String general = body.replace("SELECT " + Sql.names(columns) + " FROM", "SELECT " + COLUMNS + " FROM");
        List<Matcher> readings =
                Stream.of(general.split(UNION)).map(FORMER_READING::matcher).toList();
        if (!readings.stream().allMatch(Matcher::matches)) {
            return new PhysicalView(name, columns, general + BEFORE_GUARD + guardBody);
        }
        String table = name.substring(0, name.length() - TableNames.asOf("").length());
        String definition = definition(
                schema,
                table,
                readings.stream().map(reading -> reading.group(1)).toList());
        corrections.accept(
                Helper.correction(table, "times of " + name, statements(schema, table, definition, columns)));
        return new PhysicalView(name, columns, definition);
    }

    /** The guard is dropped with the table, since it stays behind when someone's CASCADE drops {@code t_as_of}. */
    static Statement dropGuard(Entity entity) {
        return Statement.of("DROP FUNCTION IF EXISTS " + guard(entity.schema(), entity.table()) + ARGUMENTS);
    }

    List<Statement> before() {
        if (!isDropped()) {
            return List.of();
        }
        PostgresDialect.DEPENDENTS.refuseAny(
                migration, desired.name(), "function " + desired.name() + " must be rebuilt");
        return List.of(Statement.of("DROP FUNCTION " + Sql.name(schema, desired.name()) + ARGUMENTS));
    }

    List<Statement> after() {
        if (!isDropped()
                && migration.all(Change.DefineView.class, desired.name()).isEmpty()) {
            return List.of();
        }
        List<Statement> steps =
                new ArrayList<>(statements(schema, table, desired.definition(), view.columnsAfter()).stream()
                        .map(Statement::of)
                        .toList());
        if (isDropped()) {
            migration.observed().structure().grants().stream()
                    .filter(grant -> grant.object().equals(desired.name()))
                    .flatMap(grant -> Grants.restore(schema, grant, Optional::of).stream())
                    .forEach(steps::add);
            steps.addAll(Restorations.after(migration, desired.name(), Attachment.Edit.REDEFINE, Optional::of));
        }
        return steps;
    }

    /** The guard is made anew, since one that is there may return another type. */
    private static List<String> statements(String schema, String table, String definition, List<String> columns) {
        String[] bodies = definition.split(BEFORE_GUARD, 2);
        String guard = guard(schema, table) + ARGUMENTS;
        return List.of(
                "DROP FUNCTION IF EXISTS " + guard,
                "CREATE FUNCTION %s RETURNS bigint LANGUAGE plpgsql STABLE SECURITY DEFINER AS $body$%s$body$"
                        .formatted(guard, bodies[1]),
                "GRANT EXECUTE ON FUNCTION " + guard + " TO PUBLIC",
                "CREATE OR REPLACE FUNCTION %s%s RETURNS SETOF %s LANGUAGE sql STABLE AS $body$%s$body$"
                        .formatted(
                                Sql.name(schema, TableNames.asOf(table)),
                                ARGUMENTS,
                                Sql.name(schema, table),
                                bodies[0].replace(COLUMNS, Sql.names(columns))));
    }

    /** The function must be dropped when the view whose rows it returns is rebuilt, or when it returns another type. */
    private boolean isDropped() {
        return existing.isPresent()
                && (view.isMadeAnew() || existing.get().columns().isEmpty());
    }

    /** The name of the guard function. {@code catalog.sql} builds the same name. */
    private static String guard(String schema, String table) {
        return Sql.name(schema, "_" + TableNames.asOf(table));
    }

    /**
     * Returns the time as a cn, unless the last operation that was opened by then committed later. One that is committing, and may
     * get that time or an earlier one, leaves the answer open. So does a snapshot or a standby that is older than the time.
     *
     * <p>A version numbered by a counter has no known time, but precedes every operation that has one. So the answer is
     * sure from the first such operation on, and for the present. The tests that an index answers come first.
     *
     * <p>It runs with the operator's rights under its caller's search path, so it qualifies every name and operator, and
     * all operators then bind alike. With a SET clause instead, Greenplum 7.0 fails any JDBC query that calls it.
     */
    private static String guardBody(String schema, String table, List<String> tables) {
        long timed = RowVersion.FIRST_TIMED_CN;
        Function<String, String> anywhere = condition -> tables.stream()
                .map(name -> "EXISTS (SELECT 1 FROM " + name + " v WHERE " + condition + ")")
                .collect(joining(" OR "));
        String body = """
                #variable_conflict use_variable
                DECLARE
                  asked bigint := %1$s;
                  cn bigint := asked;
                  horizon bigint;
                  latest bigint;
                  entry pg_catalog.json;
                  opened bigint;
                  happened bigint;
                  stage pg_catalog.text;
                  writes pg_catalog.json;
                  complete bigint;
                  last_time bigint;
                BEGIN
                  SELECT e.history_from, e.last_cn, pg_catalog.json_extract_path(e.state::pg_catalog.json, 'operations')
                  INTO horizon, latest, writes FROM %2$s e WHERE e.table_name = %3$s;
                  entry := pg_catalog.json_extract_path(writes, 'unfinished', '0');
                  complete := pg_catalog.json_extract_path_text(writes, 'completeUpTo');
                  last_time := pg_catalog.json_extract_path_text(writes, 'lastCommitTime');
                  opened := pg_catalog.json_extract_path_text(entry, 'cn');
                  stage := pg_catalog.json_extract_path_text(entry, 'phase');
                  IF (opened <= asked AND (stage = 'COMMITTING' OR stage = 'APPLYING' OR stage = 'COMMITTED')) IS NOT TRUE THEN
                    SELECT o.cn, o.state::pg_catalog.json INTO opened, entry FROM %8$s o
                    WHERE o.table_name = %3$s AND o.cn <= asked AND o.phase = 'COMMITTED' ORDER BY o.cn DESC LIMIT 1;
                  END IF;
                  happened := pg_catalog.json_extract_path_text(entry, 'time');
                  IF happened > asked THEN
                    cn := opened - 1;
                  END IF;
                  IF horizon IS NULL OR latest < 0 THEN
                    RAISE 'the history of %% is not in this database yet', %3$s;
                  ELSIF complete IS NOT NULL AND asked > greatest(complete, last_time) THEN
                    RAISE 'this datasource may lack commits of %% at %%; ask for an earlier time, or ask a required datasource', %3$s, $1;
                  ELSIF latest < opened AND opened <= cn THEN
                    RAISE 'the history of %% at %% is not known until operation %% has ended; try again', %3$s, $1, opened;
                  ELSIF $1 <= pg_catalog.clock_timestamp() AND $1 > (CASE
                      WHEN pg_catalog.pg_is_in_recovery() THEN coalesce(pg_catalog.pg_last_xact_replay_timestamp(), '-infinity')
                      WHEN pg_catalog.current_setting('transaction_isolation') = 'read committed' THEN $1
                      ELSE pg_catalog.now() END) THEN
                    RAISE 'the history of %% at %% is newer than what this transaction or standby can see', %3$s, $1;
                  ELSIF horizon > 0 AND cn < horizon THEN
                    %9$s
                    RAISE 'the history of %% at %% was deleted or cooled elsewhere', %3$s, $1;
                  ELSIF $1 >= pg_catalog.now() OR horizon >= %4$s OR (latest >= %4$s AND latest <= asked) THEN
                    RETURN cn;
                  ELSIF (SELECT pg_catalog.min(v.sys_from) FROM %5$s v WHERE v.sys_from >= %4$s) <= asked THEN
                    RETURN cn;
                  ELSIF horizon > 0 OR %6$s THEN
                    IF NOT (%7$s) THEN
                      RAISE 'the history of %% at %% has versions of unknown time', %3$s, $1;
                    END IF;
                  END IF;
                  RETURN cn;
                END""".formatted(
                MICROS,
                Sql.name(schema, TableStateRow.TABLE),
                Sql.literal(table),
                timed,
                tables.get(0),
                anywhere.apply("v.sys_from < " + timed),
                anywhere.apply("(v.sys_from >= %1$s AND v.sys_from <= asked) OR (v.sys_to >= %1$s AND v.sys_to < asked)"
                        .formatted(timed)),
                Sql.name(schema, OperationRow.TABLE),
                failIfCooled(schema, table, "cn", "export"));
        return withQualifiedOperators(body);
    }

    /** Returns a block that fails with the datasources that have the versions of a cn, if the state knows of any. */
    static String failIfCooled(String schema, String table, String cn, String command) {
        return """
                DECLARE
                  sent pg_catalog.json;
                  places pg_catalog.text;
                BEGIN
                  SELECT pg_catalog.json_extract_path(e.state::pg_catalog.json, 'cooled', 'sent') INTO sent
                  FROM %1$s e WHERE e.table_name = %2$s;
                  SELECT pg_catalog.string_agg(p.key, ', ') INTO places
                  FROM pg_catalog.json_each_text(pg_catalog.json_extract_path(sent, 'places')) p WHERE p.value::bigint > %3$s;
                  IF places IS NOT NULL AND pg_catalog.json_extract_path_text(sent, 'keptFrom')::bigint <= %3$s THEN
                    RAISE 'that history of %% was cooled to %%; read it with datamart %4$s, or lengthen coolAfter to bring it back', %2$s, places;
                  END IF;
                END;""".formatted(Sql.name(schema, TableStateRow.TABLE), Sql.literal(table), cn, command);
    }

    static String withQualifiedOperators(String body) {
        return OPERATORS.matcher(body).replaceAll(" OPERATOR(pg_catalog.$1) ");
    }
}
