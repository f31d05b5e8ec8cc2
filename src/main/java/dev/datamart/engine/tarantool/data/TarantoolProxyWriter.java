package dev.datamart.engine.tarantool.data;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.client.Script;
import dev.datamart.error.EngineException;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.state.FencingToken;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Inserts in bounded transactions, so a failure can leave some of the rows. */
public record TarantoolProxyWriter(ReplicaSets sets, FencingToken token, RowCodec codec) implements ProxyWriter {

    @Override
    public Set<String> filledColumns() {
        TableSpaces spaces = sets.only(token);
        ObjectNode request = Json.object().put("space", spaces.ownSpaces().get(0));
        return spaces.unfenced(Script.ROWS, "filled_fields", request)
                .path("fields")
                .valueStream()
                .map(JsonNode::asText)
                .collect(toSet());
    }

    @Override
    public Sink<Row> insert() {
        TableSpaces spaces = sets.only(token);
        return sink((batch, tuples) -> spaces.change("put_rows", batch, tuples), () -> {});
    }

    @Override
    public Sink<Row> check() {
        TableSpaces spaces = sets.only(token);
        ObjectNode request = Json.object()
                .put("checks", spaces.names().space("_datamart_keys_"))
                .put("id", UUID.randomUUID().toString());
        String seen = spaces.change("begin_check", request).asText();
        return sink((batch, tuples) -> spaces.change("check_rows", batch.put("seen", seen), tuples), () -> {
            try {
                spaces.change("drop_space", Json.object().put("space", seen));
            } catch (EngineException unreachable) {
                // The next check drops it.
            }
        });
    }

    private Sink<Row> sink(BiConsumer<ObjectNode, List<ByteBuffer>> send, Runnable closing) {
        return new TupleSink<Row>(token.entity().shape().columns(), codec::proxyFields, send).closing(closing);
    }
}
