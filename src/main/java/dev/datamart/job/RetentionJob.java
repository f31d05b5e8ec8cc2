package dev.datamart.job;

import static java.util.Objects.requireNonNull;

import dev.datamart.converge.Holder;
import dev.datamart.converge.Job;
import dev.datamart.converge.Locks;
import dev.datamart.converge.Mandate;
import dev.datamart.converge.Memory;
import dev.datamart.converge.Obstacle;
import dev.datamart.converge.Sources;
import dev.datamart.datasource.Logging;
import dev.datamart.engine.Cutoff;
import dev.datamart.engine.OperationRow;
import dev.datamart.engine.Owner;
import dev.datamart.engine.RunRecord;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.retention.RetentionRun;
import dev.datamart.retention.Tally;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** The Job's process. It runs the order, and keeps its progress in the bookkeeping, where the operator reads it. */
public final class RetentionJob implements Mandate {
    /** How long the table may be busy with a commit or a change before the run gives up. */
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private static final Duration PAUSE = Duration.ofSeconds(1);

    private final Order order;
    private final Job job;
    private volatile boolean terminated;
    private Tally tally = Tally.NONE;
    private Instant progressed = Instant.now();
    private Instant recorded = Instant.now();

    private RetentionJob(Order order, Sources sources) {
        this.order = order;
        this.job = new Job(order.entity(), Requests.NONE, Memory.NONE, sources, List.of(), this);
    }

    public static void main(String[] args) {
        Logging.silenceLibraries();
        Order order = Order.parse(requireNonNull(
                System.getenv(Order.VARIABLE), Order.VARIABLE + " is not set; the operator starts this Job"));
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        try (OrderedSources sources = new OrderedSources(order, System.getenv())) {
            RetentionJob job = new RetentionJob(order, sources);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                job.terminated = true;
                ended.join();
            }));
            ended.complete(job.run());
        } finally {
            ended.complete(false);
        }
        System.exit(ended.join() ? 0 : 1);
    }

    /** No lease tells its writes from an earlier one of its own, so each has another mark. */
    @Override
    public String actor() {
        return Mandate.newActor();
    }

    @Override
    public void confirm() {
        // The operator withdraws an order by deleting the Job, and that ends the run behind its batch.
    }

    private boolean run() {
        String failure = "";
        try {
            patiently(() -> record(false, ""));
            patiently(this::retain);
            failure = terminated ? "it was told to end" : "";
        } catch (Obstacle obstacle) {
            failure = obstacle.problem().toString();
        }
        String why = failure;
        System.out.println(order.id() + ": " + tally.cooled() + " versions cooled and " + tally.deleted() + " deleted"
                + (why.isEmpty() ? "" : "; not finished: " + why));
        try {
            patiently(() -> record(why.isEmpty(), why));
            return why.isEmpty();
        } catch (Obstacle obstacle) {
            System.out.println("The result was not recorded: " + obstacle.problem());
            return false;
        }
    }

    private void retain() {
        Tally before = tally;
        tally = before.plus(new RetentionRun(job, order.rule(), order.installation(), new Locks(), soFar -> {
                    tally = before.plus(soFar);
                    progressed = Instant.now();
                    if (progressed.isAfter(recorded.plus(PAUSE))) {
                        patiently(() -> record(false, ""));
                    }
                    return !terminated;
                })
                .run(order.began()));
    }

    private void record(boolean finished, String failure) {
        RunRecord run = new RunRecord(
                Cutoff.micros(order.began()), tally.cooled(), tally.deleted(), tally.unknownAge(), finished, failure);
        Holder.read(
                        job,
                        new Owner(order.installation(), order.id()),
                        order.rule().datasource())
                .run((rows, tenure) -> rows.log(tenure, OperationRow.of(order.table(), run)));
        recorded = Instant.now();
    }

    /** The operator's commits and changes go first, and no lock of its process makes this one wait for them. */
    private void patiently(Runnable work) {
        while (true) {
            try {
                work.run();
                return;
            } catch (Obstacle obstacle) {
                if (terminated
                        || !Set.of(Reason.LOCK_TIMEOUT, Reason.APPLYING)
                                .contains(obstacle.problem().reason())
                        || Instant.now().isAfter(progressed.plus(PATIENCE))) {
                    throw obstacle;
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }
}
