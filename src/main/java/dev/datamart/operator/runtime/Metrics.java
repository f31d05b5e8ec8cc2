package dev.datamart.operator.runtime;

import static java.util.Objects.requireNonNull;

import dev.datamart.api.status.DatasourceState;
import dev.datamart.api.status.WriteOperationStatus.Phase;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.retention.RetentionCounts;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.state.Operation;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operator's metrics. Their names are public API, and no label here grows with the number of tables. */
@Singleton
public final class Metrics {
    private static final Duration[] BUCKETS = Stream.of(10, 50, 250, 1_000, 5_000, 30_000, 300_000, 3_600_000)
            .map(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Map<EntityKind, Timer> passes = new EnumMap<>(EntityKind.class);
    private final Map<ResourceID, List<Meter>> datasources = new ConcurrentHashMap<>();
    private volatile Function<ResourceID, Stream<DatasourceState>> stored = datasource -> Stream.empty();
    private final Timer statements;
    private final Timer sweeps;
    private final Timer commits;
    private final Counter failedSyncs;
    private final Counter repairs;
    private final Counter recreations;

    /** How a write operation ended. */
    public enum WriteResult {
        COMMITTED(Phase.COMMITTED),
        ABORTED(Phase.ABORTED),
        /** Aborted at its timeout, which nobody asked for. */
        EXPIRED(Phase.ABORTED),
        FAILED(Phase.FAILED);

        private final Phase phase;

        WriteResult(Phase phase) {
            this.phase = phase;
        }

        public Phase phase() {
            return phase;
        }
    }

    Metrics(MeterRegistry registry) {
        this.registry = registry;
        for (EntityKind kind : EntityKind.values()) {
            passes.put(
                    kind,
                    timer("datamart.reconcile", "Time of one pass over one resource")
                            .tag("kind", kind.label())
                            .register(registry));
        }
        statements = timer("datamart.ddl", "Time of one DDL statement").register(registry);
        sweeps = timer("datamart.sweep", "Time to compare all schemas of one node with what their resources last saw")
                .register(registry);
        commits = timer("datamart.commit", "Time to check a batch and apply it on every datasource")
                .register(registry);
        // Series that exist from the start let an alert see their first increase.
        failedSyncs = Counter.builder("datamart.sync.failures")
                .description("Syncs of materialized views that failed")
                .register(registry);
        Stream.of(true, false).forEach(this::syncs);
        aged(RetentionCounts.NONE, RetentionCounts.NONE);
        Stream.of(true, false).forEach(this::retentionRuns);
        Stream.of(WriteResult.values()).forEach(this::writes);
        wroteRows(Operation.Counts.NONE);
        repairs = Counter.builder("datamart.drift.repairs")
                .description("Passes that undid a change made outside the operator")
                .register(registry);
        recreations = Counter.builder("datamart.recreated")
                .description("Tables and columns that were found missing and came back without their values")
                .register(registry);
    }

    /** Registers the gauges that count tables. The function gives the reason of each table of a kind. */
    public void count(Function<EntityKind, Stream<Reason>> reasons) {
        Function<Reason, Supplier<Number>> having = reason -> () -> Stream.of(EntityKind.values())
                .flatMap(reasons)
                .filter(reason::equals)
                .count();
        for (EntityKind kind : EntityKind.values()) {
            for (Reason.State state : Reason.State.values()) {
                Gauge.builder(
                                "datamart.resources",
                                () -> reasons.apply(kind)
                                        .filter(reason -> reason.state() == state)
                                        .count())
                        .description("Tables and views by state")
                        .tags("kind", kind.label(), "state", state.name().toLowerCase(Locale.ROOT))
                        .register(registry);
            }
        }
        Gauge.builder("datamart.plans.held", having.apply(Reason.AWAITING_APPROVAL))
                .description("Plans that wait for approval")
                .register(registry);
        Gauge.builder("datamart.drifted", having.apply(Reason.DRIFTED))
                .description("Resources whose tables differ and are only reported")
                .register(registry);
    }

    void countLostNamespaces(Supplier<Number> count) {
        Gauge.builder("datamart.namespaces.lost", count)
                .description("Namespaces that are listed to be watched, and cannot be read")
                .register(registry);
    }

    /** Takes what the statuses of all tables say of a datasource. */
    public void measure(Function<ResourceID, Stream<DatasourceState>> states) {
        stored = states;
    }

    public void track(ResourceID datasource, BooleanSupplier up) {
        datasources.computeIfAbsent(
                datasource,
                id -> List.of(
                        gauge(id, "up", "1 when the last health check passed", () -> up.getAsBoolean() ? 1 : 0),
                        gauge(
                                id,
                                "rows",
                                "About how many rows all tables have there",
                                () -> total(id, DatasourceState::rows)),
                        gauge(
                                id,
                                "bytes",
                                "About how much room all tables take there",
                                () -> total(id, DatasourceState::bytes))));
    }

    private long total(ResourceID datasource, Function<DatasourceState, @Nullable Long> size) {
        return stored.apply(datasource)
                .mapToLong(state -> Objects.requireNonNullElse(size.apply(state), 0L))
                .sum();
    }

    /** Prometheus gives the label namespace to the operator's own pod. */
    private Gauge gauge(ResourceID datasource, String name, String description, Supplier<Number> value) {
        return Gauge.builder("datamart.datasource." + name, value)
                .description(description)
                .tags(
                        "datasource_namespace",
                        datasource.getNamespace().orElseThrow(),
                        "datasource",
                        datasource.getName())
                .register(registry);
    }

    public void forget(ResourceID datasource) {
        Stream.ofNullable(datasources.remove(datasource)).flatMap(List::stream).forEach(registry::remove);
    }

    public void ranPass(EntityKind kind, Duration took, Outcome outcome) {
        requireNonNull(passes.get(kind)).record(took);
        repairs.increment(outcome.work().repaired() ? 1 : 0);
        recreations.increment(outcome.work().recreated().size());
    }

    public void ranStatement(Duration took) {
        statements.record(took);
    }

    public void swept(Duration took) {
        sweeps.record(took);
    }

    public void trackLag(Supplier<Duration> longest) {
        Gauge.builder("datamart.view.lag.seconds", () -> longest.get().toMillis() / 1000.0)
                .description("How long the view that is furthest behind has been known to lack a commit")
                .register(registry);
    }

    public void synced(Duration took, boolean fromChanges) {
        syncs(fromChanges).record(took);
    }

    public void syncFailed() {
        failedSyncs.increment();
    }

    private Timer syncs(boolean fromChanges) {
        return timer("datamart.sync", "Time of one sync of a materialized view")
                .tag("mode", fromChanges ? "incremental" : "full")
                .register(registry);
    }

    /** Takes the times at which the operations that are in a phase entered it. */
    public void trackWrites(Function<Phase, Stream<Instant>> since) {
        Stream.of(Phase.values()).filter(phase -> !phase.isFinal()).forEach(phase -> {
            String label = phase.name().toLowerCase(Locale.ROOT);
            Gauge.builder("datamart.unfinished.writes", () -> since.apply(phase).count())
                    .description("Write operations that have not ended")
                    .tag("phase", label)
                    .register(registry);
            Gauge.builder(
                            "datamart.oldest.write.seconds",
                            () -> since.apply(phase)
                                    .min(Instant::compareTo)
                                    .map(oldest -> Duration.between(oldest, Instant.now())
                                                    .toMillis()
                                            / 1000.0)
                                    .orElse(0.0))
                    .description("How long the oldest write operation of a phase has been in it")
                    .tag("phase", label)
                    .register(registry);
        });
    }

    public void committed(Duration took) {
        commits.record(took);
    }

    public void wrote(WriteResult end, Operation.Counts counts) {
        writes(end).increment();
        wroteRows(counts);
    }

    public void ranRetention(boolean completed) {
        retentionRuns(completed).increment();
    }

    /** Counts the rows of one batch, given the run's totals after and before it. */
    public void aged(RetentionCounts now, RetentionCounts before) {
        String description = "Closed versions that retention cooled, deleted, restored or moved";
        counter("datamart.retention.rows", description, "action", "cooled")
                .increment((double) (now.cooled() - before.cooled()));
        counter("datamart.retention.rows", description, "action", "deleted")
                .increment((double) (now.deleted() - before.deleted()));
        counter("datamart.retention.rows", description, "action", "restored")
                .increment((double) (now.restored() - before.restored()));
        counter("datamart.retention.rows", description, "action", "moved")
                .increment((double) (now.moved() - before.moved()));
    }

    private void wroteRows(Operation.Counts counts) {
        String description = "Rows that committed write operations upserted or deleted";
        counter("datamart.written.rows", description, "action", "upserted").increment((double) counts.upserted());
        counter("datamart.written.rows", description, "action", "deleted").increment((double) counts.deleted());
    }

    private Counter writes(WriteResult end) {
        return counter(
                "datamart.writes",
                "Write operations by how they ended",
                "result",
                end.name().toLowerCase(Locale.ROOT));
    }

    private Counter retentionRuns(boolean completed) {
        return counter(
                "datamart.retention.runs", "Attempts at a retention run", "result", completed ? "completed" : "failed");
    }

    private Counter counter(String name, String description, String label, String value) {
        return Counter.builder(name).description(description).tag(label, value).register(registry);
    }

    private static Timer.Builder timer(String name, String description) {
        return Timer.builder(name).description(description).serviceLevelObjectives(BUCKETS);
    }
}
