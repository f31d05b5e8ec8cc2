package dev.datamart.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.datamart.ingest.FeedColumns;
import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One JSON object for each row, in which numbers keep all their digits. */
final class JsonLines extends Lines {
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private final List<byte[]> keys;

    JsonLines(List<Column> columns, OutputStream out) {
        super(columns, out);
        keys = columns.stream()
                .map(column -> ('"' + column.name() + "\":").getBytes(UTF_8))
                .toList();
    }

    @Override
    void line(List<@Nullable Datum> row) {
        List<String> jsonNulls = new ArrayList<>(0);
        for (int i = 0; i < columns.size(); i++) {
            Datum value = row.get(i);
            LogicalType type = columns.get(i).type();
            put(i == 0 ? '{' : ',');
            put(keys.get(i));
            if (value == null) {
                put(NULL);
            } else if (type.kind() == LogicalType.Kind.JSON) {
                // In JSON a line can end only between two tokens.
                String json = value.text(type).replace('\n', ' ').replace('\r', ' ');
                put(json.getBytes(UTF_8));
                if (json.strip().equals("null")) {
                    jsonNulls.add(columns.get(i).name());
                }
            } else if (type.isNumber() || type.array() || type.kind() == LogicalType.Kind.BOOLEAN) {
                put(text(type, value));
            } else {
                put('"');
                put(JsonStringEncoder.getInstance().quoteAsUTF8(value.text(type)));
                put('"');
            }
        }
        if (!jsonNulls.isEmpty()) {
            put(jsonNulls.stream()
                    .collect(joining("\",\"", ",\"" + FeedColumns.JSON_NULLS + "\":[\"", "\"]"))
                    .getBytes(UTF_8));
        }
        put('}');
        put('\n');
    }
}
