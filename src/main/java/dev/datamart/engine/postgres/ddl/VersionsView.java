package dev.datamart.engine.postgres.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.Comment;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.physical.Validity;
import dev.datamart.state.format.OperationRow;
import dev.datamart.state.format.TableStateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The view {@code t_versions}. It takes the versions from an inlined function of the same name, so it reads them with its caller's
 * rights and row policies, as {@code t_as_of} does, and is in the way of no change to their tables.
 *
 * <p>Others build views on it, so its statements also work on one that is there. That is why new columns go last.
 *
 * @param columns the declared ones, in the order of {@code t}, which changes only when nothing is built on this view
 * @param tables those that hold the entity's versions
 */
public record VersionsView(Entity entity, List<PhysicalColumn> columns, List<String> tables, List<String> readers) {
    /** The server cuts a longer name in the same way, so queries can spell it in full. */
    public static String name(String table) {
        String name = TableNames.versions(table);
        return name.substring(0, Math.min(name.length(), PostgresLayout.MAX_NAME));
    }

    /** Returns the view and its function. The view's statements make both, since they must agree on the columns. */
    List<Helper> helpers() {
        Helper function = Helper.madeElsewhere(entity.table(), name(entity.table()) + "()", List.of());
        return List.of(
                Helper.desired(entity.table(), name(entity.table()), comment -> statements(comment, function)),
                function);
    }

    private List<String> statements(String comment, Helper function) {
        List<String> statements = new ArrayList<>(List.of(
                "DO " + Sql.literal(preparation()),
                function(),
                "COMMENT ON FUNCTION " + qualified() + "() IS " + Sql.literal(function.comment()),
                "GRANT EXECUTE ON FUNCTION " + qualified() + "() TO PUBLIC",
                view(),
                "COMMENT ON VIEW " + qualified() + " IS " + Sql.literal(comment)));
        statements.addAll(ReadView.comments(
                entity.schema(),
                name(entity.table()),
                Comment.of(entity.shape()).stream()
                        .filter(description -> description.column() != null)
                        .toList()));
        readers.forEach(role -> statements.add("GRANT SELECT ON " + qualified() + " TO " + Sql.name(role)));
        return statements;
    }

    /**
     * Has the server refuse either name if it is someone else's. From a view of ours it takes the grants and comments, and renames its
     * columns.
     */
    private String preparation() {
        return """
                DECLARE
                  present oid := to_regclass(%1$s)::oid;
                  routine oid := to_regprocedure(%2$s)::oid;
                  step text;
                BEGIN
                  IF present IS NOT NULL AND coalesce(obj_description(present, 'pg_class'), '') NOT LIKE 'datamart helper of %%' THEN
                    EXECUTE 'CREATE VIEW ' || %1$s || ' AS SELECT 1';
                  ELSIF routine IS NOT NULL AND coalesce(obj_description(routine, 'pg_proc'), '') NOT LIKE 'datamart helper of %%' THEN
                    EXECUTE 'CREATE FUNCTION ' || %2$s || ' RETURNS int LANGUAGE sql AS ''SELECT 1''';
                  ELSIF present IS NULL THEN
                    RETURN;
                  END IF;
                  FOR step IN
                    SELECT format('REVOKE ALL ON %%s FROM %%s CASCADE', %1$s,
                                  CASE (item).grantee WHEN 0 THEN 'PUBLIC' ELSE quote_ident(pg_get_userbyid((item).grantee)) END)
                    FROM (SELECT aclexplode(relacl) AS item, relowner FROM pg_class WHERE oid = present) items WHERE (item).grantee <> relowner
                    UNION SELECT format('COMMENT ON COLUMN %%s.%%I IS NULL', %1$s, attname) FROM pg_attribute WHERE attrelid = present AND attnum > 0
                  LOOP
                    EXECUTE step;
                  END LOOP;
                  FOREACH step IN ARRAY ARRAY[%3$s]::text[] LOOP
                    BEGIN
                      EXECUTE 'ALTER TABLE ' || %1$s || ' RENAME COLUMN ' || step;
                    EXCEPTION WHEN undefined_column OR duplicate_column THEN
                    END;
                  END LOOP;
                END""".formatted(Sql.literal(qualified()), Sql.literal(qualified() + "()"), Sql.literals(renames()));
    }

