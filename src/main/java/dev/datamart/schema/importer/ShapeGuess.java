package dev.datamart.schema.importer;

import dev.datamart.model.Column;
import dev.datamart.model.Design;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.type.LogicalType;
import dev.datamart.spi.schema.Dialect;
import dev.datamart.spi.schema.TypeCatalog;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.TableState;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Guesses at an entity's shape from what one datasource has. Only an empty plan shows that a guess is right. */
final class ShapeGuess {
    private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    private ShapeGuess() {}

    /** Without indexes. Throws {@link InvalidSpecException} for a table that no spec can describe. */
    static Shape shape(ScannedSchema scanned, Entity blank) {
        boolean versioned = blank.kind() != EntityKind.PROXY_TABLE;
        PhysicalTable main = scanned.structure()
                .table(versioned ? TableNames.actual(blank.table()) : blank.table())
                .orElseThrow();
        checkName("table", main.name());
        // The layout of any other table shows which columns this DBMS adds, and which tables it keeps beside the main
        // one.
        Entity sample = blank.withShape(new Shape(
                "",
                List.of(Column.of("?", LogicalType.of(LogicalType.Kind.BIGINT), false)),
                List.of("?"),
                List.of("?"),
                List.of()));
        List<String> system = scanned.layout(sample, Structure.EMPTY)
                .table(main.name())
                .orElseThrow()
                .columnNames();
        List<PhysicalTable> parts = Stream.concat(Stream.of(main), scanned.tablesOf(sample).stream())
                .toList();
        Optional<Shape> recorded =
                scanned.state(blank.table()).map(TableState::applied).map(AppliedSchema::shape);
        // Tarantool moves the key to the front, except in staging.
        List<String> order = scanned.structure()
                .table(TableNames.staging(blank.table()))
                .filter(staging -> versioned)
                .orElse(main)
                .columnNames();
        List<Column> columns = main.columns().stream()
                .filter(column -> !system.contains(column.name()))
                .sorted(Comparator.comparing(
                        column -> order.contains(column.name()) ? order.indexOf(column.name()) : order.size()))
                .map(column ->
                        column(scanned, blank.schema(), column, recorded.flatMap(shape -> shape.column(column.name()))))
                .toList();
        // A design adds its columns to the physical key.
        List<String> key = recorded.filter(shape -> !shape.design().columns().isEmpty())
                .map(Shape::primaryKey)
                .orElseGet(() -> first(parts, table -> table.key().columns()).stream()
                        .filter(name -> !system.contains(name))
                        .toList());
        List<String> distribution = first(parts, PhysicalTable::distributedBy);
        return new Shape(
                main.comment(),
                columns,
                key,
                distribution.isEmpty() ? key : distribution,
                List.of(),
                recorded.map(Shape::design).orElse(Design.NONE));
    }

    /** The names to try for an index, the one that it was probably declared with first. */
    static List<String> indexNames(PhysicalTable table, PhysicalIndex index) {
        String bare = index.name().replaceFirst("^" + Pattern.quote(table.name()) + "_(.+)_idx$", "$1");
        return Stream.of(bare, Digest.shorten("by_" + String.join("_", index.columns()), 40))
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
    }

    private static Column column(
            ScannedSchema scanned, String schema, PhysicalColumn column, Optional<Column> recorded) {
        checkName("column", column.name());
        Dialect dialect = scanned.source().dialect();
        TypeCatalog types = scanned.types();
        Column typed = recorded.map(Column::type)
                .filter(known -> dialect.stores(column.type(), known))
                .or(() -> dialect.logicalType(column.type()))
                .map(type -> Column.of(column.name(), type, column.nullable()))
                .or(() -> types.find(schema, column.type())
                        .map(found -> Column.of(column.name(), found.plainest(), column.nullable())
                                .withNativeType(types.dbms(), found.name())))
                .orElseThrow(() -> new InvalidSpecException(
                        "column " + column.name(), "no logical type is stored as " + column.type()));
        Column stated = column.defaultValue() == null ? typed : types.withDefault(typed, column.defaultValue());
        return (stated.hasDefault()
                        ? stated
                        : typed.withDefault(recorded.map(Column::defaultValue).orElse(null), null))
                .withDescription(
                        column.comment().isEmpty()
                                ? recorded.map(Column::description).orElse("")
                                : column.comment());
    }

    private static List<String> first(List<PhysicalTable> tables, Function<PhysicalTable, List<String>> names) {
        return tables.stream()
                .map(names)
                .filter(found -> !found.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private static void checkName(String what, String name) {
        if (!IDENTIFIER.matcher(name).matches()) {
            throw new InvalidSpecException(
                    what + " \"" + name + "\"", "a spec takes only ASCII letters, digits and _, and no digit first");
        }
    }
}
