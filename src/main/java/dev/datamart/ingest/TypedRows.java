package dev.datamart.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.model.Column;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.SourceValue;
import dev.datamart.model.type.Values;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives the rows of a query or a Parquet file as {@link RowFile} would. A mistake's line is the row's number, or 0. */
public final class TypedRows implements SourceValue.Reader {
    private final RowLayout layout;
    private final FileOptions options;
    private final Consumer<List<@Nullable String>> target;
    private final Cells cells;
    private int[] positions = {};
    private @Nullable String[] defaults = {};
    private long number;

    public TypedRows(RowLayout layout, FileOptions options, Consumer<List<@Nullable String>> target) {
        this.layout = layout;
        this.options = options;
        this.target = target;
        this.cells = new Cells(options, false, () -> number);
    }

    @Override
    public List<Boolean> columns(List<String> names) {
        number = 0;
        boolean[] given = new boolean[layout.columns().size()];
        positions = names.stream()
                .mapToInt(name -> layout.markGiven(name, given, 0))
                .toArray();
        defaults = new String[given.length];
        layout.fillDefaults(defaults, given, 0);
        return Arrays.stream(positions)
                .mapToObj(position -> position != RowLayout.UNUSED)
                .toList();
    }

    @Override
    public void row(List<@Nullable SourceValue> values) {
        number++;
        @Nullable String[] row = layout.newRow(defaults);
        for (int i = 0; i < positions.length; i++) {
            if (positions[i] != RowLayout.UNUSED) {
                Column column = layout.columns().get(positions[i]);
                Optional<SourceValue> value = Optional.ofNullable(values.get(i));
                row[positions[i]] =
                        layout.cell(number, column, () -> value.flatMap(given -> canonical(column.type(), given)));
            }
        }
        target.accept(Arrays.asList(row));
    }

    private Optional<String> canonical(LogicalType type, SourceValue value) {
        if (value instanceof SourceValue.Items items) {
            return Optional.of(array(type, items));
        }
        if (value instanceof SourceValue.Raw raw && type.kind() == LogicalType.Kind.BYTES) {
            return Optional.of(Values.ofBytes(raw.bytes()));
        }
        String text =
                value instanceof SourceValue.Raw raw ? decoded(raw.bytes()) : ((SourceValue.Literal) value).text();
        if (text.equals(options.nullText)) {
            return Optional.empty();
        }
        return Optional.of(
                value instanceof SourceValue.Literal && type.isNumber() && !text.equals("NaN")
                        ? Numbers.ofPlain(type, text, text)
                        : cells.canonical(type, text));
    }

    private String array(LogicalType type, SourceValue.Items items) {
        if (!type.array()) {
            throw new IllegalArgumentException("a list fits only an array, and this column is " + type
                    + "; declare one, or write the list as JSON text");
        }
        List<@Nullable String> elements = new ArrayList<>();
        for (SourceValue item : items.values()) {
            elements.add(item == null ? null : canonical(type.element(), item).orElse(null));
        }
        return ArrayText.join(type, elements, element -> element);
    }

    private static String decoded(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("the text is not UTF-8; declare the column as BYTES", e);
        }
    }
}
