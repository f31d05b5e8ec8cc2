package dev.datamart.operator;

import dev.datamart.api.EntityResource;
import dev.datamart.api.EntityResources;
import dev.datamart.converge.Outcome;
import dev.datamart.model.EntityId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** All tables and views that the operator serves. */
final class Entities {
    /** A flow of rows, which follows the tables. */
    interface Listener {
        void passed(EntityFlow table, Outcome outcome);

        void gone(EntityFlow table);
    }

    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private final Services services;
    private final Datasources datasources;
    private final Map<EntityId, EntityFlow> flows = new ConcurrentHashMap<>();

    Entities(Services services, Controllers controllers, Datasources datasources) {
        this.services = services;
        this.datasources = datasources;
        EntityResources.TYPES.forEach(type -> controllers.register(type, this::seen, this::gone));
        datasources.onChange(this::wakeUsers);
        services.metrics().count(flows.values());
    }

    Collection<EntityFlow> all() {
        return flows.values();
    }

    void stop() {
        flows.values().forEach(this::stop);
    }

    void tell(Listener listener) {
        listeners.add(listener);
    }

    Optional<EntityFlow> get(EntityId id) {
        return Optional.ofNullable(flows.get(id));
    }

    private void stop(EntityFlow flow) {
        flow.stop();
        listeners.forEach(listener -> listener.gone(flow));
    }

    private void seen(EntityResource<?> resource) {
        EntityFlow flow = flows.get(resource.id());
        if (flow != null && flow.isSameObject(resource)) {
            flow.see(resource);
            return;
        }
        gone(resource);
        flow = new EntityFlow(
                resource,
                services,
                datasources,
                (table, outcome) -> listeners.forEach(listener -> listener.passed(table, outcome)));
        flows.put(resource.id(), flow);
        flow.wake();
    }

    private void gone(EntityResource<?> resource) {
        Optional.ofNullable(flows.remove(resource.id())).ifPresent(this::stop);
    }

    private void wakeUsers(Datasources.Key datasource) {
        flows.values().stream()
                .filter(flow -> flow.id().namespace().equals(datasource.namespace())
                        && flow.datasourceNames().contains(datasource.name()))
                .forEach(EntityFlow::wake);
    }
}
