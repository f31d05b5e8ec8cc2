package dev.datamart.operator;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.Cloner;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.config.ResolvedControllerConfiguration;
import io.javaoperatorsdk.operator.api.config.informer.InformerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Constants;
import io.javaoperatorsdk.operator.api.reconciler.ResourceCache;
import io.javaoperatorsdk.operator.processing.Controller;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.rate.LinearRateLimiter;
import io.javaoperatorsdk.operator.processing.event.source.informer.TransformingItemStore;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The SDK's operator: informers and their caches. They start with the leadership, so a new leader knows nothing stale. */
final class Controllers implements AutoCloseable {
    /** Reads the cache of one kind. It is complete once the operator has started. */
    interface Cache<R> {
        Optional<R> get(String namespace, String name);
    }

    private static final Logger LOG = LoggerFactory.getLogger(Controllers.class);

    private final Set<String> dead = ConcurrentHashMap.newKeySet();
    private final OperatorSettings settings;
    private final Operator operator;
    private final CountDownLatch started = new CountDownLatch(1);

    Controllers(KubernetesClient client, OperatorSettings settings) {
        this.settings = settings;
        this.operator = new Operator(config -> {
            config.withKubernetesClient(client)
                    .withCloseClientOnStop(false)
                    // The SDK would end the process. The liveness probe fails instead, however an informer has died.
                    .withInformerStoppedHandler((informer, failure) -> {
                        if (failure != null) {
                            String kind = HasMetadata.getSingular(informer.getApiTypeClass());
                            dead.add(kind);
                            LOG.error("the kind {} is no longer watched: {}", kind, failure.getMessage());
                        }
                    })
                    .withConcurrentReconciliationThreads(4)
                    .withResourceCloner(new Cloner() {
                        // Nothing here changes a cached resource, and a copy of each would double the memory.
                        @Override
                        public <R extends HasMetadata> R clone(R resource) {
                            return resource;
                        }
                    });
        });
    }

    <R extends HasMetadata> Cache<R> register(Class<R> type, Consumer<? super R> seen, Consumer<? super R> gone) {
        ResourceReconciler<R> reconciler = new ResourceReconciler<>(afterStart(seen), afterStart(gone));
        String name = HasMetadata.getSingular(type);
        ControllerConfigurationOverrider<R> config = ControllerConfigurationOverrider.override(
                        new ResolvedControllerConfiguration<>(
                                name,
                                false,
                                ResourceReconciler.class.getName(),
                                GenericRetry.noRetry(),
                                LinearRateLimiter.deactivatedRateLimiter(),
                                null,
                                Cluster.FINALIZER,
                                null,
                                name,
                                operator.getConfigurationService(),
                                InformerConfiguration.builder(type)
                                        .withNamespaces(namespaces())
                                        .buildForController(),
                                true,
                                null))
                .withInformerListLimit(500L);
        settings.labelSelector().ifPresent(config::withLabelSelector);
        // One informer for each namespace would share the store, and each would clear it of the others' resources.
        if (settings.watchNamespaces().size() <= 1) {
            config.withItemStore(new TransformingItemStore<R>(Controllers::slim));
        }
        Controller<R> controller = (Controller<R>) operator.register(reconciler, config.build());
        ResourceCache<R> cache = controller.getEventSourceManager().getControllerEventSource();
        return (namespace, resourceName) -> cache.get(new ResourceID(resourceName, namespace));
    }

    void start() {
        operator.start();
        started.countDown();
    }

    /** The kinds whose informers have started and are not watching. */
    List<String> notWatching() {
        if (started.getCount() > 0) {
            return List.of();
        }
        Stream<String> unhealthy = operator.getRuntimeInfo().unhealthyEventSources().entrySet().stream()
                .filter(kind -> !kind.getValue().isEmpty())
                .map(Map.Entry::getKey);
        return Stream.concat(unhealthy, dead.stream()).sorted().toList();
    }

    @Override
    public void close() {
        operator.stop();
    }

    private Set<String> namespaces() {
        return settings.watchNamespaces().isEmpty() ? Constants.DEFAULT_NAMESPACES_SET : settings.watchNamespaces();
    }

    /** Until every cache is filled, a resource that exists could be reported as missing. */
    private <R> Consumer<R> afterStart(Consumer<? super R> handler) {
        return resource -> {
            try {
                started.await();
                handler.accept(resource);
            } catch (InterruptedException stopping) {
                Thread.currentThread().interrupt();
            }
        };
    }

    private static <R extends HasMetadata> R slim(R resource) {
        resource.getMetadata().setManagedFields(null);
        if (resource.getMetadata().getAnnotations() != null) {
            resource.getMetadata().getAnnotations().remove("kubectl.kubernetes.io/last-applied-configuration");
        }
        return resource;
    }
}
