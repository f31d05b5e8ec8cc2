package dev.datamart.engine.clickhouse.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.catalog.Fsync;
import dev.datamart.engine.clickhouse.catalog.RowProbes;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.plan.Attachment;
import dev.datamart.plan.Change;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Probe;
import dev.datamart.plan.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The statements that create or alter one table. */
final class TableSteps {
    private final Migration migration;
    private final Topology topology;
    private final String database;
    private final PhysicalTable table;
    private final String name;
    private final Optional<PhysicalTable> existing;
    private final List<ColumnEdit> edits = new ArrayList<>();

    TableSteps(Migration migration, Topology topology, PhysicalTable table) {
        this.migration = migration;
        this.topology = topology;
        this.database = topology.database(migration.entity().schema());
        this.table = table;
        this.name = table.name();
        this.existing = migration.observed().structure().table(name);
        for (PhysicalColumn column : table.columns()) {
            PhysicalColumn wanted = migration.all(Change.SetDefault.class, name).stream()
                    .map(Change.SetDefault::column)
                    .filter(changed -> changed.name().equals(column.name()))
                    .findFirst()
                    .orElse(column);
            existing.flatMap(there -> there.column(migration.formerName(name, column.name())))
                    .ifPresent(old -> edits.add(new ColumnEdit(database, table, old, wanted)));
        }
    }

    static List<PhysicalIndex> indexesOn(Migration migration, String table, String column) {
        return migration.observed().structure().table(table).stream()
                .flatMap(found -> found.indexes().stream())
                .filter(index -> Sql.words(String.join(" ", index.columns())).contains(column))
                .toList();
    }

    String qualified() {
        return Sql.name(database, name);
    }

    /** Whether a row that waits in a queue could no longer be delivered as it is. */
    boolean outdatesQueuedRows() {
        return !all(Change.DropColumn.class).isEmpty()
                || !all(Change.RenameColumn.class).isEmpty()
                || !all(Change.FillNulls.class).isEmpty()
                || !guards().isEmpty()
                || !all(Change.ChangeType.class).stream()
                        .allMatch(change ->
                                change.from().type().equals(change.to().type()));
    }

    /** The statements that repeat the checks on the rows. A change of only the logical type harms no row, and needs none. */
    List<Statement> guards() {
        return migration.checks().stream()
                .filter(check -> check.probe().table().equals(name))
                // Only a commit adds rows under a rule, and none runs beside a plan.
                .filter(check ->
                        !(check.probe() instanceof Probe.AnyBreach || check.probe() instanceof Probe.AnyDuplicate))
                .filter(check -> !(check.probe() instanceof Probe.AnyMisfit misfit)
                        || edits.stream()
                                .anyMatch(edit -> edit.from().name().equals(misfit.column()) && edit.retypes()))
                .map(check -> RowProbes.guard(database, check))
                .toList();
    }

    List<Statement> removals() {
        if (TableEngines.isPassThrough(table.storage())) {
            return List.of();
        }
        List<Statement> steps = new ArrayList<>();
        Stream.concat(all(Change.DropIndex.class).stream().map(Change.DropIndex::index), lifted().stream())
                .forEach(index -> steps.add(alter("DROP INDEX IF EXISTS " + Sql.name(index.name()))));
        for (Change.DropColumn drop : all(Change.DropColumn.class)) {
            steps.add(alter("DROP COLUMN IF EXISTS " + Sql.name(drop.column())).with(drop.hazards()));
        }
        return steps;
    }

    List<Statement> changes() {
        if (existing.isEmpty()) {
            List<String> sibling =
                    migration.attachments().texts(name, "", Attachment.Edit.CREATE, Attachment.Effect.NEEDS_STATEMENT);
            return List.of(sibling.isEmpty() ? create("CREATE TABLE") : Statement.of(sibling.get(0)));
        }
        List<Statement> steps = new ArrayList<>();
        for (Change.RenameColumn rename : all(Change.RenameColumn.class)) {
            steps.add(alter("RENAME COLUMN IF EXISTS " + Sql.name(rename.from()) + " TO " + Sql.name(rename.to()))
                    .doing(new ClickHouseSession.RenamesColumn(name)));
        }
        edits.forEach(edit -> steps.addAll(edit.steps(all(Change.ChangeType.class), all(Change.FillNulls.class))));
        List<String> actions = new ArrayList<>();
        all(Change.AddColumn.class).forEach(add -> actions.add(addColumn(add.column())));
        for (Change.CommentColumn change : all(Change.CommentColumn.class)) {
            actions.add("COMMENT COLUMN " + Sql.name(change.column().name()) + " "
                    + Sql.literal(change.column().comment()));
        }
        if (!actions.isEmpty()) {
            steps.add(alter(String.join(", ", actions)));
        }
        all(Change.CommentTable.class)
                .forEach(change -> steps.add(alter("MODIFY COMMENT " + Sql.literal(change.comment()))));
        List<Change.DropColumn> drops = all(Change.DropColumn.class);
        if (TableEngines.isPassThrough(table.storage()) && !(steps.isEmpty() && drops.isEmpty())) {
            // It keeps nothing, and cannot rename a column.
            return List.of(create("CREATE OR REPLACE TABLE")
                    .with(drops.stream()
                            .flatMap(drop -> drop.hazards().stream())
                            .toList()));
        }
        return steps;
    }

