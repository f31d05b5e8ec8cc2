package dev.datamart.engine.postgres.data;

import static java.util.Objects.requireNonNull;

import dev.datamart.engine.postgres.catalog.PostgresTypeCatalog;
import dev.datamart.engine.postgres.client.ErrorText;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.error.BadQueryException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.spi.data.QueryStore;
import dev.datamart.support.Causes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * A view's query as the server parsed it, held in a temporary view until the transaction ends. The query's text reaches
 * the server only as a literal. Every later statement names the temporary view, or uses the server's own printing of it.
 */
final class ParsedQuery {
    static final String VIEW = "pg_temp._datamart_query";

    /** The stable built-in functions that show the server or other sessions, or that reach a table or a type by its name. */
    private static final Pattern PRYING = Pattern.compile(
            "(?!pg_(typeof|column_size)$)(pg|gp)_.*|.*_to_xml.*|current_setting|.*_description|(domain|array|record|(multi)?range)_in");

    private record Relation(long oid, String schema, String name, boolean isReadView, String storage) {}

    private record Routine(String name, String volatility, boolean builtIn) {}

    /** A column of the result. */
    record Output(String category, String type, String sizedType, boolean collated) {}

    private record Attribute(long relation, int position, String name) {}

    private final Transaction transaction;
    private final Entity view;
    private final NodeTree tree;
    private final Map<String, Output> outputs = new LinkedHashMap<>();
    private final List<QueryStore.Read> reads;
    private @Nullable QueryText text;

    /** Throws {@link BadQueryException} unless the query is one SELECT that reads only read views and fits the columns. */
    ParsedQuery(Transaction transaction, Entity view) {
        this.transaction = transaction;
        this.view = view;
        String query = Sql.literal(requireNonNull(view.query()).sql());
        // A cursor takes exactly one statement, and runs none until it is fetched. A view takes nothing that writes.
        String block = """
                DECLARE c refcursor;
                BEGIN
                  OPEN c FOR EXECUTE 'EXPLAIN (COSTS OFF) ' || %1$s;
                  CLOSE c;
                  EXECUTE 'CREATE TEMPORARY VIEW _datamart_query AS ' || %1$s;
                END""".formatted(query);
        try {
            transaction.executeLong("SET LOCAL search_path = %s; DO %s; SET LOCAL search_path = pg_catalog"
                    .formatted(Sql.name(view.schema()), Sql.literal(block)));
        } catch (EngineException failure) {
            throw refusal(failure);
        }
        this.tree = transaction
                .query(
                        "SELECT ev_action::text FROM pg_rewrite WHERE ev_class = '" + VIEW + "'::regclass",
                        row -> new NodeTree(row.getString(1)))
                .get(0);
        this.reads = checked();
    }

    /** Its sources, in the order of their names. */
    List<QueryStore.Read> reads() {
        return reads;
    }

    QueryStore.Analysis analyse() {
        Determinism determinism =
                new Determinism(transaction, tree, requireNonNull(view.query()).sql());
        Optional<String> volatility = determinism.volatility();
        try {
            determinism.otherRows().or(() -> volatility).ifPresent(why -> {
                throw new QueryStore.Declined(why);
            });
            Map<String, QueryStore.SourceColumn> keyColumns = new TreeMap<>();
            List<QueryStore.SourceColumn> uuidColumns = new ArrayList<>();
            for (String name : view.shape().primaryKey()) {
                Column key = view.shape().column(name).orElseThrow();
                Output output = requireNonNull(outputs.get(name));
                Optional<QueryStore.SourceColumn> plain = text().plainOutput(position(name))
                        .flatMap(column -> sources(column).findFirst());
                if (key.type().kind() == LogicalType.Kind.UUID && !output.type().equals("uuid")) {
                    uuidColumns.add(plain.orElseThrow(() -> new QueryStore.Declined(
                            "key column " + name + " is a UUID that is given as text; cast it to uuid")));
                }
                new KeyProof(transaction, tree).require(key, output);
                plain.ifPresent(column -> keyColumns.put(name, column));
            }
            return new QueryStore.Analysis(
                    reads,
                    "",
                    volatility,
                    text().tables().size() > 1
                            || !tree.values("groupClause", "distinctClause").isEmpty(),
                    keyColumns,
                    uuidColumns,
                    text().joined().stream()
                            .flatMap(column -> sources(column))
                            .distinct()
                            .toList());
        } catch (QueryStore.Declined obstacle) {
            return new QueryStore.Analysis(
                    reads, String.valueOf(obstacle.getMessage()), volatility, true, Map.of(), List.of(), List.of());
        }
    }

    /** Only for a query in which {@link Determinism} finds nothing. */
    QueryText text() {
        if (text == null) {
            transaction.execute("SET LOCAL standard_conforming_strings = on; SET LOCAL quote_all_identifiers = off");
            text = new QueryText(
                    transaction.queryOne("SELECT pg_get_viewdef('" + VIEW + "'::regclass)", row -> row.getString(1)),
                    this::uses);
        }
        return text;
    }

