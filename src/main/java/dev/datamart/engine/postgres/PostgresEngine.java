package dev.datamart.engine.postgres;

import dev.datamart.engine.Catalog;
import dev.datamart.engine.Dialect;
import dev.datamart.engine.Engine;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.EngineSettings;
import dev.datamart.engine.Node;
import dev.datamart.engine.Scope;
import dev.datamart.engine.ServerInfo;
import dev.datamart.engine.Session;
import dev.datamart.plan.Probe;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.postgresql.PGConnection;

/** A PostgreSQL database. Whichever endpoint is the primary, it is one node with one catalog. */
final class PostgresEngine implements Engine, Node {
    /** The first version in which SET NOT NULL relies on a validated check. */
    private static final int OLDEST_MAJOR = 12;

    private final Connections connections;
    private final Dialect dialect = new PostgresDialect();
    private final CatalogReader reader = new CatalogReader();
    private volatile String identity = "";

    PostgresEngine(EngineSettings settings) {
        this.connections = new Connections(settings);
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public List<Node> nodes() {
        return List.of(this);
    }

    @Override
    public String name() {
        return Connections.address(connections.settings());
    }

    @Override
    public ServerInfo probe() {
        // The start time tells a server from its clones, and reading it needs no privilege.
        String sql = """
                SELECT extract(epoch FROM pg_postmaster_start_time()) || '/' || current_database(),
                       (SELECT ssl FROM pg_catalog.pg_stat_ssl WHERE pid = pg_backend_pid())""";
        try (Connection connection = connections.direct()) {
            String version = version(connection);
            try (Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery(sql)) {
                row.next();
                if (!row.getString(1).equals(identity)) {
                    connections.forgetIdle();
                    identity = row.getString(1);
                }
                return new ServerInfo(version, tls(row.getBoolean(2)), row.getString(1), true);
            }
        } catch (SQLException e) {
            throw connections.failure(e);
        }
    }

    private static String version(Connection connection) throws SQLException {
        String greenplum = connection.unwrap(PGConnection.class).getParameterStatus("gp_server_version");
        if (greenplum != null) {
            throw new EngineException(
                    EngineException.Kind.MISCONFIGURED,
                    "spec.type is PostgreSQL, but the server is Greenplum "
                            + greenplum.split(" ")[0]);
        }
        String version = "PostgreSQL "
                + connection.getMetaData().getDatabaseProductVersion().split(" ")[0];
        if (connection.getMetaData().getDatabaseMajorVersion() < OLDEST_MAJOR) {
            throw new EngineException(
                    EngineException.Kind.MISCONFIGURED,
                    "the server is " + version + ", and the oldest supported is PostgreSQL " + OLDEST_MAJOR);
        }
        return version;
    }

    private String tls(boolean encrypted) {
        return switch (connections.settings().tls().mode()) {
            case VERIFY_FULL -> "VerifyFull";
            case REQUIRE -> "Require";
            case DISABLE -> "Disable";
            case DRIVER_DEFAULT -> encrypted ? "Prefer: encrypted, server not verified" : "Prefer: not encrypted";
        };
    }

    @Override
    public Catalog read(Scope scope) {
        return reader.read(connections, scope);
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
