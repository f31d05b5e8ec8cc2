package dev.datamart.engine.clickhouse.data;

import dev.datamart.data.Checksum;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.engine.clickhouse.ddl.ClickHouseLayout;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.spi.data.VersionStore;
import dev.datamart.state.Operation;
import java.util.ArrayList;
import java.util.List;

/** The versions on all shards. No step is atomic, so readers go by the cn that each node's state records. */
public record ClickHouseVersions(Shards shards) implements VersionStore {

    @Override
    public void apply(Operation operation) {
        new Merge(shards, operation).apply();
    }

    @Override
    public void scan(Receiver<RowVersion> versions) {
        caughtUp();
        new RowReader(shards, shards.shape())
                .read(
                        "sys_from, sys_to, sys_op = 1 AND NOT " + Shards.OPEN + " AS _deleted",
                        shards.all(shards.actual()) + " FINAL",
                        versions,
                        (values, row) -> new RowVersion(
                                values, row.getLong("sys_from"), row.getLong("sys_to"), row.getBoolean("_deleted")));
    }

    @Override
    public Sink<RowVersion> refill() {
        List<PhysicalColumn> columns = new ArrayList<>(shards.declaredColumns(shards.actual()));
        columns.addAll(ClickHouseLayout.SYSTEM_COLUMNS);
        String target = shards.spread(shards.actual());
        shards.changeVersions(
                "TRUNCATE TABLE " + shards.local(shards.actual()) + " SETTINGS max_table_size_to_drop = 0");
        return new BlockSink<>(
                shards,
                columns,
                (version, out) -> {
                    out.writeInt64(version.from());
                    out.writeInt64(version.to());
                    out.writeBool(version.deleted());
                    out.writeInt32((int) (version.isCurrent() ? Merge.NEVER : (version.to() + 1) / 1_000_000));
                    out.writeInt8((byte) 1);
                },
                (clause, block) -> {
                    shards.verify();
                    shards.first().insert(target + clause, block);
                    shards.catchUp(shards.actual());
                });
    }

    @Override
    public Checksum current() {
        return Checksums.of(caughtUp(), Shards.OPEN, List.of(SystemColumns.SYS_FROM));
    }

    @Override
    public Checksum closed(long from) {
        return Checksums.of(
                caughtUp(),
                "NOT " + Shards.OPEN + " AND sys_to >= " + from,
                List.of(SystemColumns.SYS_FROM, SystemColumns.SYS_TO, SystemColumns.SYS_OP));
    }

    private Shards caughtUp() {
        shards.catchUp(shards.actual());
        return shards;
    }
}
