package dev.datamart.operator.write;

import static java.util.stream.Collectors.toSet;

import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.WriteOperation;
import dev.datamart.api.spec.WriteOperationSpec.State;
import dev.datamart.api.status.Staging;
import dev.datamart.api.status.WriteOperationStatus;
import dev.datamart.api.status.WriteOperationStatus.Phase;
import dev.datamart.commit.TableHistory;
import dev.datamart.commit.Writes;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Policy;
import dev.datamart.operator.runtime.Bulkheads;
import dev.datamart.operator.runtime.ClusterWriter;
import dev.datamart.operator.runtime.Metrics;
import dev.datamart.operator.runtime.ProgressTimer;
import dev.datamart.operator.runtime.ResourceReconciler;
import dev.datamart.operator.runtime.StatusWriter;
import dev.datamart.operator.table.ManagedTable;
import dev.datamart.operator.table.TableDeleted;
import dev.datamart.operator.table.TableReconciled;
import dev.datamart.operator.table.Tables;
import dev.datamart.replica.TableContext;
import dev.datamart.state.Operation;
import dev.datamart.state.Terms;
import dev.datamart.state.format.ShapeText;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Takes a WriteOperation through its phases. */
@Singleton
@ControllerConfiguration(name = "writeoperation")
final class WriteOperationReconciler extends ResourceReconciler<WriteOperation, WriteReport> {
    private static final int SLOTS = 2;
    private static final Duration RECHECK = Duration.ofSeconds(20);

    private final Tables tables;
    private final WriteTargets targets;
    private final WriteQueue queue;
    private final ClusterWriter cluster;
    private final Metrics metrics;

    WriteOperationReconciler(Tables tables, WriteTargets targets, ClusterWriter cluster, Metrics metrics) {
        this.tables = tables;
        this.targets = targets;
        this.queue = new WriteQueue(targets, this::cached, this::managed);
        this.cluster = cluster;
        this.metrics = metrics;
        metrics.trackWrites(phase ->
                all().filter(write -> write.status().currentPhase() == phase).map(WriteReport::phaseSince));
    }

    @Override
    protected UpdateControl<WriteOperation> run(WriteReport write, Context<WriteOperation> context) {
        WriteOperation resource = context.getPrimaryResource();
        if (targets.isForeign(write)) {
            return at(Instant.now().plus(RECHECK));
        }
        if (write.status().phase() != null && !resource.isMarkedForDeletion()) {
            // This follows the first status, which keeps its place in the queue.
            cluster.label(resource, resource.tableLabels());
        }
        if (write.hasEnded()) {
            return retire(write, context);
        }
        try {
            Long cn = write.status().cn();
            return cn == null ? begin(write, context) : proceed(write, resource, cn);
        } catch (BadBatchException | InvalidSpecException never) {
            write.refused(String.valueOf(never.getMessage()));
            return at(Instant.now());
        } catch (BlockedException blocked) {
            if (resource.isMarkedForDeletion()
                    && (resource.state() != State.COMMIT
                            || targets.existing(write).count() < write.tables().size())) {
                // What it leaves behind is cleared up as an orphan once the table can be reached.
                return resource.hasFinalizer(ClusterWriter.FINALIZER)
                        ? setFinalizer(context, false)
                        : UpdateControl.noUpdate();
            }
            String wayOut = write.isBeforeCommitPoint() && write.status().currentPhase() == Phase.COMMITTING
                    ? ". Nothing is written yet; to give up, delete the operation"
                    : "";
            if (write.waiting(blocked.problem() + wayOut) && write.status().currentPhase() == Phase.COMMITTING) {
                // If it is stuck past its commit point, the table's status must say so.
                targets.existing(write).forEach(tables::wake);
            }
            throw new RetryLater();
        } finally {
            if (write.hasEnded()) {
                write.tables().forEach(this::wakeTableAndOperations);
            }
        }
    }

