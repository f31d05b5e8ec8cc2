package dev.datamart.engine.clickhouse.ddl;

import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.Column;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Logical types as ClickHouse stores them, spelt as its catalog does. */
public final class ClickHouseTypes {
    public static final String INSTANT = "DateTime64(6, 'UTC')";

    private static final Pattern DICTIONARY = Pattern.compile("^LowCardinality\\((.*)\\)$");
    private static final Map<String, Kind> PLAIN = Map.of(
            "UInt8",
            Kind.BOOLEAN,
            "Int16",
            Kind.SMALLINT,
            "Int32",
            Kind.INT32,
            "Int64",
            Kind.BIGINT,
            "Float32",
            Kind.FLOAT,
            "Float64",
            Kind.DOUBLE,
            "String",
            Kind.VARCHAR,
            "Date32",
            Kind.DATE,
            "DateTime64(6)",
            Kind.TIMESTAMP,
            INSTANT,
            Kind.TIMESTAMPTZ);

    private ClickHouseTypes() {}

    /** In a table with versions, where times are numbers. An array is its JSON there, since no Array can be NULL. */
    public static String stored(LogicalType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "UInt8";
            case SMALLINT -> "Int16";
            case INT32 -> "Int32";
            case BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> "Int64";
            case FLOAT -> "Float32";
            case DOUBLE -> "Float64";
            case VARCHAR, UUID, JSON, BYTES, ARRAY -> "String";
            case DECIMAL -> "Decimal(" + type.size() + ", " + type.scale() + ")";
        };
    }

    /** In a proxy table, which users read directly. */
    public static String direct(LogicalType type) {
        return switch (type.kind()) {
            case DATE -> "Date32";
            case TIMESTAMP -> "DateTime64(6)";
            case TIMESTAMPTZ -> INSTANT;
            case ARRAY -> arrayOf(type.element());
            default -> stored(type);
        };
    }

    private static String arrayOf(LogicalType element) {
        String type = element.isTimestamp() ? INSTANT : element.kind() == Kind.TIME ? "String" : direct(element);
        return "Array(Nullable(" + type + "))";
    }

    /** The {@link #direct} array that a {@link #stored} one stands for, which is empty for NULL. */
    public static String array(LogicalType type, String json) {
        if (type.scalar() == Kind.DATE || type.element().isTimestamp()) {
            return datedArray(json, type.scalar() == Kind.DATE);
        }
        String elements = "JSONExtract(ifNull(%s, '[]'), %s)".formatted(json, Sql.literal(direct(type)));
        return type.scalar() == Kind.BYTES ? "arrayMap(_hex -> unhex(substring(_hex, 3)), " + elements + ")" : elements;
    }

    /** JSONExtract reads a time only as the session's settings say, and gives up on the whole array where they do not fit. */
    static String datedArray(String json, boolean days) {
        return "arrayMap(_text -> %s, JSONExtract(ifNull(%s, '[]'), 'Array(Nullable(String))'))"
                .formatted(
                        days ? "toDate32OrNull(_text)" : "toDateTime64OrNull(substring(_text, 1, 26), 6, 'UTC')", json);
    }

    public static boolean stores(String physical, LogicalType type) {
        return physical.equals(stored(type)) || physical.equals(direct(type));
    }

    public static Optional<LogicalType> logical(String physical) {
        if (physical.matches("Array\\(Nullable\\(.*\\)\\)")) {
            return logical(physical.substring("Array(Nullable(".length(), physical.length() - 2))
                    .map(LogicalType::inArray)
                    .filter(type -> stores(physical, type));
        }
        if (physical.startsWith("Decimal(")) {
            try {
                return Optional.of(LogicalType.parse(physical));
            } catch (IllegalArgumentException beyondOurLimits) {
                return Optional.empty();
            }
        }
        return Optional.ofNullable(PLAIN.get(physical)).map(LogicalType::of);
    }

    public static String withNullability(PhysicalColumn column) {
        if (!column.nullable()) {
            return column.type();
        }
        Matcher dictionary = DICTIONARY.matcher(column.type());
        return dictionary.matches()
                ? "LowCardinality(Nullable(" + dictionary.group(1) + "))"
                : "Nullable(" + column.type() + ")";
    }

    /** The inverse of {@link #withNullability}. */
    public static String withoutNullability(String printed) {
        return printed.replaceFirst("^Nullable\\((.*)\\)$", "$1")
                .replaceFirst("^LowCardinality\\(Nullable(\\(.*\\))\\)$", "LowCardinality$1");
    }

    /** Whether the type can be wrapped in Nullable. */
    public static boolean takesNull(String physical) {
        return !physical.matches("(Array|Map|Tuple|Variant|Dynamic)\\b.*");
    }

    /** The type of the values themselves, however they are encoded. */
    public static String withoutDictionary(String physical) {
        return DICTIONARY.matcher(physical).replaceFirst("$1");
    }

    /** What a value of the first type reads as once a column of the second has stored it; NULL if it cannot. */
    public static String roundTrip(String value, String type, String physical) {
        if (!takesNull(physical)) {
            return "CAST(CAST(%s, %s), %s)".formatted(value, Sql.literal(physical), Sql.literal(type));
        }
        return "CAST(accurateCastOrNull(%s, %s), %s)"
                .formatted(value, Sql.literal(withoutDictionary(physical)), Sql.literal("Nullable(" + type + ")"));
    }

    /** The condition that a column of the physical type would refuse or change a value. */
    public static String isAltered(String value, String type, String physical) {
        return "(%1$s IS NOT NULL AND NOT ifNull(%1$s = %2$s, 0))".formatted(value, roundTrip(value, type, physical));
    }

    /** The condition that a row of {@link #stored} values is in the scope. */
    public static String within(RowScope scope, Shape shape) {
        return scope.sql(shape, bound -> {
            LogicalType type = bound.column().type();
            String value = type.isTime() || type.kind() == Kind.BOOLEAN
                    ? Long.toString(Datum.parse(type, bound.value()).asLong())
                    : bound.value();
            return "%s %s CAST(%s, %s)"
                    .formatted(
                            Sql.name(bound.column().name()),
                            bound.comparison().symbol(),
                            Sql.literal(value),
                            Sql.literal(stored(type)));
        });
    }

    /** The condition that a value keeps the column's rules, in a table with versions; NULL for NULL. */
    public static String keepsRules(Column column, String value) {
        LogicalType type = column.type();
        String stored = Sql.literal("Nullable(" + stored(type) + ")");
        String wide = type.isInteger()
                ? "'Nullable(Int64)'"
                : type.kind() == Kind.DECIMAL ? "'Nullable(Decimal(76, 38))'" : stored;
        return column.rules()
                .condition(
                        "CAST(%s, %s)".formatted(value, wide),
                        literal -> "CAST(%s, %s)"
                                .formatted(
                                        Sql.literal(
                                                type.isTime() || type.kind() == Kind.BOOLEAN
                                                        ? Long.toString(Datum.parse(type, literal)
                                                                .asLong())
                                                        : literal),
                                        wide));
    }
}
