package dev.datamart.engine.postgres.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.Checksum;
import dev.datamart.data.CnRange;
import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.VersionSums;
import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.catalog.OlderSnapshots;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.ChangeFeed;
import dev.datamart.engine.postgres.ddl.ValueSql;
import dev.datamart.error.EngineException;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.data.StagedBatch;
import dev.datamart.spi.data.VersionStore;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.state.TableState;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The versions in {@code t_actual} and in the cold table beside it. */
public record PostgresVersions(PostgresClient connections, Fence fence, EntityTables tables) implements VersionStore {
    private static final String INCOMING = "pg_temp._datamart_incoming";

    @Override
    public void apply(List<StagedBatch> batches) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            batches.forEach(batch -> Bookkeeping.fence(transaction, batch.fence()));
            for (StagedBatch batch : batches) {
                EntityTables own = new EntityTables(batch.fence().entity());
                StagingTable.requireWhole(transaction, own, batch.operation());
                Merge.run(transaction, own, batch.operation().cn());
            }
            // Last, because on Greenplum this locks the bookkeeping of the whole schema.
            for (StagedBatch batch : batches) {
                TableState state = batch.fence().states().values().iterator().next();
                transaction.execute(Bookkeeping.record(
                        fence.entity().schema(),
                        state.committed(batch.operation().cn())));
            }
            transaction.commit();
        }
    }

    @Override
    public void erase(Operation operation, boolean hot) {
        String staged = tables.of(EntityTables.Batch.STAGED, operation.cn());
        Bookkeeping.change(connections, fence, transaction -> {
            StagingTable.requireWhole(transaction, tables, operation);
            stored(hot).forEach(table -> new KeyDeletion(transaction, tables, staged).from(table));
        });
    }

    @Override
    public void findStaged(Operation operation, boolean hot, Consumer<RowValues> rows) {

        readEach(
                hot,
                table -> "SELECT %s FROM %s s WHERE EXISTS (SELECT 1 FROM %s a WHERE %s)"
                        .formatted(
                                Sql.names(tables.shape().columnNames()),
                                tables.of(EntityTables.Batch.STAGED, operation.cn()),
                                table,
                                tables.sameKey()),
                rows);
    }

    @Override
    public void scanAll(boolean hot, Consumer<RowValues> rows) {
        readEach(hot, table -> "SELECT " + Sql.names(tables.shape().columnNames()) + " FROM " + table, rows);
    }

    /** Runs a query for each table in one snapshot, so that a version which is being cooled is seen. */
    private void readEach(boolean hot, UnaryOperator<String> query, Consumer<RowValues> rows) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            stored(hot)
                    .forEach(table -> CopyRows.plain(tables.shape())
                            .read(transaction, query.apply(table), Receiver.of(rows::accept)));
        }
    }

    private List<String> stored(boolean hot) {
        return Stream.concat(
                        Stream.of(tables.actual()).filter(unused -> hot),
                        fence.coldTables().stream().map(tables::qualified))
                .toList();
    }

    @Override
    public void tidyPartitions() {
        if (tables.shape().design().partitioning() == null) {
            return;
        }
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            Partitions.of(transaction, tables).orElseThrow().tidy(fence);
        } catch (EngineException failure) {
            // A reader has the table, or something that others made depends on a partition.
            if (failure.kind() != EngineException.Kind.LOCK_TIMEOUT
                    && failure.kind() != EngineException.Kind.REJECTED) {
                throw failure;
            }
        }
    }

    @Override
    public void scan(Receiver<RowVersion> versions) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            CopyRows.versions(tables.shape()).read(transaction, versions("true"), versions);
        }
    }

    @Override
    public void scan(Cutoff cutoff, Receiver<RowVersion> versions) {
        String condition = "sys_to >= " + cutoff.from()
                + (cutoff.hasNoEnd() ? " OR sys_to IS NULL" : " AND sys_to < " + cutoff.before());
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            CopyRows.versions(tables.shape()).read(transaction, versions(condition), versions);
        }
    }

    /** A change travels in the columns of a version, with the position of its kind as {@code sys_to}. */
    @Override
    public void changes(long after, long upTo, Consumer<RowChange> changes) {
        List<RowChange.Kind> kinds = List.of(RowChange.Kind.values());
        List<String> from = Stream.concat(
                        Stream.of(TableNames.actual(fence.entity().table())), fence.ownColdTable().stream())
                .toList();
        String query = "SELECT %s, _cn AS sys_from, CASE _change%s END AS sys_to, 0 AS sys_op FROM (%s) c"
                .formatted(
                        Sql.names(tables.shape().columnNames()),
                        kinds.stream()
                                .map(kind -> " WHEN '" + kind.label() + "' THEN " + kinds.indexOf(kind))
                                .collect(joining()),
                        ChangeFeed.query(fence.entity(), from, Long.toString(after), Long.toString(upTo), "true"));
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            CopyRows.versions(tables.shape())
                    .read(
                            transaction,
                            query,
                            " ORDER BY q.sys_from, q.sys_to",
                            Receiver.of(row -> changes.accept(
                                    new RowChange(row.values(), row.from(), kinds.get((int) row.to())))));
        }
    }

    @Override
    public void scan(CnRange range, long skip, Receiver<RowVersion> versions) {
        String key = EntityTables.each(tables.keyColumns(), ", ", column -> "q." + Sql.name(column.name()));
        String order = " ORDER BY " + (range.isFromTheStart() ? key + ", q.sys_from" : "q.sys_from, " + key)
                + " OFFSET " + skip;
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            CopyRows.versions(tables.shape()).read(transaction, versions(range.condition()), order, versions);
        }
    }

    @Override
    public Sink<RowVersion> merge() {
        String same = tables.sameKey() + " AND a.sys_from = s.sys_from";
        return byWayOfTemporaryTable(transaction -> {
            transaction.executeLong("ANALYZE " + INCOMING);
            transaction.executeLong(
                    "UPDATE %s a SET sys_to = s.sys_to, sys_op = s.sys_op FROM %s s WHERE %s AND a.sys_to IS NULL AND s.sys_to IS NOT NULL"
                            .formatted(tables.actual(), INCOMING, same));
            insert(
                    transaction,
                    INCOMING + " s WHERE "
                            + tables.withOwnColdTable(fence)
                                    .map(table -> "NOT EXISTS (SELECT 1 FROM " + table + " a WHERE " + same + ")")
                                    .collect(joining(" AND ")));
        });
    }

    /** Partitions must be there before the first row, so their rows wait in a table without any. */
    @Override
    public Sink<RowVersion> append() {
        return tables.shape().design().partitioning() != null
                ? byWayOfTemporaryTable(transaction -> insert(transaction, INCOMING))
                : CopySink.open(
                        connections,
                        tables.actual(),
                        CopyRows.versions(tables.shape()),
                        transaction -> Bookkeeping.fence(transaction, fence),
                        transaction -> {});
    }

    /** Inserts the versions of what follows FROM, and makes the partitions that they need. */
    void insert(Transaction transaction, String from) {
        insert(transaction, tables, tables.versionColumns(), from);
    }

    /** As {@link #insert(Transaction, String)}, for a table that may have more columns than are declared. Returns the count. */
    public static long insert(Transaction transaction, EntityTables tables, List<String> columns, String from) {
        Optional<Partitions> partitions = Partitions.of(transaction, tables);
        partitions.ifPresent(some -> some.missing("FROM " + from).forEach(transaction::execute));
        long count = transaction.executeLong("INSERT INTO %1$s (%2$s)%3$s SELECT %2$s FROM %4$s"
                .formatted(
                        tables.actual(),
                        Sql.names(columns),
                        transaction.flavour().overridingIdentity(),
                        from));
        partitions.ifPresent(Partitions::record);
        return count;
    }

    private Sink<RowVersion> byWayOfTemporaryTable(Consumer<Transaction> beforeCommit) {
        return CopySink.open(
                connections,
                INCOMING,
                CopyRows.versions(tables.shape()),
                transaction -> {
                    Bookkeeping.fence(transaction, fence);
                    transaction.execute("CREATE TEMPORARY TABLE %s (LIKE %s INCLUDING DEFAULTS) ON COMMIT DROP"
                            .formatted(INCOMING, tables.actual()));
                },
                beforeCommit);
    }

    /** Unlike TRUNCATE, this leaves earlier snapshots their rows. */
    @Override
    public void clear() {
        Bookkeeping.change(
                connections, fence, transaction -> transaction.executeLong("DELETE FROM " + tables.actual()));
    }

    @Override
    public void prepareForReaders() {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            OlderSnapshots.awaitBeforeState(transaction, fence.entity());
            transaction.executeLong("ANALYZE " + tables.actual());
            transaction.commit();
        }
    }

    @Override
    public OptionalLong clock() {
        return OptionalLong.of(connections.read(transaction -> transaction.queryOne(
                "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint", row -> row.getLong(1))));
    }

    @Override
    public long currentRows(RowScope scope) {
        return connections.read(transaction -> transaction.queryOne(
                "SELECT count(*) FROM " + tables.actual() + " WHERE sys_to IS NULL AND "
                        + ValueSql.within(scope, tables.shape()),
                row -> row.getLong(1)));
    }

    @Override
    public VersionSums sums(Shape shape, long from) {
        if (!Checksum.isPortable(shape)) {
            return VersionStore.super.sums(shape, from);
        }
        return connections.read(transaction -> new VersionSums(
                Checksums.of(transaction, tables.shape(), versions("sys_to IS NULL"), false),
                Checksums.of(transaction, tables.shape(), versions("sys_to >= " + from), true)));
    }

    private String versions(String condition) {
        return tables.withOwnColdTable(fence)
                .map(table ->
                        "SELECT %s FROM %s WHERE %s".formatted(Sql.names(tables.versionColumns()), table, condition))
                .collect(joining(" UNION ALL "));
    }
}
