package dev.datamart.engine.clickhouse.ddl;

import dev.datamart.model.Column;
import dev.datamart.model.Index;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.Structure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The columns and declared indexes of an entity, as its front table and its shard table have them. */
record ClickHouseColumns(Shape shape, boolean versioned, Structure existing, String front, String shard) {
    List<PhysicalColumn> columns(String table) {
        List<PhysicalColumn> columns = new ArrayList<>();
        for (Column column : shape.columns()) {
            Optional<PhysicalColumn> own = find(table, column);
            String stored = ClickHouseTypes.stored(column.type());
            boolean keepsNumbers = own.or(() -> find(shard, column))
                    .or(() -> find(front, column))
                    .filter(found -> found.type().equals(stored))
                    .isPresent();
            String type = versioned || keepsNumbers ? stored : ClickHouseTypes.direct(column.type());
            // A spec cannot state a default such as now(), so its silence does not ask for one to be removed.
            String defaultValue = column.defaultValue() != null
                    ? Defaults.declared(column, type)
                    : own.map(PhysicalColumn::defaultValue)
                            .filter(Defaults::isForeign)
                            .orElse(null);
            columns.add(new PhysicalColumn(column.name(), type, column.nullable(), defaultValue, column.description()));
        }
        if (versioned) {
            columns.addAll(ClickHouseLayout.SYSTEM_COLUMNS);
        }
        return columns;
    }

    private Optional<PhysicalColumn> find(String table, Column column) {
        return existing.table(table)
                .flatMap(there -> there.column(column.name())
                        .or(() -> Optional.ofNullable(column.renamedFrom()).flatMap(there::column)));
    }

    /** Text is looked up by equality, where its least and greatest value say little. */
    PhysicalIndex index(Index index) {
        boolean text = index.columns().stream()
                .flatMap(name -> shape.column(name).stream())
                .allMatch(column -> ClickHouseTypes.stored(column.type()).equals("String"));
        return new PhysicalIndex(index.name(), index.columns(), text ? "bloom_filter" : "minmax", true);
    }
}
