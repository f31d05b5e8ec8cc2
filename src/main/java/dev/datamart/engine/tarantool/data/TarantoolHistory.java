package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Cutoff;
import dev.datamart.engine.tarantool.catalog.SpaceNames;
import dev.datamart.engine.tarantool.client.Call;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.client.Script;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.data.HistoryStore;
import java.util.OptionalLong;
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
    public Batches expire(String coldTable, Cutoff cutoff) {
        return (source, destination, limit) -> sets.get(source, shards -> {
            for (TableSpaces spaces : shards.all()) {
                long deleted = spaces.change(
                                "expire",
                                request(source.entity(), coldTable, cutoff).put("limit", limit))
                        .asLong();
                if (deleted > 0) {
                    return OptionalLong.of(deleted);
                }
            }
            return OptionalLong.empty();
        });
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
