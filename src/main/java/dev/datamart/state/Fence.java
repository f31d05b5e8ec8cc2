package dev.datamart.state;

import static java.util.Objects.requireNonNull;

import dev.datamart.model.Access;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.TableNames;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The right to move an entity's rows in one datasource, as of one reading of its bookkeeping.
 *
 * @param entity with the shape that is really applied, which may be older than the spec's
 * @param alias the datasource's
 * @param access the entity's and the datasource's together
 * @param states by the name of each writable node
 */
public record Fence(Entity entity, String alias, Access access, SortedMap<String, TableState> states) {
    public Fence {
        states = Collections.unmodifiableSortedMap(new TreeMap<>(states));
    }

    /**
     * Throws unless the node's state is exactly as it was read. Every process writes the state before it changes a column
     * or decides an operation, so a process that was frozen meanwhile stops here.
     */
    public void verify(String node, Optional<TableState> found) {
        TableState expected = requireNonNull(states.get(node), node);
        TableState.requireHeld(Optional.of(expected), found, entity.schema() + "." + entity.table());
        if (!found.equals(Optional.of(expected))) {
            throw TableState.changedMeanwhile();
        }
    }

    /** The declared columns in their {@link AppliedSchema#loadOrder load order}, and then any that only the load table has. */
    public List<Column> loadColumns() {
        List<String> order = requireNonNull(
                        requireNonNull(states.get(states.firstKey())).applied())
                .loadOrder();
        return Stream.concat(order.stream(), entity.shape().columnNames().stream())
                .distinct()
                .map(name -> entity.shape().column(name).orElseThrow())
                .toList();
    }

    /** The last operation that every node has. */
    public long lastCn() {
        return states.values().stream()
                .mapToLong(state -> state.progress().lastCn())
                .min()
                .orElseThrow();
    }

    /** The earliest cn about which every node has every version. */
    public long historyFrom() {
        return states.values().stream()
                .mapToLong(state -> state.progress().historyFrom())
                .max()
                .orElseThrow();
    }

    /** Returns where this datasource's history has gone. A crash can leave the nodes one write apart, and then each claim counts that any makes. */
    public Cooled.Sent sent() {
        return states.values().stream()
                .map(TableState::sent)
                .reduce(Cooled.Sent::and)
                .orElseThrow();
    }

    /** The last erasure that every node has had. */
    public long lastErased() {
        return states.values().stream()
                .mapToLong(state -> state.writes().lastErased())
                .min()
                .orElseThrow();
    }

    /** The last {@link WriteState#lastRewritten rewrite} that any node has had. */
    public long lastRewritten() {
        return states.values().stream()
                .mapToLong(state -> state.writes().lastRewritten())
                .max()
                .orElseThrow();
    }

    /** Those in this datasource, wherever their versions came from. */
    public List<String> coldTables() {
        return states.values().stream()
                .flatMap(state -> state.ownedObjects().objects().stream())
                .filter(name -> TableNames.coldSource(entity.table(), name).isPresent())
                .distinct()
                .toList();
    }

    /** The erasures that have been asked to commit and are not cleared up. */
    public List<Operation> erasing() {
        return WriteState.unfinished(states.values().stream()).stream()
                .filter(operation -> operation.erases() && operation.phase() != Operation.Phase.OPEN)
                .toList();
    }

    /** The cold table, in this datasource, of this datasource's own history, if it has one. */
    public Optional<String> ownColdTable() {
        String name = TableNames.cold(entity.table(), alias);
        boolean everywhere = states.values().stream()
                .allMatch(state -> state.ownedObjects().objects().contains(name));
        return everywhere ? Optional.of(name) : Optional.empty();
    }
}
