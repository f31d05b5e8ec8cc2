package dev.datamart.cli;

import dev.datamart.api.Datasource;
import dev.datamart.converge.Obstacle;
import dev.datamart.converge.Source;
import dev.datamart.converge.Sources;
import dev.datamart.datasource.Connector;
import dev.datamart.datasource.Health;
import dev.datamart.datasource.SecretStore;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The Datasources of one namespace, each connected to once, from this machine. Those in manifests come before the cluster's. */
final class LiveSources implements Sources, AutoCloseable {
    private final KubernetesClient client;
    private final String namespace;
    private final Function<String, Optional<Manifests.DeclaredSource>> declared;
    private final Map<String, Optional<Datasource>> live = new HashMap<>();
    private final Map<String, Health> checked = new HashMap<>();
    private final List<Connector> connectors = new ArrayList<>();

    LiveSources(
            KubernetesClient client, String namespace, Function<String, Optional<Manifests.DeclaredSource>> declared) {
        this.client = client;
        this.namespace = namespace;
        this.declared = declared;
    }

    @Override
    public boolean exists(String name) {
        return declared.apply(name).isPresent() || live(name).isPresent();
    }

    @Override
    public Source get(String name) {
        return checked.computeIfAbsent(name, this::check).require(name);
    }

    /** The id of the operator that serves these Datasources, or else any of the namespace; empty where none has run yet. */
    Optional<String> installation(List<String> names) {
        return installationOf(names.stream().flatMap(name -> live(name).stream()))
                .or(() -> installationOf(all().stream()));
    }

    private static Optional<String> installationOf(Stream<Datasource> datasources) {
        return datasources
                .flatMap(datasource -> Stream.ofNullable(datasource.getStatus()))
                .flatMap(status -> Stream.ofNullable(status.installation()))
                .findFirst();
    }

    /** Only a fallback, so it must not need more rights than reading by name does, nor the CRDs. */
    private List<Datasource> all() {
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

    private Health check(String name) {
        Optional<Manifests.DeclaredSource> inFiles = declared.apply(name);
        inFiles.ifPresent(source -> live(name).ifPresent(applied -> Immutables.check(source, applied)));
        Datasource resource = inFiles.map(Manifests.DeclaredSource::resource)
                .or(() -> live(name))
                .orElseThrow(() -> new Obstacle(Health.notFound(namespace, name)));
        Connector connector = new Connector(SecretStore.of(client), Optional.empty());
        connectors.add(connector);
        return connector.check(resource);
    }

    @Override
    public void close() {
        connectors.forEach(Connector::close);
    }
}
