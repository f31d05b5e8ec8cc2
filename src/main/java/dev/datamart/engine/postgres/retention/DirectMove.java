package dev.datamart.engine.postgres.retention;

import dev.datamart.data.Cutoff;
import dev.datamart.data.MemoryBudget;
import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.client.CopyFormat;
import dev.datamart.engine.postgres.client.CopyReader;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.EntityTables;
import dev.datamart.engine.postgres.data.RowSizes;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.state.Fence;
import java.util.Optional;
import java.util.OptionalLong;

/** Moves closed versions from one table to another, with all the columns that they really have. The source's delete is committed with the insert, or after it. */
final class DirectMove implements HistoryStore.Batches {
    /** How many versions left the source, and how many the destination took. */
    private record Moved(long given, long taken) {}

    private final PostgresClient from;
    private final PostgresClient to;
    private final String table;
    private final String target;
    private final VersionCursor cursor;

    /** Comparing with the target is slower, so it starts when a batch is refused, and ends after one without duplicates. */
    private boolean compares;

    DirectMove(PostgresClient from, PostgresClient to, String table, String target, Cutoff cutoff) {
        this.from = from;
        this.to = to;
        this.table = table;
        this.target = target;
        this.cursor = new VersionCursor(cutoff);
    }

    @Override
    public OptionalLong next(Fence source, Fence destination, int limit) {
        try {
            return move(source, destination, limit);
        } catch (EngineException failure) {
            if (compares || failure.kind() != EngineException.Kind.REJECTED) {
                throw failure;
            }
            compares = true;
            return move(source, destination, limit);
        }
    }

    private OptionalLong move(Fence source, Fence destination, int limit) {
        EntityTables tables = new EntityTables(source.entity());
        try (Transaction transaction = from.begin(Transaction.Isolation.LATEST)) {
            Bookkeeping.fence(transaction, source);
            String giver = tables.qualified(PostgresHistory.table(source.entity(), table));
            StoredTable stored = StoredTable.lock(transaction, giver);
            Optional<String> batch = cursor.next(transaction, tables, giver, limit);
            if (batch.isEmpty()) {
                return OptionalLong.empty();
            }
            long rows = from.equals(to)
                    ? within(transaction, source, stored, batch.get())
                    : across(transaction, destination, stored, batch.get());
            transaction.commit();
            cursor.removed(rows);
            return OptionalLong.of(rows);
        }
    }

    private long within(Transaction transaction, Fence fence, StoredTable stored, String batch) {
        Arrival arrival =
                new Arrival(transaction, fence, PostgresHistory.table(fence.entity(), target), stored, compares);
        String columns = Sql.names(stored.columns());
        String insert = "INSERT INTO %1$s (%2$s) SELECT %2$s FROM ".formatted(arrival.inlet(), columns);
        Moved moved;
        if (transaction.flavour().addressesRows()) {
            String sql = """
                    WITH given AS (DELETE FROM %s RETURNING %s), taken AS (%s given RETURNING 1)
                    SELECT (SELECT count(*) FROM given), (SELECT count(*) FROM taken)""".formatted(batch, columns, insert);
            moved = transaction.queryOne(sql, row -> new Moved(row.getLong(1), row.getLong(2)));
        } else {
            long taken = transaction.executeLong(insert + batch);
            moved = new Moved(transaction.executeLong("DELETE FROM " + batch), taken);
        }
        compares = arrival.settle(moved.given(), moved.taken());
        return moved.given();
    }

    /** Lines pass unread and as text, because a table may have undeclared columns whose binary form is the server's own. */
    private long across(Transaction source, Fence destination, StoredTable stored, String batch) {
        long largestRow;
        try {
            largestRow = RowSizes.bound(source, destination.entity().shape(), stored.types(), batch);
        } catch (BadBatchException tooLarge) {
            throw new EngineException(
                    EngineException.Kind.REJECTED,
                    "a version cannot be moved to another datasource: " + tooLarge.getMessage(),
                    tooLarge);
        }
        // Escapes can double a line, and the one before may still be held.
        try (MemoryBudget.Reservation unused = MemoryBudget.PROCESS.reserve(4 * largestRow);
                RemoteArrival arrival = new RemoteArrival(
                        to, destination, PostgresHistory.table(destination.entity(), target), stored, compares)) {
            String columns = Sql.names(stored.columns());
            boolean atOnce = source.flavour().addressesRows();
            long given = CopyReader.read(
                    source,
                    atOnce ? "DELETE FROM " + batch + " RETURNING " + columns : "SELECT " + columns + " FROM " + batch,
                    CopyFormat.TEXT,
                    arrival::write);
            if (!atOnce) {
                given = source.executeLong("DELETE FROM " + batch);
            }
            compares = arrival.commit(given);
            return given;
        }
    }
}