    private UpdateControl<WriteOperation> begin(WriteReport write, Context<WriteOperation> context) {
        WriteOperation resource = context.getPrimaryResource();
        if (resource.isMarkedForDeletion() || resource.state() == State.ABORT) {
            write.end(GivingUp.reportedIn(resource).orElse(GivingUp.aborted("Aborted before it opened")));
            return at(Instant.now());
        }
        if (resource.state() == State.OPEN && writerHasDied(write, resource)) {
            write.end(silent(resource));
            return at(Instant.now());
        }
        if (resource.state() == State.COMMIT) {
            // In Replace mode, committing the empty batch of a manifest that was applied again would delete every row.
            throw new InvalidSpecException(
                    "spec.state",
                    "it was Commit before the operation opened, so nothing can have been loaded; create it as Open");
        }
        // A timeout that cannot be read fails it before anything is made.
        resource.timeout();
        List<TableContext> contexts =
                write.tables().stream().map(targets::forWriting).toList();
        contexts.forEach(target -> write.target(target.entity()));
        resource.tables().stream()
                .flatMap(table -> targets.forbidden(table).stream())
                .findFirst()
                .ifPresent(why -> {
                    throw new BadBatchException(why);
                });
        Writes writes = targets.writes(contexts);
        String uid = resource.getMetadata().getUid();
        if (targets.existing(write)
                .flatMap(table -> table.unfinished().stream())
                .noneMatch(begun -> begun.uid().equals(uid))) {
            targets.existing(write).forEach(table -> queue.awaitTurn(write, table));
        }
        if (!resource.hasFinalizer(ClusterWriter.FINALIZER)) {
            // It lets a deleted operation end properly. It comes after the wait, as WriteReport.sequence relies on.
            return setFinalizer(context, true);
        }
        Writes.Request request = WriteRequests.opening(resource);
        Optional<Writes.Ending> earlier = resource.commitId().flatMap(writes::committedAs);
        if (earlier.isPresent()) {
            write.repeated(earlier.get());
            return at(Instant.now());
        }
        resource.erasedTables().forEach(table -> targets.recoverFlows(targets.forWriting(table)));
        List<Writes.Opened> opened = writes.openAll(request);
        long cn = opened.get(0).operation().cn();
        List<Terms> terms = WriteRequests.terms(resource);
        List<Staging> staging = new ArrayList<>();
        for (Writes.Opened each : opened) {
            TableHistory history = new TableHistory(contexts.get(staging.size()));
            staging.add(new Staging(
                    each.operation().intake(),
                    each.loadTable(),
                    resource.valuesChecked() ? ShapeText.of(each.shape()) : null,
                    Optional.ofNullable(terms.get(staging.size()).cursor())
                            .map(asked -> history.cursor(asked.name(), cn).value())
                            .orElse(null)));
        }
        write.open(cn, staging);
        write.tables().forEach(this::wakeNext);
        return at(Instant.now());
    }

    private UpdateControl<WriteOperation> proceed(WriteReport write, WriteOperation resource, long cn) {
        Optional<GivingUp> unwanted = reasonToAbort(resource, cn)
                .or(() -> resource.state() == State.OPEN && writerHasDied(write, resource)
                        ? Optional.of(silent(resource))
                        : Optional.empty());
        if (unwanted.isPresent()) {
            abandon(write, cn, unwanted.get());
        } else if (resource.state() == State.COMMIT) {
            commit(write, resource, cn);
        } else {
            write.open(cn, write.staging());
            Instant deadline = deadline(resource.timeout(), cn);
            return at(resource.heartbeatTimeout()
                    .map(write.heartbeat()::nextCheck)
                    .filter(deadline::isAfter)
                    .orElse(deadline));
        }
        targets.existing(write).forEach(targets::warnOfStrayRows);
        return at(Instant.now());
    }

    private boolean writerHasDied(WriteReport write, WriteOperation resource) {
        return resource.heartbeatTimeout()
                .filter(timeout ->
                        write.heartbeat().hasStopped(timeout, beat(resource), () -> beat(cluster.read(resource))))
                .isPresent();
    }

    /** A decision is a sign of life too. */
    private static String beat(WriteOperation resource) {
        return resource.state() + " " + Annotations.value(resource, Annotations.HEARTBEAT);
    }

