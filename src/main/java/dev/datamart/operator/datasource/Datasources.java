package dev.datamart.operator.datasource;

import dev.datamart.api.spec.DatasourceSpec;
import dev.datamart.datasource.Health;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.model.RetentionRule;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.DatasourceLookup;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The Datasources as their last health checks left them, for the other reconcilers. */
@Singleton
public final class Datasources {
    private final DatasourceReconciler reconciler;
    private final Claims claims;

    Datasources(DatasourceReconciler reconciler, Claims claims) {
        this.reconciler = reconciler;
        this.claims = claims;
    }

    /** Returns whether another installation serves a resource that uses these Datasources. The first of them decides. */
    public boolean isForeign(HasMetadata resource, List<String> names) {
        return !names.isEmpty()
                && find(resource.getMetadata().getNamespace(), names.get(0))
                        .map(ManagedDatasource::writer)
                        .map(source -> claims.isForeign(source.resource(), source.status(), resource))
                        .orElseGet(() -> claims.isForeignUnseen(names.get(0), resource));
    }

    /** Whether one of these has changed since its last check. A {@link DatasourceChanged} follows the next. */
    public boolean awaitsCheck(String namespace, Collection<String> names) {
        return names.stream()
                .flatMap(name -> find(namespace, name).stream())
                .anyMatch(datasource -> datasource.health().isEmpty());
    }

    /** Asks for a check now, unless it is already known to be down. */
    public void recheck(String namespace, String name) {
        if (find(namespace, name).filter(ManagedDatasource::isUp).isPresent()) {
            reconciler.wake(new ResourceID(name, namespace));
        }
    }

    public List<String> names(String namespace) {
        return reconciler
                .all()
                .map(datasource -> datasource.writer().resource().getMetadata())
                .filter(metadata -> metadata.getNamespace().equals(namespace))
                .map(ObjectMeta::getName)
                .toList();
    }

    public DatasourceSpec spec(String namespace, String name) {
        return require(namespace, name).writer().resource().getSpec();
    }

    public DatasourceLookup in(String namespace) {
        return new DatasourceLookup() {
            @Override
            public boolean exists(String name) {
                return find(namespace, name).isPresent();
            }

            @Override
            public Optional<RetentionRule> defaultRule(String name) {
                return find(namespace, name)
                        .flatMap(datasource -> datasource.writer().resource().defaultRule());
            }

            @Override
            public ConnectedDatasource get(String name) {
                return require(namespace, name)
                        .health()
                        .orElseThrow(() -> new BlockedException(
                                new Problem(name, Reason.DATASOURCE_UNAVAILABLE, "it is being checked")))
                        .require(name);
            }
        };
    }

    private Optional<ManagedDatasource> find(String namespace, String name) {
        return reconciler.get(new ResourceID(name, namespace));
    }

    private ManagedDatasource require(String namespace, String name) {
        return find(namespace, name).orElseThrow(() -> new BlockedException(Health.notFound(namespace, name)));
    }
}
