package dev.datamart.engine.tarantool;

import dev.datamart.engine.BadBatchException;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Tenure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Chooses the instances that rows are read from and written to. */
record ReplicaSets(List<Instance> instances) {
    /** One for each replica set among the tenure's nodes. The others get its writes by replication. */
    List<Storage> storages(Tenure tenure) {
        Map<String, Storage> bySet = new LinkedHashMap<>();
        for (Instance instance : instances) {
            if (tenure.claims().containsKey(instance.name())) {
                bySet.putIfAbsent(instance.replicaSet(), instance.storage(tenure));
            }
        }
        if (bySet.isEmpty()) {
            throw noneWritable();
        }
        return List.copyOf(bySet.values());
    }

    /** The one that takes all new rows. */
    Storage only(Tenure tenure) {
        List<Storage> all = storages(tenure);
        if (all.size() > 1) {
            throw new BadBatchException("the Tarantool datasource has " + all.size()
                    + " replica sets, and only vshard's routers know which of them holds a bucket; write through a"
                    + " router with management: Schema, or place the table on a single replica set");
        }
        return all.get(0);
    }

    /** One for each replica set, as the last health check found them. No set is left out because it is down. */
    List<Instance> writable() {
        List<Instance> chosen = instances.stream()
                .flatMap(instance -> instance.state().stream())
                .map(Instance.State::replicaSet)
                .distinct()
                .map(set -> instances.stream()
                        .filter(instance -> instance.state()
                                .filter(new Instance.State(set, true)::equals)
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
