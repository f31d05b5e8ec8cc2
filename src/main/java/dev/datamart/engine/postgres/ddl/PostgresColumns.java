package dev.datamart.engine.postgres.ddl;

import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Index;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.SystemColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The declared columns and indexes of an entity, as one of its tables has them. */
record PostgresColumns(Entity entity, Structure existing) {
    List<PhysicalColumn> columns(String table, boolean allNullable) {
        List<PhysicalColumn> columns = new ArrayList<>();
        for (Column column : entity.shape().columns()) {
            PostgresLayout.checkLength("spec.columns", column.name());
            Optional<PhysicalColumn> found = existing.table(table)
                    .flatMap(there -> there.column(column.name())
                            .or(() -> Optional.ofNullable(column.renamedFrom()).flatMap(there::column)));
            String type = found.map(PhysicalColumn::type)
                    .filter(physical -> PostgresTypes.stores(physical, column.type()))
                    .orElseGet(() -> PostgresTypes.of(column.type()));
            // A spec cannot state a default such as now(), so its silence does not ask for one to be removed.
            String defaultValue = column.defaultValue() != null
                    ? PostgresDefaults.declared(column)
                    : found.map(PhysicalColumn::defaultValue)
                            .filter(PostgresDefaults::isExpression)
                            .orElse(null);
            columns.add(new PhysicalColumn(
                    column.name(), type, allNullable || column.nullable(), defaultValue, column.description()));
        }
        return columns;
    }

    List<PhysicalIndex> indexes(String table) {
        for (Index index : entity.shape().indexes()) {
            if (entity.kind() != EntityKind.PROXY_TABLE && SystemColumns.RESERVED.contains(index.name())) {
                throw new InvalidSpecException(
                        "spec.indexes", "the name " + index.name() + " is that of a system index", "choose another");
            }
            if (index.columns().size() > PostgresLayout.MAX_INDEX_COLUMNS) {
                throw new InvalidSpecException(
                        "spec.indexes", "PostgreSQL takes indexes of " + PostgresLayout.MAX_INDEX_COLUMNS + " columns");
            }
        }
        return entity.shape().indexes().stream()
                .map(index -> PhysicalIndex.of(PostgresLayout.indexName(table, index.name()), index.columns()))
                .toList();
    }
}
