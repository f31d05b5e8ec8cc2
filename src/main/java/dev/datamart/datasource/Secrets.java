package dev.datamart.datasource;

import dev.datamart.api.mapping.DatasourceConfig;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Reason;
import dev.datamart.spi.connect.Endpoint;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.spi.connect.Tls;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns a Datasource and its Secrets into engine settings. Secrets are read by name each time, never listed or watched. */
final class Secrets {
    private record Secret(String name, Map<String, String> values) {
        @Override
        public String toString() {
            return name;
        }
    }

    /** The Secret to log in with, and the field or option that names it. */
    record LoginSecret(String field, String name) {}

    private final SecretStore store;
    private final String namespace;

    Secrets(SecretStore store, String namespace) {
        this.store = store;
        this.namespace = namespace;
    }

    /** Throws {@link BlockedException} for a Secret that cannot be had, and {@link KubernetesClientException} when the API server fails. */
    EngineSettings settings(DatasourceConfig config, Optional<LoginSecret> chosen) {
        List<Endpoint> endpoints = new ArrayList<>();
        for (String endpoint : config.endpoints()) {
            try {
                endpoints.add(Endpoint.parse(endpoint, config.driver().defaultPort()));
            } catch (IllegalArgumentException e) {
                throw new InvalidSpecException(
                        "spec.endpoints[" + endpoints.size() + "]", String.valueOf(e.getMessage()));
            }
        }
        Login login = chosen.map(named -> secret(named.field(), named.name()))
                .map(credentials -> new Login(
                        value("spec.credentials.usernameKey", credentials, config.usernameKey()),
                        value("spec.credentials.passwordKey", credentials, config.passwordKey())))
                .orElse(Login.OF_PROCESS);
        return new EngineSettings(
                endpoints,
                config.database(),
                config.prefix(),
                login,
                tls(config),
                config.lockTimeout(),
                config.maxConnections(),
                config.options());
    }

    private Tls tls(DatasourceConfig config) {

        Tls.Mode mode = Tls.Mode.valueOf(config.tlsMode().name());
        String caField = "spec.tls.caSecretName";
        String ca = config.caSecretName() == null
                ? null
                : value(caField, secret(caField, config.caSecretName()), DatasourceConfig.CA_KEY);
        if (config.clientSecretName() == null) {
            return new Tls(mode, ca, null, null);
        }
        String field = "spec.tls.clientSecretName";
        Secret identity = secret(field, config.clientSecretName());
        return new Tls(
                mode,
                ca,
                value(field, identity, DatasourceConfig.CLIENT_CERTIFICATE_KEY),
                value(field, identity, DatasourceConfig.CLIENT_KEY_KEY));
    }

    private Secret secret(String field, String name) {
        Secret secret;
        try {
            secret = store.read(namespace, name)
                    .map(values -> new Secret(name, values))
                    .orElse(null);
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
                throw e;
            }
            throw new BlockedException(Problem.of(
                    Reason.PERMISSION_DENIED,
                    field + ": reading Secret " + name + " is forbidden; allow get on it in namespace " + namespace));
        }
        if (secret == null) {
            throw unavailable(field + ": there is no Secret " + name + " in namespace " + namespace
                    + "; create it, or name another");
        }
        return secret;
    }

    private static String value(String field, Secret secret, String key) {
        String value = secret.values().get(key);
        if (value == null) {
            throw unavailable(field + ": Secret " + secret.name() + " has no key " + key + "; add it, or name another");
        }
        return value;
    }

    private static BlockedException unavailable(String message) {
        return new BlockedException(Problem.of(Reason.DATASOURCE_UNAVAILABLE, message));
    }
}