    private static GivingUp silent(WriteOperation resource) {
        return GivingUp.failed("Its writer has died or is cut off: it sent no heartbeat for "
                + resource.getSpec().heartbeatTimeout());
    }

    private Optional<GivingUp> reasonToAbort(WriteOperation resource, long cn) {
        return resource.tables().stream()
                .flatMap(table -> reasonToAbort(resource, table, cn).stream())
                .findFirst();
    }

    /** The resource is read again, since staging a batch can take long. */
    private Optional<String> lastReasonToAbort(WriteReport write, long cn) {
        Optional<GivingUp> why =
                write.writer().isGone() ? Optional.of(GivingUp.BY_WRITER) : reasonToAbort(write.resource(), cn);
        if (why.isEmpty()) {
            write.reachingCommitPoint();
        }
        return why.map(GivingUp::why);
    }

    private Optional<GivingUp> reasonToAbort(WriteOperation resource, WriteOperation.TableWrite asked, long cn) {
        Optional<EntityResource<?>> table = tables.get(asked.table()).map(ManagedTable::resource);
        if (table.filter(found -> !found.isMarkedForDeletion()).isEmpty()) {
            return Optional.of(GivingUp.aborted("Aborted because " + asked.table() + " was deleted"));
        }
        if (table.get().policy().management() != Policy.Management.FULL) {
            return Optional.of(
                    GivingUp.aborted("Aborted because " + asked.table() + " is no longer under management: Full"));
        }
        if (targets.forbidden(asked).isPresent()) {
            return targets.forbidden(asked).map(why -> GivingUp.aborted("Aborted because " + why));
        }
        if (resource.state() == State.ABORT || resource.isMarkedForDeletion()) {
            return Optional.of(GivingUp.reportedIn(resource).orElse(GivingUp.BY_WRITER));
        }
        if (resource.state() == State.COMMIT) {
            return WriteRequests.incomplete(asked).map(why -> GivingUp.aborted("Aborted because " + why));
        }
        boolean expired = !deadline(resource.timeout(), cn).isAfter(Instant.now());
        return expired
                ? Optional.of(
                        new GivingUp(Metrics.WriteResult.EXPIRED, "Aborted because it stayed open past spec.timeout"))
                : Optional.empty();
    }

    private void commit(WriteReport write, WriteOperation resource, long cn) {
        // This comes first: for as long as the status says Open, no commit can have begun.
        write.committing();
        AtomicReference<String> activity = new AtomicReference<>();
        List<TableContext> contexts = targets.forEnding(write).stream()
                .map(target -> target.reportingTo(doing -> activity.set(
                        write.tables().size() == 1
                                ? doing
                                : target.entity().id().name() + ": " + doing)))
                .toList();
        List<Terms> terms = WriteRequests.terms(resource);
        long start = System.nanoTime();
        Writes.Ending ended;
        try (ProgressTimer unused =
                new ProgressTimer(() -> Optional.ofNullable(activity.get()).ifPresent(write::waiting))) {
            ended = targets.writes(contexts)
                    .commitAll(cn, terms, resource.author(), resource.comment(), () -> lastReasonToAbort(write, cn));
        }
        metrics.committed(Duration.ofNanos(System.nanoTime() - start));
        Optional<Writes.Ending> earlier = resource.commitId()
                .filter(id -> ended.whole().phase() == Operation.Phase.ABORTED)
                .flatMap(targets.writes(contexts)::committedAs);
        earlier.ifPresentOrElse(write::repeated, () -> write.ended(ended));
    }

    private void abandon(WriteReport write, long cn, GivingUp reason) {
        try {
            Writes.Ending ending = targets.writes(targets.forEnding(write)).abandonAll(cn, reason.why());
            if (ending.whole().phase() == Operation.Phase.ABORTED) {
                write.end(reason);
            } else {
                write.ended(ending);
            }
        } catch (BadBatchException tablesGone) {
            write.end(reason);
        } catch (BlockedException blocked) {
            if (!write.isBeforeCommitPoint()) {
                throw blocked;
            }
            // Nothing can commit it any more. Its load tables are dropped once they can be reached.
            write.end(reason);
        }
    }