    /** The expression of a result column. */
    String output(String name) {
        return text().output(position(name));
    }

    private int position(String output) {
        return List.copyOf(outputs.keySet()).indexOf(output);
    }

    private Stream<QueryStore.SourceColumn> sources(QueryText.Reference column) {
        return text().tables().stream()
                .filter(table -> (column.alias().isEmpty() || column.alias().equals(table.alias()))
                        && uses(table, column.column()))
                .map(table -> new QueryStore.SourceColumn(name(table.schema(), table.name()), column.column()));
    }

    private boolean uses(QueryText.Table table, String column) {
        return reads.stream()
                .anyMatch(read -> read.table().equals(name(table.schema(), table.name()))
                        && read.columns().contains(column));
    }

    private String name(String schema, String table) {
        return schema.isEmpty() || schema.equals(view.schema()) ? table : schema + "." + table;
    }

    private List<QueryStore.Read> checked() {
        if (tree.values("hasForUpdate").contains("true")) {
            throw new BadQueryException("it locks rows; remove FOR UPDATE or FOR SHARE");
        }
        List<Relation> relations = relations();
        checkRoutines();
        checkOwners();
        checkColumns();
        List<Attribute> used = transaction.query(
                """
                SELECT DISTINCT a.attrelid, a.attnum, a.attname FROM pg_rewrite r
                JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
                JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
                WHERE r.ev_class = '%s'::regclass ORDER BY 3""".formatted(VIEW), row -> new Attribute(row.getLong(1), row.getInt(2), row.getString(3)));
        return relations.stream()
                .map(relation -> new QueryStore.Read(
                        name(relation.schema(), relation.name()),
                        used.stream()
                                .filter(column -> column.relation() == relation.oid())
                                .map(Attribute::name)
                                .toList(),
                        relation.storage()))
                .toList();
    }

    /** Runs a statement that evaluates the query, and blames the query if the server rejects it. */
    void run(String sql) {
        try {
            transaction.executeLong(sql);
        } catch (EngineException failure) {
            throw blame(failure);
        }
    }

    /**
     * A statement that the server rejects is the query's fault. Any other failure stays as it is. A cast can make a name of any
     * value, so an error of any class may quote one.
     */
    static RuntimeException blame(EngineException failure) {
        return failure.kind() != EngineException.Kind.REJECTED
                ? failure
                : new BadQueryException(ErrorText.masked(failure.getMessage()), false, failure);
    }

    /** The same for the parser's errors, which can quote only the query. */
    private static RuntimeException refusal(EngineException failure) {
        if (failure.kind() != EngineException.Kind.REJECTED) {
            return failure;
        }
        String text = failure.getMessage();
        Optional<ServerErrorMessage> error =
                Causes.find(failure, PSQLException.class).map(PSQLException::getServerErrorMessage);
        // An unknown alias has the same SQLSTATE as an unknown table, but another routine of the server reports it.
        boolean unknownAlias = error.map(ServerErrorMessage::getRoutine).equals(Optional.of("errorMissingRTE"));
        return switch (error.map(ServerErrorMessage::getSQLState).orElse("")) {
            case "42P11" -> new BadQueryException("it holds more than one statement; write one SELECT", false, failure);
            case "42601" -> new BadQueryException(text + "; write one SELECT, which writes nothing", false, failure);
            case "42P01" -> new BadQueryException(text, !unknownAlias, failure);
            default -> new BadQueryException(text, false, failure);
        };
    }

    /** Finds the relations in the parse tree, because the server records no dependency on a system catalog. */
    private List<Relation> relations() {
        List<Relation> relations = transaction.query(
                """
                SELECT c.oid, CASE WHEN c.relpersistence = 't' THEN '' ELSE n.nspname END, c.relname,
                       c.relpersistence = 't' OR (c.relkind = 'v' AND t.oid IS NOT NULL), coalesce(t.oid, 0)
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                LEFT JOIN pg_class t ON t.relnamespace = c.relnamespace AND t.relname = (c.relname || '_actual')::name
                WHERE c.oid IN (%s) AND c.oid <> '%s'::regclass ORDER BY 3, 2""".formatted(tree.oids("relid"), VIEW),
                row -> new Relation(
                        row.getLong(1), row.getString(2), row.getString(3), row.getBoolean(4), row.getString(5)));
        for (Relation relation : relations) {
            if (!relation.isReadView() && !relation.schema().equals(view.schema())) {
                throw new BadQueryException("it reads " + relation.schema() + "." + relation.name()
                        + ", which is outside schema " + view.schema() + ", and is no declared table");
            }
            if (!relation.isReadView()) {
                throw new BadQueryException("it reads " + relation.name()
                        + ", which is no logical table, snapshot table or materialized view");
            }
        }
        return relations;
    }

