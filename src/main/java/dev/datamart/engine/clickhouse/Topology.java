package dev.datamart.engine.clickhouse;

/**
 * Where a Datasource puts its tables.
 *
 * @param cluster empty for a single node
 */
record Topology(String prefix, String cluster, boolean replicated) {
    String database(String schema) {
        return prefix.isEmpty() ? schema : prefix + "__" + schema;
    }

    boolean hasCluster() {
        return !cluster.isEmpty();
    }

    /** The table that keeps the rows of the one which users address. */
    static String shard(String front) {
        return front + "_shard";
    }
}
