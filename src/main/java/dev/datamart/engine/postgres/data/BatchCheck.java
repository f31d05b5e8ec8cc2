package dev.datamart.engine.postgres.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.catalog.RowProbes;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.ValueSql;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.BadValueException;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds what a batch's table lets through, but some datasource could not store or read back. */
public final class BatchCheck {
    /** A B-tree entry holds 2704 bytes. This leaves room for its header and {@code sys_from}. */
    private static final int INDEX_ENTRY_BYTES = 2660;

    /** The most that a value takes in an index, besides any text. */
    private static final int INDEX_COLUMN_BYTES = 32;

    private static final String UPSERTS = "sys_op IS DISTINCT FROM 1";

    /**
     * What a sound batch holds.
     *
     * @param untidy whether some value is yet to get its {@link #tidy} spelling
     */
    record Findings(long rows, long deletes, boolean untidy) {}

    /** A condition that no row may meet, and the complaint given the value of {@code shown}. */
    private record Rule(String broken, String shown, UnaryOperator<String> problem) {}

    private final EntityTables tables;
    private final List<Rule> rules = new ArrayList<>();

    BatchCheck(EntityTables tables) {
        this.tables = tables;
        rules.add(new Rule(
                "sys_op NOT IN (0, 1)",
                "sys_op",
                value -> "sys_op is " + value + "; write 0 to upsert or 1 to delete"));
        tables.shape().columns().forEach(this::addColumn);
        addIndex("the primary key", tables.shape().primaryKey());
        tables.shape().indexes().forEach(index -> addIndex("index " + index.name(), index.columns()));
    }

    /** Reads the table once, or throws {@link BadBatchException}. */
    Findings run(Transaction transaction, String table) {
        String broken = rules.stream().map(Rule::broken).collect(joining(") OR (", "(", ")"));
        String untidy = tables.shape().columns().stream()
                .map(column -> switch (column.type().kind()) {
                    case UUID ->
                        column.isNative(Dbms.POSTGRESQL)
                                ? ""
                                : " OR %1$s <> lower(%1$s COLLATE \"C\")".formatted(Sql.name(column.name()));
                    case FLOAT, DOUBLE -> " OR (%1$s = 0 AND %1$s::text = '-0')".formatted(Sql.name(column.name()));
                    case ARRAY ->
                        hasSignedZero(column.type())
                                ? " OR %s::text ~ '[{,]-0[,}]'".formatted(Sql.name(column.name()))
                                : "";
                    default -> "";
                })
                .collect(joining("", "false", ""));
        String sql = "SELECT count(*), bool_or(%s), bool_or(%s), count(*) FILTER (WHERE sys_op = 1) FROM %s"
                .formatted(untidy, broken, table);
        return transaction
                .queryOne(
                        sql,
                        row -> row.getBoolean(3)
                                ? Optional.<Findings>empty()
                                : Optional.of(new Findings(row.getLong(1), row.getLong(4), row.getBoolean(2))))
                .orElseThrow(() -> complaint(transaction, table));
    }

    /** The column's value as every intake stores it: a UUID in lower case, and zero without a sign. */
    static String tidy(Column column) {
        String name = Sql.name(column.name());
        return switch (column.type().kind()) {
            case UUID -> column.isNative(Dbms.POSTGRESQL) ? name : "lower(" + name + ")::varchar(36)";
            case ARRAY ->
                hasSignedZero(column.type())
                        // Not by way of text, which the segments of Greenplum 6 would round.
                        ? "CASE WHEN 0 = ANY (%1$s) THEN ARRAY(SELECT _v + 0::real FROM unnest(%1$s) _v) ELSE %1$s END"
                                .formatted(name)
                        : name;
            case FLOAT, DOUBLE -> "(" + name + " + 0::real)";
            default -> name;
        };
    }

    private static boolean hasSignedZero(LogicalType array) {
        return array.scalar() == LogicalType.Kind.FLOAT || array.scalar() == LogicalType.Kind.DOUBLE;
    }

    /** The key's columns for a message, so that a huge text is not fetched. */
    static String shownKey(Shape shape) {
        return shape.primaryKey().stream()
                .map(name -> "left(" + Sql.name(name) + "::text, 200)")
                .collect(joining(", "));
    }

    /** The first columns of a result, which are those of the key. */
    public static List<@Nullable String> key(Shape shape, ResultSet row) throws SQLException {
        List<@Nullable String> key = new ArrayList<>();
        for (int i = 1; i <= shape.primaryKey().size(); i++) {
            key.add(row.getString(i));
        }
        return key;
    }

