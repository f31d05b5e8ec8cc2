package dev.datamart.operator.write;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.api.WriteOperation;
import dev.datamart.api.status.Staging;
import dev.datamart.api.status.StatusCondition;
import dev.datamart.api.status.Statuses;
import dev.datamart.api.status.TableWriteStatus;
import dev.datamart.api.status.WriteOperationStatus;
import dev.datamart.api.status.WriteOperationStatus.Phase;
import dev.datamart.api.status.WriteTarget;
import dev.datamart.commit.Writes;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.operator.runtime.ClusterWriter;
import dev.datamart.operator.runtime.Conditions;
import dev.datamart.operator.runtime.Metrics;
import dev.datamart.operator.runtime.Metrics.WriteResult;
import dev.datamart.operator.runtime.StatusWriter;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Operation;
import dev.datamart.support.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One WriteOperation, and what its status says. Lists are in the order of its tables. */
final class WriteReport {

    private static final String OPEN = "Open";
    private static final String FINISHED = "Finished";

    private final StatusWriter<WriteOperation, WriteOperationStatus> writer;
    private final Metrics metrics;
    private final List<EntityId> tables;
    private final Map<EntityId, WriteTarget> targets = new ConcurrentHashMap<>();
    private final long firstVersion;
    private final Heartbeat heartbeat = new Heartbeat(Instant::now);

    /** True from when this process begins the commit until it lets it reach its commit point. */
    private volatile boolean preparing;

    private volatile List<Operation> committed = List.of();

    WriteReport(StatusWriter<WriteOperation, WriteOperationStatus> writer, Metrics metrics) {
        this.writer = writer;
        this.metrics = metrics;
        this.tables = writer.resource().tableIds();
        // One that has its finalizer was first in the queue when it got it, which changed its version.
        this.firstVersion =
                writer.resource().hasFinalizer(ClusterWriter.FINALIZER) ? 0 : StatusWriter.version(writer.resource());
        List<TableWriteStatus> known = writer.status().tablesOf(tables);
        for (int i = 0; i < known.size(); i++) {
            WriteTarget target = known.get(i).target();
            if (target != null) {
                targets.put(tables.get(i), target);
            }
        }
    }

    StatusWriter<WriteOperation, WriteOperationStatus> writer() {
        return writer;
    }

    WriteOperation resource() {
        return writer.resource();
    }

    WriteOperationStatus status() {
        return writer.status();
    }

    List<EntityId> tables() {
        return tables;
    }

    /** Returns where the table is, once the write has opened. */
    Optional<WriteTarget> target(EntityId table) {
        return Optional.ofNullable(targets.get(table));
    }

    /** It is written with the next status. */
    void target(Entity table) {
        targets.put(table.id(), WriteTarget.of(table));
    }

    /** Orders the operations that were created in one second. The status keeps it, since each write changes the resource's version. */
    long sequence() {
        return requireNonNullElse(status().sequence(), firstVersion);
    }

    /** Whether that is certain without asking the datasources. */
    boolean isBeforeCommitPoint() {
        return preparing || status().currentPhase() == Phase.OPEN;
    }

    void reachingCommitPoint() {
        preparing = false;
    }

    Heartbeat heartbeat() {
        return heartbeat;
    }

    /** When it entered the phase that it is in, as long as it has not ended. */
    Instant phaseSince() {
        Optional<StatusCondition> open =
                status().currentPhase() == Phase.QUEUED ? Optional.empty() : status().condition(OPEN);
        return Instant.parse(open.map(StatusCondition::lastTransitionTime)
                .orElse(resource().getMetadata().getCreationTimestamp()));
    }

    boolean hasEnded() {
        return status().currentPhase().isFinal();
    }

    Optional<Instant> finishedAt() {
        return status().condition(FINISHED)
                .filter(StatusCondition::holds)
                .map(condition -> Instant.parse(condition.lastTransitionTime()));
    }

    /** Returns whether that is news. */
    boolean waiting(String why) {
        WriteOperationStatus now = status();
        write(now.currentPhase(), why, now.cn(), staging(), Map.of());
        return !status().equals(now);
    }

