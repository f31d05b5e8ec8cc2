package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.model.type.ArrayText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.msgpack.core.MessagePack;
import org.msgpack.core.MessageUnpacker;
import org.msgpack.value.Value;
import org.msgpack.value.ValueFactory;
import org.msgpack.value.ValueType;

/** Some tuples of a space, as {@code tuples.lua} sends them: the names of the fields, and MessagePack. */
final class Page {
    private Page() {}

    static void unpack(JsonNode page, Consumer<Tuple> tuples) {
        Map<String, Integer> positions = new HashMap<>();
        page.path("fields").forEach(name -> positions.put(name.asText(), positions.size()));
        try (MessageUnpacker unpacker =
                MessagePack.newDefaultUnpacker(page.path("tuples").binaryValue())) {
            while (unpacker.hasNext()) {
                int count = unpacker.unpackArrayHeader();
                Value[] fields = new Value[Math.min(count, positions.size())];
                for (int i = 0; i < fields.length; i++) {
                    fields[i] = field(unpacker);
                }
                unpacker.skipValue(count - fields.length);
                tuples.accept(new Tuple(positions, ValueFactory.newArray(fields, true)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An array keeps one element more than any column takes. More could need many times their size as objects. */
    private static Value field(MessageUnpacker unpacker) throws IOException {
        if (!unpacker.getNextFormat().getValueType().isArrayType()) {
            return scalar(unpacker);
        }
        int count = unpacker.unpackArrayHeader();
        Value[] elements = new Value[Math.min(count, ArrayText.MAX_ELEMENTS + 1)];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = scalar(unpacker);
        }
        unpacker.skipValue(count - elements.length);
        return ValueFactory.newArray(elements, true);
    }

    /** No column takes a map or a nested array, so only their kind is kept. */
    private static Value scalar(MessageUnpacker unpacker) throws IOException {
        ValueType type = unpacker.getNextFormat().getValueType();
        if (!type.isArrayType() && !type.isMapType()) {
            return unpacker.unpackValue();
        }
        unpacker.skipValue();
        return type.isArrayType() ? ValueFactory.emptyArray() : ValueFactory.emptyMap();
    }
}
