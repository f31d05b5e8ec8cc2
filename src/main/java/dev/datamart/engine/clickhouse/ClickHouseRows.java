package dev.datamart.engine.clickhouse;

import dev.datamart.engine.Checksum;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Operation;
import dev.datamart.engine.OperationRow;
import dev.datamart.engine.RowStore;
import dev.datamart.engine.Scope;
import dev.datamart.engine.Sink;
import dev.datamart.engine.Tenure;
import dev.datamart.model.PhysicalColumn;
import dev.datamart.model.PhysicalTable;
import dev.datamart.model.Row;
import dev.datamart.model.RowVersion;
import dev.datamart.model.SystemColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Moves rows on all nodes of a Datasource. No step is atomic, so readers go by the cn that each node's claim records. */
final class ClickHouseRows implements RowStore {
    private final Topology topology;
    private final List<Connections> nodes;
    private final BooleanSupplier hasTimeType;

    ClickHouseRows(Topology topology, List<Connections> nodes, BooleanSupplier hasTimeType) {
        this.topology = topology;
        this.nodes = nodes;
        this.hasTimeType = hasTimeType;
    }

    @Override
    public String open(Tenure tenure, Operation operation) {
        return new LoadTable(shards(tenure), operation.cn())
                .open(hasTimeType.getAsBoolean(), tenure.access().writers());
    }

    @Override
    public Sink<Row> load(Tenure tenure, long cn) {
        return new LoadTable(shards(tenure), cn).sink(hasTimeType.getAsBoolean());
    }

    @Override
    public Operation.Counts prepare(Tenure tenure, Operation operation) {
        Shards shards = shards(tenure);
        String sealed = new LoadTable(shards, operation.cn()).seal();
        return new Preparation(shards, sealed).stage(operation.mode(), new Staged(shards, operation.cn()));
    }

    @Override
    public void readStaged(Tenure tenure, long cn, Consumer<Row> rows) {
        new Staged(shards(tenure), cn).read(rows);
    }

    @Override
    public Sink<Row> stage(Tenure tenure, long cn) {
        return new Staged(shards(tenure), cn).sink();
    }

    @Override
    public void apply(Tenure tenure, Operation operation) {
        new Merge(shards(tenure), operation).apply();
    }

    @Override
    public void discard(Tenure tenure, Operation operation) {
        Shards shards = shards(tenure);
        if (operation.phase() == Operation.Phase.COMMITTED
                && !tenure.entity().kind().keepsHistory()) {
            new Merge(shards, operation).purge();
        }
        new Staged(shards, operation.cn()).drop();
        new DeletedKeys(shards, operation.cn()).drop();
        new LoadTable(shards, operation.cn()).drop();
    }

    @Override
    public void log(Tenure tenure, OperationRow row) {
        Shards shards = shards(tenure);

        for (Connections node : shards.nodes()) {
            shards.run(node, Bookkeeping.log(shards.database(), row));
            Bookkeeping.forgetting(node, shards.database(), row).ifPresent(statement -> shards.run(node, statement));
        }
    }

    @Override
    public Optional<OperationRow> logged(Tenure tenure, long cn) {
        Shards shards = shards(tenure);
        return shards.nodes().stream()
                .flatMap(node -> Bookkeeping.logged(
                        node, shards.database(), tenure.entity().table(), cn)
                        .stream())
                .findFirst();
    }

    @Override
    public boolean hasStrayRows(Tenure tenure) {
        // The layout has no t_staging here.
        return false;
    }

    @Override
    public void scan(Tenure tenure, Consumer<RowVersion> versions) {
        Shards shards = caughtUp(tenure);
        shards.read(
                "sys_from, sys_to, sys_op = 1 AND NOT " + Shards.OPEN,
                shards.all(shards.actual()) + " FINAL",
                (values, rest) -> versions.accept(new RowVersion(
                        values, RowBinary.readLong(rest), RowBinary.readLong(rest), rest.readBoolean())));
    }

    @Override
    public Sink<RowVersion> refill(Tenure tenure) {
        Shards shards = shards(tenure);
        List<PhysicalColumn> columns = new ArrayList<>(declaredColumns(shards, shards.actual()));
        columns.addAll(ClickHouseLayout.SYSTEM_COLUMNS);
        String target = shards.spread(shards.actual());
        shards.changeVersions(
                "TRUNCATE TABLE " + shards.local(shards.actual()) + " SETTINGS max_table_size_to_drop = 0");
        return new BlockSink<>(
                shards.shape(),
                columns,
                RowVersion::values,
                (version, out) -> {
                    RowBinary.writeNumber(out, version.from(), 8);
                    RowBinary.writeNumber(out, version.to(), 8);
                    out.write(version.deleted() ? 1 : 0);
                    RowBinary.writeNumber(out, version.isCurrent() ? Merge.NEVER : (version.to() + 1) / 1_000_000, 4);
                    out.write(1);
                },
                block -> {
                    shards.verify();
                    shards.first().insert(target, block);
                    shards.catchUp(shards.actual());
                });
    }

    @Override
    public Checksum current(Tenure tenure) {
        return Checksums.of(caughtUp(tenure), Shards.OPEN, List.of(SystemColumns.SYS_FROM));
    }

    @Override
    public Checksum closed(Tenure tenure, long from) {
        return Checksums.of(
                caughtUp(tenure),
                "NOT " + Shards.OPEN + " AND sys_to >= " + from,
                List.of(SystemColumns.SYS_FROM, SystemColumns.SYS_TO, SystemColumns.SYS_OP));
    }

    @Override
    public Sink<Row> insert(Tenure tenure) {
        Shards shards = shards(tenure);
        String table = tenure.entity().table();
        return new BlockSink<>(shards.shape(), declaredColumns(shards, table), Row::values, (row, out) -> {}, block -> {
            shards.verify();
            shards.first().insert(shards.local(table), block);
        });
    }

    /** As the table has them, since an adopted one may keep other types than a new one gets. */
    private static List<PhysicalColumn> declaredColumns(Shards shards, String table) {
        Optional<PhysicalTable> found = CatalogReader.read(
                        shards.first(),
                        shards.database(),
                        Scope.of(shards.entity().schema(), table))
                .structure()
                .table(table);
        return shards.shape().columns().stream()
                .map(column -> found.flatMap(there -> there.column(column.name()))
                        .filter(there -> ClickHouseTypes.stores(there.type(), column.type()))
                        .orElseThrow(() -> new EngineException(
                                EngineException.Kind.REJECTED,
                                shards.database() + "." + table + " has no column " + column.name() + " for "
                                        + column.type())))
                .toList();
    }

    private Shards caughtUp(Tenure tenure) {
        Shards shards = shards(tenure);
        shards.catchUp(shards.actual());
        return shards;
    }

    private Shards shards(Tenure tenure) {
        return Shards.held(topology, nodes, tenure);
    }
}