    private BadBatchException complaint(Transaction transaction, String table) {
        Shape shape = tables.shape();
        for (Rule rule : rules) {
            String sql = "SELECT %s, coalesce(left((%s)::text, 200), '') AS _shown FROM %s WHERE %s LIMIT 1"
                    .formatted(shownKey(shape), rule.shown(), table, rule.broken());
            List<BadBatchException> found = transaction.queryLong(
                    sql,
                    row -> BadBatchException.inRow(
                            shape, key(shape, row), rule.problem().apply(row.getString("_shown"))));
            if (!found.isEmpty()) {
                return found.get(0);
            }
        }
        return new BadBatchException("the batch was changed while it was checked");
    }

    private void addColumn(Column column) {
        String name = Sql.name(column.name());
        String counts = tables.isKey(column) ? "" : " AND " + UPSERTS;
        if (!column.nullable() || tables.isKey(column)) {
            rules.add(new Rule(
                    name + " IS NULL" + counts, name, unused -> "required column " + column.name() + " has no value"));
        }
        LogicalType type = column.type();
        String value = ValueSql.logical(column, name);
        outside(type, value, column.isNative(Dbms.POSTGRESQL))
                .ifPresent(test -> rules.add(new Rule(
                        "(" + test + ")" + counts,
                        value,
                        found -> "column " + column.name() + ": " + BadValueException.problem(refusal(type, found)))));
        if (!column.rules().isEmpty()) {
            rules.add(new Rule(
                    "NOT " + ValueSql.keepsRules(column, name) + " AND " + UPSERTS,
                    value,
                    found -> "column " + column.name() + ": "
                            + BadValueException.problem(column.rules().refusal(found))));
        }
    }

    /** The condition that a value is none of its logical type's. A native type may be wider than that in any way. */
    private static Optional<String> outside(LogicalType type, String value, boolean isNative) {
        return Optional.ofNullable(
                switch (type.kind()) {
                    case FLOAT, DOUBLE -> value + " IN ('NaN', 'Infinity', '-Infinity')";
                    case DECIMAL ->
                        isNative
                                ? "%s OR %2$s <> round(%2$s, %3$d)"
                                        .formatted(RowProbes.misfit(value, type), value, type.scale())
                                : value + " = 'NaN'";
                    case SMALLINT, INT32 -> isNative ? RowProbes.misfit(value, type) : null;
                    case VARCHAR -> isNative && type.size() > 0 ? RowProbes.misfit(value, type) : null;
                    case UUID ->
                        value + "::text COLLATE \"C\" !~ '^[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$'";
                    case DATE -> value + " NOT BETWEEN '0001-01-01' AND '9999-12-31'";
                    case TIME -> value + " = '24:00'";
                    case TIMESTAMP, TIMESTAMPTZ -> value + " NOT BETWEEN '0001-01-01' AND '9999-12-31 23:59:59.999999'";
                    case ARRAY ->
                        "array_ndims(%1$s) > 1 OR array_lower(%1$s, 1) <> 1 OR cardinality(%1$s) > %2$d"
                                        .formatted(value, ArrayText.MAX_ELEMENTS)
                                + outside(type.element(), "_element", isNative)
                                        .map(test -> " OR EXISTS (SELECT 1 FROM unnest(%s) _element WHERE %s)"
                                                .formatted(value, test))
                                        .orElse("");
                    case BOOLEAN, BIGINT, JSON, BYTES -> null;
                });
    }

    private static IllegalArgumentException refusal(LogicalType type, String value) {
        try {
            Values.canonical(type, value);
            return new BadValueException(value, "is not a " + type + " literal");
        } catch (IllegalArgumentException e) {
            return e;
        }
    }

    /** Refuses an index entry that is too long, which the server would only refuse after the commit point. */
    private void addIndex(String index, List<String> columns) {
        int limit = INDEX_ENTRY_BYTES - INDEX_COLUMN_BYTES * columns.size();
        String bytes = columns.stream()
                .flatMap(name -> length(tables.shape().column(name).orElseThrow()).stream())
                .map(length -> "coalesce(" + length + ", 0)")
                .collect(joining(" + "));
        if (!bytes.isEmpty()) {
            rules.add(new Rule(
                    bytes + " > " + limit + " AND " + UPSERTS,
                    bytes,
                    value -> "the values of %s (%s) have %s bytes, and an index holds %s"
                            .formatted(index, String.join(", ", columns), value, limit)));
        }
    }

    private static Optional<String> length(Column column) {
        String name = Sql.name(column.name());
        return switch (column.type().kind()) {
            case VARCHAR, UUID, BYTES ->
                Optional.of("octet_length(" + (column.isNative(Dbms.POSTGRESQL) ? name + "::text" : name) + ")");
            case JSON -> Optional.of("pg_column_size(" + name + "::text::jsonb)");
            default -> Optional.empty();
        };
    }
}