    Optional<Statement> codecs() {
        return Optional.of(design().codecActions(migration, name))
                .filter(actions -> !actions.isEmpty())
                .map(actions -> alter(String.join(", ", actions)));
    }

    private ClickHouseDesign design() {
        return new ClickHouseDesign(migration.entity().shape());
    }

    /** One statement each, so that no index is ever there without the mutation that builds it for older rows. */
    List<Statement> indexBuilds() {
        Stream<PhysicalIndex> restored = lifted().stream()
                .flatMap(old -> table.indexes().stream()
                        .filter(index -> index.columns().stream()
                                .map(column -> migration.formerName(name, column))
                                .toList()
                                .equals(old.columns()))
                        .limit(1)
                        .map(index -> new PhysicalIndex(old.name(), index.columns(), index.options(), true)));
        return Stream.concat(all(Change.AddIndex.class).stream().map(Change.AddIndex::index), restored)
                .map(index -> alter("ADD INDEX IF NOT EXISTS " + index(index) + ", MATERIALIZE INDEX "
                                + Sql.name(index.name()))
                        .in(Statement.Mode.BACKGROUND))
                .toList();
    }

    /** Indexes that stay, but must be off their column while its type changes. */
    private List<PhysicalIndex> lifted() {
        return edits.stream()
                .filter(ColumnEdit::retypes)
                .flatMap(edit -> indexesOn(migration, name, edit.from().name()).stream())
                .filter(index -> !migration.changes().contains(new Change.DropIndex(name, index)))
                .distinct()
                .toList();
    }

    private Statement create(String verb) {
        List<String> settings = TableEngines.isFront(table.storage()) ? List.of() : Fsync.SETTINGS;
        String parts = Stream.of(
                        table.columns().stream().map(TableSteps::definition),
                        table.indexes().stream().map(index -> "INDEX " + index(index)))
                .flatMap(some -> some)
                .collect(joining(",\n  "));
        return Statement.of("%s %s (\n  %s\n) ENGINE = %s%s"
                .formatted(
                        verb,
                        qualified(),
                        parts,
                        TableEngines.clause(
                                        topology,
                                        database,
                                        table,
                                        String.join(
                                                "",
                                                migration
                                                        .attachments()
                                                        .texts(
                                                                name,
                                                                "",
                                                                Attachment.Edit.CREATE,
                                                                Attachment.Effect.NEEDS_CLAUSE)))
                                + (settings.isEmpty() ? "" : " SETTINGS " + String.join(", ", settings)),
                        comment(table.comment())));
    }

    /** Adds the column at its declared position, which matters to writers that list no columns. */
    private String addColumn(PhysicalColumn column) {
        int at = table.columns().indexOf(column);
        return "ADD COLUMN IF NOT EXISTS " + definition(column)
                + (at == 0
                        ? " FIRST"
                        : " AFTER " + Sql.name(table.columns().get(at - 1).name()));
    }

    private static String definition(PhysicalColumn column) {
        return ColumnEdit.declaration(column, column.defaultValue()) + comment(column.comment());
    }

    static String index(PhysicalIndex index) {
        return "%s (%s) TYPE %s GRANULARITY 1"
                .formatted(Sql.name(index.name()), Sql.names(index.columns()), index.options());
    }

    static String comment(String text) {
        return text.isEmpty() ? "" : " COMMENT " + Sql.literal(text);
    }

    private Statement alter(String action) {
        return Statement.of("ALTER TABLE " + qualified() + " " + action).doing(new Statement.Alters(name));
    }

    private <T extends Change> List<T> all(Class<T> kind) {
        return migration.all(kind, name);
    }
}
