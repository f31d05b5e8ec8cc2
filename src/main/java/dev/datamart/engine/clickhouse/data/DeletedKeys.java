package dev.datamart.engine.clickhouse.data;

import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.engine.clickhouse.ddl.TableEngines;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * {@code t_buffer} and {@code t_buffer_shard}: the keys that the running operation deletes. Anyone may have a table of
 * such a name, so ours are known by a comment that names the operation.
 */
final class DeletedKeys {
    private final Shards shards;
    private final String front;
    private final String shard;
    private final String mark;

    DeletedKeys(Shards shards, long cn) {
        this.shards = shards;
        this.front = shards.entity().table() + "_buffer";
        this.shard = Topology.shard(front);
        this.mark = "Keys that datamart operation " + cn + " deletes";
    }

    /** Returns a query of the keys. Where the names are taken, it reads them from the staged rows. */
    String fill(StagedTable staged, long count) {
        String deletes = "SELECT " + shards.key() + " FROM %s WHERE sys_op = 1";
        if (count == 0 || isTaken()) {
            return deletes.formatted(shards.all(staged.name()));
        }
        Shape shape = shards.shape();
        List<PhysicalColumn> columns = shape.primaryKey().stream()
                .map(name -> PhysicalColumn.of(
                        name,
                        ClickHouseTypes.stored(shape.column(name).orElseThrow().type()),
                        false))
                .toList();
        String comment = " COMMENT " + Sql.literal(mark);
        String engine = shards.topology().hasCluster()
                ? TableEngines.distributed(shards.topology().cluster(), shards.database(), shard, shards.sharding())
                : TableEngines.passThrough(shards.database(), shard);
        // Each replica fills a plain table of its own. A key that a repeat adds again does no harm.
        shards.everywhere(shards.create(shard, columns, "MergeTree ORDER BY (" + shards.key() + ")") + comment);
        shards.everywhere(shards.create(front, columns, engine) + comment);
        if (isTaken()) {
            return deletes.formatted(shards.all(staged.name()));
        }
        shards.everywhere("INSERT INTO " + shards.local(shard) + " " + deletes.formatted(shards.local(staged.name())));
        return "SELECT " + shards.key() + " FROM " + shards.local(front);
    }

    void drop() {
        shards.onEach(node -> {
            Map<String, String> found = shards.existing(node, List.of(front, shard));
            Stream.of(front, shard)
                    .filter(table -> mark.equals(found.get(table)))
                    .forEach(table -> shards.drop(node, table));
        });
    }

    private boolean isTaken() {
        return shards.nodes().stream()
                .flatMap(node -> shards.existing(node, List.of(front, shard)).values().stream())
                .anyMatch(comment -> !comment.equals(mark));
    }
}
