package dev.datamart.state.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.datamart.plan.Approval;
import dev.datamart.plan.OwnedObjects;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.Cooled;
import dev.datamart.state.CopyRecord;
import dev.datamart.state.Flows;
import dev.datamart.state.Owner;
import dev.datamart.state.Place;
import dev.datamart.state.Replication;
import dev.datamart.state.RowTask;
import dev.datamart.state.TableState;
import dev.datamart.state.ViewWatermark;
import dev.datamart.state.WriteState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON in the column {@code state} of a {@link TableStateRow}. ClickHouse's read views look into its operations. */
record StoredState(
        OwnedObjects holdings,
        @Nullable StoredSchema applied,
        boolean changing,
        @Nullable Approval approval,
        List<String> takeOvers,
        StoredOperations operations,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<Place> destinations,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<Place> origins,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Cooled cooled,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredTask task,
        String actor) {

    /** @param swap how far format 2 had come with a new design. It is read as a task, and never written. */
    record StoredSchema(
            StoredShape shape,
            String layout,
            List<String> datasources,
            List<String> nodes,
            List<String> coldIn,
            List<AppliedSchema.Expiry> deleteAfter,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            List<AppliedSchema.Cooling> coolAfter,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String swap,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            List<String> loadOrder,

            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean othersWrite) {
        static StoredSchema of(AppliedSchema a) {
            return new StoredSchema(
                    StoredShape.of(a.shape()),
                    a.layout(),
                    a.datasources(),
                    a.nodes(),
                    a.coldIn(),
                    a.deleteAfter(),
                    a.coolAfter(),
                    null,
                    a.loadOrder().equals(a.shape().columnNames()) ? null : a.loadOrder(),
                    a.othersWrite());
        }

        AppliedSchema read() {
            return new AppliedSchema(
                    shape.read(),
                    layout,
                    datasources,
                    nodes,
                    coldIn,
                    deleteAfter,
                    requireNonNullElse(coolAfter, List.of()),
                    requireNonNullElse(loadOrder, List.of()),
                    othersWrite);
        }
    }

    record StoredWatermark(
            String definition,
            long viewCn,
            List<ViewWatermark.Source> sources,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean exact,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long since) {
        static StoredWatermark of(ViewWatermark w) {
            return new StoredWatermark(
                    w.definition(), w.viewCn(), w.sources(), w.exact(), w.since() == w.viewCn() ? null : w.since());
        }

        ViewWatermark read() {
            return new ViewWatermark(definition, viewCn, sources, exact, requireNonNullElse(since, viewCn));
        }
    }

    record StoredOperations(
            List<StoredOperation> unfinished,
            long lastTaken,
            @Nullable StoredWatermark reflects,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) long lastErased,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            List<Long> rewrites,

            @JsonInclude(JsonInclude.Include.NON_DEFAULT) long lastCommitTime,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            CopyRecord copied,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long completeUpTo,

            @JsonInclude(JsonInclude.Include.NON_NULL) Replication.@Nullable Kept kept) {
        static StoredOperations of(WriteState o) {

            return new StoredOperations(
                    o.unfinished().stream().map(StoredOperation::of).toList(),
                    o.lastTaken(),
                    o.watermark() == null ? null : StoredWatermark.of(o.watermark()),
                    o.lastErased(),
                    o.rewrites(),
                    o.lastCommitTime(),
                    o.copied(),
                    o.replication().completeUpTo(),
                    o.replication().kept());
        }

        WriteState read() {
            return new WriteState(
                    unfinished.stream().map(StoredOperation::read).toList(),
                    lastTaken,
                    lastErased,
                    requireNonNullElse(rewrites, List.of()),
                    lastCommitTime,
                    reflects == null ? null : reflects.read(),
                    copied,
                    new Replication(completeUpTo, kept));
        }
    }

    static StoredState of(TableState state) {
        return new StoredState(
                state.ownedObjects(),
                state.applied() == null ? null : StoredSchema.of(state.applied()),
                state.changing(),
                state.approval(),
                state.takeOvers(),
                StoredOperations.of(state.writes()),
                state.flows().destinations(),
                state.flows().origins(),
                state.cooled().equals(Cooled.NONE) ? null : state.cooled(),
                state.task() == null ? null : StoredTask.of(state.task()),
                state.actor());
    }

    /** Takes the parts that have columns of their own. */
    TableState read(String table, Owner owner, long epoch, TableState.Progress progress) {
        RowTask running = task == null ? null : task.read();
        boolean swaps = applied != null && applied.swap != null;
        if (applied != null && swaps) {
            running = RowTask.planned(new RowTask.Rewrite(applied.shape.read()))
                    .in("SWAPPING".equals(applied.swap) ? RowTask.Phase.SWAPPING : RowTask.Phase.PLANNED);
        }
        return new TableState(
                table,
                owner,
                epoch,
                holdings,
                applied == null ? null : applied.read(),
                changing && !swaps,
                approval,
                takeOvers,
                progress,
                operations.read(),
                new Flows(requireNonNullElse(destinations, List.of()), requireNonNullElse(origins, List.of())),
                requireNonNullElse(cooled, Cooled.NONE),
                running,
                actor);
    }
}
