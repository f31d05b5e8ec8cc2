package dev.datamart.engine;

import java.time.Duration;
import java.util.List;

/**
 * All that an engine needs to reach its servers. When any of it changes, the engine is replaced.
 *
 * @param database empty where the DBMS takes none
 * @param prefix empty when there is none
 * @param cluster ClickHouse's cluster name; empty for one node
 */
public record EngineSettings(
        List<Endpoint> endpoints,
        String database,
        String prefix,
        Login login,
        Tls tls,
        String cluster,
        boolean replicated,
        Duration lockTimeout,
        int maxConnections) {
    /** How long a server may take to accept a login or to answer a health check. */
    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    /** How long a server may stay silent, beyond the lock timeout, in a statement that does not read a table's rows. */
    public static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

    public EngineSettings {
        endpoints = List.copyOf(endpoints);
    }
}
