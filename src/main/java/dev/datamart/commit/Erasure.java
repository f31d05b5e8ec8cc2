package dev.datamart.commit;

import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableReplicas;
import dev.datamart.state.Operation;
import java.util.List;
import java.util.function.Supplier;

/** What an erasure needs beyond an ordinary write: it also reaches the datasources that hold only cooled history. */
record Erasure(Part part) {

    private static final String BAD_KEYS =
            "a row has no key, a key does not fit its column, a row lacks sys_op 1, or the load table is gone."
                    + " An erasure's messages quote no key; 'datamart erase' names the line of a bad one";

    /** Runs a step of the staging, and keeps the keys out of its refusal. */
    static <T> T discreetly(Operation operation, Supplier<T> step) {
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
        long earlier = part.targets().get(0).token().lastErased();
        for (TableReplica holder : coldHolders()) {
            if (holder.token().lastErased() < earlier) {
                throw new BlockedException(new Problem(
                        holder.name(),
                        Reason.DIVERGED,
                        "its cold tables have not had an earlier erasure; see the table's status"));
            }
        }
    }

    /** Their last commit stays as it is: such a datasource may once have been listed, and must diverge if it returns. */
    void inColdHolders() {
        Operation operation = part.operation();
        for (TableReplica found : coldHolders()) {
            // Marking the state fences out a process that had begun this.
            TableReplica holder = found.update(state -> state);
            if (holder.token().lastErased() < operation.cn()) {
                discreetly(
                        operation,
                        () -> BatchStaging.stage(
                                part.table().context(), part.targets().get(0), List.of(holder), operation));
                holder.run(store -> store.versions().erase(operation, false));
                holder.run(store -> store.staging().discard(operation));
                holder.update(state -> state.erased(operation.cn()));
            }
        }
    }

    private List<TableReplica> coldHolders() {
        List<TableReplica> targets = part.targets();
        return targets.isEmpty()
                ? List.of()
                : TableReplicas.coldBeside(
                        part.table().context(), targets.get(0).owner(), targets);
    }
}
