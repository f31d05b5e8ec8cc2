package dev.datamart.engine.postgres.ddl;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Column;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;

/** Expressions on the values of a declared column, whatever type it is stored as. */
public final class ValueSql {
    private ValueSql() {}

    /** The stored value as one of its logical type, with no digit or character cut off. */
    public static String logical(Column column, String stored) {
        return column.isNative(Dbms.POSTGRESQL) ? logical(column.type(), stored) : stored;
    }

    /**
     * A native type's text is the shorter of its output and its cast: the first pads a {@code char(n)}, and the second
     * adds a mask to an {@code inet}.
     */
    public static String logical(LogicalType type, String stored) {
        if (type.kind() == Kind.VARCHAR) {
            return "(CASE WHEN length(concat(%1$s)) < length((%1$s)::text) THEN concat(%1$s) ELSE (%1$s)::text END COLLATE \"C\")"
                    .formatted(stored);
        }
        LogicalType wide = type.element().isInteger() ? new LogicalType(Kind.BIGINT, 0, 0, type.array()) : type;
        return "CAST(%s AS %s)".formatted(stored, PostgresTypes.unbounded(PostgresTypes.of(wide)));
    }

    /** What a logical value reads as once a column of the physical type has stored it. The server may refuse it. */
    public static String stored(LogicalType type, String value, String physical) {
        return logical(type, "CAST(%s AS %s)".formatted(value, physical));
    }

    /** Returns a value as it is assigned to a column that gains or loses a native type. */
    public static String recast(LogicalType type, String value, String physical) {
        return "CAST(%s AS %s)".formatted(logical(type, value), unsized(physical));
    }

    /** The type to cast to before an assignment. A cast to a length would cut a value that the assignment refuses. */
    public static String unsized(String physical) {
        return physical.replaceFirst("^character\\(", "varchar(")
                .replaceFirst("^bit\\(", "varbit(")
                .replaceFirst("\\([0-9,]+\\)", "");
    }

    /** The condition that a row is in the scope, with the literal cast so that an index or a partition's bounds can answer it. */
    public static String within(RowScope scope, Shape shape) {
        return scope.sql(shape, bound -> {
            Column column = bound.column();
            boolean byBytes = column.type().isText() && bound.comparison() != RowScope.Comparison.EQUAL;
            return "%s%s %s %s::%s"
                    .formatted(
                            logical(column, Sql.name(column.name())),
                            byBytes ? " COLLATE \"C\"" : "",
                            bound.comparison().symbol(),
                            Sql.literal(bound.value()),
                            PostgresTypes.unbounded(PostgresTypes.of(column.type())));
        });
    }

    /** The condition that a stored value keeps the column's rules; NULL for NULL. */
    public static String keepsRules(Column column, String stored) {
        String type = PostgresTypes.unbounded(PostgresTypes.of(column.type()));
        return column.rules().condition(logical(column, stored), value -> Sql.literal(value) + "::" + type);
    }
}
