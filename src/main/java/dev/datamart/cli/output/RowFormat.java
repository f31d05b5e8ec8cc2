package dev.datamart.cli.output;

import dev.datamart.data.Sink;
import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import dev.datamart.parquet.ParquetOutput;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The forms in which rows are written. {@code datamart load} reads each back equal, but for a spreadsheet. */
public enum RowFormat {
    CSV,
    JSONL,
    PARQUET,
    /** A CSV in which no text can become a formula. */
    SPREADSHEET;

    private static final long ROW_GROUP_BYTES = 16 << 20;

    /** Goes by the end of a file's name. */
    public static RowFormat of(String file) {
        String name = file.toLowerCase(Locale.ROOT);
        return name.endsWith(".parquet") ? PARQUET : name.matches("(?s).*\\.(jsonl|ndjson)(\\.gz)?") ? JSONL : CSV;
    }

    /** Nothing is written before the first row, so that a refusal leaves the output empty. It throws {@link UncheckedIOException}. */
    public Sink<List<@Nullable Datum>> open(List<Column> columns, OutputStream out) {
        return switch (this) {
            case CSV, SPREADSHEET -> new CsvLines(columns, this == SPREADSHEET, out);
            case JSONL -> new JsonLines(columns, out);
            case PARQUET -> parquet(new ParquetOutput(columns, ROW_GROUP_BYTES, out));
        };
    }

    private static Sink<List<@Nullable Datum>> parquet(ParquetOutput file) {
        return new Sink<>() {
            @Override
            public void accept(List<@Nullable Datum> row) {
                file.write(row);
            }

            @Override
            public void finish() {
                file.finish();
            }

            @Override
            public void close() {}
        };
    }
}
