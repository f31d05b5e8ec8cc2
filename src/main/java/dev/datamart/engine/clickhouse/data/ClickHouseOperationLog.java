package dev.datamart.engine.clickhouse.data;

import dev.datamart.engine.clickhouse.catalog.Bookkeeping;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.spi.data.OperationLog;
import dev.datamart.state.Fence;
import dev.datamart.state.format.OperationRow;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The table {@code _datamart_operations}, which every node keeps for itself. */
public record ClickHouseOperationLog(Shards shards, Fence fence) implements OperationLog {

    @Override
    public void append(List<OperationRow> rows) {
        shards.onEach(node -> {
            shards.run(node, Bookkeeping.log(shards.database(), rows));
            Bookkeeping.forgetting(
                            node, shards.database(), rows.get(0), rows.get(0).keepFrom(fence))
                    .ifPresent(statement -> shards.run(node, statement));
            if (rows.get(0).forgetsFailures()) {
                Bookkeeping.forgettingMessages(
                                node, shards.database(), shards.entity().table())
                        .ifPresent(statement -> shards.run(node, statement));
            }
        });
    }

    @Override
    public Optional<OperationRow> find(long cn) {
        return logged("cn = " + cn).stream().findFirst();
    }

    @Override
    public List<OperationRow> commits(long upTo, int limit, String text) {
        return logged("cn <= %s AND phase = '%s' AND position(state, %s) > 0 ORDER BY cn DESC LIMIT %s"
                        .formatted(upTo, OperationRow.COMMITTED, Sql.literal(text), limit))
                .stream()
                .limit(limit)
                .toList();
    }

    /** From all nodes, since one that joined later lacks the earlier entries. */
    private List<OperationRow> logged(String condition) {
        SortedMap<Long, OperationRow> byCn = new TreeMap<>(Comparator.reverseOrder());
        shards.nodes()
                .forEach(node -> Bookkeeping.logged(
                                node, shards.database(), shards.entity().table(), condition)
                        .forEach(row -> byCn.putIfAbsent(row.cn(), row)));
        return List.copyOf(byCn.values());
    }
}
