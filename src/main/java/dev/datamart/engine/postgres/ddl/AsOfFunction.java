package dev.datamart.engine.postgres.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.TableNames;
import dev.datamart.plan.Attachment;
import dev.datamart.plan.Change;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Step;
import dev.datamart.state.format.TableStateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The function {@code t_as_of}, and the guard that makes it fail rather than answer from part of the history. */
public final class AsOfFunction {
    static final String ARGUMENTS = "(timestamptz)";

    /** Stands for the columns of {@code t} in their order there, which depends on when each was added. */
    private static final String COLUMNS = "<columns>";

    private static final String BEFORE_GUARD = "\n-- guard\n";
    private static final Pattern OPERATORS = Pattern.compile(" ([<>]=?|[=*+]) ");
    private static final String MICROS = "(extract(epoch FROM $1) * 1000000)::bigint";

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
        // As subqueries, the guard and the time are worked out once, and the caller's conditions still reach the
        // indexes.
        String body = qualified.stream()
                .map(name -> """
                        SELECT %1$s FROM %2$s
                        WHERE (SELECT %3$s($1)) AND sys_from <= (SELECT %4$s)
                          AND (sys_to IS NULL OR sys_to >= (SELECT %4$s))""".formatted(COLUMNS, name, guard(entity.schema(), entity.table()), MICROS))
                .collect(joining("\nUNION ALL\n"));
        return new PhysicalView(
                TableNames.asOf(entity.table()),
                entity.shape().columnNames(),
                body + BEFORE_GUARD + guardBody(entity, qualified));
    }

    /** Takes the columns of the view that it returns, in their order. */
    public static PhysicalView observed(String name, List<String> columns, String body, String guardBody) {
        return new PhysicalView(
                name,
                columns,
                body.replace("SELECT " + Sql.names(columns) + " FROM", "SELECT " + COLUMNS + " FROM")
                        + BEFORE_GUARD
                        + guardBody);
    }

    /** The guard is dropped with the table, since it stays behind when someone's CASCADE drops {@code t_as_of}. */
    static Step dropGuard(Entity entity) {
        return Step.of("DROP FUNCTION IF EXISTS " + guard(entity.schema(), entity.table()) + ARGUMENTS);
    }

    List<Step> before() {
        if (!isDropped()) {
            return List.of();
        }
        PostgresDialect.DEPENDENTS.refuseAny(
                migration, desired.name(), "function " + desired.name() + " must be rebuilt");
        return List.of(Step.of("DROP FUNCTION " + Sql.name(schema, desired.name()) + ARGUMENTS));
    }

    List<Step> after() {
        if (!isDropped()
                && migration.all(Change.DefineView.class, desired.name()).isEmpty()) {
            return List.of();
        }
        String[] bodies = desired.definition().split(BEFORE_GUARD, 2);
        String guard = guard(schema, table) + ARGUMENTS;
        List<Step> steps = new ArrayList<>(List.of(
                Step.of("""
                        CREATE OR REPLACE FUNCTION %s RETURNS boolean LANGUAGE plpgsql STABLE
                        SECURITY DEFINER AS $body$%s$body$""".formatted(guard, bodies[1])),
                Step.of("GRANT EXECUTE ON FUNCTION " + guard + " TO PUBLIC"),
                Step.of("CREATE OR REPLACE FUNCTION %s%s RETURNS SETOF %s LANGUAGE sql STABLE AS $body$%s$body$"
                        .formatted(
                                Sql.name(schema, desired.name()),
                                ARGUMENTS,
                                Sql.name(schema, table),
                                bodies[0].replace(COLUMNS, Sql.names(view.columnsAfter()))))));
        if (isDropped()) {
            migration.observed().structure().grants().stream()
                    .filter(grant -> grant.object().equals(desired.name()))
                    .flatMap(grant -> Grants.restore(schema, grant, Optional::of).stream())
                    .forEach(steps::add);
            steps.addAll(Restorations.after(migration, desired.name(), Attachment.Edit.REDEFINE, Optional::of));
        }
        return steps;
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
     * A version numbered by a counter has no known time, but precedes every operation that has one. So the answer is
     * sure from the first such operation on, and for the present. The tests that an index answers come first.
     *
     * <p>It runs with the operator's rights under its caller's search path, so it qualifies every name and operator, and
     * all operators then bind alike. With a SET clause instead, Greenplum 7.0 fails any JDBC query that calls it.
     */
    private static String guardBody(Entity entity, List<String> tables) {
        long timed = RowVersion.FIRST_TIMED_CN;
        Function<String, String> anywhere = condition -> tables.stream()
                .map(name -> "EXISTS (SELECT 1 FROM " + name + " v WHERE " + condition + ")")
                .collect(joining(" OR "));
        String body = """
                #variable_conflict use_variable
                DECLARE
                  cn bigint := %1$s;
                  horizon bigint;
                  latest bigint;
                BEGIN
                  SELECT e.history_from, e.last_cn INTO horizon, latest FROM %2$s e WHERE e.table_name = %3$s;
                  IF horizon IS NULL OR latest < 0 THEN
                    RAISE 'the history of %% is not in this database yet', %3$s;
                  ELSIF horizon > 0 AND cn < horizon THEN
                    RAISE 'the history of %% before %% was deleted or cooled elsewhere', %3$s,
                      TIMESTAMP WITH TIME ZONE 'epoch' + (horizon * INTERVAL '1 microsecond');
                  ELSIF $1 >= pg_catalog.now() OR horizon >= %4$s OR (latest >= %4$s AND latest <= cn) THEN
                    RETURN true;
                  ELSIF (SELECT pg_catalog.min(v.sys_from) FROM %5$s v WHERE v.sys_from >= %4$s) <= cn THEN
                    RETURN true;
                  ELSIF horizon > 0 OR %6$s THEN
                    IF NOT (%7$s) THEN
                      RAISE 'the history of %% at %% has versions of unknown time', %3$s, $1;
                    END IF;
                  END IF;
                  RETURN true;
                END""".formatted(
                MICROS,
                Sql.name(entity.schema(), TableStateRow.TABLE),
                Sql.literal(entity.table()),
                timed,
                tables.get(0),
                anywhere.apply("v.sys_from < " + timed),
                anywhere.apply("(v.sys_from >= %1$s AND v.sys_from <= cn) OR (v.sys_to >= %1$s AND v.sys_to < cn)"
                        .formatted(timed)));
        return withQualifiedOperators(body);
    }

    static String withQualifiedOperators(String body) {
        return OPERATORS.matcher(body).replaceAll(" OPERATOR(pg_catalog.$1) ");
    }
}
