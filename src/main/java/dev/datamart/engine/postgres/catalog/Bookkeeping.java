package dev.datamart.engine.postgres.catalog;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.Flavour;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresLayout;
import dev.datamart.error.EngineException;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.schema.Scope;
import dev.datamart.state.Fence;
import dev.datamart.state.TableState;
import dev.datamart.state.format.OperationRow;
import dev.datamart.state.format.TableStateRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The statements on a schema's {@code _datamart} tables. */
public final class Bookkeeping {
    private static final String OPERATIONS = OperationRow.TABLE;

    private static final String COLUMNS =
            "table_name, format, installation, kind, namespace, name, epoch, last_cn, history_from, state";

    private Bookkeeping() {}

    public static String createSchema(String schema) {
        return "CREATE SCHEMA IF NOT EXISTS " + Sql.name(schema);
    }

    public static List<String> createTables(String schema, Flavour flavour) {
        String clauses = flavour.tableClauses(List.of("table_name"), "");
        return List.of("""
                CREATE TABLE IF NOT EXISTS %s (
                  table_name text COLLATE "C" PRIMARY KEY,
                  format integer NOT NULL,
                  installation text NOT NULL,
                  kind text NOT NULL,
                  namespace text NOT NULL,
                  name text NOT NULL,
                  epoch bigint NOT NULL,
                  last_cn bigint NOT NULL,
                  history_from bigint NOT NULL,
                  state text NOT NULL
                )%s""".formatted(entities(schema), clauses), """
                CREATE TABLE IF NOT EXISTS %s (
                  table_name text COLLATE "C",
                  cn bigint,
                  format integer NOT NULL,
                  phase text NOT NULL,
                  state text NOT NULL,
                  PRIMARY KEY (table_name, cn)
                )%s""".formatted(Sql.name(schema, OPERATIONS), clauses));
    }

    /** Creates the schema and its bookkeeping if missing. Only then does it need the right to create, or take a lock. */
    public static void prepare(Transaction transaction, String schema) {
        String found = """
                SELECT count(c.oid) FROM pg_namespace n
                LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname IN ('%s', '%s')
                WHERE n.nspname = %s GROUP BY n.oid""".formatted(TableStateRow.TABLE, OPERATIONS, Sql.literal(schema));
        List<Integer> tables = transaction.query(found, row -> row.getInt(1));
        if (tables.equals(List.of(2))) {
            return;
        }
        transaction.execute(lock(transaction, schema, ""));
        if (tables.isEmpty()) {
            transaction.execute(createSchema(schema));
        }
        createTables(schema, transaction.flavour()).forEach(transaction::execute);
        transaction.commit();
    }

    /** The lock key is shared with every other version of the operator that may run against this database. */
    public static String lock(Transaction transaction, String schema, String table) {
        long key = Digest.number("datamart/" + schema + "/" + TableNames.root(table));
        transaction.workOn(schema, table, key);
        return "SELECT pg_advisory_xact_lock(" + key + ")";
    }

    /** Takes the entity's lock for the rest of the transaction, and throws unless its state is still the fence's. */
    public static void fence(Transaction transaction, Fence fence) {
        Entity entity = fence.entity();
        Optional<TableState> state = lockedState(transaction, entity.schema(), entity.table());
        fence.verify(fence.states().firstKey(), state);
        if (!state.orElseThrow().writes().unfinished().isEmpty()) {
            transaction.shortenLockWaits(entity.schema());
        }
    }

    public static Optional<TableState> lockedState(Transaction transaction, String schema, String table) {
        List<TableState> found = new ArrayList<>();
        transaction.queryAll(
                lock(transaction, schema, table) + "; " + select(schema, table),
                List.of(row -> {}, row -> found.add(state(row))));
        return found.stream().findFirst();
    }

    static String select(Scope scope) {
        return "SELECT " + COLUMNS + " FROM " + entities(scope.schema()) + " WHERE "
                + CatalogReader.within(scope, "table_name");
    }

    public static Optional<TableState> state(PostgresClient connections, String schema, String table) {
        return asReader(
                        connections,
                        schema,
                        TableStateRow.TABLE,
                        stateView(table),
                        from -> "SELECT " + COLUMNS + " FROM " + from + where(table),
                        Bookkeeping::state)
                .stream()
                .findFirst();
    }

