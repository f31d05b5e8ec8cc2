package dev.datamart.bench;

import dev.datamart.api.Datasource;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.Release;
import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A new cluster, an empty database, and an operator with the chart's defaults that serves one namespace. */
final class Stage implements AutoCloseable {
    static final String OPERATOR = "operator-1";

    final Scratch database = Scratch.empty("adp");
    final Namespace namespace;
    private final Release release;

    Stage(String sweepInterval) {
        Sandbox.shared().replaceCluster();
        namespace = Namespace.unserved();
        release = new Release(namespace.name(), "datamart");
        release.install(
                Release.CHART,
                "{sweepInterval: %s, watch: {namespaces: [%s]}}".formatted(sweepInterval, namespace.name()));
        start();
        namespace.datasource("adp", database.asServer());
        namespace.awaitReason(namespace.resource(Datasource.class, "adp"), Reason.CONVERGED);
    }

    void start() {
        Sandbox.shared().start(OPERATOR, release);
    }

    /** Returns the seconds from the first apply until all are Ready. */
    double create(Fleet fleet) {
        double before = resources("ready");
        return Bench.seconds(() -> {
            fleet.apply(namespace);
            // Asking for one table takes less of the machine than counting all.
            await(() ->
                    namespace.table(fleet.name(fleet.tables() - 1)).require().getStatus() != null
                            && resources("ready") == before + fleet.tables());
        });
    }

    double resources(String state) {
        return metric("datamart_resources{kind=\"LogicalTable\",state=\"" + state);
    }

    double metric(String start) {
        return RunningOperator.metric(OPERATOR, start);
    }

    /** Seldom, since each look takes some of the machine. */
    void await(Callable<Boolean> condition) {
        Namespace.eventually()
                .atMost(Duration.ofMinutes(30))
                .pollInterval(Duration.ofMillis(400))
                .until(condition);
    }

    /** The most that the operator's process has had resident. */
    long peakMegabytes() {
        try (Stream<String> lines =
                Files.lines(Path.of("/proc", Sandbox.shared().server(OPERATOR).extra("pid"), "status"))) {
            return lines.filter(line -> line.startsWith("VmHWM"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024)
                    .sum();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        Sandbox.shared().kill(OPERATOR);
        database.close();
    }
}
