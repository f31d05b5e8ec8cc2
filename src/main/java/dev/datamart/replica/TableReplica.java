package dev.datamart.replica;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Destination;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.error.BlockedException;
import dev.datamart.model.Entity;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.spi.data.KeyEraser;
import dev.datamart.spi.data.TableStore;
import dev.datamart.spi.schema.Session;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.state.Owner;
import dev.datamart.state.TableState;
import dev.datamart.state.WriteState;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A table's copy in one datasource, with its state on each node. */
public record TableReplica(ConnectedDatasource source, Fence fence, LeaderGuard leader) {

    /** Reads nothing, so it can only fill a load table, which needs no fence. Takes the entity as it is applied. */
    public static TableReplica forLoading(ConnectedDatasource source, Entity entity, Owner owner) {
        source.requireHealthy();
        SortedMap<String, TableState> states = new TreeMap<>();
        source.members().forEach(member -> states.put(member.node().name(), TableState.first(entity.table(), owner)));
        return new TableReplica(
                source, new Fence(entity, source.alias(), entity.access(), states), LeaderGuard.unelected());
    }

    public String name() {
        return source.name();
    }

    public Collection<TableState> states() {
        return fence.states().values();
    }

    public Owner owner() {
        return states().iterator().next().owner();
    }

    public AppliedSchema applied() {
        return requireNonNull(states().iterator().next().applied());
    }

    /** Returns the columns that it really has. */
    public Shape shape() {
        return fence.entity().shape();
    }

    /** Returns the operations that it has not cleared up, by cn. */
    public List<Operation> unfinished() {
        return WriteState.unfinished(states().stream());
    }

    /** Whether it is still to be filled from another datasource. */
    public boolean isUnfilled() {
        return states().stream().anyMatch(TableState::isUnfilled);
    }

    /** Returns the name of the cold tables that hold its history, in whichever datasource. */
    public String coldTable() {
        return TableNames.cold(fence.entity().table(), fence.alias());
    }

    /** As {@link HistoryStore#newest}. */
    public OptionalLong newest(String table, Cutoff cutoff) {
        return cutoff.takesNothing()
                ? OptionalLong.empty()
                : source.guard(() -> source.engine().history().newest(fence.entity(), table, cutoff));
    }

    public long count(String table, Cutoff cutoff) {
        return source.guard(() -> source.engine().history().count(fence.entity(), table, cutoff));
    }

    /** Runs work on its rows, turning a server's failure into an {@link BlockedException} that names the datasource. */
    public <T> T get(Function<TableStore, T> work) {
        return source.guard(() -> work.apply(source.engine().table(fence)));
    }

    public void run(Consumer<TableStore> work) {
        source.run(() -> work.accept(source.engine().table(fence)));
    }

    /** As {@link #run}, for an erasure that reaches it from outside its commit. */
    public void erasing(Consumer<KeyEraser> work) {
        source.run(() -> work.accept(source.engine().eraser(fence)));
    }

    /** Returns a sink for the keys of such an erasure. */
    public Sink<Row> erasedKeys(long cn) {
        return guarded(() -> source.engine().eraser(fence).stage(cn));
    }

    /** This datasource as one end of a transfer. */
    public <T> Destination<T> destination(Function<TableStore, Sink<T>> open) {
        return new Destination<>(name(), () -> sink(open), refused -> refused, source::run);
    }

    /** A sink whose failures name this datasource, whichever one's reader is feeding it. */
    public <T> Sink<T> sink(Function<TableStore, Sink<T>> open) {
        return guarded(() -> open.apply(source.engine().table(fence)));
    }

    /** As {@link #sink}, for one that is not among the table's stores. */
    public <T> Sink<T> guarded(Supplier<Sink<T>> open) {
        Sink<T> sink = source.guard(open);
        return new Sink<>() {
            @Override
            public void accept(T row) {
                source.runOnThisThread(() -> sink.accept(row));
            }

            @Override
            public void finish() {
                source.runOnThisThread(() -> sink.finish());
            }

            @Override
            public void close() {
                sink.close();
            }
        };
    }

    /** Changes the state on each node and marks it as ours, if it is still as it was read or already as it should become. */
    public TableReplica update(UnaryOperator<TableState> change) {
        return update(change, leader.actor());
    }

    /** Writes the state so that no earlier reading of it is valid, whoever wrote it last. */
    public TableReplica fenceOut() {
        return update(state -> state, LeaderGuard.newActor());
    }

    private TableReplica update(UnaryOperator<TableState> change, String actor) {
        Entity entity = fence.entity();
        SortedMap<String, TableState> states = new TreeMap<>();
        for (ConnectedDatasource.Member member : source.members()) {
            String node = member.node().name();
            TableState before = requireNonNull(fence.states().get(node));
            TableState after = change.apply(before).by(actor);
            states.put(node, after);
            if (!after.equals(before)) {
                source.run(() -> {
                    try (Session session = member.node().lock(entity.schema(), entity.table())) {
                        Optional<TableState> found = session.state(entity.table());
                        if (!found.equals(Optional.of(after))) {
                            fence.verify(node, found);
                            session.record(after);
                            session.commit();
                        }
                    }
                });
            }
        }
        return new TableReplica(source, new Fence(entity, fence.alias(), fence.access(), states), leader);
    }
}
