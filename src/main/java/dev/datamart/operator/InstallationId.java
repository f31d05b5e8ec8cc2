package dev.datamart.operator;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.net.HttpURLConnection;
import java.util.UUID;

/** The id under which this installation owns tables: a setting, or else made once and kept in a ConfigMap. */
final class InstallationId {
    private static final String KEY = "installationId";

    private InstallationId() {}

    static String of(KubernetesClient client, OperatorSettings settings) {
        return settings.installationId().orElseGet(() -> stored(client, settings));
    }

    private static String stored(KubernetesClient client, OperatorSettings settings) {
        Resource<ConfigMap> map = client.resource(new ConfigMapBuilder()
                .withNewMetadata()
                .withNamespace(settings.namespace())
                .withName(settings.instance())
                .endMetadata()
                .withImmutable(true)
                .addToData(KEY, UUID.randomUUID().toString())
                .build());
        ConfigMap found = map.get();
        if (found == null) {
            try {
                found = map.create();
            } catch (KubernetesClientException e) {
                if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                    throw e;
                }
                // Another replica was first.
                found = map.require();
            }
        }
        return requireNonNull(found.getData().get(KEY), "ConfigMap " + settings.instance() + " has no key " + KEY);
    }
}
