package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.CnRange;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.error.EngineException;
import dev.datamart.model.RowScope;
import dev.datamart.spi.data.StagedBatch;
import dev.datamart.spi.data.VersionStore;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.state.format.TableStateRow;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The versions in {@code t_actual} and {@code t_history}, which a commit changes in one transaction where it can. */
public record TarantoolVersions(ReplicaSets sets, Fence fence, RowCodec codec) implements VersionStore {

    @Override
    public void apply(List<StagedBatch> batches) {
        apply(batches, List.of());
    }

    /** Holds the buckets for one table after another, and then gives each replica set its share of all tables in one call. */
    private void apply(List<StagedBatch> rest, List<List<Share>> tables) {
        if (!rest.isEmpty()) {
            StagedBatch batch = rest.get(0);
            sets.run(
                    batch.fence(),
                    shards -> apply(
                            rest.subList(1, rest.size()),
                            Stream.concat(
                                            tables.stream(),
                                            Stream.of(shares(shards, batch.operation(), batch.isAppliedAnywhere())))
                                    .toList()));
            return;
        }
        for (int set = 0; set < tables.get(0).size(); set++) {
            ObjectNode request = Json.object();
            for (List<Share> shares : tables) {
                request.withArray("tables")
                        .add(shares.get(set).spaces().asPart(shares.get(set).request()));
            }
            tables.get(0).get(set).spaces().change("apply", request);
        }
    }

    @Override
    public void erase(Operation operation, boolean hot) {
        if (hot) {
            sets.run(
                    fence,
                    shards -> shares(shards, operation, new StagedBatch(fence, operation).isAppliedAnywhere())
                            .forEach(share -> share.spaces().change("erase", share.request())));
        }
    }

    @Override
    public void findStaged(Operation operation, boolean hot, Consumer<RowValues> rows) {
        if (hot) {
            sets.run(
                    fence,
                    shards ->
                            new StagedRows(shards.whole(), fence.entity().shape(), operation.cn()).findVersions(rows));
        }
    }

    /** One replica set's staged rows of a table. The request says how many there must be. */
    private record Share(TableSpaces spaces, ObjectNode request) {}

    /**
     * A new master may lack the last writes of its replica set, so this runs until every set has recorded the commit.
     *
     * @param recorded whether one has, whose staged rows may then be gone
     */
    private static List<Share> shares(Shards shards, Operation operation, boolean recorded) {
        long expected = operation.counts().upserted() + operation.counts().deleted();
        ObjectNode request = shards.first().spacesOf(operation.cn()).request();
        if (!shards.isSharded()) {
            return List.of(new Share(shards.first(), request.put("count", expected)));
        }
        List<Long> counts = shards.whole().change("count_staged", request).stream()
                .map(JsonNode::asLong)
                .toList();
        long found = counts.stream().mapToLong(Long::longValue).sum();
        if (found != expected && !recorded) {
            throw new EngineException(
                    EngineException.Kind.REJECTED,
                    "the staged rows are gone, in whole or in part: the replica sets have %d of %d; restore them, or rebuild this datasource"
                            .formatted(found, expected));
        }
        return IntStream.range(0, counts.size())
                .mapToObj(i -> new Share(shards.all().get(i), request.deepCopy().put("count", counts.get(i))))
                .toList();
    }

    @Override
    public void scan(Receiver<RowVersion> versions) {
        scan(CnRange.ALL, 0, versions);
    }

    /** There is no snapshot. A reading from the start can repeat a version that is closed meanwhile, and any other lets no commit cross it. */
    @Override
    public void scan(CnRange range, long skip, Receiver<RowVersion> versions) {
        AtomicLong seen = new AtomicLong();
        Consumer<RowVersion> wanted = version -> {
            if (range.touches(version) && seen.incrementAndGet() > skip) {
                versions.accept(version);
            }
        };
        sets.run(fence, shards -> {
            List<TableSpaces> all = shards.whole().all();
            versions.expect(all.stream()
                    .flatMap(spaces -> spaces.ownSpaces().stream().map(spaces::measure))
                    .reduce(Extent::plus)
                    .orElseThrow());
            if (range.isFromTheStart() || !fence.entity().kind().keepsHistory()) {
                all.forEach(spaces -> spaces.ownSpaces()
                        .forEach(space -> spaces.read(space, tuple -> wanted.accept(codec.version(tuple)))));
            } else {
                all.forEach(this::requireNoCommit);
                new ChangeReader(all, codec).readVersions(range, wanted);
                all.forEach(this::requireNoCommit);
            }
        });
    }

    /** There is no snapshot, and a commit moves versions from one space to the other, so none may cross the reading. */
    @Override
    public void changes(long after, long upTo, Consumer<RowChange> changes) {
        sets.run(fence, shards -> {
            List<TableSpaces> all = shards.whole().all();
            all.forEach(this::requireNoCommit);
            new ChangeReader(all, codec).read(after, upTo, changes);
            all.forEach(this::requireNoCommit);
        });
    }

    private void requireNoCommit(TableSpaces spaces) {
        boolean quiet = spaces.row(TableStateRow.TABLE, fence.entity().table())
                .map(row -> Json.toRow(row).toState())
                .filter(state -> state.progress().lastCn() == fence.lastCn())
                .filter(state -> state.writes().unfinished().stream()
                        .noneMatch(operation ->
                                operation.phase() == Operation.Phase.APPLYING && operation.cn() > fence.lastCn()))
                .isPresent();
        if (!quiet) {
            throw new EngineException(
                    EngineException.Kind.LOCK_TIMEOUT, "the table was written while its changes were read; try again");
        }
    }

    @Override
    public Sink<RowVersion> merge() {
        return sink(true);
    }

    @Override
    public Sink<RowVersion> append() {
        return sink(false);
    }

    @Override
    public void clear() {
        sets.run(fence, shards -> shards.writable().change("clear", Json.object()));
    }

    private Sink<RowVersion> sink(boolean merges) {
        return sets.sink(
                fence,
                shards -> new TupleSink<>(
                        codec.versionFields(),
                        codec::fields,
                        (batch, tuples) -> shards.change("put_versions", batch.put("merges", merges), tuples)));
    }

    @Override
    public long currentRows(RowScope scope) {
        return sets.get(
                fence,
                shards -> new ScopedCall(shards.whole(), fence.entity().shape(), scope)
                        .change("count_current", Json.object()).stream()
                                .mapToLong(JsonNode::asLong)
                                .sum());
    }
}
