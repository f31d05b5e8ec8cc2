package dev.datamart.engine.clickhouse.data;

import dev.datamart.engine.clickhouse.Abilities;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseLayout;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.engine.clickhouse.ddl.Defaults;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import dev.datamart.plan.Conversion;
import dev.datamart.spi.data.StagingArea.LoadTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a load table, and what their values become. The server clamps and wraps what it is given without a
 * word, so where it can, a column is wider than its logical type and a misfit is still there to be refused.
 */
final class LoadColumns {
    /** A bare number this large is unsigned, and would make a time before 1970 so too. */
    private static final String DAY = "toInt64(" + Values.MICROS_PER_DAY + ")";

    /** The decimal places of a wide number beyond the declared ones. */
    private static final int SPARE_PLACES = 18;

    private LoadColumns() {}

    /** Takes the default expressions of {@code t_actual}, which serve where the spec states none. */
    static List<PhysicalColumn> of(
            Shards shards, List<Column> declared, LoadTypes types, Map<String, String> expressions) {
        List<PhysicalColumn> columns = new ArrayList<>();
        for (Column column : declared) {
            String type = type(column.type(), types, shards.abilities().timeType());
            String expression = expressions.get(column.name());
            String defaultValue = column.defaultValue() == null && expression != null
                    ? inherited(shards.shape(), column, expression)
                    : defaultOf(column);
            columns.add(new PhysicalColumn(column.name(), type, true, defaultValue, ""));
        }
        columns.add(new PhysicalColumn(SystemColumns.SYS_OP, "Int64", true, "0", ""));
        return columns;
    }

    /** The loaded value in its stored type, for a row that has passed {@link #fits}. */
    static String stored(Column column) {
        String name = Sql.name(column.name());
        String value = switch (column.type().kind()) {
            case DATE -> "intDiv(" + micros(column) + ", " + DAY + ")";
            case TIME, TIMESTAMP, TIMESTAMPTZ -> micros(column);
            case UUID -> "lower(" + name + ")";
            case VARCHAR -> column.isPadded() ? "trimRight(" + name + ")" : name;
            case BOOLEAN -> name + " != 0";
            // Makes one value of both zeros.
            case FLOAT, DOUBLE -> name + " + 0";
            default -> name;
        };
        return "CAST(%s, 'Nullable(%s)')".formatted(value, ClickHouseTypes.stored(column.type()));
    }

    /** A condition on a loaded value that is not NULL, and what to say when it fails. */
    record Rule(String fits, String problem) {}

    static Optional<Rule> fits(Column column, Abilities server) {
        String name = Sql.name(column.name());
        LogicalType type = column.type();
        String text = "isValidUTF8(%1$s) AND position(%1$s, '\\0') = 0".formatted(name);
        String years = "%1$s >= %2$d AND %1$s < %3$d"
                .formatted(
                        micros(column),
                        server.firstDay() * Values.MICROS_PER_DAY,
                        server.endDay() * Values.MICROS_PER_DAY);
        return switch (type.kind()) {
            case BOOLEAN, BYTES -> Optional.empty();
            case FLOAT, DOUBLE -> rule("isFinite(" + name + ")", "the number is not finite");
            case SMALLINT, INT32, BIGINT, DECIMAL ->
                rule(
                        "%1$s BETWEEN toDecimal256('%2$s', %4$d) AND toDecimal256('%3$s', %4$d) AND %1$s = trunc(%1$s, %4$d)"
                                .formatted(
                                        name,
                                        Conversion.smallest(type).toPlainString(),
                                        Conversion.largest(type).toPlainString(),
                                        type.scale()),
                        "the number does not fit " + type);
            case VARCHAR, JSON, ARRAY ->
                type.size() == 0 || type.array()
                        ? rule(text, "the text is not UTF-8 without NUL")
                        : rule(
                                text + " AND lengthUTF8(" + name + ") <= " + type.size(),
                                "the text is not UTF-8 without NUL of at most " + type.size() + " characters");
            case UUID ->
                rule(
                        "match(" + name + ", '^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$')",
                        "the text is not a UUID");
            case DATE ->
                rule(
                        years + " AND " + micros(column) + " % " + DAY + " = 0",
                        server.years() + ", and a DATE has no time of day");
            case TIMESTAMP, TIMESTAMPTZ -> rule(years, server.years());
            case TIME ->
                rule(
                        "match(toString(%s), '^([01][0-9]|2[0-3])(:[0-5][0-9]){2}([.][0-9]{1,6}0*)?$')".formatted(name),
                        "it is not a time of day such as 23:59:00");
        };
    }

