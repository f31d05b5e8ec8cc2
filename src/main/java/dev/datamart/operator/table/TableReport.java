package dev.datamart.operator.table;

import static java.util.stream.Collectors.joining;

import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.status.DatasourceState;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.Handled;
import dev.datamart.api.status.StatusCondition;
import dev.datamart.api.status.Statuses;
import dev.datamart.api.status.SyncState;
import dev.datamart.api.status.ViewUses;
import dev.datamart.api.validation.Rules;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.operator.runtime.Conditions;
import dev.datamart.replica.TableLocks;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.state.CopyRecord;
import dev.datamart.support.Words;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells how a reconcile of a table ended, in its status and in events. */
public final class TableReport {
    public static final String SYNCED = "Synced";

    /** Stays until the spec is next edited, since an event alone could be missed. */
    private static final String RECREATED = "Recreated";

    private static final String COPIED = "Copied";
    private static final String SOURCE_MOVED_ON = "SourceMovedOn";
    private static final String WARNING = "Warning";

    private TableReport() {}

    /** What a view's syncs add to its readiness. A passing failure of a later sync shows in the Synced condition alone. */
    public static Optional<Problem> syncProblem(EntityResource<?> resource, EntityStatus status) {
        if (!resource.isSynced()) {
            return Optional.empty();
        }
        Optional<StatusCondition> synced = status.condition(SYNCED)
                .filter(condition -> resource.getMetadata().getGeneration().equals(condition.observedGeneration()));
        if (synced.isEmpty()) {
            return Optional.of(Problem.of(Reason.APPLYING, "The tables are in place, and their rows are being synced"));
        }
        boolean never =
                ViewUses.current(resource, status).map(SyncState::lastSync).isEmpty();
        return Reason.ofLabel(synced.get().reason())
                .filter(reason ->
                        never || reason == Reason.WAITING_FOR_SOURCE || reason.state() == Reason.State.STALLED)
                .map(reason -> Problem.of(reason, synced.get().message()));
    }

    static boolean lacksHelper(EntityStatus status) {
        return status.condition(WARNING).isPresent();
    }

    /** Reports an outcome. The resource is the one that the reconcile read, which may no longer be the latest. */
    static void ended(ManagedTable table, EntityResource<?> resource, Outcome outcome) {
        announce(table, outcome.work());
        if (outcome.problems().equals(List.of(TableLocks.BUSY))
                && table.reason() == Reason.CONVERGED
                && resource.getMetadata().getGeneration().equals(table.status().observedGeneration())) {
            // A long commit has kept the check from finishing. That does not make a table unready.
            return;
        }
        EntityStatus before = table.writer().update(old -> status(resource, outcome, old, table.sourceCn()));
        if (sourceMovedOn(before).isEmpty()) {
            sourceMovedOn(table.status())
                    .ifPresent(found -> table.writer().event(true, SOURCE_MOVED_ON, found.message()));
        }
        Reason reason = outcome.reason();
        table.writer()
                .logReadiness(
                        before, outcome.problems().stream().map(Problem::reason).allMatch(Reason::isNeverAboutRows));
        boolean news =
                !before.reason().equals(Optional.of(reason)) || !Objects.equals(planId(before), planId(table.status()));
        if (news && reason != Reason.CONVERGED && reason != Reason.APPLYING) {
            if (outcome.problems().stream().map(Problem::reason).allMatch(Reason::isNeverAboutRows)) {
                table.writer().event(reason != Reason.PAUSED, reason.label(), outcome.message());
            } else {
                table.writer().warnOfStatus(reason.label());
            }
        }
    }

    private static Optional<StatusCondition> sourceMovedOn(EntityStatus status) {
        return status.condition(COPIED).filter(found -> found.reason().equals(SOURCE_MOVED_ON));
    }

    /** Reports that a reconcile is taking its time. A retry keeps the reason of its last failure, so that status does not flap. */
    static void busy(ManagedTable table, EntityResource<?> resource, Optional<String> activity) {
        long generation = resource.getMetadata().getGeneration();
        EntityStatus before = table.writer().update(old -> {
            boolean retry = old.reason()
                    .filter(Set.of(
                            Reason.LOCK_TIMEOUT,
                            Reason.DATASOURCE_UNAVAILABLE,
                            Reason.UNSUPPORTED_CHANGE,
                            Reason.DELETION_BLOCKED)::contains)
                    .isPresent();
            if (old.observedGeneration() == generation && (retry || activity.isEmpty())) {
                return old;
            }
            String message = activity.orElse("Comparing the tables with the spec");
            return old.afterPass(generation, old.datasources(), null)
                    .withConditions(conditions(old, generation)
                            .ready(Reason.APPLYING, message)
                            .list());
        });
        table.writer().logReadiness(before, true);
    }

