package dev.datamart.testing;

import dev.datamart.api.spec.DatasourceSpec;
import dev.datamart.spi.connect.Endpoint;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.spi.connect.Tls;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Engine settings for a test's server. */
public final class Settings {
    private Settings() {}

    public static EngineSettings of(Server server) {
        return new EngineSettings(
                server.endpoints().stream()
                        .map(endpoint -> Endpoint.parse(endpoint, 0))
                        .toList(),
                server.extras().getOrDefault("database", ""),
                "",
                new Login(server.username(), server.password()),
                Tls.PLAIN,
                Duration.ofSeconds(1),
                8,
                Map.of(
                        "cluster",
                        server.extras().getOrDefault("cluster", ""),
                        "replicated",
                        server.extras().getOrDefault("replicated", "false")));
    }

    public static EngineSettings withDefaultLockTimeout(EngineSettings s) {
        Duration timeout = Duration.parse("PT" + DatasourceSpec.LOCK_TIMEOUT);
        return new EngineSettings(
                s.endpoints(), s.database(), s.prefix(), s.login(), s.tls(), timeout, s.maxConnections(), s.options());
    }

    public static EngineSettings with(EngineSettings s, List<Endpoint> endpoints, Login login, Tls tls) {
        return new EngineSettings(
                endpoints, s.database(), s.prefix(), login, tls, s.lockTimeout(), s.maxConnections(), s.options());
    }
}
