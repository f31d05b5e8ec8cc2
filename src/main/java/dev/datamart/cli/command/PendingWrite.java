package dev.datamart.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.WriteOperation;
import dev.datamart.api.status.Staging;
import dev.datamart.api.status.StatusCondition;
import dev.datamart.api.status.TableWriteStatus;
import dev.datamart.api.status.WriteOperationStatus;
import dev.datamart.api.status.WriteOperationStatus.Phase;
import dev.datamart.api.validation.Limits;
import dev.datamart.cli.cluster.ClusterOptions;
import dev.datamart.cli.command.WriteRequest.Batch;
import dev.datamart.cli.command.WriteRequest.Target;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Deadline;
import dev.datamart.cli.console.Progress;
import dev.datamart.cli.console.Shutdown;
import dev.datamart.error.BlockedException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The WriteOperation of one command. Until its commit has been asked for, it sends a heartbeat, closing it aborts it, and a failure or a signal makes it fail. */
final class PendingWrite implements AutoCloseable {
    private static final int TOO_MANY_REQUESTS = 429;
    private static final int MAX_TABLE_IN_NAME = 40;

    /** Every operation waits for a moment, which is not worth a line. */
    private static final Duration QUIET_PERIOD = Duration.ofSeconds(2);

    private static final Duration HEARTBEAT = Duration.ofSeconds(5);

    private enum Stage {
        /** There is nothing to abort, or to warn of. */
        IDLE,
        UNDECIDED,
        COMMITTING
    }

    private final ClusterOptions cluster;
    private final WriteRequest request;
    private final List<Target> targets;
    private final EntityResource<?> table;
    private final Deadline deadline;
    private final Progress progress;
    private final String name;
    private final Resource<WriteOperation> resource;
    private final Shutdown shutdown;
    private final List<Batch> loaded = new ArrayList<>();
    private final Timer heartbeat = new Timer("heartbeat", true);
    private @Nullable WriteOperationStatus repeated;
    private volatile Stage stage = Stage.IDLE;

    PendingWrite(ClusterOptions cluster, WriteRequest request, Deadline deadline, Progress progress) {
        this.cluster = cluster;
        this.request = request;
        this.targets = request.targets();
        this.table = request.firstTable();
        this.deadline = deadline;
        this.progress = progress;
        // Not generateName: a request that is sent again would then make a second operation, which nobody ends.
        String stem = table.id().name().replace('.', '-');
        this.name = StringUtils.left(stem, MAX_TABLE_IN_NAME) + "-" + request.verb() + "-"
                + UUID.randomUUID().toString().substring(0, 8);
        this.resource = cluster.client()
                .resources(WriteOperation.class)
                .inNamespace(table.id().namespace())
                .withName(name);
        this.shutdown = new Shutdown(() -> abortOrWarn("it was ended by a signal"));
    }

    /** Opens the operation, and loads the rows of each table. It reads none if an earlier commit has the id. */
    PendingWrite load() {
        reportingFailure(this::openAndLoad);
        return this;
    }

    /** Leaves a failed operation for a command that gave up before it could open one. */
    void fail(RuntimeException failure) {
        cluster.client().resource(operation(reason(failure))).create();
    }

