package dev.datamart.engine;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.plan.Approval;
import dev.datamart.plan.Holdings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link Claim}: the columns of {@code _datamart_entities} on every DBMS, in snake case.
 *
 * <p>{@code state} is JSON whose names are the components of {@link State} and of the records under it. That makes those
 * names a stored format: a test reads a kept sample of each format version.
 */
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

    private static final ObjectMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    record State(
            Holdings holdings,
            @Nullable Applied applied,
            boolean changing,
            @Nullable Approval approval,
            List<String> takeOvers) {}

    public static ClaimRow of(Claim claim) {
        EntityId resource = claim.owner().resource();
        try {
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
                    JSON.writeValueAsString(new State(
                            claim.holdings(), claim.applied(), claim.changing(), claim.approval(), claim.takeOvers())));
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("a claim is plain data", e);
        }
    }

    public Claim toClaim() {
        if (format > FORMAT) {
            throw unreadable(
                    "has format " + format + ", and this operator reads up to " + FORMAT + "; upgrade the operator");
        }
        try {
            State parsed = JSON.readValue(state, State.class);
            return new Claim(
                    tableName,
                    new Owner(installation, new EntityId(EntityKind.ofLabel(kind), namespace, name)),
                    epoch,
                    parsed.holdings(),
                    parsed.applied(),
                    parsed.changing(),
                    parsed.approval(),
                    parsed.takeOvers(),
                    new Claim.Progress(lastCn, historyFrom));
        } catch (JsonProcessingException | RuntimeException e) {
            throw unreadable("is damaged; restore it from a backup, or delete the row and set adopt: true");
        }
    }

    private EngineException unreadable(String why) {
        return new EngineException(
                EngineException.Kind.FENCED, "the row of " + TABLE + " for " + tableName + " " + why);
    }
}
