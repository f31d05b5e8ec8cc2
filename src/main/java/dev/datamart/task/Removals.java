package dev.datamart.task;

import static dev.datamart.spi.data.HistoryStore.HOT;

import dev.datamart.data.Cutoff;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.replica.ColdPlace;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableLocks;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableSnapshot;
import dev.datamart.replica.WholeHistory;
import dev.datamart.state.RowTask;
import dev.datamart.state.RowTask.Phase;
import dev.datamart.state.RowTask.Removal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Cools, restores or deletes closed versions. The table's lock is held for one batch at a time, so commits and plans get their turn in
 * between. What is done has left the table, so the next attempt finds only the rest. The methods throw {@link BlockedException}.
 */
public final class Removals {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final Duration BETWEEN_RECORDS = Duration.ofSeconds(2);
    private static final int PURGE_BATCH = 50_000;

    private Removals() {}

    /** Deletes all versions that were closed before a cn, where erased keys cannot be told from others. Returns the datasources that it has skipped. */
    public static Map<String, Problem> purge(TableContext context, long cn) {
        // The entity's own tables go first, so that nothing is cooled into a table that is already done.
        TableSnapshot table = context.locked(snapshot -> snapshot);
        List<TableReplica> replicas = table.inStep();
        Supplier<List<List<Object>>> moves = () -> replicas.stream()
                .map(replica -> new WholeHistory(context, context.replica(replica.name())).moves())
                .toList();
        replicas.forEach(replica -> unfinished(context, replica.name())
                .filter(Removal::movesColdVersions)
                .ifPresent(removal -> callOff(context, replica.name(), removal)));
        List<List<Object>> before = moves.get();
        replicas.forEach(replica -> purge(context, replica.name(), HOT, cn));
        Stream.concat(replicas.stream(), table.coldHolders().stream())
                .map(TableReplica::name)
                .distinct()
                .forEach(name -> purgeCold(context, name, cn));
        if (!moves.get().equals(before)) {
            throw new BlockedException(Problem.of(
                    Reason.APPLYING, "cold versions were moved while the history was purged; this is tried again"));
        }
        return table.skipped();
    }

    /** As {@link #purge(TableContext, long)}, for the cold tables in one datasource. */
    public static void purgeCold(TableContext context, String datasource, long cn) {
        context.replica(datasource).fence().coldTables().forEach(table -> purge(context, datasource, table, cn));
    }

    /** Returns the removal that a datasource has not finished. */
    public static Optional<Removal> unfinished(TableContext context, String datasource) {
        return TaskRunner.stored(List.of(context.replica(datasource))).flatMap(task -> task.work(Removal.class));
    }

    /**
     * Removes the versions, going on with a stored task that asks for no more than this. Any other is called off, except a purge, which is finished first.
     *
     * @param goOn hears the task's count after each batch, and may end the task there
     * @return how many versions the task has removed, over all its attempts
     */
    public static long run(TableContext context, String datasource, Removal wanted, LongPredicate goOn) {
        Optional<Removal> earlier = unfinished(context, datasource);
        long done = 0;
        if (earlier.isPresent() && covers(wanted, earlier.get())) {
            done = resume(context, datasource, earlier.get(), goOn);
        } else if (earlier.isPresent() && earlier.get().purge()) {
            resume(context, datasource, earlier.get(), count -> true);
        } else if (earlier.isPresent()) {
            callOff(context, datasource, earlier.get());
        }
        OptionalLong newest = giver(context, datasource, wanted).newest(wanted.coldTable(), wanted.cutoff());
        if (newest.isEmpty() || (done > 0 && !goOn.test(done))) {
            return done;
        }
        long before = done;
        Removal removal = new Removal(
                wanted.coldTable(),
                wanted.cutoff().notPast(newest.getAsLong() + 1),
                wanted.move(),
                wanted.batchSize(),
                wanted.purge());
        return before + resume(context, datasource, removal, count -> goOn.test(before + count));
    }

