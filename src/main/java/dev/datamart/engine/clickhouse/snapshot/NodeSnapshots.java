package dev.datamart.engine.clickhouse.snapshot;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.engine.clickhouse.client.Failures;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseDialect;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.engine.clickhouse.ddl.ReadView;
import dev.datamart.engine.clickhouse.ddl.SnapshotLayout;
import dev.datamart.engine.clickhouse.ddl.SnapshotNames;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.Comment;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.type.Dbms;
import dev.datamart.state.Fence;
import dev.datamart.support.Resources;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one node has derived from a table, as one query found it. */
final class NodeSnapshots {
    private static final String QUERY = Resources.text(NodeSnapshots.class, "snapshots.sql");

    private final ConnectionPool node;
    private final SnapshotLayout layout;
    private final SnapshotNames names;
    private final Map<String, List<List<String>>> rows;

    NodeSnapshots(ConnectionPool node, ClickHouseDialect dialect, Entity entity) {
        SnapshotLayout declared = new SnapshotLayout(dialect, entity);
        this.node = node;
        this.names = declared.names();
        String sql = Sql.bind(
                QUERY,
                Map.of(
                        "database", Sql.literal(declared.database()),
                        "cluster", Sql.literal(dialect.topology().cluster()),
                        "table", Sql.literal(entity.table()),
                        "gathered", Sql.literal(Topology.shard(entity.table())),
                        "front", Sql.literal(TableNames.actual(entity.table())),
                        "source", Sql.literal(declared.source()),
                        "views",
                                Sql.literals(Stream.concat(names.views().stream(), Stream.of(names.next()))
                                        .toList()),
                        "prefix", Sql.literal(names.prefix()),
                        "policies", node.rowPolicies())::get);
        this.rows = node.query(sql).stream()
                .collect(Collectors.groupingBy(
                        row -> row.get(0), Collectors.mapping(row -> row.subList(1, row.size()), Collectors.toList())));
        this.layout = new SnapshotLayout(
                dialect,
                entity.withShape(entity.shape()
                        .withColumns(entity.shape().columns().stream()
                                .map(this::resolved)
                                .toList())));
    }

    /** The column with its native type as the server spells it. */
    private Column resolved(Column column) {
        return find("column", column.name())
                .filter(any -> column.isNative(Dbms.CLICKHOUSE))
                .map(row -> column.withNativeType(Dbms.CLICKHOUSE, ClickHouseTypes.withoutNullability(row.get(1))))
                .orElse(column);
    }

    ConnectionPool node() {
        return node;
    }

    SnapshotLayout layout() {
        return layout;
    }

    Optional<SnapshotNames.Pointer> pointer() {
        return find("table", names.table()).flatMap(row -> names.pointer(row.get(2)));
    }

    /** False where {@code t} is missing or someone has replaced it. That is drift, which only a plan may repair. */
    boolean mayReplaceFront() {
        return pointer().isPresent()
                || find("table", names.table())
                        .filter(row -> layout.isPlainView(isGathered(), row.get(2)))
                        .isPresent();
    }

    /** Makes {@code t}, or what is to take its place. The catalog shows the comment of a table function only after an ALTER. */
    void point(String name, String shardView, boolean direct) {
        node.execute(layout.pointer(name, shardView, direct, comment()));
        if (direct && !comment().isEmpty()) {
            attempt(ReadView.comments(layout.qualified(name), List.of(new Comment(null, comment()))));
        }
    }

    /** Returns false if the server refuses the statement. */
    boolean attempt(String statement) {
        try {
            node.execute(statement);
            return true;
        } catch (EngineException failure) {
            if (Failures.isRefusal(failure)) {
                return false;
            }
            throw failure;
        }
    }

    /** The comment of {@code t}, which each of its forms keeps. */
    String comment() {
        return pointer()
                .filter(SnapshotNames.Pointer::direct)
                .map(SnapshotNames.Pointer::comment)
                .or(() -> find("table", names.table()).map(row -> row.get(1)))
                .orElse("");
    }

    boolean isGathered() {
        return find("table", Topology.shard(names.table()))
                .filter(row -> row.get(3).equals("View"))
                .isPresent();
    }

    Optional<ShardView> view(String name) {
        return find("table", name).flatMap(row -> ShardView.parse(row.get(1)));
    }

    /** Empty also if the server has set a part of it aside. */
    Optional<Snapshot> snapshot(String name) {
        return find("table", name)
                .filter(any -> find("broken", name).isEmpty())
                .flatMap(row -> Snapshot.parse(row.get(1)));
    }

    List<String> partitions(String snapshot) {
        return parts(snapshot).map(row -> row.get(1)).toList();
    }

    /** The masked ones included. */
    long rows(String snapshot) {
        return parts(snapshot).mapToLong(row -> Long.parseLong(row.get(2))).sum();
    }

    /** Whether it has masked rows that the server is not removing. */
    boolean isMasked(String snapshot) {
        return parts(snapshot).anyMatch(row -> row.get(3).equals("1"))
                && find("mutating", snapshot).isEmpty();
    }

    private Stream<List<String>> parts(String snapshot) {
        return all("partition").stream().filter(row -> row.get(0).equals(snapshot));
    }

    /** The names of all that is derived, whole or not. */
    List<String> objects() {
        return all("table").stream()
                .map(row -> row.get(0))
                .filter(names::covers)
                .toList();
    }

    /** What a snapshot that is made now would say of itself. */
    Snapshot expected(Fence fence, long cn) {
        String origin = Stream.concat(all("source").stream(), all("origin").stream())
                .map(row -> row.get(1))
                .collect(joining(" "));
        return new Snapshot(
                cn,
                cn,
                Digest.hex(layout.columns(), 16),
                Digest.hex(origin + " " + fence.lastRewritten(), 16),
                // The views run with their maker's rights, so another user must make them again.
                Digest.hex(
                        layout.definition()
                                + storagePolicy()
                                + node.settings().login().username(),
                        16));
    }

    /** That of the versions, unless it is one that the server made up for a disk. */
    Optional<String> storagePolicy() {
        return all("source").stream()
                .map(row -> row.get(0))
                .filter(name -> !name.isEmpty() && !name.startsWith("__"))
                .findFirst();
    }

    long sourceRows() {
        return all("source").stream()
                .mapToLong(row -> Long.parseLong(row.get(2)))
                .sum();
    }

    long sourceBytes() {
        return all("source").stream()
                .mapToLong(row -> Long.parseLong(row.get(3)))
                .sum();
    }

    /** Those who have SELECT on the whole of this object by name. */
    List<String> readers(String object) {
        return all("grant").stream()
                .filter(row -> row.get(0).equals(object))
                .map(row -> row.get(1))
                .distinct()
                .sorted()
                .toList();
    }

    /** Whether someone may see only some rows or columns of {@code t}, or that cannot be ruled out. */
    boolean isRestricted() {
        return !node.seesRowPolicies()
                || !all("policy").isEmpty()
                || find("partial grant", names.table()).isPresent();
    }

    private Optional<List<String>> find(String kind, String name) {
        return all(kind).stream().filter(row -> row.get(0).equals(name)).findFirst();
    }

    private List<List<String>> all(String kind) {
        return rows.getOrDefault(kind, List.of());
    }
}
