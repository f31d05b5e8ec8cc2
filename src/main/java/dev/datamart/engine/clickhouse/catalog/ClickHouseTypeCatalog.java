package dev.datamart.engine.clickhouse.catalog;

import static java.util.Objects.requireNonNull;

import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.engine.clickhouse.ddl.Defaults;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import dev.datamart.model.type.NativeType;
import dev.datamart.spi.schema.TypeCatalog;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks the server what a type's name, given as a literal, means. */
public record ClickHouseTypeCatalog(ConnectionPool connections) implements TypeCatalog {
    private static final Pattern ARRAY = Pattern.compile("Array\\((.*)\\)");

    @Override
    public Dbms dbms() {
        return Dbms.CLICKHOUSE;
    }

    @Override
    public Optional<NativeType> find(String schema, String name) {
        try {
            String spelling = ClickHouseTypes.withoutNullability(connections
                    .query("SELECT toTypeName(defaultValueOfTypeName(" + Sql.literal(name) + "))")
                    .get(0)
                    .get(0));
            return Optional.of(new NativeType(spelling, plainest(spelling), ClickHouseTypes.takesNull(spelling)));
        } catch (EngineException failure) {
            if (failure.kind() == EngineException.Kind.REJECTED) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /** Every DateTime is an instant, whether or not it names the zone in which it is shown. */
    @Override
    public LogicalType queried(NativeType type) {
        LogicalType plainest = type.plainest();
        return plainest.scalar() == Kind.TIMESTAMP
                ? new LogicalType(Kind.TIMESTAMPTZ, 0, 0, plainest.array())
                : plainest;
    }

    @Override
    public boolean keepsDefault(Column column, NativeType type) {
        String stored = ClickHouseTypes.stored(column.type());
        String value = "CAST(%s, %s)"
                .formatted(
                        Defaults.sql(stored, requireNonNull(Defaults.declared(column, stored))), Sql.literal(stored));
        return connections
                .query("SELECT 1 WHERE " + ClickHouseTypes.isAltered(value, stored, type.name()))
                .isEmpty();
    }

    @Override
    public Column withDefault(Column column, String observed) {
        return Defaults.stating(column, observed);
    }

    private static LogicalType plainest(String physical) {
        String type = ClickHouseTypes.withoutDictionary(ClickHouseTypes.withoutNullability(physical));
        Matcher array = ARRAY.matcher(type);
        if (array.matches()) {
            LogicalType element = plainest(array.group(1));
            return ClickHouseTypes.takesNull(array.group(1)) ? element.inArray() : LogicalType.of(Kind.VARCHAR);
        }
        return switch (type.replaceFirst("\\(.*", "")) {
            case "Bool" -> LogicalType.of(Kind.BOOLEAN);
            case "Int8", "UInt8" -> LogicalType.of(Kind.SMALLINT);
            case "UInt16" -> LogicalType.of(Kind.INT32);
            case "UInt32", "UInt64" -> LogicalType.of(Kind.BIGINT);
            case "UUID" -> LogicalType.of(Kind.UUID);
            case "Date" -> LogicalType.of(Kind.DATE);
            case "DateTime", "DateTime64" -> LogicalType.of(type.contains("'") ? Kind.TIMESTAMPTZ : Kind.TIMESTAMP);
            default -> ClickHouseTypes.logical(type).orElse(LogicalType.of(Kind.VARCHAR));
        };
    }
}