    /** Returns whether the stored removal takes only versions that the wanted one takes, and to the same place. */
    public static boolean covers(Removal wanted, Removal stored) {
        return wanted.coldTable().equals(stored.coldTable())
                && Objects.equals(wanted.move(), stored.move())
                && wanted.purge() == stored.purge()
                && wanted.cutoff().from() <= stored.cutoff().from()
                && wanted.cutoff().before() >= stored.cutoff().before();
    }

    /** Lets a replica answer about all of the past that is back in its datasource. */
    public static void settle(TableContext context, String datasource) {
        try (TableLocks.Held unused = lock(context)) {
            TableReplica replica = ageable(context, datasource);
            if (TaskRunner.stored(List.of(replica)).isEmpty()) {
                ColdPlace.candidates(replica)
                        .forEach(name -> ColdPlace.find(context, replica, name).ifPresent(ColdPlace::tidy));
                Horizons.settle(context, replica);
            }
        }
    }

    /** Reads a replica whose history may be aged now. */
    public static TableReplica ageable(TableContext context, String datasource) {
        try (TableLocks.Held unused = lock(context)) {
            return RemovalPass.requireAgeable(context.replica(datasource));
        }
    }

    private static void purge(TableContext context, String datasource, String table, long cn) {
        Removal purge = new Removal(table, Cutoff.upTo(cn), null, PURGE_BATCH, true);
        try (TableLocks.Held unused = lock(context)) {
            TableReplica replica = context.replica(datasource);
            if (!replica.isUnfilled()) {
                run(context, datasource, purge, count -> true);
                return;
            }
            // The replica's one task is its fill, so these batches go unrecorded.
            TableReplica marked = table.equals(HOT) || table.equals(replica.coldTable())
                    ? replica
                    : replica.update(Horizons.before(replica, purge));
            RemovalPass pass = new RemovalPass(context, marked, purge);
            while (pass.next(marked, pass.ends()).isPresent()) {
                context.leader().confirm();
            }
        }
    }

    /** Ends the stored task if it is this one. */
    private static void callOff(TableContext context, String datasource, Removal removal) {
        try (TableLocks.Held unused = lock(context)) {
            List<TableReplica> replica = List.of(context.replica(datasource));
            TaskRunner.stored(replica)
                    .filter(task -> task.work().equals(removal))
                    .ifPresent(task -> {
                        TaskRunner runner = new TaskRunner(context, replica, task);
                        if (removal.movesColdVersions()) {
                            // No runner goes on from here, and a crash leaves the task to be called off again.
                            runner.begin(RowTask.planned(removal), state -> state);
                            fenceOut(context, datasource, removal);
                        }
                        runner.end(state -> state);
                    });
        }
    }

    /**
     * Stops a batch of an earlier task that is still in flight. It may have found its versions at its destination, from where this
     * task takes them back, and must not delete them afterwards.
     */
    private static void fenceOut(TableContext context, String datasource, Removal removal) {
        RemovalPass.others(datasource, removal).stream()
                .filter(context.sources()::exists)
                .forEach(name -> context.replica(name).fenceOut());
    }

