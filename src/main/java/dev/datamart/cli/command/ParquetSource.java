package dev.datamart.cli.command;

import dev.datamart.cli.console.CommandException;
import dev.datamart.ingest.BadInputException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.InputRow;
import dev.datamart.ingest.RowLayout;
import dev.datamart.ingest.SourceField;
import dev.datamart.ingest.TypedRows;
import dev.datamart.ingest.parquet.ParquetFiles;
import dev.datamart.ingest.parquet.ParquetPart;
import dev.datamart.model.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A Parquet file, or a directory of them. Its size is in rows. */
final class ParquetSource implements RowSource {
    private final List<ParquetPart> parts;
    private final FileOptions options;
    private final NavigableMap<Long, Path> byRowsBefore = new TreeMap<>();
    private final long size;
    private final AtomicLong done = new AtomicLong();
    private volatile Path current;

    /** Reads the end of each file, so that one which was cut short is found at once. */
    ParquetSource(Path path, FileOptions options) throws IOException {
        this.parts = ParquetFiles.under(path);
        this.options = options;
        this.current = path;
        long rows = 0;
        for (ParquetPart part : parts) {
            try {
                byRowsBefore.put(rows, part.file());
                rows += part.rowCount();
            } catch (IOException e) {
                throw CommandException.unreadable(part.file().toString(), e);
            }
        }
        this.size = rows;
    }

    @Override
    public String name() {
        return current.toString();
    }

    /** Where the files disagree on a type, the values decide. A file's own field outranks a directory's. */
    @Override
    public Optional<List<SourceField>> fields() throws IOException {
        Map<String, SourceField> fields = new LinkedHashMap<>();
        for (ParquetPart part : parts) {
            current = part.file();
            for (SourceField field : part.fields(options.ignoreExtraColumns)) {
                fields.merge(
                        field.name().toLowerCase(Locale.ROOT),
                        field,
                        (known, other) -> other.column().isEmpty()
                                        || known.column()
                                                .map(Column::type)
                                                .equals(other.column().map(Column::type))
                                ? known
                                : new SourceField(known.name(), Optional.empty()));
            }
        }
        return Optional.of(List.copyOf(fields.values()));
    }

    @Override
    public void read(RowLayout layout, Consumer<InputRow> rows) throws IOException {
        done.set(0);
        TypedRows typed = new TypedRows(layout, options, row -> {
            rows.accept(row);
            done.incrementAndGet();
        });
        for (ParquetPart part : parts) {
            current = part.file();
            try {
                part.read(typed);
            } catch (OutOfMemoryError e) {
                throw BadInputException.outOfMemory(0, "a row group", e);
            }
        }
    }

    /** The rows are numbered through all files, and a place has the number within its own. */
    @Override
    public String place(long row) {
        Map.Entry<Long, Path> part = byRowsBefore.lowerEntry(row);
        return part == null ? name() : part.getValue() + ", row " + (row - part.getKey());
    }

    @Override
    public long done() {
        return done.get();
    }

    @Override
    public long size() {
        return size;
    }
}
