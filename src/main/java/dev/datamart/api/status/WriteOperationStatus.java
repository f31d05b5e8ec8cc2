package dev.datamart.api.status;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.Api;
import dev.datamart.api.validation.Choices;
import dev.datamart.api.validation.KeyedBy;
import dev.datamart.api.validation.Lists;
import dev.datamart.model.EntityId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How far a write has come. */
public record WriteOperationStatus(
        Long observedGeneration,

        @KeyedBy("type")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription(
                "For kubectl wait. Open: rows may be loaded. Committed: every required datasource has them. Finished: it has ended in any way, with the reason Repeated if its id was committed before, and DryRun after one that passed."
                        + " Erased: an erasure's keys are gone from the views, copies and unlisted datasources too.")
        List<StatusCondition> conditions,

        @JsonPropertyDescription("Queued, Open, Committing, Committed, Aborted or Failed.") @Nullable
        String phase,

        @JsonPropertyDescription("What it waits for, or why it ended as it did.") @Nullable
        String message,

        @JsonPropertyDescription(
                "While it is queued, its place among the operations that were created in the same second: the lowest opens first.")
        @Nullable
        Long sequence,

        @JsonPropertyDescription(
                "The operation's number: when it opened, in microseconds since 1970. Its versions have it as sys_from.")
        @Nullable
        Long cn,

        @JsonPropertyDescription("Where to load the rows, while a write to one table is open.") @Nullable
        Staging staging,

        @JsonPropertyDescription("How many rows got a new version, in all tables.") @Nullable
        Long upserted,

        @JsonPropertyDescription("How many current rows were deleted, or keys found by an erasure, in all tables.")
        @Nullable
        Long deleted,

        @JsonPropertyDescription(
                "The tables that it writes to, while it runs. With this it can end after their resource is deleted.")
        @Nullable
        WriteTarget target,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonPropertyDescription("Each of spec.tables, in their order.")
        List<TableWriteStatus> tables,

        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription("The datasources on which it was committed.")
        List<String> datasources,

        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription(
                "The datasources that it was committed without. Each gets it when it catches up, as the table's status shows.")
        List<String> skipped)
        implements ResourceStatus {
    /** The reason of the condition Finished where {@code spec.id} was committed before. */
    public static final String REPEATED = "Repeated";

    /** The reason of the condition Finished after a dry run that passed. */
    public static final String DRY_RUN = "DryRun";

    public static final WriteOperationStatus EMPTY = new WriteOperationStatus(
            Api.UNOBSERVED, List.of(), null, null, null, null, null, null, null, null, List.of(), List.of(), List.of());

    public WriteOperationStatus {
        observedGeneration = requireNonNullElse(observedGeneration, Api.UNOBSERVED);
        conditions = Lists.present(conditions);
        tables = Lists.present(tables);
        datasources = Lists.present(datasources);
        skipped = Lists.present(skipped);
    }

    public WriteOperationStatus withConditions(List<StatusCondition> others) {
        return new WriteOperationStatus(
                observedGeneration,
                others,
                phase,
                message,
                sequence,
                cn,
                staging,
                upserted,
                deleted,
                target,
                tables,
                datasources,
                skipped);
    }

    /** Returns the status of each of these tables. An operation with {@code spec.table} has only the fields for a single one. */
    public List<TableWriteStatus> tablesOf(List<EntityId> ids) {
        return tables.isEmpty()
                ? ids.stream()
                        .map(id -> new TableWriteStatus(id.name(), staging, upserted, deleted, target))
                        .toList()
                : tables;
    }

    public boolean finishedAs(String reason) {
        return condition("Finished")
                .filter(finished -> finished.reason().equals(reason))
                .isPresent();
    }

    /** Queued until the operator says otherwise. */
    public Phase currentPhase() {
        return Choices.find(Phase.class, requireNonNullElse(phase, "")).orElse(Phase.QUEUED);
    }

    /** How far the operation has come. */
    public enum Phase {
        QUEUED,
        OPEN,
        COMMITTING,
        COMMITTED,
        ABORTED,
        FAILED;

        public String label() {
            return Choices.label(this);
        }

        public boolean isFinal() {
            return compareTo(COMMITTING) > 0;
        }
    }
}
