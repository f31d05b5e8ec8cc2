package dev.datamart.engine.clickhouse.data;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.Checksum;
import dev.datamart.data.CnRange;
import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.VersionSums;
import dev.datamart.engine.clickhouse.catalog.Bookkeeping;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseHelpers;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.engine.clickhouse.snapshot.Snapshots;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.spi.data.StagedBatch;
import dev.datamart.spi.data.VersionStore;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.state.TableState;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** The versions on all shards. No step is atomic, so readers go by a snapshot, or by the cn that each node's state records. */
public record ClickHouseVersions(Shards shards, Fence fence, Snapshots snapshots) implements VersionStore {
    private static final long SORTED_IN_MEMORY = 256 << 20;

    @Override
    public void apply(List<StagedBatch> due) {
        List<StagedBatch> batches =
                due.stream().filter(batch -> !batch.isAppliedAnywhere()).toList();
        for (StagedBatch batch : batches) {
            new Merge(
                            Shards.held(shards.topology(), shards.abilities(), shards.nodes(), batch.fence()),
                            batch.operation())
                    .apply();
        }
    }

    @Override
    public void publish(List<StagedBatch> batches) {
        long cn = batches.get(0).operation().cn();
        snapshots.publish(batches.stream()
                .map(batch -> new Snapshots.Target(
                        batch.fence(),
                        cn,
                        batch.operation().counts().upserted()
                                + batch.operation().counts().deleted(),
                        false))
                .toList());
        shards.onEach(node -> {
            List<TableState> behind = batches.stream()
                    .map(batch -> requireNonNull(
                            batch.fence().states().get(node.endpoint().toString())))
                    .filter(state -> state.progress().lastCn() < cn)
                    .toList();
            if (!behind.isEmpty()) {
                Bookkeeping.publish(node, shards.database(), behind, cn);
            }
        });
    }

    @Override
    public boolean isFresh() {
        return snapshots.isFresh(fence);
    }

    @Override
    public void refresh() {
        snapshots.refresh(fence);
    }

    /** Takes the keys of all shards, since a version from before a shard was added is not where its key now leads. */
    @Override
    public void erase(Operation operation, boolean hot) {
        StagedTable staged = new StagedTable(shards, operation.cn());
        staged.checkWhole(operation.counts());
        if (hot && operation.counts().deleted() > 0) {
            ClickHouseHistory.delete(
                    shards, "(%1$s) IN (SELECT %1$s FROM %2$s)".formatted(shards.key(), staged.keysOnEveryNode()));
        }
        if (hot) {
            snapshots.publish(List.of(new Snapshots.Target(
                    fence, operation.cn(), operation.counts().deleted(), true)));
        }
    }

    @Override
    public void findStaged(Operation operation, boolean hot, Consumer<RowValues> rows) {
        if (hot) {
            new RowReader(caughtUp(), shards.shape())
                    .read(
                            "sys_from",
                            "(SELECT * FROM %s FINAL WHERE %s)"
                                    .formatted(shards.all(shards.actual()), hasStagedKey(operation)),
                            Receiver.<Row>of(rows::accept),
                            (values, row) -> new Row(values, true));
        }
    }

    private String hasStagedKey(Operation operation) {
        return "(%1$s) GLOBAL IN (SELECT %1$s FROM %2$s)"
                .formatted(shards.key(), shards.all(new StagedTable(shards, operation.cn()).name()));
    }

    @Override
    public void scan(Receiver<RowVersion> versions) {
        read("", "", versions);
    }

    @Override
    public void scan(Cutoff cutoff, Receiver<RowVersion> versions) {
        read(
                " WHERE sys_to >= " + cutoff.from() + (cutoff.hasNoEnd() ? "" : " AND sys_to < " + cutoff.before()),
                "",
                versions);
    }

    @Override
    public void scan(CnRange range, long skip, Receiver<RowVersion> versions) {
        String order = range.isFromTheStart() ? shards.key() + ", sys_from" : "sys_from, " + shards.key();
        read(
                " WHERE " + range.condition(),
                " ORDER BY " + order + " OFFSET " + skip + " SETTINGS max_bytes_before_external_sort = "
                        + SORTED_IN_MEMORY,
                versions);
    }

    private void read(String where, String order, Receiver<RowVersion> versions) {
        read(shards, where, order, versions);
    }

    static void read(Shards shards, String where, String order, Receiver<RowVersion> versions) {
        shards.catchUp(shards.actual());
        new RowReader(shards, shards.shape())
                .read(
                        "sys_from, sys_to, sys_op = 1 AND NOT " + Shards.OPEN + " AS _deleted",
                        shards.all(shards.actual()) + " FINAL" + where,
                        order,
                        versions,
                        (values, row) -> new RowVersion(
                                values, row.getLong("sys_from"), row.getLong("sys_to"), row.getBoolean("_deleted")));
    }

    @Override
    public void changes(long after, long upTo, Consumer<RowChange> changes) {
        caughtUp();
        String query = ClickHouseHelpers.changes(
                shards.shape(),
                Sql.names(shards.shape().columnNames()),
                shards.all(shards.actual()),
                Long.toString(after),
                Long.toString(upTo));
        new RowReader(shards, shards.shape())
                .read(
                        "_cn, _change",
                        "(" + query + " ORDER BY _cn, _change IN ('insert', 'update_postimage'))",
                        Receiver.of(changes),
                        (values, row) -> new RowChange(
                                values, row.getLong("_cn"), RowChange.Kind.ofLabel(row.getString("_change"))));
    }

    @Override
    public Sink<RowVersion> merge() {
        return new VersionSink(shards).merging();
    }

    @Override
    public Sink<RowVersion> append() {
        return new VersionSink(shards).appending();
    }

    @Override
    public void clear() {
        shards.changeVersions(
                "TRUNCATE TABLE " + shards.local(shards.actual()) + " SETTINGS max_table_size_to_drop = 0");
    }

    @Override
    public OptionalLong clock() {
        return shards.nodes().stream()
                .mapToLong(node -> Long.parseLong(node.query("SELECT toUnixTimestamp64Micro(now64(6))")
                        .get(0)
                        .get(0)))
                .max();
    }

    @Override
    public long currentRows(RowScope scope) {
        return Long.parseLong(caughtUp()
                .firstRow("SELECT count() FROM " + shards.current() + " AND "
                        + ClickHouseTypes.within(scope, shards.shape()))
                .get(0));
    }

    @Override
    public VersionSums sums(Shape shape, long from) {
        if (!Checksum.isPortable(shape)) {
            return VersionStore.super.sums(shape, from);
        }
        return new VersionSums(
                Checksums.of(caughtUp(), Shards.OPEN, List.of(SystemColumns.SYS_FROM)),
                Checksums.of(
                        shards,
                        "NOT " + Shards.OPEN + " AND sys_to >= " + from,
                        List.of(SystemColumns.SYS_FROM, SystemColumns.SYS_TO, SystemColumns.SYS_OP)));
    }

    private Shards caughtUp() {
        shards.catchUp(shards.actual());
        return shards;
    }
}
