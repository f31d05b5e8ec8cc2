package dev.datamart.operator.runtime;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notes each kind of which a resource could not be read. The client then drops all later events of that kind, yet goes
 * on reporting its informer as watching. The CRDs' bounds keep such resources out, unless someone has changed the CRDs.
 */
@Singleton
public final class WatchedSerialization extends KubernetesSerialization {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedSerialization.class);

    /** They are half of a resource's text, and nothing here reads them. */
    @JsonIgnoreProperties("managedFields")
    private interface WithoutManagedFields {}

    private final Set<String> unreadable = ConcurrentHashMap.newKeySet();

    WatchedSerialization() {
        super(new ObjectMapper().addMixIn(ObjectMeta.class, WithoutManagedFields.class), true);
    }

    @Override
    public <T> T convertValue(Object value, Class<T> type) {
        try {
            return super.convertValue(value, type);
        } catch (IllegalArgumentException e) {
            if (CustomResource.class.isAssignableFrom(type) && unreadable.add(HasMetadata.getSingular(type))) {
                LOG.error(
                        "a {} cannot be read, so its kind is no longer watched; correct or delete it: {}",
                        type.getSimpleName(),
                        e.getMessage());
            }
            throw e;
        }
    }

    @Produces
    @Singleton
    KubernetesClient client() {
        Config config = Config.autoConfigure(null);
        // As long as the API server gives a request. On little CPU a new leader takes more than the default 10 s over
        // its first lists, and an informer that fails to start ends the process.
        config.setRequestTimeout(60_000);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(this)
                .build();
    }

    public Set<String> unreadableKinds() {
        return unreadable;
    }
}
