package dev.datamart.engine.clickhouse.data;

import dev.datamart.data.Cutoff;
import dev.datamart.engine.clickhouse.Abilities;
import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.catalog.Mutations;
import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.error.EngineException;
import dev.datamart.model.Entity;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.state.Fence;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;

/** Removes old versions. ClickHouse has no cold tables. */
public record ClickHouseHistory(Topology topology, Abilities abilities, List<ConnectionPool> nodes)
        implements HistoryStore {
    /** A mutation rewrites every part that it touches, so it takes far more than a rule's batch. */
    private static final int PER_MUTATION = 10_000_000;

    /** Commits wait while a batch is read and kept. */
    private static final int PER_MOVE = 1_000_000;

    @Override
    public long count(Entity entity, String coldTable, Cutoff cutoff) {
        return measure(Shards.reading(topology, abilities, nodes, entity), cutoff, "")
                .count();
    }

    @Override
    public OptionalLong newest(Entity entity, String coldTable, Cutoff cutoff) {
        Found found = measure(Shards.reading(topology, abilities, nodes, entity), cutoff, "");
        return found.count() == 0 ? OptionalLong.empty() : OptionalLong.of(found.newest());
    }

    @Override
    public Batches remove(String coldTable, Cutoff cutoff, Keeper keeper) {
        return new Batches() {
            private Cutoff left = cutoff;

            @Override
            public OptionalLong next(Fence source, Fence destination, int limit) {
                Shards shards = Shards.held(topology, abilities, nodes, source);
                int size = Math.max(limit, keeper.equals(Keeper.NOBODY) ? PER_MUTATION : PER_MOVE);
                Found oldest = measure(shards, left, " ORDER BY sys_to LIMIT " + size);
                if (oldest.count() == 0) {
                    return OptionalLong.empty();
                }
                Cutoff batch = left.notPast(oldest.newest() + 1);
                long count = oldest.count() < size
                        ? oldest.count()
                        : measure(shards, batch, "").count();
                keeper.keep(versions -> {
                    LongAdder given = new LongAdder();
                    ClickHouseVersions.read(shards, " WHERE " + within(batch), "", versions.counted(given));
                    if (given.sum() != count) {
                        throw new EngineException(
                                EngineException.Kind.UNAVAILABLE,
                                "only %d of %d versions were read".formatted(given.sum(), count));
                    }
                });
                delete(shards, batch);
                left = new Cutoff(batch.before(), left.before());
                return OptionalLong.of(count);
            }
        };
    }

    private record Found(long count, long newest) {}

    /** FINAL reads every part, so the index is asked first whether there is anything to find. */
    private static Found measure(Shards shards, Cutoff cutoff, String limit) {
        // Node by node: across shards a LIMIT cancels the remote queries, and that can abort a clickhouse-local.
        String any = "SELECT 1 FROM %s WHERE %s AND sign = 1 LIMIT 1"
                .formatted(shards.local(shards.actual()), within(cutoff));
        if (shards.nodes().stream().allMatch(node -> node.queryLong(any).isEmpty())) {
            return new Found(0, 0);
        }
        List<String> row = shards.firstRow("SELECT count(), max(sys_to) FROM (SELECT sys_to FROM %s FINAL WHERE %s%s)"
                .formatted(shards.all(shards.actual()), within(cutoff), limit));
        return new Found(Long.parseLong(row.get(0)), Long.parseLong(row.get(1)));
    }

    private static void delete(Shards shards, Cutoff cutoff) {
        delete(
                shards,
                "(%1$s, sys_from) IN (SELECT %1$s, sys_from FROM %2$s FINAL WHERE %3$s)"
                        .formatted(shards.key(), shards.local(shards.actual()), within(cutoff)));
    }

    /**
     * A mutation replaces parts one by one, and chooses its rows anew as it goes. So the row that once made a version
     * current goes first: if the rows that closed it went before it, it would be current again.
     */
    static void delete(Shards shards, String versions) {
        for (String rows : List.of(Shards.OPEN + " AND sign = 1 AND ", "")) {
            shards.nodes().forEach(node -> Mutations.refuseWhileAny(node, shards.database(), List.of(shards.actual())));
            shards.changeVersions("ALTER TABLE %s DELETE WHERE %s%s SETTINGS allow_nondeterministic_mutations = 1"
                    .formatted(shards.local(shards.actual()), rows, versions));
            if (shards.topology().replicated()) {
                // The server's own wait would include a replica that has left the cluster but not Keeper.
                shards.nodes().forEach(node -> Mutations.awaitAll(node, shards.database(), shards.actual()));
            }
        }
    }

    private static String within(Cutoff cutoff) {
        return "sys_to >= " + cutoff.from() + " AND sys_to < " + cutoff.before();
    }
}