    /** Returns the load tables while the write is open, and none otherwise. */
    List<Staging> staging() {
        return status().tablesOf(tables).stream()
                .flatMap(table -> Stream.ofNullable(table.staging()))
                .toList();
    }

    void open(long cn, List<Staging> staging) {
        String what = staging.size() == 1
                ? staging.get(0).table() + " on " + staging.get(0).datasource()
                : "the tables that status.tables names";
        write(Phase.OPEN, "Load " + what + ", then set spec.state to Commit", cn, staging, Map.of());
    }

    void committing() {
        if (status().currentPhase() != Phase.COMMITTING) {
            preparing = true;
            write(
                    Phase.COMMITTING,
                    "Checking the batch and applying it on every datasource",
                    status().cn(),
                    List.of(),
                    Map.of());
        }
    }

    void ended(Writes.Ending ending) {
        Operation whole = ending.whole();
        switch (whole.phase()) {
            case COMMITTED -> committed(ending);
            case ABORTED -> {
                if (whole.message().equals(Writes.DRY_RUN)) {
                    endWithoutWriting(
                            Phase.ABORTED,
                            WriteOperationStatus.DRY_RUN,
                            Writes.DRY_RUN + ". Nothing was written",
                            ending);
                } else {
                    end(GivingUp.aborted(whole.message()));
                }
            }
            default -> refused(whole.message() + ". Nothing was written");
        }
    }

    /** Ends it with the cn and the counts of the commit that has its id. */
    void repeated(Writes.Ending earlier) {
        endWithoutWriting(
                Phase.COMMITTED,
                WriteOperationStatus.REPEATED,
                "Commit " + earlier.whole().cn() + " has this id, so nothing was written again",
                earlier);
    }

    private void endWithoutWriting(Phase phase, String reason, String message, Writes.Ending shown) {
        Map<EntityId, Operation.Counts> counts = new HashMap<>();
        tables.forEach(id -> target(id)
                .map(target -> shown.tables().get(target.table()))
                .ifPresent(operation -> counts.put(id, operation.counts())));
        write(phase, reason, message, shown.whole().cn(), List.of(), counts);
        writer.log(false, reason, message);
        writer.event(false, reason, message);
    }

    void end(GivingUp reason) {
        end(reason.result(), reason.why(), reason.why(), Map.of());
    }

    /** Fails it with a message that may name a key, and so stays in the status. */
    void refused(String message) {
        end(WriteResult.FAILED, message, StatusWriter.SEE_STATUS, Map.of());
    }

    /** Replaces the message of a failure from before an erasure, since it may quote one of the keys. */
    void withholdFailureBefore(long erasure) {
        Long cn = status().cn();
        if (status().currentPhase() == Phase.FAILED && cn != null && cn < erasure && !writer.isGone()) {
            write(
                    Phase.FAILED,
                    "Nothing was written. The cause was removed by a later erasure, since it may have quoted a key",
                    cn,
                    List.of(),
                    Map.of());
        }
    }

    void erased(boolean holds, String reason, String message) {
        writer.update(old -> old.withConditions(new Conditions(old.conditions(), old.observedGeneration())
                .set(WriteOperation.ERASED, holds, reason, message)
                .list()));
    }

    private void committed(Writes.Ending ending) {
        Map<EntityId, Operation.Counts> counts = new HashMap<>();
        List<String> sentences = new ArrayList<>();
        for (EntityId id : tables) {
            Optional<Operation> done = target(id)
                    .map(target -> ending.tables().get(target.table()))
                    .filter(operation -> operation.phase() == Operation.Phase.COMMITTED);
            done.ifPresent(operation -> counts.put(id, shown(operation)));
            sentences.add((tables.size() == 1 ? "" : id.name() + ": ")
                    + done.map(operation -> (operation.erases()
                                            ? shown(operation).deleted() + " of "
                                                    + Words.count(
                                                            operation.counts().deleted(), "key") + " found and erased"
                                            : operation.counts().upserted() + " rows upserted and "
                                                    + operation.counts().deleted() + " deleted")
                                    + " on " + String.join(", ", operation.datasources()))
                            .orElse("it was dropped or restored meanwhile"));
        }
        committed = ending.tables().values().stream()
                .filter(operation -> operation.phase() == Operation.Phase.COMMITTED)
                .toList();
        List<String> skipped = names(committed, operation -> operation.info().skipped());
        String message = String.join("; ", sentences)
                + (skipped.isEmpty() ? "" : ". Skipped, and yet to catch up: " + String.join(", ", skipped));
        end(WriteResult.COMMITTED, message, message, counts);
    }

