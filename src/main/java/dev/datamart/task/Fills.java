package dev.datamart.task;

import dev.datamart.data.Cutoff;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.Reason;
import dev.datamart.replica.FlowRecord;
import dev.datamart.replica.KeptBatches;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableLocks;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableSnapshot;
import dev.datamart.spi.data.Draft;
import dev.datamart.state.CopyRecord;
import dev.datamart.state.RowTask;
import dev.datamart.state.RowTask.Phase;
import dev.datamart.state.TableState;
import dev.datamart.state.WriteState;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Gives the replicas that are to be filled their rows, from the fullest other replica, or else from the table in {@code copyFrom}. */
public final class Fills {
    private final TableContext context;
    private final TaskRunner runner;

    private Fills(TableContext context, List<TableReplica> targets) {
        this.context = context;
        this.runner =
                new TaskRunner(context, targets, TaskRunner.stored(targets).orElseThrow());
    }

    /** Fills one group of replicas that have the same task, from one reading, and returns whether there was any. Throws {@link BlockedException}. */
    public static boolean next(TableContext context) {
        List<TableReplica> unfilled = context.locked(TableSnapshot::forFilling).stream()
                .filter(TableReplica::isUnfilled)
                .toList();
        if (!unfilled.isEmpty()) {
            new Fills(
                            context,
                            unfilled.stream()
                                    .filter(replica -> work(replica).equals(work(unfilled.get(0))))
                                    .toList())
                    .run();
        }
        return !unfilled.isEmpty();
    }

    /** Ends a swap that has begun. The replicas then have the new rows, and their task goes on without a draft. */
    static void swap(TaskRunner runner) {
        RowTask task = runner.task();
        runner.replicas().forEach(replica -> replica.source().run(VersionCopy.draft(replica, task)::replaceRows));
        // The views follow a swap only with the next plan.
        runner.record(
                task.with(new RowTask.Fill(
                                false,
                                task.work(RowTask.Fill.class).orElseThrow().donor()))
                        .in(Phase.VERIFIED),
                state -> state.with(
                        state.ownedObjects(),
                        Objects.requireNonNull(state.applied()).partly(),
                        false));
    }

    private static RowTask.Work work(TableReplica replica) {
        return TaskRunner.stored(List.of(replica)).orElseThrow().work();
    }

    private void run() {
        // Commits go on without an optional datasource, and a table with history can be copied meanwhile.
        CopySource source = chooseSource(!context.entity().kind().keepsHistory()
                || runner.names().stream().anyMatch(context.entity()::requires));
        RowTask.Donor former = fill().donor();
        boolean outdated = former != null && !former.lineage().equals(source.lineage());
        if ((outdated || runner.task().phase() == Phase.PLANNED) && !start(source)) {
            return;
        }
        // A source that must stand still has not done so for a Job, which cannot hold its lock.
        boolean needsLock = outdated && !source.canCatchUp();
        if (runner.claim(
                () -> needsLock ? 0 : runner.task().total(), source.context().entity(), source.datasources())) {
            try (TableLocks.Held unused =
                    source.canCatchUp() ? () -> {} : source.context().lock()) {
                new VersionCopy(runner, source).move();
            }
        }
        if (!fill().drafted()) {
            runner.replicas()
                    .forEach(replica -> replica.run(store -> store.versions().prepareForReaders()));
        }
        try (TableLocks.Held unused = context.lock();
                TableLocks.Held unusedSource = source.context().lock()) {
            CopySource now = chooseSource(true);
            if (now.lineage().equals(source.lineage())) {
                runner.requireOwn();
                finish(now);
            }
        }
    }

    private CopySource chooseSource(boolean betweenOperations) {
        Entity target = runner.replicas().get(0).fence().entity();
        Optional<TableReplica> peer = context.locked(table -> {
            if (betweenOperations && !table.unfinished().isEmpty()) {
                throw new BlockedException(Problem.of(
                        Reason.WAITING_FOR_WRITE,
                        "a datasource will be filled once operation "
                                + table.unfinished().get(0).name() + " has ended"));
            }
            return CopySource.fullest(table.forFilling());
        });
        if (peer.isPresent()) {
            return new CopySource(context, peer.get(), target);
        }
        TableContext other = context.copyFrom()
                .orElseThrow(() -> new BlockedException(Problem.of(
                        Reason.DIVERGED,
                        "no datasource is left to fill the new ones from; list the former one again, or set the annotation"
                                + " schema.datamart.dev/rebuild to one of them to start from what it has")))
                .get();
        try (TableLocks.Held unused = other.lock()) {
            return CopySource.ofOtherTable(other, target);
        }
    }

