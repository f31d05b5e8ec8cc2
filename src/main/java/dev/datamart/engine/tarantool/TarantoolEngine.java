package dev.datamart.engine.tarantool;

import dev.datamart.engine.Dialect;
import dev.datamart.engine.Engine;
import dev.datamart.engine.EngineSettings;
import dev.datamart.engine.HistoryStore;
import dev.datamart.engine.Node;
import dev.datamart.engine.RowStore;
import dev.datamart.engine.Tls;
import dev.datamart.engine.TlsContexts;
import java.util.List;
import javax.net.ssl.SSLContext;

/** The instances of one Datasource, each a node. */
final class TarantoolEngine implements Engine {
    private final Dialect dialect;
    private final List<Instance> instances;
    private final RowStore rows;
    private final HistoryStore history;

    TarantoolEngine(EngineSettings settings) {
        this.dialect = new TarantoolDialect(settings.prefix());
        boolean encrypts =
                settings.tls().mode() == Tls.Mode.REQUIRE || settings.tls().mode() == Tls.Mode.VERIFY_FULL;
        SSLContext tls = encrypts ? TlsContexts.of(settings.tls()) : null;
        this.instances = settings.endpoints().stream()
                .map(endpoint -> new Instance(new Client(endpoint, settings, tls), settings))
                .toList();
        ReplicaSets sets = new ReplicaSets(instances);
        this.rows = new TarantoolRows(sets);
        this.history = new TarantoolHistory(sets, settings.prefix());
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public List<Node> nodes() {
        return List.copyOf(instances);
    }

    @Override
    public RowStore rows() {
        return rows;
    }

    @Override
    public HistoryStore history() {
        return history;
    }

    @Override
    public void close() {
        instances.forEach(Instance::close);
    }
}