    private static Optional<Rule> rule(String fits, String problem) {
        return Optional.of(new Rule(fits, problem));
    }

    /** A TIME goes through its text, which serves both of the types that it can have. */
    private static String micros(Column column) {
        String name = Sql.name(column.name());
        return "toUnixTimestamp64Micro(%s)"
                .formatted(
                        column.type().kind() == LogicalType.Kind.TIME
                                ? "toDateTime64OrNull(concat('1970-01-01 ', toString(" + name + ")), 6, 'UTC')"
                                : name);
    }

    private static String type(LogicalType type, LoadTypes types, boolean hasTimeType) {
        boolean wide = types == LoadTypes.WIDE;
        if (wide && (type.isInteger() || type.kind() == LogicalType.Kind.DECIMAL)) {
            return "Decimal(76, " + (type.scale() + SPARE_PLACES) + ")";
        }
        return switch (type.kind()) {
            case BOOLEAN -> "Bool";
            case SMALLINT, INT32 -> "Int64";
            // Date32 would turn 9999-12-31 into 2299-12-31.
            case DATE, TIMESTAMP, TIMESTAMPTZ -> ClickHouseTypes.INSTANT;
            case TIME -> !hasTimeType ? "String" : wide ? "Time64(9)" : "Time64(6)";
            default -> ClickHouseTypes.stored(type);
        };
    }

    /** The expression takes and gives stored values. One that reads a system column has no meaning before the commit. */
    private static @Nullable String inherited(Shape shape, Column column, String expression) {
        List<String> words = Sql.words(expression);
        if (ClickHouseLayout.SYSTEM_COLUMNS.stream().anyMatch(system -> words.contains(system.name()))) {
            return null;
        }
        String value = expression;
        for (Column used : shape.columns()) {
            if (!used.equals(column) && words.contains(used.name())) {
                value = "arrayMap(%s -> %s, [%s])[1]".formatted(Sql.name(used.name()), value, stored(used));
            }
        }
        return Defaults.expression(ofStored(column, value));
    }

    /** The inverse of {@link #stored}, for an expression that has the stored type or a native one. */
    static String ofStored(Column column, String expression) {
        String value = "CAST(%s, 'Nullable(%s)')".formatted(expression, ClickHouseTypes.stored(column.type()));
        String instant = "fromUnixTimestamp64Micro(%s, 'UTC')";
        return switch (column.type().kind()) {
            case DATE -> instant.formatted(value + " * " + DAY);
            case TIMESTAMP, TIMESTAMPTZ -> instant.formatted(value);
            case TIME -> "substring(toString(" + instant.formatted(value) + "), 12)";
            default -> value;
        };
    }

    private static @Nullable String defaultOf(Column column) {
        if (column.defaultFunction() != null) {
            String value = Defaults.function(column);
            return Defaults.expression(
                    switch (column.type().kind()) {
                        case DATE -> "toDateTime64(toStartOfDay(now('UTC')), 6, 'UTC')";
                        case TIME -> "substring(toString(fromUnixTimestamp64Micro(toInt64(" + value + "), 'UTC')), 12)";
                        default -> value;
                    });
        }
        return switch (column.type().kind()) {
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> column.defaultValue();
            default -> Defaults.declared(column, ClickHouseTypes.stored(column.type()));
        };
    }
}
