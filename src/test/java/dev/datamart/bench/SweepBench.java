package dev.datamart.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.engine.postgres.RecordedCatalog;
import dev.datamart.testing.Audit;
import dev.datamart.testing.Namespace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;

class SweepBench {
    @AtEachSize
    void sweepAgainstReadingTheCatalogs(Bench bench) {
        Fleet fleet = Fleet.of(bench.size(10_000), bench.size(100));
        Path script = Programs.file(
                "catalogs.sql",
                IntStream.range(0, fleet.schemas())
                        .mapToObj(table -> RecordedCatalog.script(fleet.schema(table)))
                        .collect(joining()));
        try (Stage stage = new Stage("30s")) {
            stage.create(fleet);
            stage.database.settle();
            awaitSweep(stage);
            long writes = Audit.writes();
            double passes = stage.metric("datamart_reconcile_seconds_count");
            bench.compare(
                    "sweep " + fleet.tables() + " tables in " + fleet.schemas() + " schemas",
                    () -> awaitSweep(stage),
                    "psql reading the same",
                    () -> Programs.seconds(stage.database.psql("-A", "-o", "/dev/null", "-f", script.toString())));
            assertThat(Audit.writes()).as("writes to the API server").isEqualTo(writes);
            assertThat(stage.metric("datamart_reconcile_seconds_count"))
                    .as("passes over single tables")
                    .isEqualTo(passes);
        }
    }

    /** By the operator's own clock. */
    private static double awaitSweep(Stage stage) {
        double sweeps = stage.metric("datamart_sweep_seconds_count");
        double seconds = stage.metric("datamart_sweep_seconds_sum");
        Namespace.eventually()
                .pollInterval(Duration.ofSeconds(2))
                .until(() -> stage.metric("datamart_sweep_seconds_count") > sweeps);
        return stage.metric("datamart_sweep_seconds_sum") - seconds;
    }
}