    private static List<String> names(List<Operation> operations, Function<Operation, List<String>> datasources) {
        return operations.stream()
                .map(datasources)
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    /** An erasure has deleted only the keys that it found. */
    private static Operation.Counts shown(Operation operation) {
        ErasureResult erasure = operation.info().erasure();
        return erasure == null
                ? operation.counts()
                : new Operation.Counts(operation.counts().loaded(), 0, erasure.found());
    }

    /** Takes the message for the status, and the one for the event and the log. */
    private void end(WriteResult ending, String message, String published, Map<EntityId, Operation.Counts> counts) {
        // A dry run is there to find faults, so one that does raises no alert.
        WriteResult result = resource().dryRun() ? WriteResult.ABORTED : ending;
        Phase phase = result.phase();
        write(phase, message, status().cn(), List.of(), counts);
        metrics.wrote(result, total(counts).orElse(Operation.Counts.NONE));
        boolean warning = result == WriteResult.FAILED || result == WriteResult.EXPIRED;
        writer.log(
                warning,
                phase.label() + " for "
                        + String.join(", ", tables.stream().map(EntityId::name).toList()),
                published);
        writer.event(warning, phase.label(), published);
    }

    private static Optional<Operation.Counts> total(Map<EntityId, Operation.Counts> counts) {
        return counts.values().stream().reduce(Operation.Counts::plus);
    }

    private void write(
            Phase phase,
            String message,
            @Nullable Long cn,
            List<Staging> staging,
            Map<EntityId, Operation.Counts> counts) {
        write(phase, phase.label(), message, cn, staging, counts);
    }

    /** Takes the reason of the condition Finished. */
    private void write(
            Phase phase,
            String reason,
            String message,
            @Nullable Long cn,
            List<Staging> staging,
            Map<EntityId, Operation.Counts> counts) {
        // The views of an erasure are found by its target.
        boolean keepsTarget = !phase.isFinal() || !resource().erasedTables().isEmpty();
        List<TableWriteStatus> each = new ArrayList<>();
        for (EntityId id : tables) {
            Optional<Operation.Counts> own = Optional.ofNullable(counts.get(id));
            each.add(new TableWriteStatus(
                    id.name(),
                    staging.isEmpty() ? null : staging.get(each.size()),
                    own.map(Operation.Counts::upserted).orElse(null),
                    own.map(Operation.Counts::deleted).orElse(null),
                    keepsTarget ? targets.get(id) : null));
        }
        Optional<TableWriteStatus> only = each.size() == 1 ? Optional.of(each.get(0)) : Optional.empty();
        long generation = resource().getMetadata().getGeneration();
        writer.update(old -> new WriteOperationStatus(
                generation,
                new Conditions(old.conditions(), generation)
                        .set(OPEN, phase == Phase.OPEN, phase.label(), "")
                        .set("Committed", phase == Phase.COMMITTED, phase.label(), "")
                        .set(FINISHED, phase.isFinal(), reason, message)
                        .list(),
                phase.label(),
                Statuses.cut(message, 4000),
                phase == Phase.QUEUED ? sequence() : null,
                cn,
                only.map(TableWriteStatus::staging).orElse(null),
                total(counts).map(Operation.Counts::upserted).orElse(null),
                total(counts).map(Operation.Counts::deleted).orElse(null),
                only.map(TableWriteStatus::target).orElse(null),
                resource().getSpec().tables() == null ? List.of() : each,
                names(committed, Operation::datasources),
                names(committed, operation -> operation.info().skipped())));
    }
}
