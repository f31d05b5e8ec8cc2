package dev.datamart.engine.clickhouse.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.TableEngines;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.spi.data.StagingArea.LoadTypes;
import dev.datamart.spi.data.StagingArea.Reversal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The table that an operation's writer fills. On a cluster it is a Distributed table over one on each shard. */
final class LoadTable {
    private final Shards shards;
    private final String front;
    private final String rows;
    private final String closing;
    private final String sealed;

    LoadTable(Shards shards, long cn) {
        this.shards = shards;
        this.front = shards.scratch("load", cn);
        this.rows = shards.topology().hasCluster() ? Topology.shard(front) : front;
        this.closing = shards.scratch("closing", cn);
        this.sealed = shards.scratch("sealed", cn);
    }

    /** Takes the columns in the order that they are to have. */
    String open(List<Column> declared, LoadTypes types) {
        List<PhysicalColumn> columns = LoadColumns.of(shards, declared, types, shards.defaults(shards.actual()));
        shards.everywhere(shards.create(rows, columns, "MergeTree", List.of()));
        if (shards.topology().hasCluster()) {
            // A key may still be NULL here, so it cannot choose a shard.
            String engine = TableEngines.distributed(shards.topology().cluster(), shards.database(), rows, "rand()");
            shards.everywhere(
                    shards.create(front, columns, engine) + " SETTINGS fsync_after_insert = 1, fsync_directories = 1");
        }
        return shards.database() + "." + front;
    }

    void grant(String role) {
        granted()
                .forEach(
                        table -> shards.everywhere("GRANT INSERT ON " + shards.local(table) + " TO " + Sql.name(role)));
    }

    Set<String> filledColumns() {
        return shards.defaults(front).keySet();
    }

    Sink<Row> sink() {
        return BlockSink.ofBatch(
                shards,
                LoadColumns.of(shards, shards.shape().columns(), LoadTypes.DECLARED, Map.of()),
                block -> shards.first().insert(shards.local(front), block));
    }

    /** Loads what undoes a commit. Like any writer, it needs no fence. */
    Reversal reverse(long reverted) {
        shards.catchUp(shards.actual());
        String versions = shards.all(shards.actual()) + " FINAL WHERE ";
        String opened = versions + "sys_from = " + reverted;
        String closed = versions + "sys_to = " + (reverted - 1);
        String added = "%1$s AND (%2$s) GLOBAL NOT IN (SELECT %2$s FROM %3$s)".formatted(opened, shards.key(), closed);
        insert(shards.shape().columns(), 0, closed);
        insert(shards.shape().keyColumns(), 1, added);
        // A writer may not read the load table. The commit holds its rows against these counts.
        List<String> counts =
                shards.firstRow("SELECT (SELECT count() FROM %s), (SELECT count() FROM %s), (SELECT count() FROM %s)"
                        .formatted(opened, closed, added));
        return new Reversal(
                Long.parseLong(counts.get(0)), Long.parseLong(counts.get(1)), Long.parseLong(counts.get(2)));
    }

    private void insert(List<Column> columns, int op, String from) {
        shards.first()
                .execute("INSERT INTO %s (%s, sys_op) SELECT %s, %d FROM %s"
                        .formatted(
                                shards.local(front),
                                Sql.names(columns.stream().map(Column::name).toList()),
                                columns.stream()
                                        .map(column -> LoadColumns.ofStored(column, Sql.name(column.name())))
                                        .collect(joining(", ")),
                                op,
                                from));
    }

    /**
     * Returns the name of the table that has every acknowledged row, and takes no more. A rename turns new inserts away
     * but waits for none that is running, and a row may be acknowledged while it is only queued for its shard.
     */
    String seal() {
        Map<ConnectionPool, Set<String>> found = new HashMap<>();
        for (ConnectionPool node : shards.nodes()) {
            Set<String> tables = shards.existing(node, tables()).keySet();
            if (!tables.contains(rows) && !tables.contains(sealed)) {
                throw new BadBatchException("the load table is gone from " + node.endpoint() + "; load the rows again");
            }
            found.put(node, tables);
        }
        if (shards.topology().hasCluster()) {
            List<ConnectionPool> queueing = new ArrayList<>();
            found.forEach((node, tables) -> {
                if (!tables.contains(closing) && tables.contains(front)) {
                    rename(node, front, closing);
                }
                if (tables.contains(closing) || tables.contains(front)) {
                    queueing.add(node);
                }
            });
            queueing.forEach(this::deliver);
        }
        found.forEach((node, tables) -> {
            if (!tables.contains(sealed)) {
                rename(node, rows, sealed);
            }
        });
        shards.nodes().forEach(this::awaitWriters);
        shards.catchUp(sealed);
        return sealed;
    }

    void drop() {
        shards.onEach(node -> {
            // The server keeps a grant after its table is gone.
            node.query("""
                    SELECT table, coalesce(role_name, user_name) FROM system.grants
                    WHERE database = %s AND table IN (%s) AND toString(access_type) = 'INSERT' AND NOT is_partial_revoke""".formatted(Sql.literal(shards.database()), Sql.literals(granted())))
                    .forEach(grant -> shards.run(
                            node,
                            "REVOKE INSERT ON " + shards.local(grant.get(0)) + " FROM " + Sql.name(grant.get(1))));
        });
        shards.dropEverywhere(tables());
    }

    private void deliver(ConnectionPool node) {
        awaitWriters(node);
        shards.run(node, "SYSTEM FLUSH DISTRIBUTED " + shards.local(closing));
        List<String> left = node.query("""
                SELECT sum(broken_data_files), sum(data_files) FROM system.distribution_queue
                WHERE database = %s AND table = %s""".formatted(Sql.literal(shards.database()), Sql.literal(closing)))
                .get(0);
        if (!left.get(0).equals("0")) {
            throw new BadBatchException(
                    "loaded rows were damaged in the queue of " + node.endpoint() + "; load the rows again");
        }
        if (!left.get(1).equals("0")) {
            throw new EngineException(
                    EngineException.Kind.LOCK_TIMEOUT, "loaded rows are still on their way to their shards");
        }
        shards.drop(node, closing);
    }

    private void awaitWriters(ConnectionPool node) {
        String writers = """
                SELECT 1 FROM system.asynchronous_inserts WHERE database = %1$s AND startsWith(table, %2$s)
                UNION ALL
                SELECT 1 FROM system.processes WHERE query_kind ILIKE '%%insert%%' AND position(query, %2$s) > 0""".formatted(Sql.literal(shards.database()), Sql.literal(front));
        node.await(() -> node.query(writers).isEmpty(), "an insert into the load table");
    }

    private void rename(ConnectionPool node, String from, String to) {
        shards.run(node, "RENAME TABLE " + shards.local(from) + " TO " + shards.local(to));
    }

    /** A Distributed table checks the writer's rights on its shard table too. */
    private List<String> granted() {
        return Stream.of(front, rows).distinct().toList();
    }

    private List<String> tables() {
        return Stream.of(front, closing, rows, sealed).distinct().toList();
    }
}
