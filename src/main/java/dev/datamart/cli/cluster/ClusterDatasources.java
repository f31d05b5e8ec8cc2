package dev.datamart.cli.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.api.Datasource;
import dev.datamart.api.spec.DatasourceSpec;
import dev.datamart.cli.manifest.Manifests;
import dev.datamart.datasource.Connector;
import dev.datamart.datasource.DatasourceConnections;
import dev.datamart.datasource.SecretStore;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The Datasources of one namespace, each connected to once, from this machine. Those in manifests come before the cluster's. */
public final class ClusterDatasources implements AutoCloseable {
    private final KubernetesClient client;
    private final String namespace;
    private final DatasourceConnections connections;

    private final Map<String, Optional<Datasource>> live = new HashMap<>();

    /** Uses only the cluster's Datasources. The function gives the Secret that the user chose for each. */
    public ClusterDatasources(KubernetesClient client, String namespace, Function<String, Optional<String>> secrets) {
        this(client, namespace, secrets, name -> Optional.empty(), false);
    }

    /** Unless the declared ones are trusted, a Secret goes only where the cluster's own Datasource sends it. */
    public ClusterDatasources(
            KubernetesClient client,
            String namespace,
            Function<String, Optional<String>> secrets,
            Function<String, Optional<Manifests.DeclaredSource>> declared,
            boolean trusted) {
        this.client = client;
        this.namespace = namespace;

        this.connections = new DatasourceConnections(
                namespace,
                name -> declared.apply(name)
                        .map(source -> checked(name, source, trusted))
                        .or(() -> live(name)),
                () -> Connector.forCommand(SecretStore.of(client), secrets));
    }

    public DatasourceConnections connections() {
        return connections;
    }

    /** The id of the operator that serves these Datasources, or else any of the namespace; empty where none has run yet. */
    public Optional<String> installation(List<String> names) {
        return installationOf(names.stream().flatMap(name -> live(name).stream()))
                .or(() -> installationOf(all().stream()));
    }

    private static Optional<String> installationOf(Stream<Datasource> datasources) {
        return datasources
                .flatMap(datasource -> Stream.ofNullable(datasource.getStatus()))
                .flatMap(status -> Stream.ofNullable(status.installation()))
                .findFirst();
    }

    /** Lists the Datasources. Returns none without the right to list or without the CRDs, since a command must work with {@code get} alone. */
    List<Datasource> all() {
        try {
            return client.resources(Datasource.class)
                    .inNamespace(namespace)
                    .list()
                    .getItems();
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN || e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
                return List.of();
            }
            throw e;
        }
    }

    private Optional<Datasource> live(String name) {
        return live.computeIfAbsent(
                name,
                absent -> Optional.ofNullable(client.resources(Datasource.class)
                        .inNamespace(namespace)
                        .withName(name)
                        .get()));
    }

    private Datasource checked(String name, Manifests.DeclaredSource source, boolean trusted) {
        Optional<DatasourceSpec> applied = live(name).map(Datasource::getSpec);
        applied.ifPresent(spec -> source.document().requireUnchanged(spec, "type", "database", "prefix", "alias"));
        if (!trusted
                && !applied.map(this::route)
                        .equals(Optional.of(route(source.resource().getSpec())))) {
            throw new BlockedException(new Problem(
                    name,
                    Reason.PERMISSION_DENIED,
                    (applied.isEmpty()
                                    ? "it is not in the cluster"
                                    : "it connects otherwise than the one in the cluster")
                            + ", so no Secret was sent to it; apply it first, or pass --trust-datasources"));
        }
        return source.resource();
    }

    /** Returns a spec without the fields that have no say in which Secret goes where, or how. */
    private ObjectNode route(DatasourceSpec spec) {
        return client.getKubernetesSerialization()
                .convertValue(spec, ObjectNode.class)
                .remove(List.of("access", "retention", "lockTimeout", "maxConnections"));
    }

    @Override
    public void close() {
        connections.close();
    }
}
