package dev.datamart.engine.clickhouse.data;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.spi.data.StagingArea;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** An operation's tables on every node. */
public record ClickHouseStaging(Shards shards, Fence fence) implements StagingArea {

    @Override
    public String open(Operation operation, LoadTypes types) {
        return new LoadTable(shards, operation.cn()).open(fence.loadColumns(), types);
    }

    @Override
    public void grant(long cn, String role) {
        new LoadTable(shards, cn).grant(role);
    }

    @Override
    public Sink<Row> load(long cn) {
        return new LoadTable(shards, cn).sink();
    }

    @Override
    public Optional<Reversal> loadReversal(long cn, long reverted) {
        return Optional.of(new LoadTable(shards, cn).reverse(reverted));
    }

    @Override
    public Set<String> filledColumns(long cn) {
        return new LoadTable(shards, cn).filledColumns();
    }

    @Override
    public Operation.Counts prepare(Operation operation) {
        String sealed = new LoadTable(shards, operation.cn()).seal();
        return new Preparation(shards, sealed, operation).stage();
    }

    @Override
    public void readLoaded(Operation operation, Receiver<Row> rows) {
        new Preparation(shards, new LoadTable(shards, operation.cn()).seal(), operation).read(rows);
    }

    @Override
    public void readStaged(long cn, Receiver<Row> rows) {
        new StagedTable(shards, cn).read(rows);
    }

    @Override
    public Sink<Row> stage(long cn) {
        return new StagedTable(shards, cn).sink();
    }

    @Override
    public void discard(Operation operation) {
        if (operation.phase() == Operation.Phase.COMMITTED
                && !shards.entity().kind().keepsHistory()) {
            new Merge(shards, operation).purge();
        }
        long cn = operation.cn();
        shards.dropEverywhere(List.of(
                new StagedTable(shards, cn).name(),
                new StagedTable(shards, cn).keys(),
                RespelledRows.loaded(shards, cn).name(),
                RespelledRows.current(shards, cn).name(),
                shards.scratch(ClickHouseValidator.ROLE, cn)));
        new DeletedKeys(shards, cn).drop();
        new LoadTable(shards, cn).drop();
    }

    @Override
    public boolean hasStrayRows() {
        // The layout has no t_staging here.
        return false;
    }
}
