package dev.datamart.engine.postgres;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.Checksum;
import dev.datamart.engine.Claim;
import dev.datamart.engine.Operation;
import dev.datamart.engine.OperationRow;
import dev.datamart.engine.RowStore;
import dev.datamart.engine.Sink;
import dev.datamart.engine.Tenure;
import dev.datamart.engine.postgres.EntityTables.Batch;
import dev.datamart.model.Entity;
import dev.datamart.model.Row;
import dev.datamart.model.RowVersion;
import dev.datamart.model.Shape;
import dev.datamart.model.TableNames;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Moves rows by statements within the database, and by COPY into and out of it. */
final class PostgresRows implements RowStore {
    private final Connections connections;

    PostgresRows(Connections connections) {
        this.connections = connections;
    }

    @Override
    public String open(Tenure tenure, Operation operation) {
        EntityTables tables = new EntityTables(tenure.entity());
        String table = tables.of(Batch.LOAD, operation.cn());
        change(tenure, transaction -> {
            transaction.execute(tables.create(Batch.LOAD, operation.cn(), transaction.flavour()));
            if (!tenure.access().writers().isEmpty()) {
                transaction.execute("GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON %s TO %s"
                        .formatted(table, Sql.names(tenure.access().writers())));
            }
        });
        return table;
    }

    @Override
    public Sink<Row> load(Tenure tenure, long cn) {
        EntityTables tables = new EntityTables(tenure.entity());
        return CopySink.open(
                connections,
                transaction -> new CopyWriter(transaction, tables.of(Batch.LOAD, cn), tables.batchColumns()),
                CopyText::of,
                transaction -> {});
    }

