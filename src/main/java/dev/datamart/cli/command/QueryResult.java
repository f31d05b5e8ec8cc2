package dev.datamart.cli.command;

import dev.datamart.ingest.BadInputException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.InputRow;
import dev.datamart.ingest.RowLayout;
import dev.datamart.ingest.SourceField;
import dev.datamart.ingest.TypedRows;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows of a query on a Datasource: all of them, or with a watermark only those from its cursor on. */
record QueryResult(
        QuerySnapshot from,
        String name,
        String query,
        @Nullable Watermark cursor,
        FileOptions options) implements RowSource {

    @Override
    public Optional<Watermark> watermark() {
        return Optional.ofNullable(cursor);
    }

    @Override
    public Optional<List<SourceField>> fields() {
        return Optional.of(from.fields(query));
    }

    @Override
    public void read(RowLayout layout, Consumer<InputRow> rows) {
        TypedRows typed = new TypedRows(layout, options, rows);
        try {
            if (cursor == null) {
                from.read(query, typed);
            } else {
                from.read(cursor.narrowed(from.source(), query), cursor.watching(typed));
            }
        } catch (OutOfMemoryError e) {
            throw BadInputException.outOfMemory(0, "a row", e);
        }
    }
}
