package dev.datamart.ingest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.JsonSpelling;
import dev.datamart.model.type.LogicalType;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rows of JSON Lines, or of one JSON array of objects. */
final class JsonRows implements Rows {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(JsonSpelling.LIMITS
                    .rebuild()
                    .maxStringLength(RowFile.MAX_VALUE)
                    // A value may lie within a row, within an array of rows.
                    .maxNestingDepth(StreamReadConstraints.DEFAULT_MAX_DEPTH + 2)
                    .build())
            // Python writes NaN for a missing value. Reading it lets the refusal name the column, and lets --null
            // apply.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .build();

    /** How many different lists of names are remembered. */
    private static final int MAX_FORMS = 256;

    private final JsonParser parser;
    private final RowLayout layout;
    private final Cells values;
    private final @Nullable String nullText;
    private final Map<List<String>, Fields> bound = new HashMap<>();
    private long line = 1;

    JsonRows(Reader text, RowLayout layout, FileOptions options) throws IOException {
        this.parser = JSON.createParser(text);
        this.layout = layout;
        this.nullText = options.nullText;
        this.values = new Cells(options, false, () -> line);
    }

    @Override
    public Optional<InputRow> next() throws IOException {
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
        } catch (StreamConstraintsException e) {
            throw new BadInputException(
                    line,
                    e.getOriginalMessage().startsWith("String") ? RowFile.TOO_LONG : JsonSyntax.describeLimit(e),
                    e);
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

    private InputRow row() throws IOException {
        List<String> names = new ArrayList<>();
        JsonObject record = new JsonObject();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken token = parser.nextToken();
            if (name.equals(FeedColumns.JSON_NULLS) && layout.names().find(name).isEmpty()) {
                record.jsonNulls = namedColumns();
            } else {
                names.add(name);
                record.tokens.add(token);
                record.texts.add(token.isStructStart() ? asJson() : parser.getText());
            }
        }
        if (bound.size() > MAX_FORMS) {
            bound.clear();
        }
        return bound.computeIfAbsent(names, form -> new Fields(form, Set.of(), layout, values))
                .read(record, line);
    }

    /** The values of one object. A list or an object among them is held as its JSON. */
    private final class JsonObject implements SourceRecord {
        private final List<JsonToken> tokens = new ArrayList<>();
        private final List<String> texts = new ArrayList<>();
        private Set<Column> jsonNulls = Set.of();

        @Override
        public @Nullable Datum value(int field, Column column) {
            JsonToken token = tokens.get(field);
            boolean json = column.type().kind() == LogicalType.Kind.JSON;
            if (token == JsonToken.VALUE_NULL && !(json && jsonNulls.contains(column))) {
                return null;
            }
            String text = texts.get(field);
            return read(
                    token,
                    json && token == JsonToken.VALUE_STRING ? new TextNode(text).toString() : text,
                    column.type());
        }

        @Override
        public Form form(int field) {
            JsonToken token = tokens.get(field);
            return token.isStructStart() ? Form.NESTED : token == JsonToken.VALUE_STRING ? Form.STRING : Form.BARE;
        }

        @Override
        public @Nullable String text(int field) {
            return tokens.get(field) == JsonToken.VALUE_NULL ? null : texts.get(field);
        }
    }

    /** Reads an array of the names of columns. */
    private Set<Column> namedColumns() throws IOException {
        Set<Column> columns = new HashSet<>();
        if (parser.isExpectedStartArrayToken()) {
            for (String name = parser.nextTextValue(); name != null; name = parser.nextTextValue()) {
                layout.names().find(name).ifPresent(columns::add);
            }
        }
        if (!parser.hasToken(JsonToken.END_ARRAY)) {
            throw new BadInputException(line, FeedColumns.JSON_NULLS + " must be an array of the names of columns");
        }
        return columns;
    }

    private @Nullable Datum read(JsonToken token, String text, LogicalType type) {
        if (token.isNumeric() && !Character.isDigit(text.charAt(text.length() - 1))) {
            if (text.equals(nullText)) {
                return null;
            }
            throw new IllegalArgumentException(
                    text + " is not a JSON value; if it means NULL, give --null '" + text + "'");
        }
        boolean holdsText = type.kind() == LogicalType.Kind.VARCHAR || type.kind() == LogicalType.Kind.JSON;
        if (!holdsText && (text.isBlank() || (token == JsonToken.VALUE_STRING && text.equals(nullText)))) {
            return null;
        }
        if (token.isStructStart()
                && type.kind() != LogicalType.Kind.JSON
                && !(type.array() && token == JsonToken.START_ARRAY)) {
            throw new IllegalArgumentException(
                    (token == JsonToken.START_ARRAY ? "an array fits only an array or" : "an object fits only")
                            + " a JSON column, and this one is " + type);
        }
        return token.isNumeric() && type.isNumber() ? Numbers.ofPlain(type, text, text) : values.read(type, text);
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
                if (json.getBuffer().length() > RowFile.MAX_VALUE) {
                    throw new BadInputException(line, RowFile.TOO_LONG);
                }
            } while (depth > 0);
        }
        return json.toString();
    }
}
