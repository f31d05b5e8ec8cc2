package dev.datamart.engine.postgres.data;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.Block;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.client.CopyFormat;
import dev.datamart.engine.postgres.client.CopyReader;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.ValueSql;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows or versions as the columns of a COPY. */
public final class CopyRows<T extends RowValues> {
    private static final Column FROM = system(SystemColumns.SYS_FROM, LogicalType.Kind.BIGINT);
    private static final Column TO = system(SystemColumns.SYS_TO, LogicalType.Kind.BIGINT);
    private static final Column OP = system(SystemColumns.SYS_OP, LogicalType.Kind.INT32);
    private static final Datum UPSERT = new Datum.Whole(0);
    private static final Datum DELETE = new Datum.Whole(1);

    private final Shape shape;
    private final CopyBinary format;
    private final Function<T, List<@Nullable Datum>> toFields;
    private final Function<List<@Nullable Datum>, T> ofFields;

    private CopyRows(
            Shape shape,
            List<Column> system,
            Function<T, List<@Nullable Datum>> toFields,
            Function<List<@Nullable Datum>, T> ofFields) {
        this.shape = shape;
        this.format = new CopyBinary(shape, system);
        this.toFields = toFields;
        this.ofFields = ofFields;
    }

    /** The declared columns alone. */
    static CopyRows<Row> plain(Shape shape) {
        return new CopyRows<>(shape, List.of(), Row::values, fields -> new Row(fields, false));
    }

    static CopyRows<Row> batch(Shape shape) {
        int declared = shape.columns().size();
        return new CopyRows<>(
                shape,
                List.of(OP),
                row -> join(row.values(), row.deletes() ? DELETE : UPSERT),
                fields -> new Row(fields.subList(0, declared), DELETE.equals(fields.get(declared))));
    }

    public static CopyRows<RowVersion> versions(Shape shape) {
        int declared = shape.columns().size();
        return new CopyRows<>(
                shape,
                List.of(FROM, TO, OP),
                version -> join(
                        version.values(),
                        new Datum.Whole(version.from()),
                        version.isCurrent() ? null : new Datum.Whole(version.to()),
                        version.deleted() ? DELETE : UPSERT),
                fields -> {
                    Datum to = fields.get(declared + 1);
                    return new RowVersion(
                            fields.subList(0, declared),
                            requireNonNull(fields.get(declared)).asLong(),
                            to == null ? RowVersion.CURRENT : to.asLong(),
                            to != null && DELETE.equals(fields.get(declared + 2)));
                });
    }

    Shape shape() {
        return shape;
    }

    /** Whether other datasources may get the same rows, so that each value must be stored exactly as it is. */
    boolean areReplicated() {
        return columns().size() > shape.columns().size();
    }

    List<Column> columns() {
        return format.columns();
    }

    /** The columns that {@link #write} sends for this row. */
    List<Column> given(T row) {
        List<@Nullable Datum> values = row.values();
        if (CopyBinary.omitted(values) == 0) {
            return columns();
        }
        return IntStream.range(0, columns().size())
                .filter(i -> i >= values.size() || values.get(i) != Datum.Omitted.VALUE)
                .mapToObj(columns()::get)
                .toList();
    }

    void write(T row, Block out) {
        format.write(toFields.apply(row), out);
    }

    /** Measures and then streams a query that has these columns, of whatever types, and gives the same rows both times. */
    public void read(Transaction transaction, String query, Receiver<T> rows) {
        read(transaction, query, "", rows);
    }

    /** As {@link #read(Transaction, String, Receiver)}, for a query whose extent is known. */
    public void read(Transaction transaction, String query, Extent extent, Receiver<T> rows) {
        rows.expect(extent);
        stream(transaction, exact(query), rows);
    }

    /** Takes clauses that order the query, which is named {@code q}. The measuring does without them. */
    void read(Transaction transaction, String query, String order, Receiver<T> rows) {
        Map<String, String> types = new LinkedHashMap<>();
        columns().forEach(column -> types.put(column.name(), CopyBinary.type(column)));
        String exact = exact(query);
        rows.expect(RowSizes.measure(transaction, shape, types, "(" + exact + ") m"));
        stream(transaction, exact + order, rows);
    }

    private String exact(String query) {
        String list = EntityTables.each(
                columns(),
                ", ",
                column -> "CAST(%s AS %s) AS %s"
                        .formatted(
                                ValueSql.logical(column, Sql.name(column.name())),
                                CopyBinary.type(column),
                                Sql.name(column.name())));
        return "SELECT " + list + " FROM (" + query + ") q";
    }

    private void stream(Transaction transaction, String query, Receiver<T> rows) {
        AtomicBoolean first = new AtomicBoolean(true);
        CopyReader.read(transaction, query, CopyFormat.BINARY, message -> {
            // A message has one whole row, or the trailer. The first starts with the header.
            ByteBuffer in = ByteBuffer.wrap(message).position(first.getAndSet(false) ? CopyBinary.HEADER.length : 0);
            while (in.remaining() > CopyBinary.TRAILER.length) {
                rows.accept(ofFields.apply(format.read(in)));
            }
        });
    }

    private static List<@Nullable Datum> join(List<@Nullable Datum> declared, @Nullable Datum... system) {
        List<@Nullable Datum> fields = new ArrayList<>(declared.size() + system.length);
        fields.addAll(declared);
        fields.addAll(Arrays.asList(system));
        return fields;
    }

    private static Column system(String name, LogicalType.Kind kind) {
        return Column.of(name, LogicalType.of(kind), true);
    }
}
