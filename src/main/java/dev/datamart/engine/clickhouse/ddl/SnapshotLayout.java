package dev.datamart.engine.clickhouse.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.Entity;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.TableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The statements that make a table's snapshots, and that lead {@code t} to them or back to the versions. */
public record SnapshotLayout(ClickHouseDialect dialect, Entity entity) {
    public SnapshotNames names() {
        return new SnapshotNames(entity.table());
    }

    public String database() {
        return dialect.topology().database(entity.schema());
    }

    public String qualified(String name) {
        return Sql.name(database(), name);
    }

    /** The table that keeps the node's versions. */
    public String source() {
        return Topology.shard(TableNames.actual(entity.table()));
    }

    /** The declared columns with their real types, in brackets. */
    public String columns() {
        return shown().stream()
                .map(column -> ColumnEdit.declaration(column, null))
                .collect(joining(", ", "(", ")"));
    }

    /** These columns with their real types, from a query of the versions. */
    public String outputs(List<String> columns) {
        return view(ReadView.Role.CURRENT)
                .outputs(columns.stream()
                        .map(name -> entity.shape().column(name).orElseThrow())
                        .toList());
    }

    /** What follows a snapshot's name in its CREATE TABLE, up to the settings. It has the declared design and indexes. */
    public String definition() {
        Shape shape = entity.shape();
        List<String> parts = new ArrayList<>();
        for (PhysicalColumn column : shown()) {
            String codec = shape.design().codecs().get(column.name());
            parts.add(ColumnEdit.declaration(column, null) + (codec == null ? "" : " CODEC(" + codec + ")"));
        }
        shape.indexes().forEach(index -> parts.add("INDEX " + TableSteps.index(ClickHouseColumns.index(shape, index))));
        if (!shape.design().orderBy().isEmpty()) {
            // The order no longer finds a key. A declared name starts with a letter.
            parts.add("INDEX "
                    + TableSteps.index(new PhysicalIndex("_datamart_key", shape.primaryKey(), "minmax", true)));
        }
        ClickHouseDesign design = new ClickHouseDesign(shape);
        return "(%s) ENGINE = MergeTree%s ORDER BY (%s)"
                .formatted(
                        String.join(", ", parts),
                        design.partitionKey().isEmpty() ? "" : " PARTITION BY " + design.partitionKey(),
                        Sql.names(design.key()));
    }

    /**
     * Makes {@code t}, or what is to take its place. A table that is a table function hands queries to the shards as a
     * Distributed table does, but the server does not refuse a join of two of them.
     */
    public String pointer(String name, String shardView, boolean direct, String comment) {
        String columns =
                plain(false).described().stream().map(ColumnEdit::described).collect(joining(", ", "(", ")"));
        Topology topology = dialect.topology();
        String target = topology.hasCluster()
                ? "cluster(" + Sql.literals(List.of(topology.cluster(), database(), shardView)) + ")"
                : qualified(shardView);
        return (direct
                                ? "CREATE OR REPLACE TABLE %s %s AS %s"
                                : "CREATE OR REPLACE VIEW %s %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (SELECT * FROM %s)")
                        .formatted(qualified(name), columns, target)
                + TableSteps.comment(comment);
    }

    /** Makes {@code t} the layout's view of the versions again. */
    public String plainView(boolean gathered, String comment) {
        return plain(gathered).definition(Map.of(entity.table(), comment));
    }

    public boolean isPlainView(boolean gathered, String query) {
        return ReadView.of(entity.table(), shown(), query)
                .equals(plain(gathered).desired());
    }

    private ReadView plain(boolean gathered) {
        return view(gathered ? ReadView.Role.GATHERED : ReadView.Role.CURRENT);
    }

    private List<PhysicalColumn> shown() {
        return plain(false).shown(entity.shape().columns());
    }

    private ReadView view(ReadView.Role role) {
        return new ReadView(dialect.topology(), entity, dialect.abilities().timeType(), role);
    }
}
