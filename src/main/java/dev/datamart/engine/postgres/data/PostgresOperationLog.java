package dev.datamart.engine.postgres.data;

import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.spi.data.OperationLog;
import dev.datamart.state.Fence;
import dev.datamart.state.format.OperationRow;
import java.util.List;
import java.util.Optional;

/** The table {@code _datamart_operations}. */
public record PostgresOperationLog(PostgresClient connections, Fence fence) implements OperationLog {

    @Override
    public void append(List<OperationRow> rows) {
        String schema = fence.entity().schema();
        Bookkeeping.change(connections, fence, transaction -> {
            transaction.execute(Bookkeeping.log(schema, rows, rows.get(0).keepFrom(fence)));
            if (rows.get(0).forgetsFailures()) {
                // A sample of their messages may be in pg_stats.
                transaction.executeLong("ANALYZE " + Sql.name(schema, OperationRow.TABLE));
            }
        });
    }

    @Override
    public Optional<OperationRow> find(long cn) {
        return logged("cn = " + cn).stream().findFirst();
    }

    @Override
    public List<OperationRow> commits(long upTo, int limit, String text) {
        return logged("cn <= %s AND phase = '%s' AND strpos(state, %s) > 0 ORDER BY cn DESC LIMIT %s"
                .formatted(upTo, OperationRow.COMMITTED, Sql.literal(text), limit));
    }

    private List<OperationRow> logged(String condition) {
        return Bookkeeping.logged(
                connections, fence.entity().schema(), fence.entity().table(), condition);
    }
}