    /** Empties the targets. Returns false if a plan must first take their readers' access away, or they form other groups now. */
    private boolean start(CopySource source) {
        RowTask former = runner.task();
        if (source.isOtherTable()) {
            new FlowRecord(context).flow(source.donor(), runner.replicas().get(0));
            runner.reread();
        }
        // Only a swap leaves out the versions that a replica has already cooled.
        boolean drafted = former.usesDraft()
                || runner.replicas().stream()
                        .anyMatch(replica -> replica.fence().ownColdTable().isPresent()
                                || !replica.states().stream().allMatch(TableState::isHidden));
        List<TableReplica> inPlace = runner.replicas().stream()
                .filter(replica ->
                        drafted && !replica.source().guard(VersionCopy.draft(replica, former)::canReplaceRows))
                .toList();
        if (!inPlace.isEmpty()
                && inPlace.stream()
                        .anyMatch(replica ->
                                former.usesDraft() || !replica.states().stream().allMatch(TableState::isHidden))) {
            inPlace.forEach(replica -> replica.update(TableState::toFill));
            return false;
        }
        RowTask task = RowTask.planned(new RowTask.Fill(drafted && inPlace.isEmpty(), donor(source)))
                .at(0, source.size());
        runner.begin(task, state -> state);
        for (TableReplica replica : runner.replicas()) {
            // A restored backup can bring back operations that have long ended.
            replica.unfinished()
                    .forEach(stale -> replica.run(store -> store.staging().discard(stale)));
            KeptBatches.discard(replica);
            Draft draft = VersionCopy.draft(replica, task);
            replica.source()
                    .run(
                            task.usesDraft()
                                    ? draft::create
                                    : () -> {
                                        draft.discard();
                                        replica.run(store -> store.versions().clear());
                                    });
        }
        runner.record(task.in(Phase.MOVING));
        return true;
    }

    /** Versions that others wrote can be later than the last commit, so the copy goes up to just before the next one. */
    private RowTask.Donor donor(CopySource source) {
        TableReplica donor = source.donor();
        long upTo = donor.unfinished().stream()
                .findFirst()
                .map(next -> next.cn() - 1)
                .orElse(Math.max(donor.fence().lastCn(), Cutoff.micros(Instant.now())));
        return new RowTask.Donor(
                donor.name(),
                source.lineage(),
                donor.fence().lastCn(),
                upTo,
                source.wantedFrom(context, runner.replicas()));
    }

    /** The caller holds the locks of both tables, so no commit falls between the comparison and the record of how far it went. */
    private void finish(CopySource source) {
        new VersionCopy(runner, source).verify();
        source.log()
                .forEach(page -> runner.replicas()
                        .forEach(replica -> replica.run(store -> store.log().append(page))));
        RowTask.Donor was = Objects.requireNonNull(fill().donor());
        CopyRecord reached = source.reached(was.historyFrom());
        if (fill().drafted()) {
            // At the later of the two cns, a reader that goes by the state finds all of the former rows and all of the
            // new.
            runner.record(
                    runner.task()
                            .with(new RowTask.Fill(
                                    true,
                                    new RowTask.Donor(
                                            was.datasource(),
                                            was.lineage(),
                                            reached.cn(),
                                            was.upTo(),
                                            was.historyFrom())))
                            .in(Phase.SWAPPING),
                    state -> state.isHidden()
                            ? state
                            : state.with(new TableState.Progress(
                                    Math.max(state.visible().lastCn(), reached.cn()),
                                    Math.max(state.visible().historyFrom(), reached.historyFrom()))));
            swap(runner);
        }
        TableReplica donor = source.donor();
        runner.end(state -> state.refilled(reached.cn(), reached.historyFrom())
                .with(
                        source.isOtherTable()
                                ? new WriteState(
                                        List.of(),
                                        reached.cn(),
                                        0,
                                        state.writes().rewrites(),
                                        0,
                                        null,
                                        reached,
                                        state.replication().keeping(null))
                                : new WriteState(
                                        List.of(),
                                        state.writes().lastTaken(),
                                        donor.fence().lastErased(),
                                        state.writes().rewrites(),
                                        0,
                                        null,
                                        donor.states()
                                                .iterator()
                                                .next()
                                                .writes()
                                                .copied(),
                                        state.replication().keeping(null))));
    }

    private RowTask.Fill fill() {
        return runner.task().work(RowTask.Fill.class).orElseThrow();
    }
}
