package dev.datamart.cli.command;

import dev.datamart.api.EntityResource;
import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.console.CommandException;
import dev.datamart.commit.ErasedKeys;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.error.BlockedException;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Shape;
import dev.datamart.replica.TableReplica;
import dev.datamart.state.CopyRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The keys to erase from one table, which is the one that the user named or a copy of it. */
record Erasing(ClusterTable table, TableReplica replica, List<Row> keys) implements WriteRequest.Rows {

    /**
     * Returns the copies that have the table's key and allow an erasure, each after its own copies. Says why any other is
     * left out; the operator searches those, and names the ones that hold a key.
     */
    List<Erasing> copies(List<EntityResource<?>> declared, Consumer<String> notes) {
        List<Erasing> found = new ArrayList<>();
        collect(new ArrayList<>(declared), found, notes);
        return found;
    }

    Shape shape() {
        return replica.fence().entity().shape();
    }

    @Override
    public WriteRequest.Batch load(WriteRequest.Opened opened) {
        TableReplica intake = opened.intake();
        if (!intake.fence().entity().shape().storesRowsLike(shape())) {
            throw new CommandException("the table's columns have just changed; erase again");
        }
        try (Sink<Row> sink = intake.sink(store -> store.staging().load(opened.cn()))) {
            keys.forEach(sink::accept);
            sink.finish();
        }
        return WriteRequest.Batch.of(keys.size(), null);
    }

    private void collect(List<EntityResource<?>> unseen, List<Erasing> found, Consumer<String> notes) {
        unseen.removeIf(other -> other.id().equals(table.resource().id()));
        for (EntityResource<?> other : unseen.stream().filter(this::mayBeCopy).toList()) {
            try {
                in(other).ifPresent(copy -> {
                    copy.collect(unseen, found, notes);
                    found.add(copy);
                });
            } catch (BlockedException | CommandException | InvalidSpecException refusal) {
                notes.accept(other.id() + " is a copy, and is left out: " + refusal.getMessage());
            }
        }
    }

    private boolean mayBeCopy(EntityResource<?> other) {
        return other.copyFrom().equals(Optional.of(table.resource().id()))
                || replica.states().stream()
                        .flatMap(state -> state.flows().destinations().stream())
                        .anyMatch(place -> other.isNamed(place.schema(), place.table()));
    }

    /** Returns the keys to erase from a copy. Its own bookkeeping must name this table, since a name may be used again. */
    private Optional<Erasing> in(EntityResource<?> other) {
        ClusterTable copy = table.beside(other.getKind() + "/" + other.id().name());
        TableReplica fullest = copy.history().fullest();
        CopyRecord copied = fullest.states().iterator().next().writes().copied();
        if (copied == null || !copied.isOf(table.resource().id())) {
            return Optional.empty();
        }
        if (!Boolean.TRUE.equals(other.getSpec().allowErase())) {
            throw new CommandException("it lacks spec.allowErase: true");
        }
        List<Row> deletes = ErasedKeys.read(shape(), keys::forEach)
                .deletesIn(fullest.fence().entity().shape())
                .orElseThrow(() -> new CommandException("it has another key"));
        return Optional.of(new Erasing(copy, fullest, deletes));
    }
}
