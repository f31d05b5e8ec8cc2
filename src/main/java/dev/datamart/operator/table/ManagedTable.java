package dev.datamart.operator.table;

import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.status.DatasourceState;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.Handled;
import dev.datamart.api.status.SeenValues;
import dev.datamart.model.EntityId;
import dev.datamart.model.Reason;
import dev.datamart.namespace.DeclaredTable;
import dev.datamart.operator.runtime.Bulkheads;
import dev.datamart.operator.runtime.StatusWriter;
import dev.datamart.plan.Plan;
import dev.datamart.schema.reconcile.CatalogDigest;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.Operation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table or view, with what its last reconcile found. */
public final class ManagedTable implements DeclaredTable {
    private final EntityId id;
    private final StatusWriter<EntityResource<?>, EntityStatus> writer;
    private volatile boolean reconciled;
    private volatile boolean waitsForWrites;
    private volatile long sourceCn = -1;
    private volatile List<Operation> unfinished = List.of();
    private volatile List<CatalogDigest> catalogDigests = List.of();
    private volatile List<AppliedSchema.Cooling> cooling = List.of();

    /** The status has these only from the next reconcile on, and by then a value may have come and gone. */
    private List<SeenValues> seen;

    private long seenVersion;

    ManagedTable(EntityId id, StatusWriter<EntityResource<?>, EntityStatus> writer) {
        this.id = id;
        this.writer = writer;
        this.seen = Handled.of(writer.status()).seen();
    }

    @Override
    public EntityId id() {
        return id;
    }

    public StatusWriter<EntityResource<?>, EntityStatus> writer() {
        return writer;
    }

    @Override
    public EntityResource<?> resource() {
        return writer.resource();
    }

    @Override
    public EntityStatus status() {
        return writer.status();
    }

    /** The sweep brings a reconcile whenever these change. */
    public List<Operation> unfinished() {
        return unfinished;
    }

    /** Returns the cooling that a plan has put in force for a datasource. */
    public Optional<AppliedSchema.Cooling> cooling(String datasource) {
        return cooling.stream()
                .filter(rule -> rule.datasource().equals(datasource))
                .findFirst();
    }

    /** While a change waits for the open writes no new one opens, or the change could wait for ever. */
    public boolean waitsForWrites() {
        return waitsForWrites;
    }

    public boolean isNamed(@Nullable String schema, String table) {
        return resource().isNamed(schema, table);
    }

    public Bulkheads.Bulkhead bulkhead(String purpose, int slots) {
        return new Bulkheads.Bulkhead(
                purpose, id.namespace(), Set.copyOf(resource().datasourceNames()), slots);
    }

    /** Takes note of the annotations of a version, unless a later one has been seen. */
    synchronized List<SeenValues> see(EntityResource<?> version) {
        if (StatusWriter.version(version) >= seenVersion) {
            seenVersion = StatusWriter.version(version);
            seen = SeenValues.after(seen, version);
        }
        return seen;
    }

    /** Puts what the annotations ask for into the status, from where all work on the table takes it. */
    void recordRequests() {
        List<SeenValues> latest = see(resource());
        writer.update(old -> old.withHandled(Handled.of(old).withSeen(latest)));
    }

    /** An approval that is no longer in the annotation ends with its plan. */
    private synchronized void forgetApprovalOfOtherPlans(Outcome outcome) {
        Plan plan = outcome.plan();
        if (plan != null || outcome.problems().isEmpty()) {
            seen = seen.stream()
                    .filter(values -> !values.annotation().equals(Annotations.APPROVE)
                            || (plan != null
                                    && Annotations.items(values.value()).contains(plan.id())))
                    .toList();
        }
    }

    void remember(Outcome outcome) {
        forgetApprovalOfOtherPlans(outcome);
        catalogDigests = outcome.catalogDigests();
        unfinished = outcome.unfinished();
        outcome.standing().applied().ifPresent(applied -> cooling = applied.coolAfter());
        waitsForWrites = outcome.problems().stream().anyMatch(problem -> problem.reason() == Reason.WAITING_FOR_WRITE);
        reconciled = true;
    }

    boolean isReconciled() {
        return reconciled;
    }

    List<CatalogDigest> catalogDigests() {
        return catalogDigests;
    }

    /** Returns the datasources in the spec, and those where tables are still known to be. */
    List<String> datasourceNames() {
        return Stream.concat(
                        resource().datasourceNames().stream(),
                        status().datasources().stream().map(DatasourceState::name))
                .toList();
    }

    /** The last commit of the table in {@code copyFrom}, as of this one's last reconcile. */
    long sourceCn() {
        return sourceCn;
    }

    void sawSourceAt(long cn) {
        sourceCn = cn;
    }
}
