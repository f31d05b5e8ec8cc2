package dev.datamart.engine.tarantool.data;

import dev.datamart.engine.tarantool.TarantoolNode;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.state.FencingToken;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Chooses the instances that rows are read from and written to. */
public record ReplicaSets(List<TarantoolNode> instances, UnaryOperator<TableSpaces> choice) {
    public ReplicaSets(List<TarantoolNode> instances) {
        this(instances, spaces -> spaces);
    }

    /** The same, with the drafts in place of an entity's own spaces. */
    ReplicaSets drafts() {
        return new ReplicaSets(instances, TableSpaces::drafts);
    }

    /** One for each replica set among the fencing token's nodes. The others get its writes by replication. */
    List<TableSpaces> onEachReplicaSet(FencingToken token) {
        Map<String, TableSpaces> bySet = new LinkedHashMap<>();
        for (TarantoolNode instance : instances) {
            if (token.states().containsKey(instance.name())) {
                bySet.putIfAbsent(instance.replicaSet(), choice.apply(instance.tableSpaces(token)));
            }
        }
        if (bySet.isEmpty()) {
            throw noneWritable();
        }
        return List.copyOf(bySet.values());
    }

    /** The single replica set, which takes all new rows. Throws if there are several. */
    TableSpaces only(FencingToken token) {
        List<TableSpaces> all = onEachReplicaSet(token);
        if (all.size() > 1) {
            throw new BadBatchException("the Tarantool datasource has " + all.size()
                    + " replica sets, and only vshard's routers know which of them holds a bucket; write through a"
                    + " router with management: Schema, or place the table on a single replica set");
        }
        return all.get(0);
    }

    /** One for each replica set, as the last health check found them. No set is left out because it is down. */
    List<TarantoolNode> writable() {
        List<TarantoolNode> chosen = instances.stream()
                .flatMap(instance -> instance.state().stream())
                .map(TarantoolNode.State::replicaSet)
                .distinct()
                .map(set -> instances.stream()
                        .filter(instance -> instance.state()
                                .filter(new TarantoolNode.State(set, true)::equals)
                                .isPresent())
                        .findFirst()
                        .orElseThrow(ReplicaSets::noneWritable))
                .toList();
        if (chosen.isEmpty()) {
            throw noneWritable();
        }
        return chosen;
    }

    private static EngineException noneWritable() {
        return new EngineException(EngineException.Kind.UNAVAILABLE, "a replica set has no writable instance");
    }
}
