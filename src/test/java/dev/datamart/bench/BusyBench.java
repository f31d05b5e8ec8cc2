package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.api.Datasource;
import dev.datamart.api.LogicalTable;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.Sandbox;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** One table's edit, while the operator has much else to do. */
class BusyBench {
    private int edits;

    @AtEachSize
    void editWhileOthersWaitOrWork(Bench bench) {
        Fleet fleet = Fleet.of(bench.size(1000), 1);
        // At this interval a sweep is under way for much of the time.
        try (Stage stage = new Stage("1s");
                Scratch cold = Scratch.empty("adp-cold")) {
            stage.create(fleet);
            double sweeps = stage.metric("datamart_sweep_seconds_count");
            edit(
                    stage,
                    fleet,
                    "through five sweeps of " + fleet.tables() + " tables",
                    () -> stage.metric("datamart_sweep_seconds_count") >= sweeps + 5);

            cooling(stage, cold, bench.size(2_000_000));
            edit(
                    stage,
                    fleet,
                    "while " + bench.size(2_000_000) + " versions cool",
                    () -> stage.metric("datamart_retention_rows_total") == bench.size(2_000_000));

            stage.namespace.datasource("dead", cold.asServer());
            stage.namespace.awaitReason(stage.namespace.resource(Datasource.class, "dead"), Reason.CONVERGED);
            Sandbox.shared().freeze("adp-cold");
            try {
                new Fleet("w", fleet.tables(), 1, "dead").apply(stage.namespace);
                Instant end = Instant.now().plusSeconds(30);
                edit(
                        stage,
                        fleet,
                        "while " + fleet.tables() + " tables wait for a server that has stopped answering",
                        () -> Instant.now().isAfter(end));
                assertThat(Namespace.client()
                                .resources(LogicalTable.class)
                                .inNamespace(stage.namespace.name())
                                .list()
                                .getItems())
                        .filteredOn(table -> table.datasourceNames().contains("dead"))
                        .hasSize(fleet.tables())
                        .flatExtracting(table -> table.getStatus().conditions())
                        .filteredOn(condition -> condition.type().equals("Ready"))
                        .allMatch(ready -> ready.reason().equals(Reason.DATASOURCE_UNAVAILABLE.label()));
            } finally {
                Sandbox.shared().resume("adp-cold");
            }
        }
    }

    private void edit(Stage stage, Fleet fleet, String meanwhile, BooleanSupplier over) {
        Times times = new Times();
        do {
            times.add(fleet.addColumn(stage.namespace, ++edits % fleet.tables(), "c" + edits));
        } while (!over.getAsBoolean());
        System.out.println("add a column " + meanwhile + ": " + times);
    }

    private static void cooling(Stage stage, Scratch cold, int closed) {
        Namespace namespace = stage.namespace;
        namespace.datasource("cold", cold.asServer());
        namespace.apply("""
        kind: LogicalTable
        metadata: {name: sales}
        spec:
          schema: $S
          datasources: [adp]
          primaryKey: [id]
          columns: [{name: id, type: BIGINT}, {name: store, type: INT32}, {name: units, type: INT32},
                    {name: amount, type: 'DECIMAL(12,2)'}, {name: note, type: TEXT}]
          retention: [{datasource: adp, coolAfter: 1d, coolTo: cold, schedule: '0 0 1 1 *'}]
        """);
        namespace.awaitCondition(namespace.table("sales"), "Retention", "Completed", "");
        Sales.fillWithHistory(stage.database, namespace.name(), closed);
        namespace.annotate(namespace.table("sales"), Annotations.RUN_RETENTION, "1");
    }
}
