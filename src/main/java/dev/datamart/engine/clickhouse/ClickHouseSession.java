package dev.datamart.engine.clickhouse;

import dev.datamart.engine.Catalog;
import dev.datamart.engine.Claim;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Scope;
import dev.datamart.engine.Session;
import dev.datamart.model.TableNames;
import dev.datamart.plan.Step;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Changes one entity on one node. ClickHouse has no lock to take, so the owner is checked between writes, and a
 * take-over can be noticed a statement late.
 */
final class ClickHouseSession implements Session {
    /** How long a look at the owner counts for statements without a hazard. */
    private static final Duration TRUSTED = Duration.ofSeconds(1);

    private final Connections connections;
    private final List<Connections> cluster;
    private final String database;
    private final String schema;
    private final String table;
    private Optional<Claim> tenure = Optional.empty();
    private long ownerSeen = System.nanoTime();
    private boolean mutationsEnded;

    ClickHouseSession(
            Connections connections, List<Connections> cluster, String database, String schema, String table) {
        this.connections = connections;
        this.cluster = cluster;
        this.database = database;
        this.schema = schema;
        this.table = table;
    }

    @Override
    public Catalog read() {
        Bookkeeping.prepare(connections, database);
        Catalog catalog = CatalogReader.read(connections, database, Scope.of(schema, table));
        tenure = catalog.claim(table);
        return catalog;
    }

    @Override
    public void record(Claim claim) {
        checkOwner();
        connections.execute(Bookkeeping.record(database, claim));
        tenure = Optional.of(claim);
    }

    @Override
    public void release() {
        checkOwner();
        Bookkeeping.release(database, table).forEach(connections::execute);
        tenure = Optional.empty();
    }

    @Override
    public void run(Step step) {
        if (!step.hazards().isEmpty() || System.nanoTime() - ownerSeen > TRUSTED.toNanos()) {
            checkOwner();
        }
        String statement = step.statement();
        if (statement.startsWith(ClickHouseDialect.FLUSH)) {
            // Rows on their way to this node wait in the queues of the others.
            cluster.stream()
                    .filter(node -> RowProbes.isQueued(node, database, List.of(table, TableNames.actual(table))))
                    .forEach(node -> node.execute(statement));
            return;
        }
        if (statement.startsWith("ALTER TABLE ") && !mutationsEnded) {
            refuseWhileMutating();
            mutationsEnded = true;
        }
        connections.execute(statement);
    }

    @Override
    public void commit() {
        // Each statement is final by itself.
    }

    @Override
    public void close() {
        // No connection is kept between statements.
    }

    /** A mutation outlives the client that began it, and may rely on a column or default that the next step changes. */
    private void refuseWhileMutating() {
        String sql = """
                SELECT table, mutation_id, latest_fail_reason != '' FROM system.mutations
                WHERE database = %s AND table IN (%s, %s) AND NOT is_done ORDER BY 3 DESC, 2 LIMIT 1""".formatted(
                        Sql.literal(database),
                        Sql.literal(Topology.shard(table)),
                        Sql.literal(Topology.shard(TableNames.actual(table))));
        for (List<String> row : connections.query(sql)) {
            String mutation = "mutation " + row.get(1) + " of " + database + "." + row.get(0);
            throw row.get(2).equals("1")
                    ? new EngineException(
                            EngineException.Kind.REJECTED,
                            mutation + " keeps failing; see system.mutations, then mend the cause or KILL MUTATION")
                    : new EngineException(
                            EngineException.Kind.LOCK_TIMEOUT,
                            mutation + " is still running; this is retried until it ends");
        }
    }

    private void checkOwner() {
        Optional<Claim> now = Bookkeeping.claims(connections, database, "table_name = " + Sql.literal(table)).stream()
                .findFirst();
        ownerSeen = System.nanoTime();
        boolean same = now.isPresent() ? tenure.filter(now.get()::sameTenure).isPresent() : tenure.isEmpty();
        if (!same) {
            throw new EngineException(
                    EngineException.Kind.FENCED, "another owner has taken over " + database + "." + table);
        }
    }
}
