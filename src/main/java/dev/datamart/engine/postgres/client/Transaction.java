package dev.datamart.engine.postgres.client;

import dev.datamart.engine.postgres.Flavour;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.support.Causes;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/** A borrowed connection. After a commit, the next statement begins another transaction with the same settings. */
public final class Transaction implements AutoCloseable {
    /** How long a concurrent index build waits for older transactions. That wait holds up no reader or writer. */
    private static final Duration INDEX_BUILD_WAIT = Duration.ofMinutes(10);

    public enum Isolation {
        /** Each statement sees all that was committed before it, which a reading taken after a lock relies on. */
        LATEST("READ COMMITTED"),
        SNAPSHOT("REPEATABLE READ"),
        SNAPSHOT_READ("REPEATABLE READ, READ ONLY");

        private final String sql;

        Isolation(String sql) {
            this.sql = sql;
        }
    }

    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    public interface RowConsumer {
        void accept(ResultSet row) throws SQLException;
    }

    interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    private final PostgresClient connections;
    private final Connection connection;
    private final Isolation isolation;
    private boolean open;
    private int backend;
    private Duration lockTimeout;
    private Optional<Blockers> blockers = Optional.empty();
    private boolean unavailable;

    Transaction(PostgresClient connections, Connection connection, Isolation isolation) {
        this.connections = connections;
        this.connection = connection;
        this.isolation = isolation;
        this.lockTimeout = connections.settings().lockTimeout();
    }

    /** From now on a lock timeout names the sessions that hold locks on this table. */
    public void workOn(String schema, String table, long advisoryKey) {
        blockers = Optional.of(new Blockers(schema, table, advisoryKey));
    }

    /**
     * For the rest of the transaction, waits for a lock no longer than a commit does, unless a table of the schema is being
     * vacuumed. Autovacuum gives way only to one who has waited for {@code deadlock_timeout}, which is longer.
     */
    public void shortenLockWaits(String schema) {
        Duration shorter = connections.settings().commitLockTimeout();
        String sql = """
                SELECT set_config('lock_timeout', '%d', true) WHERE NOT EXISTS (
                  SELECT 1 FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
                  WHERE l.mode = 'ShareUpdateExclusiveLock' AND l.granted AND l.pid <> pg_backend_pid()
                    AND c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = %s))""".formatted(shorter.toMillis(), Sql.literal(schema));
        queryAll(sql, List.of(row -> lockTimeout = shorter));
    }

    /** The refusal of a row, if that is what failed. Unlike the failure's own message, it shows the row. */
    public Optional<BadBatchException> refusedRow(EngineException failure) {
        return Causes.find(failure, SQLException.class).flatMap(cause -> Failures.ofRow(cause, flavour()));
    }

    public void execute(String sql) {
        queryAll(sql, List.of());
    }

    public <T> List<T> query(String sql, RowMapper<T> mapper) {
        List<T> rows = new ArrayList<>();
        queryAll(sql, List.of(row -> rows.add(mapper.map(row))));
        return rows;
    }

