package dev.datamart.model;

import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import java.util.List;
import java.util.Optional;

/**
 * The structure of an entity, the same on every datasource.
 *
 * @param distributedBy already defaulted to the key; empty spreads rows at random
 */
public record Shape(
        String description,
        List<Column> columns,
        List<String> primaryKey,
        List<String> distributedBy,
        List<Index> indexes,
        Design design) {
    /** For work that needs only an entity's names. */
    public static final Shape NONE = new Shape("", List.of(), List.of(), List.of(), List.of());

    public Shape {
        columns = List.copyOf(columns);
        primaryKey = List.copyOf(primaryKey);
        distributedBy = List.copyOf(distributedBy);
        indexes = List.copyOf(indexes);
    }

    public Shape(
            String description,
            List<Column> columns,
            List<String> primaryKey,
            List<String> distributedBy,
            List<Index> indexes) {
        this(description, columns, primaryKey, distributedBy, indexes, Design.NONE);
    }

    public Shape arranged(Design otherDesign, List<String> distribution) {
        return new Shape(description, columns, primaryKey, distribution, indexes, otherDesign);
    }

    /** For rows that leave these columns out. */
    public Shape allowingNull(List<String> names) {
        List<Column> loose = columns.stream()
                .map(column -> names.contains(column.name()) ? column.withNullable(true) : column)
                .toList();
        return withColumns(loose);
    }

    /** Whether a column travels as JSON text, as arrays do too, and so has more than one spelling. */
    public boolean hasJson() {
        return columns.stream()
                .anyMatch(column -> column.type().kind() == LogicalType.Kind.JSON
                        || column.type().array());
    }

    public boolean hasNative(Dbms dbms) {
        return columns.stream().anyMatch(column -> column.isNative(dbms));
    }

    public List<Index> uniqueIndexes() {
        return indexes.stream().filter(Index::unique).toList();
    }

    public Shape withColumns(List<Column> others) {
        return new Shape(description, others, primaryKey, distributedBy, indexes, design);
    }

    public Optional<Column> column(String name) {
        return columns.stream().filter(column -> column.name().equals(name)).findFirst();
    }

    public boolean isKey(Column column) {
        return primaryKey.contains(column.name());
    }

    /** Returns the key's columns in the key's order. */
    public List<Column> keyColumns() {
        return primaryKey.stream().map(name -> column(name).orElseThrow()).toList();
    }

    /** Returns where a row has the values of its key, in the key's order. */
    public int[] keyPositions() {
        return primaryKey.stream().mapToInt(columnNames()::indexOf).toArray();
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** Whether a row of one is a row of the other, placed alike. */
    public boolean storesRowsLike(Shape other) {
        return stored().equals(other.stored())
                && uniqueIndexes().equals(other.uniqueIndexes())
                && primaryKey.equals(other.primaryKey)
                && distributedBy.equals(other.distributedBy);
    }

    private List<Column> stored() {
        return columns.stream()
                .map(column -> column.withDescription("").withRenamedFrom(List.of()))
                .toList();
    }
}
