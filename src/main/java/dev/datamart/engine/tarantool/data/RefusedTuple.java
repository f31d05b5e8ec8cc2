package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.data.Extent;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Shape;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A script's refusal of one tuple, on its way to the caller that knows the shape and so can word the key. */
public final class RefusedTuple extends RuntimeException {
    private final transient JsonNode failure;

    public RefusedTuple(JsonNode failure) {
        this.failure = failure;
    }

    BadBatchException in(Shape shape) {
        List<@Nullable String> key = new ArrayList<>();
        Page.unpack(failure, tuple -> key.addAll(new RowCodec(shape).key(tuple)));
        String problem = failure.path("message").asText();
        return switch (problem) {
            case "TOO_LARGE" ->
                Extent.tooLarge(shape, key, failure.path("bytes").asLong());
            case "TWO_ROWS" -> BadBatchException.twoRows(shape, key);
            case "OUTSIDE_SCOPE" -> BadBatchException.outsideScope(shape, key);
            case "NO_SUCH_KEY" -> BadBatchException.noSuchKey(shape, key);
            case "WOULD_RESET" ->
                BadBatchException.wouldReset(shape, key, failure.path("column").asText());
            case "REQUIRED" ->
                BadBatchException.missing(shape, key, failure.path("column").asText());
            default -> BadBatchException.inRow(shape, key, problem);
        };
    }
}
