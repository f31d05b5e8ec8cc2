package dev.datamart.commit;

import dev.datamart.data.Destination;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableReplica;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Operation;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What an erasure needs beyond an ordinary write: it counts the keys that it finds, and reaches beyond the listed datasources. */
record Erasure(Participant participant) {

    private static final String BAD_KEYS =
            "a row has no key, a key does not fit its column, a row lacks sys_op 1, or the load table is gone."
                    + " An erasure's messages quote no key; 'datamart erase' names the line of a bad one";

    /** Runs a step of the staging, and keeps the keys out of its refusal. */
    static <T> T withoutKeys(Operation operation, Supplier<T> step) {
        try {
            return step.get();
        } catch (BadBatchException bad) {
            throw operation.erases() ? new BadBatchException(BAD_KEYS) : bad;
        }
    }

    /** Before the commit point, so that a cold datasource which is down is waited for while nothing is half erased. */
    void check(Operation.Counts counts) {
        if (counts.upserted() > 0 || (counts.loaded() > 0 && counts.deleted() == 0)) {
            throw new BadBatchException("an erasure takes only keys to delete; load each with sys_op 1");
        }
        if (!isOfView() && counts.deleted() > ErasedKeys.LIMIT) {
            throw new BadBatchException("an erasure takes at most " + ErasedKeys.LIMIT + " keys; split them");
        }
        long earlier = participant.targets().get(0).fence().lastErased();
        for (TableReplica holder : coldHolders()) {
            if (holder.fence().lastErased() < earlier) {
                throw new BlockedException(new Problem(
                        holder.name(),
                        Reason.DIVERGED,
                        "its cold tables have not had an earlier erasure; see the table's status"));
            }
        }
    }

    /** Records how many keys there are to erase before the first is deleted, so that a repeat gives the same count. */
    Participant counted() {
        if (isOfView()
                || participant.targets().isEmpty()
                || participant.operation().info().erasure() != null) {
            return participant;
        }
        Participant counted = participant.with(participant
                .operation()
                .with(participant
                        .operation()
                        .info()
                        .with(new ErasureResult(new ErasureTrail(participant).count(), List.of()))));
        counted.record();
        return counted;
    }

    /** Erases beyond the listed datasources, and returns the result with the places that were missed. */
    Optional<ErasureResult> follow() {
        inColdHolders();
        ErasureResult counted = participant.operation().info().erasure();
        return counted == null || participant.targets().isEmpty()
                ? Optional.empty()
                : Optional.of(new ErasureResult(counted.found(), new ErasureTrail(participant).follow()));
    }

    /** A view's erasure follows that of a table, which accounts for all that the view has passed on. */
    private boolean isOfView() {
        return participant.table().entity().kind() == EntityKind.MATERIALIZED_VIEW;
    }

    /** Their last commit stays as it is: such a datasource may once have been listed, and must diverge if it returns. */
    private void inColdHolders() {
        Operation operation = participant.operation();
        for (TableReplica found : coldHolders()) {
            // This fences out a process that had begun this, and a batch that is on its way here.
            TableReplica holder = found.fenceOut();
            if (holder.fence().lastErased() < operation.cn()) {
                withoutKeys(
                        operation,
                        () -> BatchStaging.stageAt(
                                participant.table().context(),
                                participant.targets().get(0),
                                List.of(new Destination<>(holder.name(), () -> holder.erasedKeys(operation.cn()))),
                                operation));
                holder.erasing(keys -> keys.erase(operation, false));
                holder.erasing(keys -> keys.discard(operation));
                holder.update(state -> state.erased(operation.cn()));
            }
        }
    }

    private List<TableReplica> coldHolders() {
        return participant.targets().isEmpty() ? List.of() : participant.table().coldHolders();
    }
}
