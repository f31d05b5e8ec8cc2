package dev.datamart.model.physical;

import java.util.List;
import java.util.Optional;

/**
 * A table or space as one node has it, or should have it.
 *
 * @param name within the schema, such as {@code sales_actual}
 * @param distributedBy the columns that place rows; empty when they are spread at random or the DBMS has no such notion
 * @param storage how the rows are kept, in the engine's normal form; empty for the engine's plain table
 */
public record PhysicalTable(
        String name,
        List<PhysicalColumn> columns,
        PhysicalKey key,
        List<PhysicalIndex> indexes,
        List<String> distributedBy,
        String storage,
        String comment,
        PhysicalDesign design) {
    public PhysicalTable(
            String name,
            List<PhysicalColumn> columns,
            PhysicalKey key,
            List<PhysicalIndex> indexes,
            List<String> distributedBy,
            String storage,
            String comment) {
        this(name, columns, key, indexes, distributedBy, storage, comment, PhysicalDesign.NONE);
    }

    public PhysicalTable {
        columns = List.copyOf(columns);
        indexes = List.copyOf(indexes);
        distributedBy = List.copyOf(distributedBy);
    }

    public Optional<PhysicalColumn> column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }

    public List<String> columnNames() {
        return columns.stream().map(PhysicalColumn::name).toList();
    }

    public PhysicalTable placed(List<String> distribution, String otherStorage) {
        return new PhysicalTable(name, columns, key, indexes, distribution, otherStorage, comment, design);
    }
}
