package dev.datamart.engine.clickhouse.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.SourceValue;
import dev.datamart.spi.data.QuerySource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query as a subquery, which cannot write. The server spells each value, a time with its offset. */
public record ClickHouseQuerySource(ConnectionPool node) implements QuerySource {
    /** The user's profile must not change how values are spelt. */
    private static final String SPELLING =
            " SETTINGS date_time_output_format = 'simple', bool_true_representation = 'true',"
                    + " bool_false_representation = 'false', output_format_json_quote_64bit_integers = 0";

    @Override
    public Snapshot begin() {
        return this::read;
    }

    @Override
    public List<PhysicalColumn> columns(String query) {
        return node.query("DESCRIBE (SELECT * FROM (\n" + query + "\n))").stream()
                .map(column -> PhysicalColumn.of(column.get(0), column.get(1), true))
                .toList();
    }

    @Override
    public boolean hasSnapshots() {
        return false;
    }

    @Override
    public String from(String query, String column, LogicalType type, String value) {
        String least = switch (type.kind()) {
            case BIGINT -> "toInt64(%s)";
            case DATE -> "toDate32(%s)";
            default -> "parseDateTime64BestEffort(%s, 6, 'UTC')";
        };
        return "SELECT * FROM (\n%s\n) WHERE %2$s >= %3$s OR %2$s IS NULL"
                .formatted(query, Sql.name(column), least.formatted(Sql.literal(value)));
    }

    private void read(String query, SourceValue.Reader rows) {
        String from = "(\n" + query + "\n)";
        List<PhysicalColumn> described = columns(query);
        rows.columns(described.stream().map(PhysicalColumn::name).toList());
        List<QueryColumn> columns = described.stream()
                .map(column -> QueryColumn.of(
                        column.name(),
                        column.type(),
                        rows.typeOf(column.name()).orElse(LogicalType.of(LogicalType.Kind.VARCHAR))))
                .toList();
        String list = columns.stream().map(QueryColumn::expression).collect(joining(", "));
        node.streamAsReader("SELECT " + list + " FROM " + from + SPELLING, row -> {
            List<@Nullable SourceValue> values = new ArrayList<>(columns.size());
            columns.forEach(column -> values.add(column.read(row, values.size() + 1)));
            rows.row(values);
        });
    }
}
