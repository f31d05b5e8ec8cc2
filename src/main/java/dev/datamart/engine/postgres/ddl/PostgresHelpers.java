package dev.datamart.engine.postgres.ddl;

import dev.datamart.engine.postgres.Flavour;
import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.state.format.OperationRow;
import dev.datamart.state.format.TableStateRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The commit log, the change feed and the view of the versions of one entity. */
record PostgresHelpers(Entity entity, Placement placement, Structure present, Flavour flavour) {

    List<Helper> all() {
        List<Helper> helpers = new ArrayList<>();
        if (entity.exposesHistory() || entity.kind() == EntityKind.SNAPSHOT_TABLE) {
            helpers.add(commits());
            if (!readers().isEmpty()) {
                helpers.add(ownRows(Bookkeeping.stateView(entity.table()), TableStateRow.TABLE, ""));
                helpers.add(ownRows(
                        Bookkeeping.logView(entity.table()),
                        OperationRow.TABLE,
                        " AND phase = " + Sql.literal(OperationRow.COMMITTED)));
            }
        }
        if (entity.exposesHistory()) {
            PhysicalTable actual =
                    present.table(TableNames.actual(entity.table())).orElseThrow();
            helpers.add(ChangeFeed.guard(entity));
            List<String> tables = PostgresLayout.versionTables(entity, placement);
            helpers.add(ChangeFeed.function(entity, actual, tables, readers()));
            helpers.add(ChangeFeed.asOfCn(entity, actual, tables, readers()));
            List<PhysicalColumn> shown =
                    present
                            .view(entity.table())
                            .map(PhysicalView::columns)
                            .orElse(entity.shape().columnNames())
                            .stream()
                            .flatMap(name -> actual.column(name).stream())
                            .toList();
            helpers.addAll(new VersionsView(entity, shown, tables, readers()).helpers());
        }
        if (entity.kind().keepsHistory()
                && !placement.findsClosed()
                && entity.policy().management() != Policy.Management.SCHEMA) {
            helpers.add(
                    closedIndex(present.table(TableNames.actual(entity.table())).orElseThrow()));
        }
        if (hidesItsPast()) {
            helpers.add(ReadView.barrier(
                    entity.table(),
                    List.of("ALTER VIEW " + Sql.name(entity.schema(), entity.table())
                            + " SET (security_barrier = true)")));
        }
        return helpers;
    }

    /** Without a barrier, the planner shows a reader's own operators the common values of all versions. */
    private boolean hidesItsPast() {
        return (entity.kind().keepsHistory() || entity.keepDeleted())
                && !entity.readersOfThePast(placement.access())
                        .containsAll(placement.access().everyone());
    }

    /** Takes the object as COMMENT names it, and the roles as GRANT does. */
    static Helper helper(
            Entity entity, String name, String object, String privilege, List<String> roles, String create) {
        return Helper.desired(
                entity.table(),
                name,
                comment -> Stream.concat(
                                Stream.of(create, comment(object, comment)),
                                roles.stream()
                                        .map(role -> "GRANT %s ON %s TO %s"
                                                .formatted(privilege, object.replaceFirst("^VIEW ", ""), role)))
                        .toList());
    }

    private static String comment(String object, String text) {
        return "COMMENT ON " + object + " IS " + Sql.literal(text);
    }

    /** A role that is missing must not keep a helper from the others. */
    private List<String> readers() {
        return present.granted(entity.table(), placement.access().withHistory());
    }

    /** The barrier keeps a reader's own functions from seeing the entries of other tables. */
    private Helper commits() {
        String name = TableNames.commits(entity.table());
        String view = "VIEW " + Sql.name(entity.schema(), name);
        return helper(
                entity, name, view, "SELECT", readers().stream().map(Sql::name).toList(), """
                CREATE %s WITH (security_barrier) AS
                SELECT cn, timestamptz 'epoch' + coalesce((entry ->> 'time')::bigint, cn) * interval '1 microsecond' AS time,
                       entry ->> 'author' AS author, entry ->> 'comment' AS comment, entry ->> 'name' AS operation,
                       CASE entry ->> 'mode' WHEN 'CHANGES' THEN 'Patch' ELSE initcap(entry ->> 'mode') END AS mode,
                       (entry #>> '{counts,upserted}')::bigint AS upserted, (entry #>> '{counts,deleted}')::bigint AS deleted,
                       ARRAY(SELECT other ->> 'table' FROM json_array_elements(entry -> 'others') other) AS other_tables,
                       entry ->> 'id' AS id, entry #>> '{cursor,name}' AS cursor_name, entry #>> '{cursor,value}' AS cursor_value
                FROM (SELECT cn, state::json AS entry FROM %s WHERE table_name = %s AND phase = '%s') entries""".formatted(
                                view,
                                Sql.name(entity.schema(), OperationRow.TABLE),
                                Sql.literal(entity.table()),
                                OperationRow.COMMITTED));
    }

    /** Shows the commands, under a reader's login, this entity's rows of a table of the bookkeeping. */
    private Helper ownRows(String name, String bookkeeping, String condition) {
        String view = "VIEW " + Sql.name(entity.schema(), name);
        return helper(
                entity,
                name,
                view,
                "SELECT",
                readers().stream().map(Sql::name).toList(),
                "CREATE %s WITH (security_barrier) AS SELECT * FROM %s WHERE table_name = %s%s"
                        .formatted(
                                view, Sql.name(entity.schema(), bookkeeping), Sql.literal(entity.table()), condition));
    }

    /** For a layout that has no such index. {@code catalog.sql} knows it by its name, even while a failed build leaves it invalid. */
    private Helper closedIndex(PhysicalTable actual) {
        String name = Digest.shorten("_datamart_closed_" + entity.table(), PostgresLayout.MAX_NAME);
        String index = Sql.name(entity.schema(), name);
        BiFunction<String, String, List<String>> statements = (how, comment) -> List.of(
                "DROP INDEX " + how + "IF EXISTS " + index,
                "CREATE INDEX %s%s ON %s (sys_to) WHERE sys_to IS NOT NULL"
                        .formatted(how, Sql.name(name), Sql.name(entity.schema(), actual.name())),
                comment("INDEX " + index, comment));
        Helper plain = Helper.desired(entity.table(), name, comment -> statements.apply("", comment));
        return flavour.scansBesideWriters() && !actual.storage().equals(PostgresLayout.PARTITIONED)
                ? plain.online(comment -> statements.apply("CONCURRENTLY ", comment))
                : plain;
    }
}
