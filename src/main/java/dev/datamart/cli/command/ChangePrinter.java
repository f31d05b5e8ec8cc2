package dev.datamart.cli.command;

import dev.datamart.cli.output.RowFormat;
import dev.datamart.data.RowChange;
import dev.datamart.data.Sink;
import dev.datamart.ingest.FeedColumns;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes changes as rows that end with {@code _cn} and {@code _change}. */
final class ChangePrinter {
    private static final LogicalType TEXT = LogicalType.of(LogicalType.Kind.VARCHAR);

    private final Sink<List<@Nullable Datum>> rows;

    ChangePrinter(Shape shape, RowFormat format, OutputStream out) {
        List<Column> columns = new ArrayList<>(shape.columns());
        columns.add(Column.of(FeedColumns.CN, LogicalType.of(LogicalType.Kind.BIGINT), false));
        columns.add(Column.of(FeedColumns.CHANGE, TEXT, false));
        this.rows = format.open(columns, out);
    }

    void print(RowChange change) {
        List<@Nullable Datum> row = new ArrayList<>(change.values().size() + 2);
        row.addAll(change.values());
        row.add(new Datum.Whole(change.cn()));
        row.add(Datum.parse(TEXT, change.kind().label()));
        rows.accept(row);
    }

    void finish() {
        rows.finish();
    }
}