    private void reportingFailure(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException failure) {
            abortOrWarn(reason(failure));
            throw failure;
        }
    }

    private static String reason(RuntimeException failure) {
        return StringUtils.abbreviateMiddle(CommandException.withoutValues(failure), "...", Limits.COMMENT);
    }

    private void startHeartbeat() {
        TimerTask beat = new TimerTask() {
            @Override
            public void run() {
                try {
                    if (stage == Stage.UNDECIDED) {
                        patch("{\"metadata\": {\"annotations\": {\"%s\": \"%s\"}}}"
                                .formatted(Annotations.HEARTBEAT, Instant.now()));
                    }
                } catch (KubernetesClientException missed) {
                    // The next one may get through. If none does, the operation fails, and the load is told so.
                }
            }
        };
        heartbeat.schedule(beat, HEARTBEAT.toMillis(), HEARTBEAT.toMillis());
    }

    private void openAndLoad() {
        create(operation(null));
        startHeartbeat();
        targets.forEach(target -> target.table().connectAhead(target.intake()));
        WriteOperationStatus opened = await(status -> status.currentPhase() == Phase.OPEN);
        if (opened.currentPhase().isFinal()) {
            repeated = opened;
            return;
        }
        for (Target target : targets) {
            Staging staging = requireNonNull(tables(opened).get(loaded.size()).staging());
            try {
                loaded.add(target.rows()
                        .load(new WriteRequest.Opened(
                                target.table().intake(staging),
                                requireNonNull(opened.cn()),
                                staging.cursor(),
                                this::requireOpen)));
            } catch (BlockedException blocked) {
                // If the operation has ended, report that, not the failed write to its dropped load table.
                requireOpen();
                throw blocked;
            }
        }
    }

    private List<TableWriteStatus> tables(WriteOperationStatus status) {
        return status.tablesOf(targets.stream().map(Target::id).toList());
    }

    private WriteOperation operation(@Nullable String failure) {
        return request.resource(name, deadline, cluster.user(), failure);
    }

    /** Throws if someone else has ended it. */
    private void requireOpen() {
        poll().filter(status -> status.currentPhase().isFinal()).ifPresent(status -> {
            throw ended(status);
        });
    }

    List<LoadReport> commit() {
        if (repeated != null) {
            return reports(repeated);
        }
        requireOpen();
        reportingFailure(this::askToCommit);
        progress.show(request.dryRun() ? "Checking" : "Committing");
        WriteOperationStatus status;
        try {
            status = await(ending -> ending.finishedAs(WriteOperationStatus.DRY_RUN));
        } catch (CommandException failed) {
            String message = String.valueOf(failed.getMessage());
            throw loaded.stream()
                    .flatMap(batch -> Stream.ofNullable(batch.limitReason()))
                    .findFirst()
                    .filter(reason -> message.contains("--max-deleted"))
                    .map(reason -> new CommandException(message + ". The limit is 0 because " + reason, failed))
                    .orElse(failed);
        }
        return reports(status);
    }

    private List<LoadReport> reports(WriteOperationStatus status) {
        return IntStream.range(0, targets.size())
                .mapToObj(i -> LoadReport.ended(
                        targets.get(i).id(),
                        name,
                        loaded.isEmpty() ? Loader.Loaded.NOTHING : loaded.get(i).loaded(),
                        status,
                        tables(status).get(i)))
                .toList();
    }

    /** Waits until a committed erasure has reached every place. Throws if a place that may hold the keys needs a person. */
    void awaitErased() {
        for (Instant began = Instant.now(); ; pause(began)) {
            Optional<StatusCondition> erased = poll().flatMap(status -> status.condition(WriteOperation.ERASED));
            if (erased.filter(StatusCondition::holds).isPresent()) {
                return;
            }
            String state = erased.map(StatusCondition::message).orElse("Views and copies are yet to be checked");
            if (erased.filter(condition -> Set.of(WriteOperation.VIEW_STOPPED, WriteOperation.OUT_OF_REACH)
                            .contains(condition.reason()))
                    .isPresent()) {
                throw new CommandException("the erasure is not complete. " + state
                        + ". docs/tasks/erase.md tells how to clear each place; see the condition Erased of WriteOperation "
                        + name);
            }
            deadline.check("the keys were gone from the table. " + state);
            progress.show(state);
        }
    }

    @Override
    public void close() {
        abortOrWarn(null);
        heartbeat.cancel();
        shutdown.close();
    }

    private synchronized void create(WriteOperation operation) {
        refuseAfterSignal();
        stage = Stage.UNDECIDED;
        try {
            cluster.client().resource(operation).create();
        } catch (KubernetesClientException failure) {
            stage = isTransient(failure) || failure.getCode() == HttpURLConnection.HTTP_CONFLICT ? stage : Stage.IDLE;
            throw failure;
        }
    }

    private synchronized void askToCommit() {
        refuseAfterSignal();
        patch(request.commit(loaded));
        stage = Stage.COMMITTING;
    }

    private static void refuseAfterSignal() {
        if (Shutdown.hasBegun()) {
            throw new CommandException("interrupted");
        }
    }

    private synchronized void abortOrWarn(@Nullable String failure) {
        String see = "; see 'kubectl get writeoperation " + name + " -n "
                + table.id().namespace() + "'";
        if (stage == Stage.COMMITTING && !request.dryRun()) {
            progress.say("The commit was asked for and goes on, so do not load the file again yet" + see);
        } else if (stage == Stage.UNDECIDED) {
            try {
                ObjectNode change = JsonNodeFactory.instance.objectNode();
                change.putObject("spec").put("state", "Abort").put("failure", failure);
                patch(change.toString());
                progress.say("Aborted WriteOperation " + name + "; nothing was written.");
            } catch (KubernetesClientException refused) {
                progress.say("The operation could not be aborted: " + cluster.explain(refused) + see);
            }
        }
        stage = Stage.IDLE;
    }

    private void patch(String json) {
        resource.patch(PatchContext.of(PatchType.JSON_MERGE), json);
    }

    /** Waits for a status that is wanted, or that says Committed. Throws for any other ending. */
    private WriteOperationStatus await(Predicate<WriteOperationStatus> wanted) {
        String said = "";
        for (Instant began = Instant.now(); ; pause(began)) {
            Optional<WriteOperationStatus> seen = poll();
            Phase phase = seen.map(WriteOperationStatus::currentPhase).orElse(Phase.QUEUED);
            if (phase == Phase.COMMITTED || seen.filter(wanted).isPresent()) {
                if (phase.isFinal()) {
                    markIdle();
                }
                return seen.orElseThrow();
            }
            if (phase.isFinal()) {
                throw ended(seen.orElseThrow());
            }
            String state =
                    seen.map(PendingWrite::describe).orElse("in an unknown state: the API server does not answer");
            if (!state.equals(said) && Instant.now().isAfter(began.plus(QUIET_PERIOD))) {
                progress.say("WriteOperation " + name + " is " + state);
                said = state;
            }
            deadline.check("the operation was " + state);
        }
    }

    /** A fiftieth of the wait so far: its end is seen at once, and a long one costs a request a second. */
    private static void pause(Instant began) {
        long waited = Duration.between(began, Instant.now()).toMillis();
        Deadline.pause(Duration.ofMillis(Math.max(20, Math.min(1000, waited / 50))));
    }

    private static String describe(WriteOperationStatus status) {
        return status.currentPhase().label() + ": "
                + (status.currentPhase() == Phase.OPEN
                        ? "the operator has yet to take up the commit"
                        : requireNonNullElse(status.message(), "no operator has seen it yet"));
    }

    /** Reads the status. Returns empty while the API server is unreachable, so that a long load survives an outage. */
    private Optional<WriteOperationStatus> poll() {
        WriteOperation found;
        try {
            found = resource.get();
        } catch (KubernetesClientException failure) {
            if (isTransient(failure)) {
                return Optional.empty();
            }
            throw failure;
        }
        if (found == null) {
            throw new CommandException("WriteOperation " + name + " was deleted"
                    + (markIdle() == Stage.COMMITTING
                            ? " after its commit was asked for; look at the table to see how it ended"
                            : "; nothing was written"));
        }
        return Optional.of(requireNonNullElse(found.getStatus(), WriteOperationStatus.EMPTY));
    }

    private static boolean isTransient(KubernetesClientException failure) {
        int code = failure.getCode();
        return code <= 0 || code == TOO_MANY_REQUESTS || code >= HttpURLConnection.HTTP_INTERNAL_ERROR;
    }

    private CommandException ended(WriteOperationStatus status) {
        markIdle();
        return new CommandException("WriteOperation " + name + " is " + describe(status));
    }

    /** Returns the previous stage. */
    private synchronized Stage markIdle() {
        Stage before = stage;
        stage = Stage.IDLE;
        return before;
    }
}
