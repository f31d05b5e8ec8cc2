package dev.datamart.operator.table;

import dev.datamart.api.Datasource;
import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Reason;
import dev.datamart.operator.datasource.Datasources;
import dev.datamart.operator.runtime.Bulkheads;
import dev.datamart.operator.runtime.Metrics;
import dev.datamart.operator.runtime.OperatorConfig;
import dev.datamart.operator.runtime.ResourceReconciler;
import dev.datamart.schema.reconcile.CatalogDigest;
import dev.datamart.spi.Node;
import dev.datamart.spi.schema.Catalog;
import dev.datamart.spi.schema.Scope;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The sweep. It reads each schema of a Datasource once on each node, and wakes the tables that are not as they were last seen. */
@Singleton
@ControllerConfiguration(name = "drift")
final class DriftReconciler extends ResourceReconciler<Datasource, ResourceID> {
    private record Expected(ManagedTable table, CatalogDigest digest) {}

    private final Tables tables;
    private final Datasources datasources;
    private final Metrics metrics;
    private final Duration interval;

    DriftReconciler(Tables tables, Datasources datasources, Metrics metrics, OperatorConfig settings) {
        this.tables = tables;
        this.datasources = datasources;
        this.metrics = metrics;
        this.interval = settings.sweepInterval().orElse(Duration.ofSeconds(30));
    }

    @Override
    protected UpdateControl<Datasource> run(ResourceID id, Context<Datasource> context) {
        Instant next = Instant.now().plus(interval);
        String namespace = id.getNamespace().orElseThrow();
        List<Expected> expected = new ArrayList<>();
        tables.using(namespace, id.getName()).filter(ManagedTable::isReconciled).forEach(table -> {
            // What stalls a table or a helper, such as a missing privilege or a NULL in a row, need not show in any
            // catalog.
            if (table.reason().state() == Reason.State.STALLED || TableReport.lacksHelper(table.status())) {
                tables.wake(table);
            } else {
                table.catalogDigests().stream()
                        .filter(digest -> digest.datasource().equals(id.getName()))
                        .forEach(digest -> expected.add(new Expected(table, digest)));
            }
        });
        try {
            datasources.in(namespace).get(id.getName()).members().forEach(member -> sweep(member.node(), expected));
        } catch (BlockedException unusable) {
            // The Datasource's own change has woken these tables.
        }
        return at(next);
    }

    private void sweep(Node node, List<Expected> all) {
        long start = System.nanoTime();
        Map<String, List<Expected>> bySchema = all.stream()
                .filter(one -> one.digest().node().equals(node.name()))
                .collect(Collectors.groupingBy(one -> one.digest().schema()));
        bySchema.forEach((schema, expected) -> {
            try {
                Function<String, Catalog> parts = node.read(Scope.all(schema)).byRoot();
                expected.stream().filter(one -> !one.digest().matches(parts)).forEach(one -> tables.wake(one.table()));
            } catch (EngineException failure) {
                // Each table then reads its own part, and reports the failure if that fails too.
                expected.forEach(one -> tables.wake(one.table()));
            }
        });
        if (!bySchema.isEmpty()) {
            metrics.swept(Duration.ofNanos(System.nanoTime() - start));
        }
    }

    @Override
    protected ResourceID manage(Datasource resource) {
        return ResourceID.fromResource(resource);
    }

    @Override
    public boolean isTriggeredBy(Datasource resource, @Nullable Datasource before) {
        return before == null;
    }

    @Override
    protected Bulkheads.Bulkhead bulkhead(ResourceID id) {
        return Bulkheads.UNLIMITED;
    }
}
