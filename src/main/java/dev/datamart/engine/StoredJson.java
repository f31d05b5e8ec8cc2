package dev.datamart.engine;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;

/**
 * The JSON in the bookkeeping. Its names are the components of the records written, which makes them a stored format:
 * a test reads a kept sample of each format version.
 */
final class StoredJson {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .build();

    private StoredJson() {}

    static String write(Record value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("bookkeeping is plain data", e);
        }
    }

    static <T extends Record> T read(String json, Class<T> type, int format, String row) {
        if (format > ClaimRow.FORMAT) {
            throw new EngineException(
                    EngineException.Kind.FENCED,
                    row + " has format " + format + ", and this operator reads up to " + ClaimRow.FORMAT
                            + "; upgrade the operator");
        }
        try {
            return JSON.readValue(json, type);
        } catch (JsonProcessingException e) {
            throw new EngineException(
                    EngineException.Kind.FENCED,
                    row + " is damaged; restore it from a backup, or delete the row and set adopt: true");
        }
    }
}
