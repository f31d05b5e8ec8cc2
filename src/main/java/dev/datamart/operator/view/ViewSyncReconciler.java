package dev.datamart.operator.view;

import static java.util.Objects.requireNonNull;

import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.Handled;
import dev.datamart.api.status.SyncState;
import dev.datamart.api.status.ViewUses;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.model.Schedule;
import dev.datamart.model.ViewQuery;
import dev.datamart.operator.runtime.Installation;
import dev.datamart.operator.runtime.Metrics;
import dev.datamart.operator.table.ManagedTable;
import dev.datamart.operator.table.TableDeleted;
import dev.datamart.operator.table.TableFollower;
import dev.datamart.operator.table.TableReconciled;
import dev.datamart.operator.table.TableReport;
import dev.datamart.operator.table.Tables;
import dev.datamart.replica.TableContext;
import dev.datamart.state.ViewWatermark;
import dev.datamart.view.QueryDependencies;
import dev.datamart.view.ViewSync;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Syncs a materialized view when one of its sources has committed, and on its schedule. */
@Singleton
@ControllerConfiguration(name = "viewsync")
final class ViewSyncReconciler extends TableFollower<MaterializedView, ViewSyncReconciler.Syncs> {
    private static final int SLOTS = 2;
    private static final Duration OVERDUE = Duration.ofMinutes(1);

    /** What one view's earlier syncs left to remember. */
    static final class Syncs {
        private Instant lastBegun = Instant.EPOCH;

        /** When the last sync began that ran the query to its end. */
        private Optional<Instant> lastTried = Optional.empty();

        private volatile Optional<Instant> behindSince = Optional.empty();
        /** The state of the sources whose result could not be stored. The query is not run for it again. */
        private Optional<ViewWatermark> failedFor = Optional.empty();
    }

    private final Installation installation;
    private final Metrics metrics;

    ViewSyncReconciler(Tables tables, Installation installation, Metrics metrics) {
        super(tables, SLOTS);
        this.installation = installation;
        this.metrics = metrics;
        metrics.trackLag(() -> all().flatMap(view -> view.memory().behindSince.stream())
                .map(since -> Duration.between(since, Instant.now()))
                .max(Duration::compareTo)
                .orElse(Duration.ZERO));
    }

    @Override
    protected Syncs start(MaterializedView resource) {
        return new Syncs();
    }

    @Override
    protected UpdateControl<MaterializedView> follow(ManagedTable view, Syncs syncs) {
        EntityResource<?> resource = view.resource();
        if (!TableReport.isSynced(resource)) {
            syncs.behindSince = Optional.empty();
            return UpdateControl.noUpdate();
        }
        EntityStatus before = view.status();
        try {
            return sync(view, resource, syncs);
        } catch (BlockedException blocked) {
            Problem problem = blocked.problem();
            if (problem.reason() != Reason.APPLYING) {
                view.writer()
                        .update(status -> SyncReport.told(
                                resource, status, false, problem.reason().label(), problem.toString()));
            }
            if (problem.reason().state() == Reason.State.RECONCILING) {
                throw new RetryLater();
            }
            return UpdateControl.noUpdate();
        } finally {
            if (!Objects.equals(before.sync(), view.status().sync())
                    || !TableReport.syncProblem(resource, before)
                            .equals(TableReport.syncProblem(resource, view.status()))) {
                tables.wake(view);
            }
        }
    }

