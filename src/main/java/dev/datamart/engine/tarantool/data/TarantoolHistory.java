package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Cutoff;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.engine.tarantool.catalog.SpaceNames;
import dev.datamart.engine.tarantool.client.Call;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.client.Script;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.data.HistoryStore;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** All closed versions are in {@code t_history}, whose index on {@code sys_to} finds them. */
public record TarantoolHistory(ReplicaSets sets, String prefix) implements HistoryStore {
    @Override
    public long count(Entity entity, String coldTable, Cutoff cutoff) {
        return ask("count_closed", request(entity, coldTable, cutoff))
                .mapToLong(JsonNode::asLong)
                .sum();
    }

    @Override
    public OptionalLong newest(Entity entity, String coldTable, Cutoff cutoff) {
        return ask("newest_closed", request(entity, coldTable, cutoff))
                .filter(JsonNode::isNumber)
                .mapToLong(JsonNode::asLong)
                .max();
    }

    /** What is deleted leaves the index, so each batch starts where the last one ended. */
    @Override
    public Batches remove(String coldTable, Cutoff cutoff, Keeper keeper) {
        return (source, destination, limit) -> sets.get(source, shards -> {
            for (TableSpaces spaces : shards.all()) {
                ObjectNode request = request(source.entity(), coldTable, cutoff).put("limit", limit);
                if (!spaces.unfenced(Script.READS, "newest_closed", request).isNumber()) {
                    continue;
                }
                keeper.keep(versions -> request.put(
                        "limit", read(spaces, new RowCodec(source.entity().shape()), request, versions)));
                long deleted = spaces.change("expire", request).asLong();
                if (deleted > 0) {
                    return OptionalLong.of(deleted);
                }
            }
            return OptionalLong.empty();
        });
    }

    /** Streams the first versions in the index, and returns how many. Only a change of the state, which fences out their deletion, lets them change. */
    private static int read(TableSpaces spaces, RowCodec codec, ObjectNode request, Receiver<RowVersion> versions) {
        int limit = request.path("limit").asInt();
        Extent whole = spaces.measure(request.path("space").asText());
        versions.expect(new Extent(Math.min(limit, whole.rows()), whole.largestRow()));
        AtomicInteger given = new AtomicInteger();
        int before;
        do {
            before = given.get();
            Page.unpack(
                    spaces.unfenced(
                            Script.READS, "closed_page", request.deepCopy().put("offset", before)),
                    tuple -> {
                        versions.accept(codec.version(tuple));
                        given.incrementAndGet();
                    });
        } while (given.get() > before && given.get() < limit);
        return given.get();
    }

    private Stream<JsonNode> ask(String question, ObjectNode request) {
        return sets.writable().stream().map(instance -> instance.ask(Script.READS, new Call(question, request)));
    }

    private ObjectNode request(Entity entity, String coldTable, Cutoff cutoff) {
        if (!coldTable.isEmpty()) {
            throw new IllegalArgumentException("Tarantool has no cold tables, so no " + coldTable);
        }
        return Json.object()
                .put("space", new SpaceNames(prefix, entity.schema()).space(TableNames.history(entity.table())))
                .put("from", cutoff.from())
                .put("before", cutoff.before());
    }
}
