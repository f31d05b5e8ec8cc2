package dev.datamart.engine.postgres.ddl;

import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import dev.datamart.plan.Conversion;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Logical types as PostgreSQL stores them. */
public final class PostgresTypes {
    private static final Pattern SIZED = Pattern.compile("(varchar|numeric)\\(\\d+(,\\d+)?\\)");
    private static final Map<String, Kind> PLAIN = Map.ofEntries(
            Map.entry("boolean", Kind.BOOLEAN),
            Map.entry("smallint", Kind.SMALLINT),
            Map.entry("integer", Kind.INT32),
            Map.entry("bigint", Kind.BIGINT),
            Map.entry("real", Kind.FLOAT),
            Map.entry("double precision", Kind.DOUBLE),
            Map.entry("varchar", Kind.VARCHAR),
            Map.entry("text", Kind.VARCHAR),
            Map.entry("date", Kind.DATE),
            Map.entry("time(6)", Kind.TIME),
            Map.entry("timestamp(6)", Kind.TIMESTAMP),
            Map.entry("timestamptz(6)", Kind.TIMESTAMPTZ),
            Map.entry("jsonb", Kind.JSON),
            Map.entry("bytea", Kind.BYTES));

    private PostgresTypes() {}

    public static String of(LogicalType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "boolean";
            case SMALLINT -> "smallint";
            case INT32 -> "integer";
            case BIGINT -> "bigint";
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case VARCHAR -> type.size() == 0 ? "varchar" : "varchar(" + type.size() + ")";
            case UUID -> "varchar(36)";
            case DATE -> "date";
            case TIME -> "time(6)";
            case TIMESTAMP -> "timestamp(6)";
            case TIMESTAMPTZ -> "timestamptz(6)";
            case DECIMAL -> "numeric(" + type.size() + "," + type.scale() + ")";
            case JSON -> "jsonb";
            case BYTES -> "bytea";
            case ARRAY -> inArray(type.element()) + "[]";
        };
    }

    /** The catalog's own spellings, which {@link #normalise} leaves alone in an array. */
    private static String inArray(LogicalType element) {
        return switch (element.kind()) {
            case UUID -> "uuid";
            case TIME -> "time without time zone";
            case TIMESTAMP -> "timestamp without time zone";
            case TIMESTAMPTZ -> "timestamp with time zone";
            default -> of(element);
        };
    }

    /** Without a length or a scale, to which a cast would cut a value without a word. */
    public static String unbounded(String physical) {
        return physical.replaceFirst("^(varchar|numeric|time|timestamp|timestamptz)\\([0-9,]+\\)(\\[])?$", "$1$2");
    }

    /** An existing {@code text} column is as good as an unbounded {@code varchar}. */
    static boolean stores(String physical, LogicalType type) {
        return type.array()
                ? logical(physical).equals(Optional.of(type))
                : of(type).equals(physical.equals("text") ? "varchar" : physical);
    }

    public static Optional<LogicalType> logical(String physical) {
        if (physical.endsWith("[]")) {
            String element = normalise(physical.substring(0, physical.length() - 2));
            return (element.equals("uuid") ? Optional.of(LogicalType.of(Kind.UUID)) : logical(element))
                    .filter(type -> type.kind() != Kind.JSON)
                    .map(LogicalType::inArray);
        }
        if (SIZED.matcher(physical).matches()) {
            try {
                return Optional.of(LogicalType.parse(physical));
            } catch (IllegalArgumentException beyondOurLimits) {
                return Optional.empty();
            }
        }
        return Optional.ofNullable(PLAIN.get(physical)).map(LogicalType::of);
    }

    /** From the spelling of {@code format_type} to that of {@link #of}. */
    public static String normalise(String formatted) {
        return switch (formatted) {
            case "time without time zone", "time(6) without time zone" -> "time(6)";
            case "timestamp without time zone", "timestamp(6) without time zone" -> "timestamp(6)";
            case "timestamp with time zone", "timestamp(6) with time zone" -> "timestamptz(6)";
            default -> formatted.replace("character varying", "varchar");
        };
    }

    /** Whether the server changes the type in its catalog alone. */
    public static boolean keepsRows(Conversion conversion) {
        boolean sameScale = conversion.from().kind() == Kind.DECIMAL
                && conversion.to().kind() == Kind.DECIMAL
                && conversion.from().scale() == conversion.to().scale();
        return conversion.widens()
                && !conversion.recasts()
                && (conversion.from().isText() || sameScale);
    }
}
