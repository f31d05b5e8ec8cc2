package dev.datamart.engine.postgres.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresDefaults;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.engine.postgres.ddl.ValueSql;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import dev.datamart.model.type.NativeType;
import dev.datamart.spi.schema.TypeCatalog;
import dev.datamart.support.Causes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Asks the server's own parser what a type's name means. */
public record PostgresTypeCatalog(PostgresClient connections) implements TypeCatalog {
    private static final Pattern SIZE = Pattern.compile("\\([0-9,-]+\\)");
    private static final Set<String> NO_SUCH_TYPE = Set.of("42704", "42601", "3F000", "22023", "22P02", "0A000");

    /** What an unbounded {@code numeric} travels as, unless a spec says otherwise. */
    private static final LogicalType ANY_NUMBER = LogicalType.parse("DECIMAL(38,10)");

    /** The types that the domains of a type lead to, and whether that is an enum. */
    private static final String BASE = """
            WITH RECURSIVE chain (type, modifier) AS (
                SELECT %s::regtype::oid, NULL::integer
                UNION ALL
                SELECT typbasetype, typtypmod FROM chain JOIN pg_type ON oid = type WHERE typtype = 'd')
            SELECT CASE WHEN modifier IS NOT NULL THEN format_type(type, modifier) END, typtype = 'e'
            FROM chain JOIN pg_type ON oid = type WHERE typtype NOT IN ('d', 'p')""";

    @Override
    public Dbms dbms() {
        return Dbms.POSTGRESQL;
    }

    @Override
    public Optional<NativeType> find(String schema, String name) {
        try {
            return connections.read(transaction -> describe(transaction, spelling(transaction, schema, name)));
        } catch (EngineException failure) {
            if (Causes.find(failure, SQLException.class)
                    .map(SQLException::getSQLState)
                    .filter(NO_SUCH_TYPE::contains)
                    .isPresent()) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    @Override
    public boolean keepsDefault(Column column, NativeType type) {
        String literal = Sql.literal(requireNonNull(PostgresDefaults.declared(column))) + "::text";
        String sql = "SELECT 1 WHERE " + ValueSql.logical(column.type(), literal) + " = "
                + ValueSql.stored(column.type(), literal, type.name());
        return connections.read(transaction -> {
            try {
                return transaction.finds(sql);
            } catch (EngineException failure) {
                if (transaction.refusedRow(failure).isPresent()) {
                    return false;
                }
                throw failure;
            }
        });
    }

    @Override
    public Column withDefault(Column column, String observed) {
        return PostgresDefaults.stating(column, observed);
    }

    /**
     * The name reaches the server as a literal first, which must read as a type and nothing more. Before version 17 only
     * a plan shows what becomes of its length or precision.
     */
    private static String spelling(Transaction transaction, String schema, String name) {
        List<String> found = new ArrayList<>();
        transaction.queryAll(
                """
                SET LOCAL search_path = pg_catalog, %s, public;
                SELECT quote_ident(nspname) FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace
                WHERE t.oid = %s::regtype AND nspname <> 'pg_catalog';
                SET LOCAL search_path = pg_catalog""".formatted(Sql.name(schema), Sql.literal(name)), List.of(row -> found.add(row.getString(1))));
        String qualified = found.isEmpty() || name.contains(".") ? name : found.get(0) + "." + name;
        String output = transaction
                .query("EXPLAIN (VERBOSE, COSTS OFF) SELECT CAST(NULL AS " + qualified + ")", row -> row.getString(1))
                .stream()
                .filter(line -> line.contains("Output:"))
                .findFirst()
                .orElseThrow();
        return PostgresTypes.normalise(
                output.substring(output.lastIndexOf("::") + 2).strip());
    }

    private static Optional<NativeType> describe(Transaction transaction, String name) {
        return transaction
                .query(BASE.formatted(Sql.literal(name)), row -> {
                    String base = PostgresTypes.normalise(requireNonNullElse(row.getString(1), name));
                    Optional<LogicalType> known = plainest(base);
                    boolean identifies = row.getBoolean(2) || known.isPresent() || base.matches("inet|cidr|macaddr8?");
                    return new NativeType(name, known.orElse(LogicalType.of(Kind.VARCHAR)), identifies);
                })
                .stream()
                .findFirst();
    }

    /** Returns the logical type that suits a built-in one best, if any but VARCHAR does or it is a text. */
    public static Optional<LogicalType> plainest(String base) {
        if (base.endsWith("[]")) {
            LogicalType element = plainest(PostgresTypes.normalise(base.substring(0, base.length() - 2)))
                    .filter(type -> type.kind() != Kind.JSON)
                    .orElse(LogicalType.of(Kind.VARCHAR));
            return Optional.of(element.inArray());
        }
        String unsized = PostgresTypes.normalise(SIZE.matcher(base).replaceFirst(""));
        return PostgresTypes.logical(base.replaceFirst("^(character|bpchar)\\b", "varchar"))
                .or(() -> PostgresTypes.logical(unsized))
                .or(() -> Optional.ofNullable(
                        switch (unsized) {
                            case "uuid" -> LogicalType.of(Kind.UUID);
                            case "json" -> LogicalType.of(Kind.JSON);
                            case "numeric" -> ANY_NUMBER;
                            default -> null;
                        }));
    }
}
