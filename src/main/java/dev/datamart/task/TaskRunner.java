package dev.datamart.task;

import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TaskJobs;
import dev.datamart.state.RowTask;
import dev.datamart.state.RowTask.Phase;
import dev.datamart.state.RowTask.Runner;
import dev.datamart.state.TableState;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Keeps one task in the states of its replicas, and has its rows moved by this process or by a Job. Every write checks that the
 * states are as they were read, so a runner that has been replaced stops at its next one. The methods throw {@link BlockedException}.
 */
final class TaskRunner {
    private final TableContext context;
    private List<TableReplica> replicas;
    private RowTask task;

    /** Takes replicas that hold the task, or are about to. */
    TaskRunner(TableContext context, List<TableReplica> replicas, RowTask task) {
        this.context = context;
        this.replicas = replicas;
        this.task = task;
    }

    /**
     * Returns the task of these replicas. A crash can leave their nodes one write apart. A swap that any has begun then goes on,
     * and otherwise the least progress counts.
     */
    static Optional<RowTask> stored(List<TableReplica> replicas) {
        List<RowTask> tasks = replicas.stream()
                .flatMap(replica -> replica.states().stream())
                .flatMap(state -> Stream.ofNullable(state.task()))
                .toList();
        Optional<RowTask> swapping =
                tasks.stream().filter(task -> task.phase() == Phase.SWAPPING).findFirst();
        if (swapping.isEmpty() && tasks.stream().map(RowTask::work).distinct().count() > 1) {
            return tasks.stream()
                    .max(Comparator.comparing((RowTask task) -> task.work() instanceof RowTask.Fill)
                            .thenComparing(RowTask::usesDraft))
                    .map(task -> task.in(Phase.PLANNED));
        }
        return swapping.or(
                () -> tasks.stream().min(Comparator.comparing(RowTask::phase).thenComparingLong(RowTask::done)));
    }

    TableContext context() {
        return context;
    }

    List<TableReplica> replicas() {
        return replicas;
    }

    List<String> names() {
        return replicas.stream().map(TableReplica::name).toList();
    }

    RowTask task() {
        return task;
    }

    /** Records the task in place of any other, and ends the Job of that one. */
    void begin(RowTask next, UnaryOperator<TableState> also) {
        Optional<RowTask> former = stored(replicas);
        record(next, also);
        former.ifPresent(this::deleteJob);
    }

    void record(RowTask next) {
        record(next, state -> state);
    }

    void record(RowTask next, UnaryOperator<TableState> also) {
        update(state -> also.apply(state).withTask(next));
        task = next;
    }

    /** Removes the task, in one write with its result. */
    void end(UnaryOperator<TableState> result) {
        deleteJob(task);
        update(state -> result.apply(state).withTask(null));
    }

    /** Reads the states again, and returns whether they still hold this attempt at the task. */
    boolean reread() {
        replicas = names().stream().map(context::replicaForTask).toList();
        return stored(replicas)
                .filter(now -> now.work().equals(task.work()) && now.runner().equals(task.runner()))
                .isPresent();
    }

    void requireOwn() {
        if (!reread()) {
            throw new BlockedException(
                    Problem.of(Reason.APPLYING, "the row task was replaced by another; this is tried again"));
        }
    }

    /**
     * Follows the task's Job, or starts one if the task is large. Returns true if this process is to move the rows, and false if
     * they have been moved. Throws while a Job is at work, so that no thread waits for it.
     *
     * @param versions about how many are left
     * @param source the table that is read
     * @param others the datasources that the work needs beside those of the replicas
     */
    boolean claim(LongSupplier versions, Entity source, Set<String> others) {
        if (task.phase() != Phase.MOVING) {
            return false;
        }
        String former = task.runner().job();
        Optional<TaskJobs> jobs = context.worker().jobs();
        if (former != null && jobs.isPresent()) {
            follow(jobs.get(), former);
            return false;
        }
        int attempt = task.runner().attempt() + 1;
        Set<String> needed =
                Set.copyOf(Stream.concat(names().stream(), others.stream()).toList());
        if (jobs.isEmpty()
                || !jobs.get().reaches(context.entity(), needed)
                || !jobs.get().takes(versions.getAsLong())) {
            record(task.by(new Runner(null, attempt, true, null)));
            return true;
        }
        String job = jobs.get().reserve(context.entity());
        record(task.by(new Runner(job, attempt, false, null)));
        try {
            jobs.get().start(job, new TaskJobs.Order(context.entity(), names(), source, needed, task.work()));
        } catch (BlockedException refused) {
            record(task.by(new Runner(null, attempt, false, null)));
            throw refused;
        }
        throw running(job);
    }

    /** Returns a sentence for the status. */
    String progress(long done) {
        String names = String.join(", ", names().stream().sorted().toList());
        return task.work() instanceof RowTask.Removal removal
                ? (removal.move() == null ? "Deleting" : removal.movesColdVersions() ? "Moving" : "Cooling")
                        + " old versions of " + names + ": " + done + " so far"
                : "Copying the rows and their history to " + names + ": " + done + " of " + Math.max(task.total(), done)
                        + " rows";
    }

    private void follow(TaskJobs jobs, String job) {
        Optional<TaskJobs.Ending> found =
                jobs.ending(context.entity(), job, task.runner().started());
        // The task is read after the Job, so that one which has ended is judged by its last write.
        reread();
        task = stored(replicas).filter(now -> job.equals(now.runner().job())).orElseThrow(() -> running(job));
        if (task.phase() == Phase.MOVING) {
            TaskJobs.Ending ending = found.orElseThrow(() -> running(job));
            Problem own = task.runner().failure();
            if (!ending.kept()) {
                record(task.by(new Runner(null, task.runner().attempt(), false, null)));
            }
            throw new BlockedException(
                    own == null
                            ? Problem.of(Reason.DATASOURCE_UNAVAILABLE, "the Job " + job + " " + ending.why())
                            : Problem.of(own.reason(), "the Job " + job + " failed: " + own));
        }
    }

    private BlockedException running(String job) {
        return new BlockedException(Problem.of(
                Reason.APPLYING,
                progress(task.done()) + ", in the Job " + job + " (attempt "
                        + task.runner().attempt() + ")"));
    }

    /** A Job that has failed stays for its log. */
    private void deleteJob(RowTask of) {
        String job = of.runner().job();
        if (job != null && of.runner().failure() == null) {
            context.worker().jobs().ifPresent(jobs -> jobs.delete(context.entity(), job));
        }
    }

    private void update(UnaryOperator<TableState> change) {
        context.leader().confirm();
        replicas = replicas.stream().map(replica -> replica.update(change)).toList();
    }
}
