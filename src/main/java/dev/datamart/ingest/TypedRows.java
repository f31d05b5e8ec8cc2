package dev.datamart.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.datamart.model.Column;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.SourceValue;
import dev.datamart.model.type.Values;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives the rows of a query or of Parquet files as {@link RowFile} would. A mistake's line is the row's number, or 0. */
public final class TypedRows implements SourceValue.Reader {
    private final RowLayout layout;
    private final FileOptions options;
    private final Consumer<InputRow> target;
    private final Cells cells;
    private @Nullable Fields fields;
    private long number;

    public TypedRows(RowLayout layout, FileOptions options, Consumer<InputRow> target) {
        this.layout = layout;
        this.options = options;
        this.target = target;
        this.cells = new Cells(options, false, () -> number);
    }

    @Override
    public Optional<LogicalType> typeOf(String name) {
        return layout.names()
                .find(name)
                .filter(column -> layout.meaning().purpose() != RowMeaning.Purpose.DELETE
                        || layout.shape().isKey(column))
                .map(Column::type)
                .or(() -> layout.meaning()
                        .namedFields()
                        .filter(field -> ColumnNames.isLike(name, field))
                        .findAny()
                        .map(field -> LogicalType.of(LogicalType.Kind.VARCHAR)));
    }

    @Override
    public List<Boolean> columns(List<String> names) {
        Fields bound = new Fields(names, Set.of(), layout, cells).checked(0);
        fields = bound;
        return IntStream.range(0, names.size()).mapToObj(bound::isWanted).toList();
    }

    @Override
    public void row(List<@Nullable SourceValue> values) {
        target.accept(requireNonNull(fields).read(new Typed(values), ++number));
    }

    /** One row of the source. */
    private final class Typed implements SourceRecord {
        private final List<@Nullable SourceValue> values;

        Typed(List<@Nullable SourceValue> values) {
            this.values = values;
        }

        @Override
        public @Nullable Datum value(int field, Column column) {
            return read(column.type(), values.get(field));
        }

        @Override
        public @Nullable String text(int field) {
            SourceValue value = values.get(field);
            return value == null ? null : written(value);
        }
    }

    private static String written(SourceValue value) {
        if (value instanceof SourceValue.Items items) {
            ArrayNode list = JsonNodeFactory.instance.arrayNode();
            items.values().forEach(item -> list.add(item == null ? null : written(item)));
            return list.toString();
        }
        if (value instanceof SourceValue.Raw raw) {
            String text = new String(raw.bytes(), UTF_8);
            return Arrays.equals(text.getBytes(UTF_8), raw.bytes()) ? text : Values.ofBytes(raw.bytes());
        }
        if (value instanceof SourceValue.Unreadable) {
            return "(unreadable)";
        }
        return value instanceof SourceValue.Real real ? real.text() : ((SourceValue.Literal) value).text();
    }

    private @Nullable Datum read(LogicalType type, @Nullable SourceValue value) {
        if (value == null) {
            return null;
        }
        if (value instanceof SourceValue.Unreadable unreadable) {
            throw new IllegalArgumentException(unreadable.problem());
        }
        if (value instanceof SourceValue.Items items) {
            return array(type, items);
        }
        if (value instanceof SourceValue.Raw raw && type.kind() == LogicalType.Kind.BYTES) {
            return new Datum.Bytes(raw.bytes());
        }
        String text = value instanceof SourceValue.Raw raw ? decoded(raw.bytes()) : written(value);
        if (text.equals(options.nullText)) {
            return null;
        }
        if (type.isNumber() && value instanceof SourceValue.Real real && Floats.isFinite(real)) {
            return Floats.read(type, real);
        }
        return type.isNumber() && value instanceof SourceValue.Literal && !Cells.mayMeanNull(text)
                ? Numbers.ofPlain(type, text, text)
                : cells.read(type, text);
    }

    private Datum array(LogicalType type, SourceValue.Items items) {
        if (!type.array()) {
            throw new IllegalArgumentException("a list fits only an array, and this column is " + type
                    + "; declare one, or write the list as JSON text");
        }
        List<@Nullable String> elements = new ArrayList<>();
        for (SourceValue item : items.values()) {
            try {
                Datum element = read(type.element(), item);
                elements.add(element == null ? null : element.text(type.element()));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("in element " + (elements.size() + 1) + ", " + e.getMessage(), e);
            }
        }
        return Datum.parse(type, ArrayText.join(type, elements, element -> element));
    }

    private static String decoded(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("the text is not UTF-8; declare the column as BYTES", e);
        }
    }
}
