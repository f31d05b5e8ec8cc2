package dev.datamart.engine.postgres.retention;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.client.PlannerSettings;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.CopyRows;
import dev.datamart.engine.postgres.data.EntityTables;
import dev.datamart.engine.postgres.data.RowSizes;
import dev.datamart.error.EngineException;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.data.HistoryStore;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** Finds closed versions through the {@code sys_to} index, and deletes or moves them in batches. */
public record PostgresHistory(PostgresClient connections) implements HistoryStore {
    @Override
    public long count(Entity entity, String coldTable, Cutoff cutoff) {
        return aggregate("count(*)", entity, coldTable, cutoff).orElseThrow();
    }

    @Override
    public OptionalLong newest(Entity entity, String coldTable, Cutoff cutoff) {
        return aggregate("max(sys_to)", entity, coldTable, cutoff);
    }

    @Override
    public Batches remove(String coldTable, Cutoff cutoff, Keeper keeper) {
        VersionCursor cursor = new VersionCursor(cutoff);
        return (source, destination, limit) -> {
            EntityTables tables = new EntityTables(source.entity());
            String table = table(source.entity(), coldTable);
            try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
                Bookkeeping.fence(transaction, source);
                Optional<String> batch = cursor.next(transaction, tables, tables.qualified(table), limit);
                if (batch.isEmpty()) {
                    return OptionalLong.empty();
                }
                AtomicLong deleted = new AtomicLong(-1);
                keeper.keep(versions -> deleted.set(take(transaction, tables, table, batch.get(), limit, versions)));
                long rows = deleted.get() >= 0 ? deleted.get() : transaction.executeLong("DELETE FROM " + batch.get());
                transaction.commit();
                cursor.removed(rows);
                return OptionalLong.of(rows);
            }
        };
    }

    @Override
    public Optional<Batches> moveDirectly(String coldTable, Cutoff cutoff, HistoryStore destination, String target) {
        return destination instanceof PostgresHistory other
                ? Optional.of(new DirectMove(connections, other.connections, coldTable, target, cutoff))
                : Optional.empty();
    }

    @Override
    public Optional<ColdTable> cold(String coldTable) {
        return Optional.of(new PostgresColdTable(this, coldTable));
    }

    /** Streams a batch and deletes it, which counts only once the transaction commits. The keeper is still at work meanwhile. */
    private static long take(
            Transaction transaction,
            EntityTables tables,
            String table,
            String batch,
            int limit,
            Receiver<RowVersion> versions) {
        List<String> declared = tables.versionColumns();
        StoredTable stored = StoredTable.lock(transaction, tables.qualified(table));
        stored.columns().stream()
                .filter(column -> !declared.contains(column))
                .findFirst()
                .ifPresent(column -> {
                    throw new EngineException(
                            EngineException.Kind.REJECTED,
                            table + " has the column " + column
                                    + ", whose values would be lost; declare it, or drop it");
                });
        LongAdder given = new LongAdder();
        CopyRows.versions(tables.shape())
                .read(
                        transaction,
                        "SELECT " + Sql.names(declared) + " FROM " + batch,
                        new Extent(limit, RowSizes.bound(transaction, tables.shape(), stored.types(), batch)),
                        versions.counted(given));
        long deleted = transaction.executeLong("DELETE FROM " + batch);
        if (deleted != given.sum()) {
            throw new EngineException(
                    EngineException.Kind.REJECTED,
                    "%d versions were read and %d would be deleted; look for a trigger, rule or row policy on %s"
                            .formatted(given.sum(), deleted, table));
        }
        return deleted;
    }

    OptionalLong aggregate(String function, Entity entity, String coldTable, Cutoff cutoff) {
        String sql = "%s; SELECT %s FROM %s WHERE %s"
                .formatted(
                        PlannerSettings.BY_INDEX,
                        function,
                        Sql.name(entity.schema(), table(entity, coldTable)),
                        VersionCursor.within("sys_to", cutoff));
        return connections.read(transaction -> transaction.queryOne(
                sql, row -> row.getObject(1) == null ? OptionalLong.empty() : OptionalLong.of(row.getLong(1))));
    }

    static String table(Entity entity, String coldTable) {
        return coldTable.equals(HOT) ? TableNames.actual(entity.table()) : coldTable;
    }
}
