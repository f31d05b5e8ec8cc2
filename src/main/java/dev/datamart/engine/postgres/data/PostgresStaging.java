package dev.datamart.engine.postgres.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.EntityTables.Batch;
import dev.datamart.model.Entity;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.data.StagingArea;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** An operation's tables. Rows enter and leave them by COPY. */
public record PostgresStaging(PostgresClient connections, Fence fence, EntityTables tables) implements StagingArea {

    @Override
    public String open(Operation operation, LoadTypes types) {
        Bookkeeping.change(
                connections,
                fence,
                transaction -> new LoadTable(transaction, tables, operation.cn()).create(fence.loadColumns(), types));
        return tables.of(Batch.LOAD, operation.cn());
    }

    @Override
    public Set<String> filledColumns(long cn) {
        return connections.read(transaction -> ColumnDefaults.filled(transaction, tables.of(Batch.LOAD, cn)));
    }

    @Override
    public void grant(long cn, String role) {
        Bookkeeping.change(
                connections,
                fence,
                transaction -> transaction.execute("GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON %s TO %s"
                        .formatted(tables.of(Batch.LOAD, cn), Sql.name(role))));
    }

    @Override
    public Sink<Row> load(long cn) {
        return CopySink.open(
                connections,
                tables.of(Batch.LOAD, cn),
                CopyRows.batch(tables.shape()),
                // By default the server takes two hours to notice that a loader's machine is gone.
                transaction -> transaction.execute(
                        "SET LOCAL tcp_keepalives_idle = 20; SET LOCAL tcp_keepalives_interval = 5; SET LOCAL tcp_keepalives_count = 4"),
                transaction -> {});
    }

    @Override
    public Optional<Reversal> loadReversal(long cn, long reverted) {
        List<String> versions = tables.withOwnColdTable(fence).toList();
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            Optional<Reversal> loaded = new LoadTable(transaction, tables, cn).reverse(versions, reverted);
            transaction.commit();
            return loaded;
        }
    }

    @Override
    public Operation.Counts prepare(Operation operation) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            Operation.Counts counts = new Preparation(transaction, fence, operation).run();
            Bookkeeping.fence(transaction, fence);
            StagingTable.show(transaction, tables, operation.cn());
            transaction.commit();
            return counts;
        }
    }

    @Override
    public void readLoaded(Operation operation, Receiver<Row> rows) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            new Preparation(transaction, fence, operation).read(rows);
        }
    }

    @Override
    public void readStaged(long cn, Receiver<Row> rows) {
        Shape shape = tables.shape();
        String staged = tables.of(Batch.STAGED, cn);
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            String query = "SELECT %s, 0 AS sys_op %s UNION ALL SELECT %s, 1 %s"
                    .formatted(
                            Sql.names(shape.columnNames()),
                            Preparation.upserts(staged),
                            tables.keyAndNulls(),
                            Preparation.deletes(
                                    transaction,
                                    tables,
                                    staged,
                                    fence.lastCn() >= cn
                                            || fence.erasing().stream().anyMatch(erasure -> erasure.cn() == cn)));
            CopyRows.batch(shape).read(transaction, query, rows);
        }
    }

    @Override
    public Sink<Row> stage(long cn) {
        String staged = tables.of(Batch.STAGED, cn);
        return CopySink.open(
                connections,
                staged,
                CopyRows.batch(tables.shape()),
                transaction -> {
                    Bookkeeping.fence(transaction, fence);
                    transaction.execute(tables.drop(Batch.STAGED, cn));
                    tables.create(transaction, Batch.STAGED, cn);
                },
                transaction -> {
                    new BatchCheck(tables).run(transaction, staged);
                    transaction.executeLong(Preparation.analyse(tables, staged));
                    StagingTable.show(transaction, tables, cn);
                });
    }

    @Override
    public void discard(Operation operation) {
        Bookkeeping.change(connections, fence, transaction -> {
            if (operation.phase() != Operation.Phase.COMMITTED) {
                new LoadTable(transaction, tables, operation.cn()).endWriters();
            }
            transaction.executeLong(Stream.of(Batch.STAGED, Batch.SEALED, Batch.LOAD)
                    .map(batch -> tables.drop(batch, operation.cn()))
                    .collect(joining("; ")));
        });
    }

    @Override
    public boolean hasStrayRows() {
        Entity entity = fence.entity();
        String staging = Sql.name(entity.schema(), TableNames.staging(entity.table()));
        return entity.kind().keepsHistory()
                && connections.read(transaction -> transaction.finds("SELECT 1 FROM ONLY " + staging + " LIMIT 1"));
    }
}
