package dev.datamart.datasource;

import dev.datamart.api.Datasource;
import dev.datamart.error.BlockedException;
import dev.datamart.model.RetentionRule;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.DatasourceLookup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** The datasources of a short-lived process, each checked and connected to once. */
public final class DatasourceConnections implements DatasourceLookup, AutoCloseable {
    private final String namespace;
    private final Function<String, Optional<Datasource>> declared;
    private final Supplier<Connector> newConnector;
    private final Map<String, Health> checked = new HashMap<>();
    private final List<Connector> connectors = new ArrayList<>();

    public DatasourceConnections(
            String namespace, Function<String, Optional<Datasource>> declared, Supplier<Connector> newConnector) {
        this.namespace = namespace;
        this.declared = declared;
        this.newConnector = newConnector;
    }

    @Override
    public boolean exists(String name) {
        return declared.apply(name).isPresent();
    }

    @Override
    public ConnectedDatasource get(String name) {
        return checked.computeIfAbsent(name, this::check).require(name);
    }

    @Override
    public Optional<RetentionRule> defaultRule(String name) {
        try {
            return declared.apply(name).flatMap(Datasource::defaultRule);
        } catch (BlockedException untrusted) {
            // Asking for the datasource itself reports that.
            return Optional.empty();
        }
    }

    /** Connects before it is needed. One that is not healthy yet is checked again then. */
    public void connectAhead(String name) {
        try {
            get(name).requireHealthy();
        } catch (BlockedException notYet) {
            checked.remove(name);
        }
    }

    private Health check(String name) {
        Datasource resource =
                declared.apply(name).orElseThrow(() -> new BlockedException(Health.notFound(namespace, name)));
        Connector connector = newConnector.get();
        connectors.add(connector);
        return connector.check(resource);
    }

    @Override
    public void close() {
        connectors.forEach(Connector::close);
    }
}
