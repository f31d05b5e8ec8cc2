package dev.datamart.api.mapping;

import dev.datamart.api.spec.TlsMode;
import dev.datamart.model.Access;
import dev.datamart.spi.Driver;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Datasource's spec, checked and with its defaults. A string that does not apply is empty.
 *
 * @param secretName null where the process logs in with its own identity
 * @param options the given fields of the section that only its DBMS has
 */
public record DatasourceConfig(
        Driver driver,
        List<String> endpoints,
        String database,
        String alias,
        String prefix,
        @Nullable String secretName,
        @Nullable String commandSecretName,
        String usernameKey,
        String passwordKey,
        TlsMode tlsMode,
        @Nullable String caSecretName,
        @Nullable String clientSecretName,

        Access access,
        Duration lockTimeout,
        int maxConnections,
        Map<String, String> options) {
    /** The key in the Secret {@code caSecretName}. */
    public static final String CA_KEY = "ca.crt";
    /** The keys in the Secret {@code clientSecretName}. */
    public static final String CLIENT_CERTIFICATE_KEY = "tls.crt";

    public static final String CLIENT_KEY_KEY = "tls.key";

    public DatasourceConfig {
        endpoints = List.copyOf(endpoints);
    }
}