    private UpdateControl<MaterializedView> sync(ManagedTable view, EntityResource<?> resource, Syncs syncs) {
        TableContext context = tables.forWriting(view, resource);
        ViewQuery query = requireNonNull(context.entity().query());
        ViewSync sync = new ViewSync(
                context, installation.id(), installation.locks(), new DeclaredSiblings(tables, context.entity()));
        QueryDependencies dependencies = sync.inspect();
        EntityStatus before = view.writer()
                .update(status -> status.withSync(SyncReport.inspected(resource, status, query, dependencies)));
        if (!Objects.equals(before.sync(), view.status().sync())) {
            wakeSources(view);
        }

        ViewSync.Standing standing = sync.standing(dependencies);
        String asked = Annotations.value(resource, Annotations.SYNC);
        boolean forced =
                asked != null && !asked.equals(Handled.of(view.status()).sync());
        Optional<Instant> scheduled = scheduled(query, view, syncs);
        boolean ticked = scheduled.filter(time -> !time.isAfter(Instant.now())).isPresent();
        if (standing.isCurrent() && !forced && !ticked) {
            syncs.behindSince = Optional.empty();
            view.writer()
                    .update(status -> SyncReport.reflecting(
                            resource, status, standing.reflected().orElseThrow(), standing.lastErased(), asked));
            return scheduled.map(this::at).orElse(UpdateControl.noUpdate());
        }
        syncs.behindSince = syncs.behindSince.or(() -> Optional.of(Instant.now()));
        if (!forced
                && !ticked
                && syncs.failedFor.equals(Optional.of(standing.wanted()))
                && TableReport.syncProblem(resource, view.status())
                        .filter(known -> known.reason() == Reason.INVALID_SPEC)
                        .isPresent()) {
            return scheduled.map(this::at).orElse(UpdateControl.noUpdate());
        }
        Instant due = syncs.lastBegun.plus(query.syncInterval());
        if (!forced && !standing.owesErasure() && due.isAfter(Instant.now())) {
            return at(due);
        }
        if (view.waitsForWrites()) {
            throw new BlockedException(Problem.of(Reason.APPLYING, "a change of the view's tables goes first"));
        }

        Instant previous = syncs.lastBegun;
        syncs.lastBegun = Instant.now();
        boolean overdue = syncs.behindSince
                .filter(since -> since.plus(OVERDUE).isBefore(Instant.now()))
                .isPresent();
        try {
            ViewSync.Result result = sync.sync(dependencies, standing, forced || ticked, overdue);
            syncs.lastTried = Optional.of(syncs.lastBegun);
            metrics.synced(Duration.between(syncs.lastBegun, Instant.now()), result.fromChanges());
            syncs.behindSince = Optional.empty();
            view.writer().update(status -> SyncReport.synced(resource, status, result, asked));
            tables.wake(view);
            return UpdateControl.noUpdate();
        } catch (BlockedException blocked) {
            if (blocked.problem().reason() == Reason.WAITING_FOR_VIEW) {
                // It syncs as soon as that view has, before the next commit can come between.
                syncs.lastBegun = previous;
                throw blocked;
            }
            metrics.syncFailed();
            if (blocked.problem().reason() == Reason.INVALID_SPEC) {
                syncs.failedFor = Optional.of(standing.wanted());
                syncs.lastTried = Optional.of(syncs.lastBegun);
                view.writer()
                        .update(status -> status.withHandled(Handled.of(status).withSync(asked)));
            }
            throw blocked;
        }
    }

    /** Counted from the last sync, so that any number of missed times come once. */
    private static Optional<Instant> scheduled(ViewQuery query, ManagedTable view, Syncs syncs) {
        Instant last = syncs.lastTried
                .or(() -> Optional.ofNullable(view.status().sync())
                        .map(SyncState::lastSync)
                        .map(Instant::parse))
                .orElse(Instant.EPOCH);
        return Optional.ofNullable(query.schedule()).map(schedule -> Schedule.next(schedule, last));
    }

    void onReconciled(@Observes TableReconciled event) {
        wakeViewsOn(event.table());
    }

    void onDeleted(@Observes TableDeleted event) {
        wakeViewsOn(event.table());
        // A view's sources may have been waiting for it, and no longer need their index for it.
        wakeSources(event.table());
    }

    /** A view whose query is not parsed yet could read any table that it may. */
    private void wakeViewsOn(ManagedTable table) {
        tables.viewsIn(table.id().namespace())
                .filter(view -> {
                    String schema = view.resource().getSpec().schema();
                    return view.id().equals(table.id())
                            || ViewUses.current(view.resource(), view.status())
                                    .map(sync -> sync.sources().stream()
                                            .anyMatch(source -> table.isNamed(schema, source.table())))
                                    .orElseGet(() -> table.resource().isSharedWith(String.valueOf(schema)));
                })
                .forEach(this::wake);
    }

    private void wakeSources(ManagedTable view) {
        Stream.ofNullable(view.status().sync())
                .flatMap(sync -> sync.sources().stream())
                .flatMap(source ->
                        view.resource().toBareEntity().stream().flatMap(entity -> tables.named(entity, source.table())))
                .forEach(tables::wake);
    }
}
