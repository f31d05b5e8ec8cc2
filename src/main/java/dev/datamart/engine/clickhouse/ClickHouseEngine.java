package dev.datamart.engine.clickhouse;

import dev.datamart.engine.Dialect;
import dev.datamart.engine.Engine;
import dev.datamart.engine.EngineSettings;
import dev.datamart.engine.HistoryStore;
import dev.datamart.engine.Node;
import dev.datamart.engine.RowStore;
import java.util.List;

/** The nodes of one Datasource. */
final class ClickHouseEngine implements Engine {
    private final Topology topology;
    private final List<Connections> connections;
    private final List<ClickHouseNode> nodes;

    ClickHouseEngine(EngineSettings settings) {
        topology = new Topology(settings.prefix(), settings.cluster(), settings.replicated());
        connections = settings.endpoints().stream()
                .map(endpoint -> new Connections(endpoint, settings))
                .toList();
        nodes = connections.stream()
                .map(own -> new ClickHouseNode(topology, own, connections))
                .toList();
    }

    @Override
    public Dialect dialect() {
        return new ClickHouseDialect(topology, hasTimeType());
    }

    @Override
    public RowStore rows() {
        return new ClickHouseRows(topology, connections, this::hasTimeType);
    }

    @Override
    public HistoryStore history() {
        return new ClickHouseHistory(topology, connections);
    }

    @Override
    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    @Override
    public void close() {
        connections.forEach(Connections::close);
    }

    private boolean hasTimeType() {
        return nodes.stream().allMatch(ClickHouseNode::hasTimeType);
    }
}
