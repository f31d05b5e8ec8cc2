package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.testing.Audit;
import dev.datamart.testing.Sandbox;

class RestartBench {
    @AtEachSize
    void restartAgainstCreate(Bench bench) {
        Fleet fleet = Fleet.of(bench.size(10_000), bench.size(100));
        Times creates = new Times();
        Times restarts = new Times();
        long peak = 0;
        for (int round = 0; round < Bench.ROUNDS; round++) {
            try (Stage stage = new Stage("30s")) {
                creates.add(stage.create(fleet));
                peak = Math.max(peak, stage.peakMegabytes());
                Sandbox.shared().stop(Stage.OPERATOR);
                long writes = Audit.writes();
                restarts.add(Bench.seconds(() -> {
                    stage.start();
                    stage.await(() -> stage.metric("datamart_reconcile_seconds_count") >= fleet.tables());
                }));
                stage.await(() -> stage.metric("datamart_sweep_seconds_count") > 0);
                assertThat(stage.metric("datamart_ddl_seconds_count"))
                        .as("statements")
                        .isZero();
                assertThat(Audit.writes()).as("writes to the API server").isEqualTo(writes);
                peak = Math.max(peak, stage.peakMegabytes());
            }
        }
        bench.report("restart and check " + fleet.tables() + " tables", restarts, "creating them", creates);
        System.out.println("the most that the operator had resident: " + peak + " MB");
    }
}
