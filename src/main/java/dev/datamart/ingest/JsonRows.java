package dev.datamart.ingest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.datamart.model.Column;
import dev.datamart.model.type.LogicalType;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows of JSON Lines, or of one JSON array of objects. */
final class JsonRows implements Rows {
    private static final JsonFactory JSON = new JsonFactory();

    private final JsonParser parser;
    private final RowLayout layout;
    private final Cells values;
    private long line = 1;

    JsonRows(Reader text, RowLayout layout, FileOptions options) throws IOException {
        this.parser = JSON.createParser(text);
        this.layout = layout;
        this.values = new Cells(options, false, () -> line);
    }

    @Override
    public Optional<List<@Nullable String>> next() throws IOException {
        try {
            JsonToken token = parser.nextToken();
            while (token == JsonToken.END_ARRAY
                    || (token == JsonToken.START_ARRAY
                            && parser.getParsingContext().getParent().inRoot())) {
                token = parser.nextToken();
            }
            if (token == null) {
                return Optional.empty();
            }
            line = parser.currentTokenLocation().getLineNr();
            if (token != JsonToken.START_OBJECT) {
                throw new BadInputException(line, "a row must be a JSON object, with the columns' names as its keys");
            }
            return Optional.of(row());
        } catch (JsonProcessingException e) {
            // Inside a row, the parser may notice a missing brace only on the next line.
            throw new BadInputException(
                    parser.getParsingContext().inObject()
                            ? line
                            : parser.currentLocation().getLineNr(),
                    JsonSyntax.describe(e),
                    e);
        }
    }

    @Override
    public long line() {
        return line;
    }

    private List<@Nullable String> row() throws IOException {
        @Nullable String[] row = new String[layout.columns().size()];
        boolean[] given = new boolean[row.length];
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            int position = layout.markGiven(name, given, line);
            JsonToken token = parser.nextToken();
            if (position == RowLayout.UNUSED) {
                parser.skipChildren();
            } else {
                Column column = layout.columns().get(position);
                String text = token.isStructStart() || column.type().kind() == LogicalType.Kind.JSON
                        ? asJson()
                        : parser.getText();
                row[position] = layout.cell(line, column, () -> value(token, text, column.type()));
            }
        }
        layout.fillDefaults(row, given, line);
        return Arrays.asList(row);
    }

    private Optional<String> value(JsonToken token, String text, LogicalType type) {
        if (token == JsonToken.VALUE_NULL || (text.isBlank() && type.kind() != LogicalType.Kind.VARCHAR)) {
            return Optional.empty();
        }
        if (token.isStructStart()
                && type.kind() != LogicalType.Kind.JSON
                && !(type.array() && token == JsonToken.START_ARRAY)) {
            throw new IllegalArgumentException(
                    (token == JsonToken.START_ARRAY ? "an array fits only an array or" : "an object fits only")
                            + " a JSON column, and this one is " + type);
        }
        return Optional.of(
                token.isNumeric() && type.isNumber()
                        ? Numbers.ofPlain(type, text, text)
                        : values.canonical(type, text));
    }

    /** Copies numbers as they are written, since a double would round them. */
    private String asJson() throws IOException {
        StringWriter json = new StringWriter();
        try (JsonGenerator copy = JSON.createGenerator(json)) {
            int depth = 0;
            do {
                JsonToken token = depth == 0 ? parser.currentToken() : parser.nextToken();
                depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
                if (token.isNumeric()) {
                    copy.writeNumber(parser.getText());
                } else {
                    copy.copyCurrentEvent(parser);
                }
            } while (depth > 0);
        }
        return json.toString();
    }
}
