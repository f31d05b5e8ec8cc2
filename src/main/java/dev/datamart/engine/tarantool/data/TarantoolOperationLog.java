package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.client.Script;
import dev.datamart.spi.data.OperationLog;
import dev.datamart.state.Fence;
import dev.datamart.state.format.OperationRow;
import java.util.List;
import java.util.Optional;

/** The space {@code _datamart_operations} of each replica set. */
public record TarantoolOperationLog(ReplicaSets sets, Fence fence) implements OperationLog {

    @Override
    public void append(List<OperationRow> rows) {
        for (TableSpaces spaces : sets.onEachReplicaSet(fence)) {
            ObjectNode request =
                    request(spaces).put("keep_from", Math.max(rows.get(0).keepFrom(fence), 0));
            rows.forEach(row -> request.withArray("rows").add(Json.ofRow(row)));
            spaces.change("log_operations", request);
        }
    }

    @Override
    public Optional<OperationRow> find(long cn) {
        return sets.onEachReplicaSet(fence).stream()
                .flatMap(spaces -> spaces.row(OperationRow.TABLE, fence.entity().table(), cn).stream())
                .findFirst()
                .map(Json::toOperationRow);
    }

    @Override
    public List<OperationRow> commits(long upTo, int limit, String text) {
        TableSpaces spaces = sets.onEachReplicaSet(fence).get(0);
        ObjectNode request = request(spaces)
                .put("table", fence.entity().table())
                .put("up_to", upTo)
                .put("limit", limit)
                .put("text", text);
        return spaces.unfenced(Script.ROWS, "logged_commits", request)
                .valueStream()
                .map(row -> Json.toOperationRow((ObjectNode) row))
                .toList();
    }

    private static ObjectNode request(TableSpaces spaces) {
        return Json.object().put("operations", spaces.names().space(OperationRow.TABLE));
    }
}