    /** Sends several statements in one round trip, and gives the rows of each result to the next consumer. */
    public void queryAll(String sql, List<RowConsumer> consumers) {
        try {
            List<RowConsumer> all = new ArrayList<>(consumers);
            String batch = sql;
            if (!open) {
                connection.setAutoCommit(false);
                all.add(0, row -> backend = row.getInt(1));
                batch = preamble() + sql;
                open = true;
            }
            Duration patience =
                    EngineSettings.READ_TIMEOUT.plus(connections.settings().lockTimeout());
            connection.setNetworkTimeout(Runnable::run, (int) patience.toMillis());
            send(connection, batch, all);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public boolean keepsPlans() {
        return connections.keepsPlans();
    }

    /** As {@link #queryAll} in an open transaction, for statements that the server keeps by name. See {@link #keepsPlans}. */
    public void queryPrepared(String sql, List<String> values, List<RowConsumer> consumers) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.unwrap(PGStatement.class).setPrepareThreshold(1);
            for (int i = 0; i < values.size(); i++) {
                statement.setString(i + 1, values.get(i));
            }
            consume(statement, statement.execute(), consumers);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs a statement that may take as long as its table is large, and returns the number of rows that it changed. */
    public long executeLong(String sql) {
        return watched(raw -> send(raw, sql, List.of()));
    }

    public <T> List<T> queryLong(String sql, RowMapper<T> mapper) {
        List<T> rows = new ArrayList<>();
        watched(raw -> send(raw, sql, List.of(row -> rows.add(mapper.map(row)))));
        return rows;
    }

    /** As {@link #queryLong}, for a query that always gives one row. */
    public <T> T queryOne(String sql, RowMapper<T> mapper) {
        return queryLong(sql, mapper).get(0);
    }

    /** True if the query gives a row. It may take as long as its table is large. */
    public boolean finds(String sql) {
        return !queryLong(sql, row -> true).isEmpty();
    }

    /** Runs work without a read timeout, and gives it up once the server is no longer working on it. */
    <T> T watched(Work<T> work) {
        begin();
        return watched(backend, work);
    }

    /** As {@link #watched}, for work that spans several calls. */
    WatchedConnection watch() {
        begin();
        try {
            return new WatchedConnection(connections, connection, backend);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    EngineException failure(SQLException e) {
        EngineException failure = Failures.of(e, connections.settings(), flavour(), lockTimeout);
        unavailable |= failure.kind() == EngineException.Kind.UNAVAILABLE;
        return failure.kind() == EngineException.Kind.LOCK_TIMEOUT && blockers.isPresent()
                ? blockers.get().explain(failure, connections, backend, lockTimeout)
                : failure;
    }

    /** Commits, and runs a statement that cannot be in a transaction. */
    public void executeAlone(String sql) {
        commit();
        try {
            connection.setAutoCommit(true);
            // Behind a pooler another client may get this backend between transactions, so no setting is made.
            if (backend != connection.unwrap(PGConnection.class).getBackendPID()) {
                watched(0, raw -> send(raw, sql, List.of()));
                return;
            }
            send(
                    connection,
                    "SET statement_timeout = 0; SET lock_timeout = %d; SELECT %s"
                            .formatted(INDEX_BUILD_WAIT.toMillis(), transactionTimeout("'0'", false)),
                    List.of());
            try {
                watched(backend, raw -> send(raw, sql, List.of()));
            } finally {
                send(
                        connection,
                        "RESET statement_timeout; RESET lock_timeout; SELECT " + transactionTimeout("NULL", false),
                        List.of());
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public Flavour flavour() {
        return connections.flavour();
    }

    /** Returns an expression whose bytes are the UTF-8 of a text. Converting copies the text, also where it changes nothing. */
    public String utf8(String text) {
        try {
            return "UTF8".equals(connection.unwrap(PGConnection.class).getParameterStatus("server_encoding"))
                    ? text
                    : "convert_to(" + text + ", 'UTF8')";
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** The major version of the PostgreSQL that the server is, or is built on. */
    public int serverMajor() {
        try {
            return connection.getMetaData().getDatabaseMajorVersion();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public Duration lockTimeout() {
        return lockTimeout;
    }

    public boolean isOpen() {
        return open;
    }

    public void commit() {
        try {
            if (open) {
                connection.commit();
                open = false;
            }
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try (connection) {
            if (open) {
                connection.rollback();
            }
        } catch (SQLException broken) {
            // The server rolls back for a connection that is gone, and the pool replaces it.
            unavailable = true;
        } finally {
            if (unavailable) {
                connections.forgetIdle();
            }
            connections.returned();
        }
    }

    private <T> T watched(int pid, Work<T> work) {
        try (WatchedConnection watch = new WatchedConnection(connections, connection, pid)) {
            return work.run(watch.connection());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private void begin() {
        if (!open) {
            execute("SELECT 1");
        }
    }

    /** Pins every setting that changes how values are read, printed or kept, whatever the role or the database sets. */
    private String preamble() {
        return """
                SET TRANSACTION ISOLATION LEVEL %s;
                SET LOCAL lock_timeout = %d;
                SET LOCAL application_name = %s;
                SET LOCAL statement_timeout = 0;
                SET LOCAL search_path = pg_catalog;
                SET LOCAL TimeZone = 'UTC';
                SET LOCAL standard_conforming_strings = on;
                SET LOCAL bytea_output = hex;
                SET LOCAL extra_float_digits = 3;
                %s;
                SELECT pg_backend_pid(), %s, %s,
                       CASE WHEN current_setting('synchronous_commit') NOT IN ('on', 'remote_apply')
                            THEN set_config('synchronous_commit', 'on', true) END;
                """.formatted(
                        isolation.sql,
                        Math.max(1, connections.settings().lockTimeout().toMillis()),
                        Sql.literal(connections.mark()),
                        flavour().settings(),
                        transactionTimeout("'0'", true),
                        flavour().workMemory());
    }

    /** An expression that sets the limit that PostgreSQL has from version 17. The value NULL resets it. */
    private static String transactionTimeout(String value, boolean local) {
        return "CASE WHEN current_setting('server_version_num')::int >= 170000 THEN set_config('transaction_timeout', %s, %s) END"
                .formatted(value, local);
    }

    private static long send(Connection connection, String sql, List<RowConsumer> consumers) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return consume(statement, statement.execute(sql), consumers);
        }
    }

    private static long consume(Statement statement, boolean startsWithRows, List<RowConsumer> consumers)
            throws SQLException {
        Iterator<RowConsumer> next = consumers.iterator();
        long changed = 0;
        for (boolean rows = startsWithRows;
                rows || statement.getLargeUpdateCount() != -1;
                rows = statement.getMoreResults()) {
            if (!rows) {
                changed = statement.getLargeUpdateCount();
            } else if (next.hasNext()) {
                RowConsumer consumer = next.next();
                try (ResultSet result = statement.getResultSet()) {
                    while (result.next()) {
                        consumer.accept(result);
                    }
                }
            }
        }
        failIfNotGranted(statement);
        return changed;
    }

    /** The server only warns when the user has a privilege but may not pass it on. */
    private static void failIfNotGranted(Statement statement) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            if ("01007".equals(warning.getSQLState())) {
                throw new SQLException(warning.getMessage() + ", which needs the grant option", "42501");
            }
        }
    }
}
