package dev.datamart.engine.clickhouse.data;

import dev.datamart.data.Row;
import dev.datamart.data.Transfer;
import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.model.physical.PhysicalColumn;
import java.util.List;
import java.util.function.UnaryOperator;

/** A copy of some rows on the first node, made through this process, since the server cannot spell JSON as we do. */
record RespelledRows(Shards shards, String name) {
    static RespelledRows loaded(Shards shards, long cn) {
        return new RespelledRows(shards, shards.scratch("respelled", cn));
    }

    static RespelledRows current(Shards shards, long cn) {
        return new RespelledRows(shards, shards.scratch("compared", cn));
    }

    /** Takes rows that have a {@code sys_op}, and returns the name by which the first node reads the copy. */
    String fill(String from, UnaryOperator<Row> respell) {
        ConnectionPool node = shards.first();
        List<PhysicalColumn> columns = StagedTable.columns(shards.shape());
        shards.drop(node, name);
        shards.run(node, shards.create(name, columns, "MergeTree ORDER BY tuple()"));
        Transfer.<Row>run(
                rows -> new RowReader(shards, shards.shape()).batch(from, rows),
                () -> BlockSink.ofBatch(shards, columns, block -> node.insert(shards.local(name), block))
                        .mapping(respell));
        return shards.local(name);
    }
}