    @Override
    public Operation.Counts prepare(Tenure tenure, Operation operation) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            return new Preparation(transaction, tenure, operation).run();
        }
    }

    @Override
    public void readStaged(Tenure tenure, long cn, Consumer<Row> rows) {
        EntityTables tables = new EntityTables(tenure.entity());
        Shape shape = tables.shape();
        String staged = tables.of(Batch.STAGED, cn);
        try (Transaction transaction = reading()) {
            String query = "SELECT %s, 0 %s UNION ALL SELECT %s, 1 %s"
                    .formatted(
                            Sql.names(shape.columnNames()),
                            Preparation.upserts(staged),
                            EntityTables.each(
                                    shape.columns(),
                                    ", ",
                                    column -> tables.isKey(column) ? Sql.name(column.name()) : "NULL"),
                            Preparation.deletes(transaction, tables, staged));
            CopyReader.read(transaction, query, line -> rows.accept(CopyText.row(shape, line)));
        }
    }

    @Override
    public Sink<Row> stage(Tenure tenure, long cn) {
        EntityTables tables = new EntityTables(tenure.entity());
        String staged = tables.of(Batch.STAGED, cn);
        return CopySink.open(
                connections,
                transaction -> {
                    Bookkeeping.fence(transaction, tenure);
                    transaction.execute(tables.drop(Batch.STAGED, cn));
                    transaction.execute(tables.create(Batch.STAGED, cn, transaction.flavour()));
                    return new CopyWriter(transaction, staged, tables.batchColumns());
                },
                CopyText::of,
                transaction -> {
                    new BatchCheck(tables).run(transaction, staged);
                    transaction.executeLong(Preparation.analyse(tables, staged));
                });
    }

    @Override
    public void apply(Tenure tenure, Operation operation) {
        EntityTables tables = new EntityTables(tenure.entity());
        long cn = operation.cn();
        change(tenure, transaction -> {
            if (tenure.lastCn() < cn) {
                Merge.run(transaction, tables, cn);
                Claim claim = tenure.claims().values().iterator().next();
                transaction.execute(Bookkeeping.record(tenure.entity().schema(), claim.committed(cn)));
            }
        });
    }

    @Override
    public void discard(Tenure tenure, Operation operation) {
        EntityTables tables = new EntityTables(tenure.entity());
        change(
                tenure,
                transaction -> transaction.executeLong(Stream.of(Batch.values())
                        .map(batch -> tables.drop(batch, operation.cn()))
                        .collect(joining("; "))));
    }

    @Override
    public void log(Tenure tenure, OperationRow row) {
        change(
                tenure,
                transaction ->
                        transaction.execute(Bookkeeping.log(tenure.entity().schema(), row)));
    }

    @Override
    public Optional<OperationRow> logged(Tenure tenure, long cn) {
        try (Transaction transaction = reading()) {
            return Bookkeeping.logged(
                    transaction, tenure.entity().schema(), tenure.entity().table(), cn);
        }
    }

    @Override
    public boolean hasStrayRows(Tenure tenure) {
        Entity entity = tenure.entity();
        if (!entity.kind().keepsHistory()) {
            return false;
        }
        try (Transaction transaction = reading()) {
            String staging = Sql.name(entity.schema(), TableNames.staging(entity.table()));
            return !transaction
                    .queryLong("SELECT 1 FROM " + staging + " LIMIT 1", row -> true)
                    .isEmpty();
        }
    }

    @Override
    public void scan(Tenure tenure, Consumer<RowVersion> versions) {
        Shape shape = tenure.entity().shape();
        try (Transaction transaction = reading()) {
            CopyReader.read(
                    transaction, versions(tenure, "true"), line -> versions.accept(CopyText.version(shape, line)));
        }
    }

    @Override
    public Sink<RowVersion> refill(Tenure tenure) {
        EntityTables tables = new EntityTables(tenure.entity());
        return CopySink.open(
                connections,
                transaction -> {
                    Bookkeeping.fence(transaction, tenure);
                    // TRUNCATE would keep readers waiting until the last row has come.
                    transaction.executeLong("DELETE FROM " + tables.actual());
                    return new CopyWriter(transaction, tables.actual(), tables.versionColumns());
                },
                CopyText::of,
                transaction -> {
                    transaction.executeLong("ANALYZE " + tables.actual());
                    tenure.ownColdTable()
                            .ifPresent(cold -> transaction.executeLong(
                                    "%s; DELETE FROM %s a USING %s s WHERE %s AND a.sys_from = s.sys_from AND a.sys_to = s.sys_to"
                                            .formatted(
                                                    Joins.BY_READING,
                                                    tables.actual(),
                                                    tables.qualified(cold),
                                                    tables.sameKey())));
                });
    }

    @Override
    public Checksum current(Tenure tenure) {
        try (Transaction transaction = reading()) {
            return Checksums.of(transaction, tenure.entity().shape(), versions(tenure, "sys_to IS NULL"), false);
        }
    }

    @Override
    public Checksum closed(Tenure tenure, long from) {
        try (Transaction transaction = reading()) {
            return Checksums.of(transaction, tenure.entity().shape(), versions(tenure, "sys_to >= " + from), true);
        }
    }

    @Override
    public boolean insertsAtomically() {
        return true;
    }

    @Override
    public Sink<Row> insert(Tenure tenure) {
        Entity entity = tenure.entity();
        return CopySink.open(
                connections,
                transaction -> {
                    Bookkeeping.fence(transaction, tenure);
                    return new CopyWriter(
                            transaction,
                            Sql.name(entity.schema(), entity.table()),
                            entity.shape().columnNames());
                },
                row -> CopyText.of(row.values()),
                transaction -> {});
    }

    private static String versions(Tenure tenure, String condition) {
        EntityTables tables = new EntityTables(tenure.entity());
        return Stream.concat(Stream.of(tables.actual()), tenure.ownColdTable().map(tables::qualified).stream())
                .map(table ->
                        "SELECT %s FROM %s WHERE %s".formatted(Sql.names(tables.versionColumns()), table, condition))
                .collect(joining(" UNION ALL "));
    }

    private Transaction reading() {
        return connections.begin(Transaction.Isolation.SNAPSHOT_READ);
    }

    private void change(Tenure tenure, Consumer<Transaction> work) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            Bookkeeping.fence(transaction, tenure);
            work.accept(transaction);
            transaction.commit();
        }
    }
}
