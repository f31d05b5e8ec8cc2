package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Block;
import dev.datamart.data.Sink;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessagePacker;

/** Sends rows in calls of a bounded size, each of which is one transaction. */
final class TupleSink<T> implements Sink<T> {
    private static final int BATCH = 3000;
    private static final int BATCH_BYTES = 256 * 1024;

    private final List<Column> fields;
    private final Function<T, List<@Nullable Datum>> values;
    private final BiConsumer<ObjectNode, List<ByteBuffer>> send;
    private final Block block = new Block();
    private final MessagePacker packer = MessagePack.newDefaultPacker(block);
    private final ObjectNode request = Json.object();
    private final ArrayNode sizes = request.putArray("sizes");
    private Runnable closing = () -> {};

    /** Takes a row's canonical value for each field. */
    TupleSink(
            List<Column> fields,
            Function<T, List<@Nullable Datum>> values,
            BiConsumer<ObjectNode, List<ByteBuffer>> send) {
        this.fields = fields;
        this.values = values;
        this.send = send;
        request.set("fields", Json.tree(fields.stream().map(Column::name).toList()));
    }

    /** What to do last, whether or not the rows were finished. */
    TupleSink<T> closing(Runnable last) {
        Runnable earlier = closing;
        closing = () -> {
            earlier.run();
            last.run();
        };
        return this;
    }

    @Override
    public void accept(T row) {
        List<@Nullable Datum> tuple = values.apply(row);
        int start = block.size();
        try {
            packer.packArrayHeader(fields.size());
            for (int i = 0; i < fields.size(); i++) {
                Datum value = tuple.get(i);
                if (value == null || value == Datum.Omitted.VALUE) {
                    packer.packNil();
                } else {
                    Cells.pack(fields.get(i), value, packer, block);
                }
            }
            packer.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        sizes.add(block.size() - start);
        if (sizes.size() == BATCH || block.size() >= BATCH_BYTES) {
            flush();
        }
    }

    @Override
    public void finish() {
        flush();
    }

    @Override
    public void close() {
        closing.run();
    }

    private void flush() {
        send.accept(request, block.take());
        sizes.removeAll();
    }
}