    /** Refuses functions that can write, or read tables unseen. */
    private void checkRoutines() {
        List<Routine> routines = transaction.query(
                "SELECT proname, provolatile, p.oid < 16384 FROM pg_proc p WHERE p.oid IN (" + tree.routines()
                        + ") AND provolatile <> 'i' ORDER BY 1",
                row -> new Routine(row.getString(1), row.getString(2), row.getBoolean(3)));
        for (Routine routine : routines) {
            if (routine.volatility().equals("v")
                    || !routine.builtIn()
                    || PRYING.matcher(routine.name()).matches()) {
                throw new BadQueryException(
                        "it calls " + routine.name() + ", which can write or read what the operator does not see; use"
                                + " only immutable functions, and the built-in stable ones that work on their arguments");
            }
        }
    }

    /** Refuses code that a lesser role can rewrite, since it would run with this login's rights. An enum has no code. */
    private void checkOwners() {
        for (String object : transaction.query("""
                SELECT pg_describe_object(d.refclassid, d.refobjid, 0) FROM pg_rewrite r
                JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
                JOIN (SELECT tableoid, oid, proowner FROM pg_proc
                      UNION ALL SELECT tableoid, oid, oprowner FROM pg_operator
                      UNION ALL SELECT t.tableoid, t.oid, t.typowner FROM pg_type t
                      WHERE NOT EXISTS (SELECT 1 FROM pg_type e WHERE e.oid IN (t.oid, t.typelem) AND e.typtype = 'e')
                     ) o (catalog, id, owner) ON o.catalog = d.refclassid AND o.id = d.refobjid
                WHERE r.ev_class = '%s'::regclass AND NOT pg_has_role(o.owner, current_user, 'MEMBER') ORDER BY 1""".formatted(VIEW), row -> row.getString(1))) {
            throw new BadQueryException("it uses " + object + ", whose owner has fewer rights than the query runs with;"
                    + " make the Datasource's user or a superuser its owner");
        }
    }

    private void checkColumns() {
        transaction.query(
                """
                SELECT attname, typcategory, format_type(atttypid, NULL), format_type(atttypid, atttypmod), attcollation NOT IN (0, 100, 950)
                FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                WHERE attrelid = '%s'::regclass AND attnum > 0 ORDER BY attnum""".formatted(VIEW),
                row -> outputs.put(
                                row.getString(1),
                                new Output(row.getString(2), row.getString(3), row.getString(4), row.getBoolean(5)))
                        == null);
        if (!outputs.keySet().equals(Set.copyOf(view.shape().columnNames()))) {
            throw new BadQueryException(
                    "it gives the columns " + outputs.keySet() + ", but "
                            + view.shape().columnNames() + " are declared; name each with AS",
                    fitting());
        }
        for (Column column : view.shape().columns()) {
            Output output = requireNonNull(outputs.get(column.name()));
            if (!fits(column, output)) {
                throw new BadQueryException(
                        "it gives " + column.name() + " as " + output.type() + ", which does not fit " + column.type()
                                + "; add a cast",
                        fitting());
            }
        }
    }

    /** Returns the columns that the result has, each as it is declared if that fits. There are none if one has no usable name. */
    private List<Column> fitting() {
        if (!outputs.keySet().stream()
                .allMatch(name -> name.matches("[a-z][a-z0-9_]*") && !SystemColumns.RESERVED.contains(name))) {
            return List.of();
        }
        List<Column> columns = new ArrayList<>();
        outputs.forEach((name, output) -> {
            Optional<Column> declared = view.shape().column(name);
            columns.add(declared.filter(column -> fits(column, output))
                    .orElseGet(() -> plainest(name, output)
                            .withDescription(declared.map(Column::description).orElse(""))));
        });
        return columns;
    }

    /** A type that no logical one suits travels as text, which takes naming it. */
    private static Column plainest(String name, Output output) {
        String type = PostgresTypes.normalise(output.sizedType());
        Column text = Column.of(name, LogicalType.of(LogicalType.Kind.VARCHAR), true);
        return PostgresTypeCatalog.plainest(type)
                .map(logical -> Column.of(name, logical, true))
                .or(() -> Optional.of(text).filter(column -> fits(column, output)))
                .orElseGet(() -> text.withNativeType(Dbms.POSTGRESQL, type));
    }

    private static boolean fits(Column column, Output output) {
        boolean asText = column.isNative(Dbms.POSTGRESQL) && column.type().kind() == LogicalType.Kind.VARCHAR;
        return asText || fits(column.type(), output.category(), output.type());
    }

    private static boolean fits(LogicalType declared, String category, String type) {
        return switch (declared.kind()) {
            case SMALLINT, INT32, BIGINT, FLOAT, DOUBLE, DECIMAL -> category.equals("N");
            case VARCHAR, UUID -> category.equals("S") || type.equals("uuid") || type.equals("unknown");
            case ARRAY -> category.equals("A");
            case BOOLEAN -> category.equals("B");
            case DATE -> type.equals("date");
            case TIME -> type.equals("time without time zone");
            case TIMESTAMP, TIMESTAMPTZ -> type.equals("date") || type.startsWith("timestamp");
            case JSON -> type.startsWith("json");
            case BYTES -> type.equals("bytea");
        };
    }
}