    private UpdateControl<WriteOperation> retire(WriteReport write, Context<WriteOperation> context) {
        WriteOperation resource = context.getPrimaryResource();
        if (resource.hasFinalizer(ClusterWriter.FINALIZER)) {
            return setFinalizer(context, false);
        }
        ErasureProgress erasure = new ErasureProgress(tables, targets, queue, write);
        if (erasure.isPending()) {
            erasure.report();
            if (erasure.isPending()) {
                // Nothing tells of a table that a person has dropped.
                return at(Instant.now().plus(RECHECK));
            }
        }
        try {
            Instant expiry = write.finishedAt().orElseThrow().plus(resource.ttlAfterFinished());
            if (expiry.isAfter(Instant.now())) {
                return at(expiry);
            }
            cluster.delete(resource);
        } catch (InvalidSpecException badTtl) {
            // It stays, for a person to read.
        }
        return UpdateControl.noUpdate();
    }

    /** Wakes the table's writes, and ends each operation in its bookkeeping that has no running WriteOperation. */
    void onReconciled(@Observes TableReconciled event) {
        ManagedTable table = event.table();
        if (table.id().kind() == EntityKind.MATERIALIZED_VIEW) {
            wakeErasures(table.id().namespace());
            return;
        }
        queue.running(table.id()).filter(write -> write.status().cn() != null).forEach(this::wake);
        wakeNext(table.id());
        for (Operation operation : table.unfinished()) {
            if (queue.running(table.id())
                    .noneMatch(write -> write.resource().getMetadata().getUid().equals(operation.uid()))) {
                try {
                    targets.abandonOrphan(table, operation);
                } catch (BlockedException | BadBatchException notNow) {
                    throw new RetryLater();
                }
            }
        }
    }

    void onDeleted(@Observes TableDeleted event) {
        queue.running(event.table().id()).forEach(this::wake);
        wakeErasures(event.table().id().namespace());
    }

    @Override
    protected void deleted(WriteReport write) {
        queue.remove(write.resource());
        if (!write.hasEnded()) {
            write.tables().forEach(this::wakeTableAndOperations);
        }
    }

    private void wakeTableAndOperations(EntityId table) {
        tables.get(table).ifPresent(tables::wake);
        wakeNext(table);
    }

    private void wakeErasures(String namespace) {
        queue.erasures(namespace)
                .filter(write -> new ErasureProgress(tables, targets, queue, write).isPending())
                .forEach(this::wake);
    }

    private void wakeNext(EntityId table) {
        queue.next(table).ifPresent(this::wake);
    }

    private void wake(WriteReport write) {
        wake(ResourceID.fromResource(write.resource()));
    }

    private static Instant deadline(Duration timeout, long cn) {
        return Instant.EPOCH.plus(cn, ChronoUnit.MICROS).plus(timeout);
    }

    @Override
    public List<EventSource<?, WriteOperation>> prepareEventSources(EventSourceContext<WriteOperation> context) {
        // An indexer is called as a resource enters the cache, whereas its event may come much later.
        context.getPrimaryCache().addIndexer("queue", write -> {
            queue.add(write);
            return List.of();
        });
        return super.prepareEventSources(context);
    }

    @Override
    protected WriteReport manage(WriteOperation resource) {
        return new WriteReport(
                new StatusWriter<>(cluster, resource, this::cached, WriteOperationStatus.EMPTY), metrics);
    }

    @Override
    public boolean isTriggeredBy(WriteOperation resource, @Nullable WriteOperation before) {
        return managed(resource).writer().isNews(resource, before);
    }

    @Override
    protected Bulkheads.Bulkhead bulkhead(WriteReport write) {
        Set<String> datasources = targets.existing(write)
                .flatMap(table -> table.resource().datasourceNames().stream())
                .collect(toSet());
        return write.hasEnded() || datasources.isEmpty()
                ? Bulkheads.UNLIMITED
                : new Bulkheads.Bulkhead("write", write.resource().getMetadata().getNamespace(), datasources, SLOTS);
    }
}
