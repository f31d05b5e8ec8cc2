package dev.datamart.engine.s3;

import static java.util.stream.Collectors.joining;

import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalKey;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.type.LogicalType;
import dev.datamart.plan.Change;
import dev.datamart.plan.Hazard;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Statement;
import dev.datamart.spi.schema.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lays out cold tables under their logical types. A statement is a sentence, and its action tells a session what to do. */
record S3Dialect() implements Dialect {
    static final String ONLY_COLD = "an S3 Datasource holds only cooled history";

    /** Makes a cold table, or gives it other columns. With {@code rewrites}, no file keeps the former ones. */
    record Lay(String table, Shape layout, boolean rewrites) implements Statement.Action {}

    record Drop(String table) implements Statement.Action {}

    @Override
    public Structure layout(Entity entity, Placement placement, Structure existing) {
        if (placement.hot()) {
            throw new InvalidSpecException("spec.datasources", ONLY_COLD, "name it in a rule's coolTo");
        }
        return new Structure(
                placement.coldSources().stream()
                        .map(alias -> table(TableNames.cold(entity.table(), alias), entity.shape()))
                        .toList(),
                List.of(),
                List.of());
    }

    static PhysicalTable table(String name, Shape shape) {
        List<PhysicalColumn> columns = shape.columns().stream()
                .map(column -> PhysicalColumn.of(column.name(), column.type().toString(), column.nullable()))
                .toList();
        return new PhysicalTable(name, columns, new PhysicalKey("", shape.primaryKey()), List.of(), List.of(), "", "");
    }

    /** All changes of one table are one statement, so that no file is read through half of them. */
    @Override
    public List<Statement> steps(Migration migration) {
        return migration.changes().stream()
                .collect(Collectors.groupingBy(Change::object, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(changes -> step(migration, changes.getKey(), changes.getValue()))
                .toList();
    }

    private static Statement step(Migration migration, String table, List<Change> changes) {
        String name = migration.entity().schema() + "/" + table;
        List<Hazard> hazards = new ArrayList<>();
        changes.forEach(change -> hazards.addAll(change.hazards()));
        if (!migration.all(Change.DropTable.class, table).isEmpty()) {
            return Statement.of("delete the files of " + name).with(hazards).doing(new Drop(table));
        }
        List<Change.DropColumn> dropped = migration.all(Change.DropColumn.class, table);
        dropped.forEach(drop -> hazards.addAll(Hazard.lockedRewrite(table, drop.column())));
        Shape layout = layout(migration, table);
        String verb = migration.all(Change.CreateTable.class, table).isEmpty()
                ? dropped.isEmpty() ? "read the files of " : "rewrite the files of "
                : "create ";
        return Statement.of(verb
                        + name
                        + layout.columns().stream()
                                .map(S3Dialect::spelt)
                                .collect(joining(", ", " with the columns ", "")))
                .with(hazards)
                .doing(new Lay(table, layout, !dropped.isEmpty()));
    }

    /** Keeps of each column only what takes a version from the former layout to this one. */
    private static Shape layout(Migration migration, String table) {
        Shape shape = migration.entity().shape();
        List<Column> columns = shape.columns().stream()
                .map(column -> Column.of(column.name(), column.type(), column.nullable())
                        .withDefault(column.defaultValue(), null)
                        .withRenamedFrom(Stream.of(migration.formerName(table, column.name()))
                                .filter(former -> !former.equals(column.name()))
                                .toList()))
                .toList();
        return new Shape("", columns, shape.primaryKey(), List.of(), List.of());
    }

    private static String spelt(Column column) {
        return column.name() + " " + column.type() + (column.nullable() ? "" : " required")
                + (column.defaultValue() == null ? "" : " default '" + column.defaultValue() + "'")
                + column.renamedFrom().stream().map(former -> " from " + former).collect(joining());
    }

    @Override
    public List<Statement> prepareSchema(String schema) {
        return List.of();
    }

    @Override
    public boolean cools() {
        return true;
    }

    @Override
    public boolean stores(String physicalType, LogicalType type) {
        return physicalType.equals(type.toString());
    }

    @Override
    public Optional<LogicalType> logicalType(String physicalType) {
        return Optional.of(LogicalType.parse(physicalType));
    }
}
