package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs an operation that takes a scope, whose values travel as one tuple; see {@code scope.lua}. */
record ScopedCall(Shards shards, Shape shape, RowScope scope) {
    List<JsonNode> change(String operation, ObjectNode request) {
        if (scope.isAll()) {
            return shards.change(operation, request);
        }
        List<RowScope.Bound> bounds = scope.bind(shape);
        request.set(
                "comparisons",
                Json.tree(bounds.stream()
                        .map(bound -> bound.comparison().symbol())
                        .toList()));
        List<@Nullable Datum> values = new ArrayList<>();
        bounds.forEach(bound -> values.add(Datum.parse(bound.column().type(), bound.value())));
        List<JsonNode> answers = new ArrayList<>();
        try (TupleSink<List<@Nullable Datum>> sink = new TupleSink<>(
                bounds.stream().map(RowScope.Bound::column).toList(),
                tuple -> tuple,
                (batch, tuples) -> answers.addAll(shards.change(operation, request.setAll(batch), tuples)))) {
            sink.accept(values);
            sink.finish();
        }
        return answers;
    }
}
