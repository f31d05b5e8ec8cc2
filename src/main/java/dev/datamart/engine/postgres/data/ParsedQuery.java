package dev.datamart.engine.postgres.data;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.error.BadQueryException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.spi.data.QueryStore;
import dev.datamart.support.Causes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * A view's query as the server parsed it, held in a temporary view until the transaction ends. The query's text reaches
 * the server only as a literal, and every later statement names the temporary view instead.
 */
final class ParsedQuery {
    static final String VIEW = "pg_temp._datamart_query";

    private record Relation(long oid, String schema, String name, boolean isReadView, String storage) {}

    private record Routine(String name, String volatility, boolean builtIn) {}

    private record Attribute(long relation, int position, String name) {}

    private final Transaction transaction;
    private final Entity view;
    private final NodeTree tree;

    /** Throws {@link BadQueryException} unless the query is one SELECT that reads only the schema's tables and fits the columns. */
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
        run("SET LOCAL search_path = %s; DO %s; SET LOCAL search_path = pg_catalog"
                .formatted(Sql.name(view.schema()), Sql.literal(block)));
        this.tree = transaction
                .query(
                        "SELECT ev_action::text FROM pg_rewrite WHERE ev_class = '" + VIEW + "'::regclass",
                        row -> new NodeTree(row.getString(1)))
                .get(0);
    }

    QueryStore.Analysis analyse() {
        if (tree.values("hasForUpdate").contains("true")) {
            throw new BadQueryException("it locks rows; remove FOR UPDATE or FOR SHARE");
        }
        List<Relation> relations = relations();
        boolean timeless = checkRoutines();
        checkColumns();
        List<Attribute> used = transaction.query(
                """
                SELECT DISTINCT a.attrelid, a.attnum, a.attname FROM pg_rewrite r
                JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
                JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
                WHERE r.ev_class = '%s'::regclass ORDER BY 3""".formatted(VIEW), row -> new Attribute(row.getLong(1), row.getInt(2), row.getString(3)));
        List<QueryStore.Read> reads = relations.stream()
                .map(relation -> new QueryStore.Read(
                        relation.name(),
                        used.stream()
                                .filter(column -> column.relation() == relation.oid())
                                .map(Attribute::name)
                                .toList(),
                        relation.storage()))
                .toList();
        Map<String, String> passedThrough = new TreeMap<>();
        if (relations.size() == 1
                && timeless
                && new RowByRow(transaction, tree, requireNonNull(view.query()).sql()).holds()) {
            for (NodeTree.Node target : tree.nodes("TARGETENTRY")) {
                used.stream()
                        .filter(column -> !target.value("resname").isEmpty()
                                && column.relation() == Long.parseLong(target.value("resorigtbl"))
                                && column.position() == Integer.parseInt(target.value("resorigcol")))
                        .forEach(column -> passedThrough.put(target.value("resname"), column.name()));
            }
        }
        return new QueryStore.Analysis(reads, passedThrough);
    }

    /** Runs a statement that evaluates the query, and blames the query if the server rejects it. */
    void run(String sql) {
        try {
            transaction.executeLong(sql);
        } catch (EngineException failure) {
            throw blame(failure);
        }
    }

    /** A statement that the server rejects is the query's fault. Any other failure stays as it is. */
    static RuntimeException blame(EngineException failure) {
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
                SELECT c.oid, n.nspname, c.relname, c.relkind = 'v' AND t.oid IS NOT NULL, coalesce(t.oid, 0)
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                LEFT JOIN pg_class t ON t.relnamespace = c.relnamespace AND t.relname = (c.relname || '_actual')::name
                WHERE c.oid IN (%s) AND c.oid <> '%s'::regclass ORDER BY 3""".formatted(oids("relid"), VIEW),
                row -> new Relation(
                        row.getLong(1), row.getString(2), row.getString(3), row.getBoolean(4), row.getString(5)));
        for (Relation relation : relations) {
            if (!relation.schema().equals(view.schema())) {
                throw new BadQueryException("it reads " + relation.schema() + "." + relation.name()
                        + ", which is outside schema " + view.schema());
            }
            if (!relation.isReadView()) {
                throw new BadQueryException("it reads " + relation.name()
                        + ", which is no logical table, snapshot table or materialized view");
            }
        }
        return relations;
    }

    /** Refuses functions that can write, or read tables unseen. Returns whether all depend on their arguments alone. */
    private boolean checkRoutines() {
        // AT TIME ZONE is marked immutable, but reads the setting timezone_abbreviations.
        List<Routine> routines = transaction.query(
                "SELECT proname, provolatile, p.oid < 16384 FROM pg_proc p WHERE p.oid IN ("
                        + oids("funcid", "opfuncid", "aggfnoid", "winfnoid")
                        + ") AND (provolatile <> 'i' OR proname = 'timezone' AND p.oid < 16384) ORDER BY 1",
                row -> new Routine(row.getString(1), row.getString(2), row.getBoolean(3)));
        for (Routine routine : routines) {
            if (routine.volatility().equals("v")
                    || !routine.builtIn()
                    || routine.name().contains("_to_xml")) {
                throw new BadQueryException(
                        "it calls " + routine.name() + ", which can write or read what the operator does not see; use"
                                + " only immutable functions and the built-in stable ones");
            }
        }
        return routines.isEmpty();
    }

    private void checkColumns() {
        Map<String, List<String>> result = new LinkedHashMap<>();
        transaction.query(
                """
                SELECT attname, typcategory, format_type(atttypid, NULL) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
                WHERE attrelid = '%s'::regclass AND attnum > 0 ORDER BY attnum""".formatted(VIEW),
                row -> result.put(row.getString(1), List.of(row.getString(2), row.getString(3))) == null);
        if (!result.keySet().equals(Set.copyOf(view.shape().columnNames()))) {
            throw new BadQueryException("it gives the columns " + result.keySet() + ", but "
                    + view.shape().columnNames() + " are declared; name each with AS");
        }
        for (Column column : view.shape().columns()) {
            List<String> type = requireNonNull(result.get(column.name()));
            boolean asText = column.isNative(Dbms.POSTGRESQL) && column.type().kind() == LogicalType.Kind.VARCHAR;
            if (!asText && !fits(column.type(), type.get(0), type.get(1))) {
                throw new BadQueryException("it gives " + column.name() + " as " + type.get(1) + ", which does not fit "
                        + column.type() + "; add a cast");
            }
        }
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

    private String oids(String... fields) {
        return Stream.concat(Stream.of("0"), tree.values(fields).stream())
                .map(oid -> Long.toString(Long.parseLong(oid)))
                .distinct()
                .collect(joining(", "));
    }
}