    /** The view that shows an entity's readers its state, and not that of the schema's other tables. */
    public static String stateView(String table) {
        return Digest.shorten(table + "_datamart_state", PostgresLayout.MAX_NAME);
    }

    /** The view that shows an entity's readers its commits as they are stored. */
    public static String logView(String table) {
        return Digest.shorten(table + "_datamart_log", PostgresLayout.MAX_NAME);
    }

    /** Queries a table of the bookkeeping, or the entity's view of it where the login may read only that. */
    private static <T> List<T> asReader(
            PostgresClient connections,
            String schema,
            String shared,
            String view,
            UnaryOperator<String> query,
            Transaction.RowMapper<T> mapper) {
        Function<String, List<T>> read =
                from -> connections.read(transaction -> transaction.query(query.apply(Sql.name(schema, from)), mapper));
        try {
            return read.apply(shared);
        } catch (EngineException denied) {
            if (denied.kind() != EngineException.Kind.PERMISSION_DENIED) {
                throw denied;
            }
            try {
                return read.apply(view);
            } catch (EngineException neither) {
                denied.addSuppressed(neither);
                throw denied;
            }
        }
    }

    public static String select(String schema, String table) {
        return "SELECT " + COLUMNS + " FROM " + entities(schema) + where(table);
    }

    public static TableState state(ResultSet row) throws SQLException {
        return new TableStateRow(
                        row.getString(1),
                        row.getInt(2),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6),
                        row.getLong(7),
                        row.getLong(8),
                        row.getLong(9),
                        row.getString(10))
                .toState();
    }

    /** A delete and an insert, which the entity's lock makes safe, and which every server version has. */
    public static String record(String schema, TableState state) {
        TableStateRow row = TableStateRow.of(state);
        return "DELETE FROM %s%s; INSERT INTO %s (%s) VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)"
                .formatted(
                        entities(schema),
                        where(state.table()),
                        entities(schema),
                        COLUMNS,
                        Sql.literal(row.tableName()),
                        row.format(),
                        Sql.literal(row.installation()),
                        Sql.literal(row.kind()),
                        Sql.literal(row.namespace()),
                        Sql.literal(row.name()),
                        row.epoch(),
                        row.lastCn(),
                        row.historyFrom(),
                        Sql.literal(row.state()));
    }

    public static String log(String schema, List<OperationRow> rows, long keepFrom) {
        OperationRow first = rows.get(0);
        return """
                DELETE FROM %1$s%2$s AND (cn IN (%3$s) OR (cn < %4$s AND phase %5$s '%6$s'));
                INSERT INTO %1$s (table_name, cn, format, phase, state) VALUES %7$s""".formatted(
                        Sql.name(schema, OPERATIONS),
                        where(first.tableName()),
                        rows.stream().map(row -> Long.toString(row.cn())).collect(joining(", ")),
                        keepFrom,
                        first.isCommit() ? "=" : "<>",
                        OperationRow.COMMITTED,
                        OperationRow.values(rows, Sql::literal));
    }

    /** Takes the rest of the query: a condition, and what may follow it. */
    public static List<OperationRow> logged(PostgresClient connections, String schema, String table, String condition) {
        return asReader(
                connections,
                schema,
                OPERATIONS,
                logView(table),
                from -> "SELECT cn, format, phase, state FROM " + from + where(table) + " AND " + condition,
                row -> new OperationRow(table, row.getLong(1), row.getInt(2), row.getString(3), row.getString(4)));
    }

    public static String release(String schema, String table) {
        return "DELETE FROM " + entities(schema) + where(table) + "; DELETE FROM " + Sql.name(schema, OPERATIONS)
                + where(table);
    }

    private static String entities(String schema) {
        return Sql.name(schema, TableStateRow.TABLE);
    }

    private static String where(String table) {
        return " WHERE table_name = " + Sql.literal(table);
    }

    /** Runs work in one transaction that has passed the {@link #fence}. */
    public static void change(PostgresClient connections, Fence fence, Consumer<Transaction> work) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            fence(transaction, fence);
            work.accept(transaction);
            transaction.commit();
        }
    }
}
