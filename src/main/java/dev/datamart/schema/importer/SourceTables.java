package dev.datamart.schema.importer;

import dev.datamart.error.BlockedException;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.replica.ConnectedDatasource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Declares a new table for each of a source's own, to load its rows into. Defaults and indexes serve the source's writers, and stay behind. */
public final class SourceTables {
    private final ScannedSchema scanned;
    private final String schema;
    private final NewTables target;
    private final SourceTypes types;
    private final List<Entity> entities = new ArrayList<>();
    private final List<String> leftOut = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    private SourceTables(ConnectedDatasource source, String schema, NewTables target) {
        this.scanned = ScannedSchema.read(source, schema);
        this.schema = schema;
        this.target = target;
        this.types = new SourceTypes(source);
    }

    /**
     * Writes nothing. Throws {@link BlockedException} unless the source can be read.
     *
     * @param tables empty for all
     * @param key empty for each table's own
     */
    public static ImportedSchema of(
            ConnectedDatasource source, String schema, List<String> tables, List<String> key, NewTables target) {
        return new SourceTables(source, schema, target).run(tables, key);
    }

    private ImportedSchema run(List<String> wanted, List<String> key) {
        scanned.structure().tables().stream()
                .filter(table -> wanted.isEmpty() ? isWhole(table) : wanted.contains(table.name()))
                .sorted(Comparator.comparing(PhysicalTable::name))
                .forEach(table -> {
                    try {
                        add(table, key.isEmpty() ? table.key().columns() : key);
                    } catch (InvalidSpecException invalid) {
                        leftOut.add(place(table.name()) + ": " + invalid.getMessage());
                    }
                });
        scanned.structure().views().stream()
                .filter(view -> wanted.isEmpty() || wanted.contains(view.name()))
                .forEach(view -> leftOut.add(place(view.name()) + ": it is a view; import it with --query"));
        wanted.stream()
                .filter(name -> !scanned.structure().names().contains(name))
                .forEach(name -> leftOut.add(place(name) + ": there is no such table"));
        return new ImportedSchema(entities, leftOut, notes);
    }

    private boolean isWhole(PhysicalTable table) {
        return scanned.parent(table.name()).isEmpty()
                && !List.of("sequence", "composite type").contains(table.storage());
    }

    private void add(PhysicalTable table, List<String> key) {
        List<String> remarks = new ArrayList<>();
        List<Column> given = new ArrayList<>();
        table.columns().forEach(column -> typed(column, remarks).ifPresent(given::add));
        List<String> theirs = given.stream().map(Column::name).toList();
        List<String> ours = PlainNames.ofColumns(theirs);
        Optional<String> obstacle = obstacle(theirs, key);
        String name = PlainNames.of(table.name()).orElse(table.name());
        if (obstacle.isPresent() || entities.stream().map(Entity::table).anyMatch(name::equals)) {
            leftOut.add(place(table.name()) + ": " + obstacle.orElse("another table is already called " + name));
            return;
        }
        List<Column> columns = new ArrayList<>();
        for (Column column : given) {
            String own = ours.get(columns.size());
            if (!letters(own).equalsIgnoreCase(letters(column.name()))) {
                remarks.add("column " + column.name() + " is " + own + " here; select it under that name");
            }
            columns.add(column.withName(own).withNullable(column.nullable() && !key.contains(column.name())));
        }
        List<String> ownKey =
                key.stream().map(column -> ours.get(theirs.indexOf(column))).toList();
        Entity entity = target.declare(name, new Shape(table.comment(), columns, ownKey, ownKey, List.of()));
        if (!key.isEmpty()
                && key.equals(table.key().columns())
                && table.key().name().isEmpty()) {
            // A key without a name is no constraint.
            remarks.add("its key is the source's sorting key, which need not be unique");
        }
        entities.add(entity);
        remarks.forEach(remark -> notes.add(entity.id() + ": " + remark));
    }

    private Optional<Column> typed(PhysicalColumn column, List<String> remarks) {
        Optional<Column> typed = types.column(schema, column);
        if (typed.isEmpty()) {
            remarks.add("it lacks column " + column.name() + ", which is " + column.type());
        } else if (types.guessesDigits(column, typed.get())) {
            remarks.add("column " + column.name() + " is " + column.type() + " there, and "
                    + typed.get().type() + " refuses a value with more digits");
        }
        return typed;
    }

    private Optional<String> obstacle(List<String> columns, List<String> key) {
        if (columns.contains(SystemColumns.SYS_FROM) && columns.contains(SystemColumns.SYS_OP)) {
            return Optional.of("it holds the versions of a mart's table; import its view with --query");
        }
        if (key.isEmpty() && target.kind() != EntityKind.PROXY_TABLE) {
            return Optional.of("it has no primary key; import it alone, with --table and --key");
        }
        return key.stream()
                .filter(column -> !columns.contains(column))
                .findFirst()
                .map(column -> "its key's " + column + " is not one of its columns, which are "
                        + String.join(", ", columns) + "; import it alone, with --table and --key");
    }

    private static String letters(String name) {
        return name.replaceAll("[^\\p{L}\\p{N}]", "");
    }

    private String place(String table) {
        return schema + "." + table + " on " + scanned.name();
    }
}
