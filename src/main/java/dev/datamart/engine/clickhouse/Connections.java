package dev.datamart.engine.clickhouse;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.ClientFaultCause;
import com.clickhouse.client.api.enums.SSLMode;
import com.clickhouse.client.api.query.QueryResponse;
import com.clickhouse.client.api.query.QuerySettings;
import com.clickhouse.data.ClickHouseFormat;
import dev.datamart.engine.Endpoint;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.EngineSettings;
import dev.datamart.engine.Tls;
import dev.datamart.engine.TlsContexts;
import dev.datamart.engine.Watchdog;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The pool of one node, and one connection beside it for health checks. It uses the client under the JDBC driver, which
 * sends a statement unparsed and can give up a request without the server's help.
 */
final class Connections implements AutoCloseable {
    private static final Duration CONNECT = Duration.ofSeconds(3);
    /** The driver needs a limit that fits an int of milliseconds. */
    private static final Duration UNLIMITED = Duration.ofDays(24);

    private final Endpoint endpoint;
    private final EngineSettings settings;
    private final Client pool;
    private final Client direct;
    private int running;
    private boolean closed;

    Connections(Endpoint endpoint, EngineSettings settings) {
        this.endpoint = endpoint;
        this.settings = settings;
        this.pool = client().setMaxConnections(settings.maxConnections()).build();
        this.direct = client().setMaxConnections(1).build();
    }

    Endpoint endpoint() {
        return endpoint;
    }

    EngineSettings settings() {
        return settings;
    }

    boolean encrypted() {
        return settings.tls().mode() == Tls.Mode.REQUIRE || settings.tls().mode() == Tls.Mode.VERIFY_FULL;
    }

    /** A health check, which a busy pool cannot hold up. */
    List<List<String>> ask(String sql) {
        return send(
                direct,
                sql,
                within(EngineSettings.CONNECT_TIMEOUT.minus(CONNECT).minusSeconds(1)));
    }

    /** Changes no setting, so that a read-only user can observe. */
    List<List<String>> query(String sql) {
        return send(pool, sql, within(EngineSettings.READ_TIMEOUT.plus(settings.lockTimeout())));
    }

    List<List<String>> queryLong(String sql) {
        return watched(sql, within(UNLIMITED));
    }

    /** Returns when the statement has had its whole effect on this node, mutations included. */
    void execute(String sql) {
        watched(
                sql,
                within(UNLIMITED)
                        .serverSetting("mutations_sync", "1")
                        .serverSetting("alter_sync", "1")
                        .serverSetting("async_insert", "0")
                        .serverSetting("max_execution_time", "0")
                        .serverSetting("max_query_size", "16777216")
                        .serverSetting("data_type_default_nullable", "0")
                        .serverSetting(
                                "lock_acquire_timeout",
                                Double.toString(
                                        Math.max(1, settings.lockTimeout().toMillis()) / 1000.0)));
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (running == 0) {
            pool.close();
            direct.close();
        }
    }

    private List<List<String>> watched(String sql, QuerySettings options) {
        String id = "datamart-" + UUID.randomUUID();
        AtomicInteger absences = new AtomicInteger();
        try (Watchdog unused = new Watchdog(() -> isWorking(id, absences), () -> pool.cancelTransportRequest(id))) {
            return send(pool, sql, options.setQueryId(id));
        }
    }

    /** A statement can be absent for a while as it waits for a connection. For longer, its answer was lost. */
    private boolean isWorking(String id, AtomicInteger absences) {
        try {
            return !ask("SELECT 1 FROM system.processes WHERE query_id = " + Sql.literal(id))
                            .isEmpty()
                    || absences.incrementAndGet() < 4;
        } catch (EngineException failure) {
            synchronized (this) {
                return closed || failure.kind() != EngineException.Kind.UNAVAILABLE;
            }
        }
    }

    private List<List<String>> send(Client client, String sql, QuerySettings options) {
        enter();
        try (QueryResponse response = client.query(sql, options).get()) {
            return new String(response.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .map(line -> Arrays.stream(line.split("\t", -1))
                            .map(Sql::unescape)
                            .toList())
                    .toList();
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw Failures.of(e, endpoint, settings);
        } finally {
            leave();
        }
    }

    private synchronized void enter() {
        if (closed) {
            throw new EngineException(EngineException.Kind.UNAVAILABLE, "the connection settings have just changed");
        }
        running++;
    }

    private synchronized void leave() {
        if (--running == 0 && closed) {
            close();
        }
    }

    private static QuerySettings within(Duration silence) {
        // Unless the server holds the answer back, a failure can follow a status that says all is well.
        QuerySettings options =
                new QuerySettings().setFormat(ClickHouseFormat.TabSeparated).waitEndOfQuery(true);
        options.setNetworkTimeout(silence.toMillis(), ChronoUnit.MILLIS);
        return options;
    }

    private Client.Builder client() {
        Client.Builder builder = new Client.Builder()
                .addEndpoint((encrypted() ? "https://" : "http://") + endpoint)
                .setUsername(settings.login().username())
                .setPassword(settings.login().password())
                .setClientName("datamart-operator")
                // A repeated INSERT would duplicate its rows.
                .setMaxRetries(0)
                .retryOnFailures(ClientFaultCause.None)
                .compressServerResponse(false)
                .setConnectTimeout(CONNECT.toMillis(), ChronoUnit.MILLIS)
                .setConnectionRequestTimeout(EngineSettings.CONNECT_TIMEOUT.toMillis(), ChronoUnit.MILLIS)
                .setSocketTimeout(CONNECT.toMillis(), ChronoUnit.MILLIS)
                .setSocketKeepAlive(true)
                .setSocketTcpNodelay(true)
                // Shorter than any server's, since a request on a connection that it has closed is not retried.
                .setKeepAliveTimeout(2, ChronoUnit.SECONDS);
        if (encrypted()) {
            builder.setSSLContext(TlsContexts.of(settings.tls()))
                    .setSSLMode(settings.tls().mode() == Tls.Mode.VERIFY_FULL ? SSLMode.STRICT : SSLMode.TRUST);
        }
        return builder;
    }
}
