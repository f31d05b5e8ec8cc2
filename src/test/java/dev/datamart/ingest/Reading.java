package dev.datamart.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.data.Row;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.testing.Spec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;

/** Reads a whole file with the flags that a person would type. */
public final class Reading {
    private Reading() {}

    static Shape shape(String... columns) {
        return Spec.logical(columns).shape();
    }

    static FileOptions options(String flags) {
        FileOptions options = new FileOptions();
        new CommandLine(options)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .parseArgs(flags == null || flags.isEmpty() ? new String[0] : flags.split(" "));
        return options;
    }

    static List<List<String>> rows(Shape shape, String text, String flags) throws IOException {
        return rows(shape, new ByteArrayInputStream(text.getBytes(UTF_8)), flags, false);
    }

    static List<List<String>> rows(Shape shape, InputStream in, String flags, boolean keysOnly) throws IOException {
        List<List<String>> rows = new ArrayList<>();
        try (RowFile file = new RowFile(
                in,
                new RowLayout(
                        shape,
                        RowMeaning.of(keysOnly ? RowMeaning.Purpose.DELETE : RowMeaning.Purpose.UPSERT),
                        Set.of(),
                        options(flags)),
                options(flags))) {
            for (var row = file.next(); row.isPresent(); row = file.next()) {
                rows.add(texts(shape, row.get()));
            }
        }
        return rows;
    }

    /** Returns a row's values as text, and of a delete only the key. Throws the fault of a bad one. */
    public static List<String> texts(Shape shape, InputRow input) {
        if (input instanceof InputRow.Faulty faulty) {
            throw faulty.fault();
        }
        Row row = ((InputRow.Change) input).row();
        List<String> texts = new ArrayList<>();
        for (Column column : shape.columns()) {
            Datum value = row.values().get(shape.columns().indexOf(column));
            if (!row.deletes() || shape.isKey(column)) {
                texts.add(value == null ? null : value.text(column.type()));
            }
        }
        return texts;
    }

    static List<String> row(String... values) {
        return Arrays.asList(values);
    }
}
