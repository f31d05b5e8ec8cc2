package dev.datamart.engine.clickhouse;

import dev.datamart.engine.Catalog;
import dev.datamart.engine.Claim;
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
    public Optional<Claim> claim(String ofTable) {
        tenure = Bookkeeping.claim(connections, database, ofTable);
        return tenure;
    }

    @Override
    public void record(Claim claim) {
        connections.execute(Bookkeeping.record(database, tenure, claim));
        Optional<Claim> now = Bookkeeping.claim(connections, database, table);
        if (!now.equals(Optional.of(claim))) {
            Claim.requireHeld(tenure, now, database + "." + table);
            throw Claim.changedMeanwhile();
        }
        tenure = now;
        ownerSeen = System.nanoTime();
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
            Mutations.refuseWhileAny(
                    connections, database, List.of(Topology.shard(table), Topology.shard(TableNames.actual(table))));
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

    private void checkOwner() {
        Claim.requireHeld(tenure, Bookkeeping.claim(connections, database, table), database + "." + table);
        ownerSeen = System.nanoTime();
    }
}
