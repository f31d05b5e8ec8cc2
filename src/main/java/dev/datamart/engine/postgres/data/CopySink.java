package dev.datamart.engine.postgres.data;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.data.RowValues;
import dev.datamart.data.Sink;
import dev.datamart.engine.postgres.client.CopyFormat;
import dev.datamart.engine.postgres.client.CopyWriter;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.engine.postgres.ddl.ValueSql;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Dbms;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way into one table, in a transaction that it owns. If the table has other types than ours, the server
 * would misread their bytes, so they go through a temporary table and a cast.
 */
public final class CopySink<T extends RowValues> implements Sink<T> {
    private static final String INLET = "pg_temp._datamart_inlet";

    private final Transaction transaction;
    private final String table;
    private final CopyRows<T> rows;
    private final Consumer<Transaction> beforeCommit;
    private final Map<String, String> types = new HashMap<>();
    private final Map<String, String> sizedTypes = new HashMap<>();
    private final boolean direct;
    private @Nullable CopyWriter writer;
    private List<Column> copied = List.of();
    private boolean closed;

    private CopySink(Transaction transaction, String table, CopyRows<T> rows, Consumer<Transaction> beforeCommit) {
        this.transaction = transaction;
        this.table = table;
        this.rows = rows;
        this.beforeCommit = beforeCommit;
        String sql = """
                LOCK TABLE %s IN ROW EXCLUSIVE MODE;
                SELECT attname, format_type(atttypid, -1), format_type(atttypid, atttypmod)
                FROM pg_attribute WHERE attrelid = %s::regclass""".formatted(table, Sql.literal(table));
        transaction.queryAll(sql, List.of(row -> {
            types.put(row.getString(1), row.getString(2));
            sizedTypes.put(row.getString(1), row.getString(3));
        }));
        this.direct = !rows.shape().hasNative(Dbms.POSTGRESQL)
                && rows.columns().stream().allMatch(this::isExact);
        if (!direct) {
            transaction.execute("CREATE TEMPORARY TABLE %s (%s) ON COMMIT DROP"
                    .formatted(
                            INLET,
                            EntityTables.each(
                                    rows.columns(),
                                    ", ",
                                    column -> Sql.name(column.name()) + " " + CopyBinary.type(column))));
        }
    }

    public static <T extends RowValues> Sink<T> open(
            PostgresClient connections,
            String table,
            CopyRows<T> rows,
            Consumer<Transaction> beforeCopy,
            Consumer<Transaction> beforeCommit) {
        Transaction transaction = connections.begin(Transaction.Isolation.LATEST);
        try {
            beforeCopy.accept(transaction);
            return new CopySink<>(transaction, table, rows, beforeCommit);
        } catch (RuntimeException failure) {
            transaction.close();
            throw failure;
        }
    }

    /** A COPY names its columns, so a row that leaves out others than the one before starts another. */
    @Override
    public void accept(T row) {
        List<Column> given = rows.given(row);
        if (!given.equals(copied)) {
            endCopy();
            copied = given;
        }
        if (given.isEmpty()) {
            transaction.execute("INSERT INTO " + table + " DEFAULT VALUES");
            return;
        }
        if (writer == null) {
            writer = new CopyWriter(transaction, direct ? table : INLET, names(), CopyFormat.BINARY);
            writer.write(CopyBinary.HEADER);
        }
        writer.write(block -> rows.write(row, block));
    }

    @Override
    public void finish() {
        endCopy();
        beforeCommit.accept(transaction);
        transaction.commit();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            if (writer != null) {
                writer.close();
            }
            transaction.close();
        }
    }

    private void endCopy() {
        if (writer == null) {
            return;
        }
        writer.write(CopyBinary.TRAILER);
        writer.end();
        writer.close();
        writer = null;
        if (!direct) {
            Map<String, String> converted = new LinkedHashMap<>();
            copied.forEach(column -> converted.put(column.name(), sizedTypes.getOrDefault(column.name(), "text")));
            new RefusedValues(transaction, rows.shape(), INLET, converted).nameDuring(this::convert);
        }
    }

    private void convert() {
        try {
            copied.stream().filter(column -> column.isNative(Dbms.POSTGRESQL)).forEach(this::requireUnaltered);
            transaction.executeLong("INSERT INTO %1$s (%2$s)%5$s SELECT %3$s FROM %4$s; TRUNCATE %4$s"
                    .formatted(
                            table,
                            Sql.names(names()),
                            EntityTables.each(copied, ", ", this::cast),
                            INLET,
                            transaction.flavour().overridingIdentity()));
        } catch (EngineException failure) {
            throw transaction
                    .refusedRow(failure)
                    .map(RuntimeException.class::cast)
                    .orElse(failure);
        }
    }

    private void requireUnaltered(Column column) {
        Shape shape = rows.shape();
        String type = requireNonNullElse(sizedTypes.get(column.name()), CopyBinary.type(column));
        String text = Sql.name(column.name()) + "::text";
        // A proxy table has no other copy to agree with, so its type may respell a text, as long as no precision is
        // lost.
        String value = rows.areReplicated() || !column.type().isText()
                ? ValueSql.logical(column, Sql.name(column.name()))
                : ValueSql.stored(column.type(), text, ValueSql.unsized(type));
        String stored = ValueSql.stored(column.type(), text, type);
        String key = shape.primaryKey().isEmpty() ? "NULL" : BatchCheck.shownKey(shape);
        String sql =
                "SELECT %1$s, left(%2$s::text, 200) AS _value, left(%3$s::text, 200) AS _stored FROM %4$s WHERE %2$s <> %3$s LIMIT 1"
                        .formatted(key, value, stored, INLET);
        for (BadBatchException altered : transaction.queryLong(
                sql,
                row -> BadBatchException.altered(
                        shape,
                        BatchCheck.key(shape, row),
                        column.name(),
                        type,
                        row.getString("_value"),
                        row.getString("_stored")))) {
            throw altered;
        }
    }

    private List<String> names() {
        return copied.stream().map(Column::name).toList();
    }

    /** A column that is missing is left for COPY to report. */
    private boolean isExact(Column column) {
        String ours = CopyBinary.type(column);
        String real = PostgresTypes.unbounded(PostgresTypes.normalise(types.getOrDefault(column.name(), ours)));
        return ours.equals(real.equals("text") ? "varchar" : real);
    }

    /** By way of text, which is refused where a direct cast would round. */
    private String cast(Column column) {
        String name = Sql.name(column.name());
        return isExact(column) ? name : name + "::text::" + types.get(column.name());
    }
}