    private static void announce(ManagedTable table, Outcome.Work work) {
        if (!work.recreated().isEmpty()) {
            table.writer().event(true, RECREATED, recreated(work));
        }
        if (!work.statements().isEmpty()) {
            table.writer().event(false, work.repaired() ? "DriftRepaired" : "Applied", ran(work.statements()));
        }
    }

    /** Takes how many statements ran on each datasource. */
    static String ran(Map<String, Integer> statements) {
        return statements.entrySet().stream()
                .map(on -> Words.count(on.getValue(), "statement") + " on " + on.getKey())
                .collect(joining(", ", "Ran ", ""));
    }

    private static EntityStatus status(EntityResource<?> resource, Outcome outcome, EntityStatus old, long sourceCn) {
        long generation = resource.getMetadata().getGeneration();
        Conditions conditions = conditions(old, generation).ready(outcome.reason(), outcome.message());
        if (!outcome.work().recreated().isEmpty()) {
            conditions.set(RECREATED, true, "FoundMissing", recreated(outcome.work()));
        }
        if (!outcome.work().refusedHelpers().isEmpty()) {
            conditions.set(
                    WARNING,
                    true,
                    "HelperMissing",
                    String.join(". ", outcome.work().refusedHelpers()));
        } else if (outcome.problems().isEmpty()) {
            conditions.remove(WARNING);
        }
        if (resource.copyFrom().isEmpty()) {
            conditions.remove(COPIED);
        } else {
            outcome.standing().copied().ifPresent(copy -> copied(conditions, copy, sourceCn));
        }
        List<DatasourceState> datasources = outcome.datasources().stream()
                .map(on -> DatasourceReport.of(on, outcome.work().rebuilt() ? EntityStatus.EMPTY : old))
                .toList();
        String lagging = DatasourceReport.lagging(datasources);
        conditions.onlyIf(!lagging.isEmpty(), Rules.LAGGING, "CommitsMissed", lagging);
        return old.afterPass(
                        generation,
                        datasources,
                        outcome.plan() == null
                                ? Deletion.heldPlan(resource, old).orElse(null)
                                : Statuses.shown(outcome.plan()))
                .withConditions(conditions.list())
                .withHandled(handled(resource, outcome, Handled.of(old)));
    }

    private static Conditions conditions(EntityStatus old, long generation) {
        Conditions conditions = new Conditions(old.conditions(), generation);
        return old.observedGeneration() == generation ? conditions : conditions.remove(RECREATED);
    }

    private static void copied(Conditions conditions, CopyRecord copy, long sourceCn) {
        boolean behind = sourceCn > copy.cn();
        conditions.set(
                COPIED,
                true,
                behind ? SOURCE_MOVED_ON : "SourceUnchanged",
                "Filled from " + copy.source() + " as of its commit " + copy.cn()
                        + (copy.historyFrom() == 0
                                ? ""
                                : ". Its history before " + DatasourceReport.time(copy.historyFrom())
                                        + " was not kept there, or is not kept here, and did not come along")
                        + (behind ? ". It has had commits since, which this table lacks" : ""));
    }

    private static Handled handled(EntityResource<?> resource, Outcome outcome, Handled before) {
        if (Annotations.paused(resource)) {
            return before;
        }
        // A take-over counts as handled only once every node shows it, so one that was down is taken over later.
        String takeOver = outcome.owned() ? before.asked(Annotations.TAKE_OVER) : before.takeOver();
        // Its value is a datasource's name, so asking again means removing the annotation first.
        String rebuild = before.asked(Annotations.REBUILD);
        return new Handled(
                before.asked(Annotations.APPROVE),
                Annotations.value(resource, Annotations.RECONCILE),
                takeOver,
                rebuild == null || outcome.work().rebuilt() ? rebuild : before.rebuild(),
                before.runRetention(),
                before.sync(),
                before.seen());
    }

    private static String recreated(Outcome.Work work) {
        return "Found missing, and going on without their former values: " + String.join(", ", work.recreated())
                + ". Restore them from a backup if they held data";
    }

    private static @Nullable String planId(EntityStatus status) {
        return status.plan() == null ? null : status.plan().id();
    }
}
