package dev.datamart.write;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.datamart.converge.Holder;
import dev.datamart.converge.Holders;
import dev.datamart.converge.Job;
import dev.datamart.converge.Locks;
import dev.datamart.converge.Obstacle;
import dev.datamart.converge.Problem;
import dev.datamart.engine.BadBatchException;
import dev.datamart.engine.Operation;
import dev.datamart.engine.OperationRow;
import dev.datamart.engine.Owner;
import dev.datamart.engine.RowStore;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Opens, commits and aborts the writes of one entity. Each call reads the bookkeeping afresh and may be repeated.
 * {@link Obstacle} means "not now": the same call is to be made again later.
 */
public final class Writes {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /**
     * What a writer asks for.
     *
     * @param intake null for the table's first datasource
     */
    public record Request(
            String uid,
            String name,
            Operation.Mode mode,
            @Nullable String intake) {}

    /** An open operation, and the table to load in its intake. */
    public record Opened(Operation operation, String loadTable) {}

    private final Job job;
    private final Owner me;
    private final Locks locks;
    private final Clock clock;

    public Writes(Job job, String installation, Locks locks, Clock clock) {
        this.job = job;
        this.me = new Owner(installation, job.entity().id());
        this.locks = locks;
        this.clock = clock;
    }

    /** Those that have begun and are not cleared up, by cn. */
    public List<Operation> unfinished() {
        return locked(Ledger::unfinished);
    }

    /** Gives the operation that the request already has, if any. Throws {@link BadBatchException} for one that can never open. */
    public Opened open(Request request) {
        return locked(ledger -> {
            Operation operation = ledger.unfinished().stream()
                    .filter(known -> known.uid().equals(request.uid()))
                    .findFirst()
                    .orElseGet(() -> begin(ledger, request));
            if (operation.phase() != Operation.Phase.OPEN) {
                throw new Obstacle(
                        Problem.of(Reason.WAITING_FOR_WRITE, "an earlier attempt at this operation is ending"));
            }
            ledger.record(operation);
            Holder intake = intake(ledger, operation.intake());
            try {
                return new Opened(operation, intake.get((rows, tenure) -> rows.open(tenure, operation)));
            } catch (BadBatchException refused) {
                // Left open, it would hold up every later write and column change.
                new Commit(ledger)
                        .finish(operation.ended(Operation.Phase.FAILED, String.valueOf(refused.getMessage())));
                throw refused;
            }
        });
    }

    /** Returns it committed or failed, or as it ended before. */
    public Operation commit(long cn, @Nullable Long expectedRows) {
        return end(cn, open -> open.committing(expectedRows));
    }

    /** An operation whose commit has been asked for is committed all the same. */
    public Operation abort(long cn, String why) {
        return end(cn, open -> open.ended(Operation.Phase.ABORTED, why));
    }

    /** The datasource whose load table is to be filled, which takes no lock. */
    public Holder intake(Operation operation) {
        return Holder.read(job, me, operation.intake());
    }

    /** The datasources whose staging table has rows that belong to no operation. */
    public List<String> withStrayRows() {
        return locked(ledger -> ledger.holders().stream()
                .filter(holder -> holder.get(RowStore::hasStrayRows))
                .map(Holder::name)
                .toList());
    }

    private Operation end(long cn, UnaryOperator<Operation> decision) {
        return locked(ledger -> {
            Optional<Operation> found = ledger.unfinished().stream()
                    .filter(known -> known.cn() == cn)
                    .findFirst();
            if (found.isEmpty()) {
                return logged(ledger, cn);
            }
            Operation operation =
                    found.get().phase() == Operation.Phase.OPEN ? decision.apply(found.get()) : found.get();
            Optional<Operation> earlier = ledger.unfinished().stream()
                    .filter(other -> other.cn() < cn)
                    .findFirst();
            if (earlier.isPresent() && operation.phase() == Operation.Phase.COMMITTING) {
                ledger.record(operation);
                throw behind(earlier.get());
            }
            return new Commit(ledger).finish(operation);
        });
    }

    private static Operation logged(Ledger ledger, long cn) {
        return ledger.holders().stream()
                .flatMap(holder -> holder.get((rows, tenure) -> rows.logged(tenure, cn)).stream())
                .findFirst()
                .map(OperationRow::toOperation)
                .orElseThrow(() -> new BadBatchException(
                        "the table's bookkeeping does not know operation " + cn + "; load the rows again"));
    }

    private Operation begin(Ledger ledger, Request request) {
        if (ledger.isFilling()) {
            throw Ledger.filling();
        }
        if (job.entity().kind() != EntityKind.SNAPSHOT_TABLE
                && !ledger.unfinished().isEmpty()) {
            throw behind(ledger.unfinished().get(0));
        }
        List<String> datasources = ledger.holders().stream().map(Holder::name).toList();
        String intake = intake(ledger, requireNonNullElse(request.intake(), datasources.get(0)))
                .name();
        return new Operation(
                ledger.nextCn(clock.instant()),
                request.uid(),
                request.name(),
                request.mode(),
                intake,
                datasources,
                Operation.Phase.OPEN,
                null,
                Operation.Counts.NONE,
                "");
    }

    private static Holder intake(Ledger ledger, String name) {
        return ledger.holder(name)
                .orElseThrow(() -> new BadBatchException("spec.intake: the table is not on " + name + "; name one of "
                        + ledger.holders().stream().map(Holder::name).collect(joining(", "))));
    }

    private static Obstacle behind(Operation earlier) {
        return new Obstacle(
                Problem.of(Reason.WAITING_FOR_WRITE, "waiting for operation " + earlier.name() + " to end"));
    }

    private <T> T locked(Function<Ledger, T> work) {
        try (Locks.Held unused = locks.entity(job.entity().id(), PATIENCE)) {
            return work.apply(new Ledger(Holders.read(job, me)));
        }
    }
}