    /**
     * Returns each rename that may be due. Our own three columns make way before a declared one takes their name, and come back after
     * it has left.
     */
    private List<String> renames() {
        Validity own = Validity.of(entity.shape());
        Validity other = new Validity(own.prefix().isEmpty() ? "_" : "");
        Stream<String> ours = IntStream.range(0, own.all().size())
                .mapToObj(i -> rename(other.all().get(i), own.all().get(i)));
        Stream<String> declared = entity.shape().columns().stream()
                .flatMap(column -> column.renamedFrom().stream().map(former -> rename(former, column.name())));
        return (own.prefix().isEmpty() ? Stream.concat(declared, ours) : Stream.concat(ours, declared)).toList();
    }

    private static String rename(String from, String to) {
        return Sql.name(from) + " TO " + Sql.name(to);
    }

    private String function() {
        String body = tables.stream()
                .map(table -> "SELECT %s, sys_from, sys_to FROM %s WHERE %s"
                        .formatted(
                                Sql.names(columns.stream()
                                        .map(PhysicalColumn::name)
                                        .toList()),
                                Sql.name(entity.schema(), table),
                                ChangeFeed.guarded(entity, "0, 0")))
                .collect(joining("\nUNION ALL\n"));
        return "CREATE OR REPLACE FUNCTION %s() RETURNS SETOF record LANGUAGE sql STABLE AS $body$%s$body$"
                .formatted(qualified(), body);
    }

    /** A commit is in the table's state until it is in the log. A cn that neither has is its own time, as in {@code t_as_of}. */
    private String view() {
        String times = """
                (SELECT cn, max(micros) AS micros
                 FROM (SELECT cn, (state::json ->> 'time')::bigint AS micros FROM %1$s WHERE table_name = %3$s AND phase = '%4$s'
                       UNION ALL
                       SELECT (state::json #>> '{operations,unfinished,0,cn}')::bigint, (state::json #>> '{operations,unfinished,0,time}')::bigint
                       FROM %2$s WHERE table_name = %3$s) entries
                 GROUP BY cn)""".formatted(
                        Sql.name(entity.schema(), OperationRow.TABLE),
                        Sql.name(entity.schema(), TableStateRow.TABLE),
                        Sql.literal(entity.table()),
                        OperationRow.COMMITTED);
        Validity own = Validity.of(entity.shape());
        return """
                CREATE OR REPLACE VIEW %1$s AS
                SELECT %2$s AS %3$s,
                       CASE WHEN v.sys_to IS NOT NULL THEN %4$s END AS %5$s,
                       v.sys_to IS NULL AS %6$s, %7$s
                FROM %1$s() AS v (%8$s, sys_from bigint, sys_to bigint)
                LEFT JOIN %9$s opening ON opening.cn = v.sys_from
                LEFT JOIN %9$s closing ON closing.cn = v.sys_to + 1""".formatted(
                qualified(),
                instant("v.sys_from", "opening"),
                Sql.name(own.from()),
                instant("v.sys_to + 1", "closing"),
                Sql.name(own.to()),
                Sql.name(own.current()),
                columns.stream().map(column -> "v." + Sql.name(column.name())).collect(joining(", ")),
                columns.stream()
                        .map(column -> Sql.name(column.name()) + " " + column.type())
                        .collect(joining(", ")),
                times);
    }

    private static String instant(String cn, String commit) {
        return "timestamptz 'epoch' + CASE WHEN %1$s < %3$s THEN 0 ELSE greatest(%1$s, %2$s.micros) END * interval '1 microsecond'"
                .formatted(cn, commit, RowVersion.FIRST_TIMED_CN);
    }

    private String qualified() {
        return Sql.name(entity.schema(), name(entity.table()));
    }
}
