package dev.datamart.engine.tarantool;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.engine.Catalog;
import dev.datamart.engine.Claim;
import dev.datamart.engine.ClaimRow;
import dev.datamart.engine.OperationRow;
import dev.datamart.engine.Scope;
import dev.datamart.engine.Session;
import dev.datamart.model.TableNames;
import dev.datamart.plan.Step;
import java.time.Duration;
import java.util.Optional;

/** Changes one entity. Each call takes its lock on the server, checks who owns it, and is durable when it returns. */
final class TarantoolSession implements Session {
    private final Client client;
    private final SpaceNames names;
    private final String table;
    private final Duration lockTimeout;
    private Optional<Claim> tenure = Optional.empty();

    TarantoolSession(Client client, SpaceNames names, String table, Duration lockTimeout) {
        this.client = client;
        this.names = names;
        this.table = table;
        this.lockTimeout = lockTimeout;
    }

    @Override
    public Catalog read() {
        CatalogReader reader = new CatalogReader(names, Scope.of(names.schema(), table));
        ObjectNode request = Json.object();
        request.set("create", Json.tree(Bookkeeping.spaces(names)));
        request.set("read", reader.request());
        Catalog catalog = reader.catalog(client.call(Script.CHANGES, new Call("open", request), guard()));
        tenure = catalog.claim(table);
        return catalog;
    }

    @Override
    public void record(Claim claim) {
        client.call(Script.CHANGES, new Call("record", Json.ofRow(ClaimRow.of(claim))), guard());
        tenure = Optional.of(claim);
    }

    @Override
    public void release() {
        client.callLong(
                Script.CHANGES,
                new Call("release", Json.object().put("operations", names.space(OperationRow.TABLE))),
                guard());
        tenure = Optional.empty();
    }

    @Override
    public void run(Step step) {
        client.callLong(Script.CHANGES, Call.parse(step.statement()), guard());
    }

    @Override
    public void commit() {
        // Every call has committed its own work.
    }

    @Override
    public void close() {
        // Nothing is held between calls.
    }

    /** The part of a guard that names the entity's lock and claim. */
    static ObjectNode lock(SpaceNames names, String table, Duration lockTimeout) {
        return Json.object()
                .put("entities", names.space(ClaimRow.TABLE))
                .put("table", table)
                .put("lock", names.space(TableNames.root(table)))
                .put("lock_millis", lockTimeout.toMillis());
    }

    private String guard() {
        ObjectNode guard = lock(names, table, lockTimeout);
        tenure.ifPresent(claim -> guard.set(
                "tenure",
                Json.ofRow(ClaimRow.of(claim)).put("actor", claim.actor()).without("state")));
        return guard.toString();
    }
}
