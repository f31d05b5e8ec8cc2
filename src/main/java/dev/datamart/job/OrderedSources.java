package dev.datamart.job;

import dev.datamart.converge.Obstacle;
import dev.datamart.converge.Source;
import dev.datamart.converge.Sources;
import dev.datamart.datasource.Connector;
import dev.datamart.datasource.Health;
import dev.datamart.datasource.SecretStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The datasources of an order, each connected to once. */
final class OrderedSources implements Sources, AutoCloseable {
    private final Order order;
    private final SecretStore secrets;
    private final Map<String, Health> checked = new HashMap<>();
    private final List<Connector> connectors = new ArrayList<>();

    OrderedSources(Order order, Map<String, String> environment) {
        this.order = order;
        Map<String, Map<String, String>> values = new HashMap<>();
        order.secrets()
                .forEach((variable, key) -> Optional.ofNullable(environment.get(variable))
                        .ifPresent(value -> values.computeIfAbsent(key.secret(), unused -> new HashMap<>())
                                .put(key.key(), value)));
        this.secrets = (namespace, name) -> Optional.ofNullable(values.get(name));
    }

    @Override
    public boolean exists(String name) {
        return order.datasources().containsKey(name);
    }

    @Override
    public Source get(String name) {
        if (!exists(name)) {
            throw new Obstacle(Health.notFound(order.id().namespace(), name));
        }
        return checked.computeIfAbsent(name, this::check).require(name);
    }

    private Health check(String name) {
        // An earlier Job of the table may have been on a node that died, and still hold the table's lock.
        Connector connector = new Connector(secrets, Optional.of(order.installation() + "/retention of " + order.id()));
        connectors.add(connector);
        return connector.check(order.datasource(name));
    }

    @Override
    public void close() {
        connectors.forEach(Connector::close);
    }
}
