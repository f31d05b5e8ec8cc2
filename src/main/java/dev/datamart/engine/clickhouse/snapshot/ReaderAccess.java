package dev.datamart.engine.clickhouse.snapshot;

import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseDialect;
import java.util.List;

/**
 * Carries the right to read {@code t} over to the shard views, which the server asks for when it hands a query to the shards. That
 * goes for whoever has it, and those views show nothing that {@code t} does not.
 */
record ReaderAccess(ClickHouseDialect dialect, List<NodeSnapshots> nodes) {
    /** What {@code t} can be. */
    enum Form {
        /** A table that hands each query to the shards. */
        DIRECT,
        /** A view of the snapshots, which needs no further grant, and to which row policies and column grants apply. */
        VIEW,
        /** The layout's view of the versions. */
        PLAIN
    }

    /** The best form, if every grant can be made. */
    Form form() {
        if (!dialect.topology().hasCluster()) {
            return Form.VIEW;
        }
        return nodes.stream().anyMatch(NodeSnapshots::isRestricted) ? withoutGrants() : Form.DIRECT;
    }

    boolean isInStep() {
        return nodes.stream()
                .allMatch(node -> grants(node).isEmpty()
                        && revocations(node, wanted(node)).isEmpty());
    }

    /** Returns the form that the readers can use afterwards. A user of the server's configuration files takes no grant. */
    Form bringInStep() {
        nodes.forEach(node -> revocations(node, wanted(node)).forEach(node::attempt));
        return nodes.stream().allMatch(node -> grants(node).stream().allMatch(node::attempt))
                ? form()
                : withoutGrants();
    }

    /** The server keeps a grant by name, so the next table of this name would inherit it. */
    static void revokeAll(NodeSnapshots node) {
        revocations(node, List.of()).forEach(node::attempt);
    }

    /** Where users are passed on, the other shards ask for the reader's own rights even behind a view. */
    private Form withoutGrants() {
        return dialect.passesUsersOn().orElse(true) ? Form.PLAIN : Form.VIEW;
    }

    private List<String> wanted(NodeSnapshots node) {
        return form() == Form.DIRECT ? node.readers(node.layout().names().table()) : List.of();
    }

    private List<String> grants(NodeSnapshots node) {
        return node.layout().names().views().stream()
                .flatMap(view -> wanted(node).stream()
                        .filter(role -> !node.readers(view).contains(role))
                        .map(role -> "GRANT SELECT ON " + node.layout().qualified(view) + " TO " + Sql.name(role)))
                .toList();
    }

    private static List<String> revocations(NodeSnapshots node, List<String> wanted) {
        return node.layout().names().views().stream()
                .flatMap(view -> node.readers(view).stream()
                        .filter(role -> !wanted.contains(role))
                        .map(role -> "REVOKE SELECT ON " + node.layout().qualified(view) + " FROM " + Sql.name(role)))
                .toList();
    }
}
