package dev.datamart.engine.clickhouse.data;

import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.spi.data.ProxyWriter;
import java.util.Set;

/** Inserts block by block, so a failure can leave some of the rows. */
public record ClickHouseProxyWriter(Shards shards) implements ProxyWriter {

    @Override
    public Set<String> filledColumns() {
        return shards.defaults(shards.entity().table()).keySet();
    }

    @Override
    public Sink<Row> insert() {
        return sink((clause, block) -> {
            shards.verify();
            shards.first().insert(shards.local(shards.entity().table()) + clause, block);
        });
    }

    @Override
    public Sink<Row> check() {
        String nowhere = "FUNCTION null("
                + Sql.literal(NativeInsert.structure(
                        shards.declaredColumns(shards.entity().table()))) + ")";
        return sink((clause, block) -> {
            if (!clause.isEmpty()) {
                shards.first().insert(nowhere + clause, block);
            }
        });
    }

    private Sink<Row> sink(BlockSink.Insert insert) {
        return new BlockSink<>(shards, shards.declaredColumns(shards.entity().table()), (row, out) -> {}, insert);
    }
}