    private static long resume(TableContext context, String datasource, Removal removal, LongPredicate goOn) {
        TaskRunner runner;
        boolean here;
        try (TableLocks.Held unused = lock(context)) {
            TableReplica replica = Horizons.recorded(
                    context, removal.purge() ? context.replica(datasource) : ageable(context, datasource));
            RowTask.Move move = removal.move();
            if (move != null
                    && !move.coldTable().equals(HOT)
                    && !ageable(context, move.to()).fence().coldTables().contains(move.coldTable())) {
                throw new BlockedException(new Problem(
                        move.to(),
                        Reason.APPLYING,
                        "the cold table " + move.coldTable() + " has not been created yet"));
            }
            RowTask fresh = RowTask.planned(removal).in(Phase.MOVING);
            Optional<RowTask> stored = TaskRunner.stored(List.of(replica))
                    .filter(task -> task.work().equals(removal) && task.phase() != Phase.PLANNED);
            runner = new TaskRunner(context, List.of(replica), stored.orElse(fresh));
            // The horizon is raised before the first version goes. A crash may have done that on only some nodes.
            if (stored.isEmpty() || runner.task().runner().attempt() == 0) {
                Horizons.announce(context, replica, removal);
                runner.begin(fresh, Horizons.before(replica, removal));
                fenceOut(context, datasource, removal);
            }
            // The observer hears of a Job's progress here. A failed Job has none to tell.
            if (runner.task().done() > 0
                    && runner.task().runner().failure() == null
                    && !goOn.test(runner.task().done())) {
                callOff(context, datasource, removal);
                return runner.task().done();
            }
            here = runner.claim(
                    () -> giver(context, datasource, removal).count(removal.coldTable(), removal.cutoff()),
                    context.entity(),
                    RemovalPass.others(datasource, removal));
        }
        long done = here ? move(runner, goOn) : runner.task().done();
        try (TableLocks.Held unused = lock(context)) {
            if (runner.reread()) {
                runner.end(state -> state);
            }
        }
        return done;
    }

    /** Works through the task's batches, and returns its count. */
    static long move(TaskRunner runner, LongPredicate goOn) {
        TableContext context = runner.context();
        Removal removal = runner.task().work(Removal.class).orElseThrow();
        RemovalPass pass = new RemovalPass(context, runner.replicas().get(0), removal);
        boolean inJob = runner.task().runner().job() != null;
        long done = runner.task().done();
        Instant recorded = Instant.now();
        while (true) {
            try (TableLocks.Held unused = lock(context)) {
                OptionalLong rows = next(runner, pass, done);
                done += rows.orElse(0);
                // A write of the state fences out a commit of another process, so the count waits until there is none.
                if (rows.isEmpty()
                        ? inJob
                        : Instant.now().isAfter(recorded.plus(BETWEEN_RECORDS))
                                && runner.replicas().get(0).unfinished().isEmpty()) {
                    runner.record(runner.task().at(done, 0).in(rows.isEmpty() ? Phase.MOVED : Phase.MOVING));
                    recorded = Instant.now();
                }
                if (rows.isEmpty()) {
                    return done;
                }
            }
            if (!goOn.test(done)) {
                return done;
            }
        }
    }

    /**
     * A rewrite takes the place of a removal. Once it has ended, the operator goes on, and a Job leaves that to the operator. After a
     * fill or a purge a move must be begun anew, since the record of it may be gone.
     */
    private static void takeUpAgain(TaskRunner runner, Removal removal) {
        TableReplica replica = runner.replicas().get(0);
        if (runner.task().runner().job() != null
                || TaskRunner.stored(runner.replicas()).isPresent()
                || removal.movesColdVersions()) {
            runner.requireOwn();
        }
        runner.record(runner.task(), Horizons.before(replica, removal));
    }

    private static OptionalLong next(TaskRunner runner, RemovalPass pass, long done) {
        Removal removal = runner.task().work(Removal.class).orElseThrow();
        boolean own = false;
        try {
            RemovalPass.Ends ends = pass.ends();
            if (!runner.reread()) {
                takeUpAgain(runner, removal);
            }
            own = true;
            TableReplica replica = runner.replicas().get(0);
            return pass.next(removal.purge() ? replica : RemovalPass.requireAgeable(replica), ends);
        } catch (BlockedException failure) {
            try {
                if (done > runner.task().done()
                        && (own || runner.reread())
                        && runner.replicas().get(0).unfinished().isEmpty()) {
                    runner.record(runner.task().at(done, 0));
                }
            } catch (BlockedException later) {
                failure.addSuppressed(later);
            }
            throw failure;
        }
    }

    /** Reads the replica that has the table which the versions leave. */
    private static TableReplica giver(TableContext context, String datasource, Removal removal) {
        return context.replica(
                removal.move() == null ? datasource : removal.move().from());
    }

    private static TableLocks.Held lock(TableContext context) {
        return context.worker().locks().entity(context.entity().id(), PATIENCE);
    }
}
