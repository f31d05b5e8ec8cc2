package dev.datamart.engine.postgres.retention;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.CopyRows;
import dev.datamart.engine.postgres.data.CopySink;
import dev.datamart.engine.postgres.data.EntityTables;
import dev.datamart.model.Entity;
import dev.datamart.spi.data.HistoryStore;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;

/** A cold table, for versions that pass through this process. */
record PostgresColdTable(PostgresHistory history, String name) implements HistoryStore.ColdTable {
    @Override
    public void read(Entity entity, Cutoff cutoff, Receiver<RowVersion> versions) {
        EntityTables tables = new EntityTables(entity);
        String query = "SELECT %s FROM %s WHERE %s"
                .formatted(
                        Sql.names(tables.versionColumns()),
                        tables.qualified(name),
                        VersionCursor.within("sys_to", cutoff));
        try (Transaction transaction = history.connections().begin(Transaction.Isolation.SNAPSHOT_READ)) {
            CopyRows.versions(entity.shape()).read(transaction, query, versions);
        }
    }

    @Override
    public OptionalLong oldest(Entity entity) {
        return history.aggregate("min(sys_to)", entity, name, Cutoff.since(Long.MIN_VALUE));
    }

    @Override
    public HistoryStore.Inlet inlet() {
        return fence -> {
            EntityTables tables = new EntityTables(fence.entity());
            AtomicReference<Arrival> arrival = new AtomicReference<>();
            return CopySink.open(
                    history.connections(),
                    tables.qualified(Arrival.comparing(name)),
                    CopyRows.versions(tables.shape()),
                    transaction -> {
                        Bookkeeping.fence(transaction, fence);
                        StoredTable declared = StoredTable.lock(transaction, tables.qualified(name))
                                .only(tables.versionColumns());
                        arrival.set(new Arrival(transaction, fence, name, declared, true));
                    },
                    transaction -> requireNonNull(arrival.get()).merge());
        };
    }
}
