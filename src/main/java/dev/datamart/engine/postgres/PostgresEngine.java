package dev.datamart.engine.postgres;

import dev.datamart.engine.Catalog;
import dev.datamart.engine.Claim;
import dev.datamart.engine.Dialect;
import dev.datamart.engine.Engine;
import dev.datamart.engine.EngineSettings;
import dev.datamart.engine.HistoryStore;
import dev.datamart.engine.Node;
import dev.datamart.engine.QueryStore;
import dev.datamart.engine.RowStore;
import dev.datamart.engine.Scope;
import dev.datamart.engine.ServerInfo;
import dev.datamart.engine.Session;
import dev.datamart.plan.Probe;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;

/** A PostgreSQL database. Whichever endpoint is the primary, it is one node with one catalog. */
public final class PostgresEngine implements Engine, Node {
    private final Connections connections;
    private final CatalogReader reader = new CatalogReader();
    private volatile String identity = "";

    /** Takes the flavour that holds until a probe has found the version. */
    public PostgresEngine(EngineSettings settings, Flavour flavour) {
        this.connections = new Connections(settings, flavour);
    }

    @Override
    public Dialect dialect() {
        return new PostgresDialect(connections.flavour());
    }

    @Override
    public List<Node> nodes() {
        return List.of(this);
    }

    @Override
    public RowStore rows() {
        return new PostgresRows(connections);
    }

    @Override
    public HistoryStore history() {
        return new PostgresHistory(connections);
    }

    @Override
    public Optional<QueryStore> queries() {
        return Optional.of(new PostgresQueries(connections));
    }

    @Override
    public String name() {
        return Connections.address(connections.settings());
    }

    @Override
    public ServerInfo probe() {
        // The start time tells a server from its clones, and reading it needs no privilege.
        String sql =
                "SELECT extract(epoch FROM pg_postmaster_start_time()) || '/' || current_database(), pg_backend_pid()";
        try (Connection connection = connections.direct();
                Statement statement = connection.createStatement()) {
            Product product = Product.of(connection);

            try (ResultSet row = statement.executeQuery(sql)) {
                row.next();
                connections.found(
                        product,
                        row.getInt(2) != connection.unwrap(PGConnection.class).getBackendPID());
                if (!row.getString(1).equals(identity)) {
                    connections.forgetIdle();
                    identity = row.getString(1);
                }
                return new ServerInfo(product.toString(), tls(connection), row.getString(1), true);
            }
        } catch (SQLException e) {
            throw connections.failure(e);
        }
    }

    private String tls(Connection connection) throws SQLException {
        return switch (connections.settings().tls().mode()) {
            case VERIFY_FULL -> "VerifyFull";
            case REQUIRE -> "Require";
            case DISABLE -> "Disable";
            case DRIVER_DEFAULT -> "Prefer: " + encryption(connection);
        };
    }

    /** Old servers lack the view, and behind a pooler it describes the pooler's connection. */
    private static String encryption(Connection connection) throws SQLException {
        if (connection.getMetaData().getDatabaseMajorVersion() >= 10) {
            String sql = "SELECT ssl FROM pg_catalog.pg_stat_ssl WHERE pid = pg_backend_pid() AND pid = "
                    + connection.unwrap(PGConnection.class).getBackendPID();
            try (Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery(sql)) {
                if (row.next()) {
                    return row.getBoolean(1) ? "encrypted, server not verified" : "not encrypted";
                }
            }
        }
        return "encrypted if offered, server not verified";
    }

    @Override
    public void succeed(String role, String process) {
        connections.succeed(role, process);
    }

    @Override
    public Catalog read(Scope scope) {
        return reader.read(connections, scope);
    }

    @Override
    public Optional<Claim> claim(String schema, String table) {
        return Node.orFullReading(() -> claimAlone(schema, table), () -> Node.super.claim(schema, table));
    }

    private Optional<Claim> claimAlone(String schema, String table) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            return transaction.query(Bookkeeping.select(schema, table), Bookkeeping::claim).stream()
                    .findFirst();
        }
    }

    @Override
    public boolean finds(String schema, Probe probe) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            return !transaction
                    .queryLong(RowProbes.sql(schema, probe), row -> true)
                    .isEmpty();
        }
    }

    @Override
    public Session lock(String schema, String table) {
        return new PostgresSession(connections.begin(Transaction.Isolation.LATEST), reader, schema, table);
    }

    @Override
    public void close() {
        connections.close();
    }
}
