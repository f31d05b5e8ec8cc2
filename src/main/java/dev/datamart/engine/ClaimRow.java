package dev.datamart.engine;

import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.plan.Approval;
import dev.datamart.plan.Holdings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link Claim}: the columns of {@code _datamart_entities} on every DBMS, in snake case. */
public record ClaimRow(
        String tableName,
        int format,
        String installation,
        String kind,
        String namespace,
        String name,
        long epoch,
        long lastCn,
        long historyFrom,
        String state) {
    public static final String TABLE = "_datamart_entities";
    public static final int FORMAT = 1;

    record State(
            Holdings holdings,
            @Nullable Applied applied,
            boolean changing,
            @Nullable Approval approval,
            List<String> takeOvers,
            Operations operations,
            String actor) {}

    public static ClaimRow of(Claim claim) {
        EntityId resource = claim.owner().resource();
        return new ClaimRow(
                claim.table(),
                FORMAT,
                claim.owner().installation(),
                resource.kind().label(),
                resource.namespace(),
                resource.name(),
                claim.epoch(),
                claim.progress().lastCn(),
                claim.progress().historyFrom(),
                StoredJson.write(new State(
                        claim.holdings(),
                        claim.applied(),
                        claim.changing(),
                        claim.approval(),
                        claim.takeOvers(),
                        claim.operations(),
                        claim.actor())));
    }

    public Claim toClaim() {
        State parsed = StoredJson.read(state, State.class, format, "the row of " + TABLE + " for " + tableName);
        return new Claim(
                tableName,
                new Owner(installation, new EntityId(EntityKind.ofLabel(kind), namespace, name)),
                epoch,
                parsed.holdings(),
                parsed.applied(),
                parsed.changing(),
                parsed.approval(),
                parsed.takeOvers(),
                new Claim.Progress(lastCn, historyFrom),
                parsed.operations(),
                parsed.actor());
    }
}
