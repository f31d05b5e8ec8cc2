package dev.datamart.engine.clickhouse.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.clickhouse.client.Failures;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.engine.clickhouse.ddl.ColumnEdit;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Takes rows into columns whose types the client does not write: native ones, and real arrays. The server converts them. */
record NativeInsert(List<Column> declared) {
    /** For an operation's tables, which have no such types. */
    static final NativeInsert NONE = new NativeInsert(List.of());

    /** The column as a block has it. */
    PhysicalColumn sent(PhysicalColumn real) {
        return converted(real)
                .map(column -> PhysicalColumn.of(
                        real.name(),
                        column.type().array()
                                ? ClickHouseTypes.stored(column.type())
                                : ClickHouseTypes.direct(column.type()),
                        real.nullable()))
                .orElse(real);
    }

    /** What follows the table's name in the INSERT of a block with these columns; empty if it needs no conversion. */
    String clause(List<PhysicalColumn> given) {
        if (given.stream().allMatch(real -> converted(real).isEmpty())) {
            return "";
        }
        List<String> values = new ArrayList<>();
        List<String> guards = new ArrayList<>(List.of("1"));
        for (PhysicalColumn real : given) {
            String name = Sql.name(real.name());
            Optional<LogicalType> type = converted(real).map(Column::type);
            String value = type.filter(LogicalType::array)
                    .map(array -> ClickHouseTypes.array(array, name))
                    .orElse(name);
            values.add(
                    type.isEmpty()
                            ? name
                            : "CAST(%s, %s)".formatted(value, Sql.literal(ClickHouseTypes.withNullability(real))));
            type.ifPresent(logical -> guards.add("NOT throwIf(%s, %s)"
                    .formatted(
                            ClickHouseTypes.isAltered(value, ClickHouseTypes.direct(logical), real.type()),
                            Sql.literal("column " + real.name() + " has a value that " + real.type()
                                    + " would refuse or change"))));
        }
        return " (%s) SELECT %s FROM input(%s) WHERE %s"
                .formatted(
                        Sql.names(given.stream().map(PhysicalColumn::name).toList()),
                        String.join(", ", values),
                        Sql.literal(structure(given.stream().map(this::sent).toList())),
                        String.join(" AND ", guards));
    }

    /** A conversion that the server rejects is the fault of a value. Any other failure stays as it is. */
    static RuntimeException blamingValues(EngineException failure) {
        return Failures.refusedValue(failure).map(RuntimeException.class::cast).orElse(failure);
    }

    static String structure(List<PhysicalColumn> columns) {
        return columns.stream()
                .map(column -> ColumnEdit.declaration(column, null))
                .collect(joining(", "));
    }

    private Optional<Column> converted(PhysicalColumn real) {
        return declared.stream()
                .filter(column -> column.name().equals(real.name()))
                .findFirst()
                .filter(column -> real.type().startsWith("Array(")
                        || (column.isNative(Dbms.CLICKHOUSE) && !ClickHouseTypes.stores(real.type(), column.type())));
    }
}
