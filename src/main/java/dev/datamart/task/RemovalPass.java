package dev.datamart.task;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.data.Destination;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.state.RowTask;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The batches of one attempt at a removal, with the datasources at its two ends. The methods throw {@link BlockedException}. */
final class RemovalPass {
    /** The replicas that a batch leaves and reaches. Those that are null are the task's own. */
    record Ends(@Nullable TableReplica from, @Nullable TableReplica to) {}

    private final TableContext context;
    private final String own;
    private final RowTask.Removal removal;
    private final HistoryStore.Batches batches;
    private HistoryStore.@Nullable Inlet inlet;
    private TableReplica destination;

    RemovalPass(TableContext context, TableReplica replica, RowTask.Removal removal) {
        this.context = context;
        this.own = replica.name();
        this.removal = removal;
        this.destination = replica;
        RowTask.Move move = removal.move();
        this.batches = move == null
                ? history(own).remove(removal.coldTable(), removal.cutoff(), HistoryStore.Keeper.NOBODY)
                : history(move.from())
                        .moveDirectly(removal.coldTable(), removal.cutoff(), history(move.to()), move.coldTable())
                        .orElseGet(() -> history(move.from())
                                .remove(removal.coldTable(), removal.cutoff(), batch -> keep(move, batch)));
    }

    /** Returns the datasources that a removal touches beside the one that has the task. */
    static Set<String> others(String own, RowTask.Removal removal) {
        return Stream.ofNullable(removal.move())
                .flatMap(move -> Stream.of(move.from(), move.to()))
                .filter(name -> !name.equals(own))
                .collect(Collectors.toSet());
    }

    /** Reads the ends. That comes before the task is read, so that whoever replaces the task afterwards can fence the batch out there. */
    Ends ends() {
        RowTask.Move move = removal.move();
        return move == null ? new Ends(null, null) : new Ends(other(move.from()), other(move.to()));
    }

    OptionalLong next(TableReplica replica, Ends ends) {
        TableReplica source = requireNonNullElse(ends.from(), replica);
        destination = requireNonNullElse(ends.to(), replica);
        for (TableReplica end : List.of(source, destination)) {
            if (!replica.shape().storesRowsLike(end.shape())) {
                throw waiting(end, "the cold table does not have the columns of " + own + " yet");
            }
            if (end.fence().lastErased() < replica.fence().lastErased()) {
                throw waiting(end, "its cold tables have not had the last erasure");
            }
            if (replica.fence().lastErased() < end.fence().lastErased()) {
                throw waiting(replica, "it has not had the last erasure");
            }
        }
        try {
            return source.source().guard(() -> batches.next(source.fence(), destination.fence(), removal.batchSize()));
        } catch (BadBatchException unfit) {
            throw refusal(source, "a version cannot be moved: ", unfit);
        }
    }

    static TableReplica requireAgeable(TableReplica replica) {
        if (replica.isUnfilled()) {
            throw waiting(replica, "the table is being filled");
        }
        // No version may move to a table that the erasure has already been through.
        if (!replica.fence().erasing().isEmpty()) {
            throw waiting(replica, "keys are being erased");
        }
        return replica;
    }

    private void keep(RowTask.Move move, Consumer<Receiver<RowVersion>> batch) {
        TableReplica target = destination;
        Destination<RowVersion> end = new Destination<RowVersion>(
                        target.name(), () -> target.guarded(() -> open(target, move.coldTable())))
                .refusing(unfit -> refusal(target, "it cannot hold a version, which stays where it is: ", unfit));
        try (Transfer<RowVersion> transfer = new Transfer<>("", List.of(end), sentence -> {})) {
            batch.accept(transfer);
            transfer.finish();
        }
    }

    private Sink<RowVersion> open(TableReplica target, String table) {
        if (table.equals(HistoryStore.HOT)) {
            return target.source().engine().table(target.fence()).versions().merge();
        }
        if (inlet == null) {
            inlet = history(target.name()).cold(table).orElseThrow().inlet();
        }
        return inlet.open(target.fence());
    }

    private @Nullable TableReplica other(String name) {
        return name.equals(own) ? null : requireAgeable(context.replica(name));
    }

    private HistoryStore history(String datasource) {
        return context.sources().get(datasource).engine().history();
    }

    private static BlockedException refusal(TableReplica replica, String why, BadBatchException unfit) {
        return new BlockedException(
                new Problem(replica.name(), Reason.UNSUPPORTED_CHANGE, why + unfit.getMessage()), unfit);
    }

    private static BlockedException waiting(TableReplica replica, String why) {
        return new BlockedException(new Problem(replica.name(), Reason.APPLYING, why));
    }
}
