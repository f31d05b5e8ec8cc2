package dev.datamart.schema.reconcile;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.Cutoff;
import dev.datamart.error.BlockedException;
import dev.datamart.model.Entity;
import dev.datamart.model.Policy;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.plan.Hazard;
import dev.datamart.plan.Plan;
import dev.datamart.plan.Step;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.TableContext;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.RowTask;
import dev.datamart.state.TableState;
import dev.datamart.support.Words;
import dev.datamart.task.ColdMoves;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A rule that deletes sooner, or that moves cold versions, comes into force like any other change: through a plan. */
final class RetentionChanges {
    private RetentionChanges() {}

    /** What the spec asks for. */
    static List<AppliedSchema.Expiry> of(Entity entity) {
        return entity.retention().stream()
                .filter(rule -> entity.policy().management() == Policy.Management.FULL)
                .flatMap(rule -> AppliedSchema.Expiry.of(rule).stream())
                .toList();
    }

    /** The cooling that the spec asks for. */
    static List<AppliedSchema.Cooling> cooling(Entity entity) {
        return entity.retention().stream()
                .filter(rule -> entity.policy().management() == Policy.Management.FULL)
                .flatMap(rule -> AppliedSchema.Cooling.of(rule).stream())
                .toList();
    }

    /**
     * A move of cold versions that a changed rule asks for.
     *
     * @param note has the count, which the consent leaves out
     */
    record Moving(Plan.Entry consent, String note) {}

    /** Returns the moves that have versions to take, of the rules that are not in force yet. Throws {@link BlockedException}. */
    static List<Moving> moves(TableContext context, List<NodePlan> nodePlans) {
        Entity entity = context.entity();
        List<Moving> found = new ArrayList<>();
        for (AppliedSchema.Cooling wanted : cooling(entity)) {
            List<TableState> states = nodePlans.stream()
                    .filter(plan -> plan.datasource().equals(wanted.datasource()))
                    .map(NodePlan::state)
                    .toList();
            if (states.stream()
                    .anyMatch(state -> state.applied() != null
                            && state.applied().coolAfter().contains(wanted))) {
                continue;
            }
            RetentionRule rule = entity.ruleFor(wanted.datasource()).orElseThrow();
            String cold = TableNames.cold(
                    entity.table(), context.sources().get(rule.datasource()).alias());
            List<String> holders = nodePlans.stream()
                    .filter(plan ->
                            plan.nodeState().catalog().structure().table(cold).isPresent())
                    .map(NodePlan::datasource)
                    .distinct()
                    .sorted()
                    .toList();
            Cutoff due = Cutoff.olderThan(Duration.ofMillis(wanted.millis()), rule.legacyClosedBefore(), Instant.now());
            long horizon = states.stream()
                    .mapToLong(state -> state.visible().historyFrom())
                    .max()
                    .orElse(0);
            for (RowTask.Removal removal : ColdMoves.of(rule, cold, holders, due, horizon)) {
                RowTask.Move move = requireNonNull(removal.move());
                ConnectedDatasource holder = context.sources().get(move.from());
                long count = holder.guard(() -> holder.engine().history().count(entity, cold, removal.cutoff()));
                if (count > 0) {
                    found.add(moving(rule, removal, count));
                }
            }
        }
        return found;
    }

    private static Moving moving(RetentionRule rule, RowTask.Removal removal, long count) {
        RowTask.Move move = requireNonNull(removal.move());
        boolean restores = move.coldTable().equals(HistoryStore.HOT);
        String way =
                " from " + removal.coldTable() + " on " + move.from() + (restores ? " back" : "") + " to " + move.to();
        return new Moving(
                new Plan.Entry(
                        rule.datasource(),
                        new Step.Notice(
                                "move the versions closed " + (restores ? "less" : "more") + " than "
                                        + spelt(requireNonNull(rule.coolAfter())) + " ago" + way,
                                List.of(new Hazard(Hazard.Kind.MOVES_HISTORY, removal.coldTable(), "*history")))),
                (restores ? "coolAfter" : "coolTo") + " would move " + Words.count(count, "version") + way + " now");
    }

    private static String spelt(Duration age) {
        return age.toSeconds() % 86_400 == 0 ? age.toDays() + "d" : age.toSeconds() + "s";
    }

    /** The rules that would delete sooner than anything in force. */
    static List<RetentionRule> tightened(Entity entity, List<NodePlan> nodePlans) {
        List<AppliedSchema.Expiry> inForce = nodePlans.stream()
                .flatMap(plan -> Optional.ofNullable(plan.state().applied()).stream())
                .flatMap(applied -> applied.deleteAfter().stream())
                .toList();
        return of(entity).stream()
                .filter(wanted -> inForce.stream().noneMatch(expiry -> expiry.covers(wanted)))
                .flatMap(wanted -> entity.ruleFor(wanted.datasource()).stream())
                .toList();
    }

    /** How many versions the rule would delete now, hot and cold. Throws {@link BlockedException}. */
    static long count(TableContext context, RetentionRule rule, List<NodePlan> nodePlans) {
        Entity entity = context.entity();
        Cutoff cutoff = Cutoff.olderThan(requireNonNull(rule.deleteAfter()), rule.legacyClosedBefore(), Instant.now());
        String cold = TableNames.cold(
                entity.table(), context.sources().get(rule.datasource()).alias());
        Map<List<String>, Long> counts = new HashMap<>();
        for (NodePlan plan : nodePlans) {
            ConnectedDatasource source = plan.nodeState().source();
            Structure existing = plan.nodeState().catalog().structure();
            List<String> tables = new ArrayList<>();
            if (plan.datasource().equals(rule.datasource())
                    && existing.table(TableNames.actual(entity.table())).isPresent()) {
                tables.add(HistoryStore.HOT);
            }
            existing.table(cold).ifPresent(table -> tables.add(cold));
            tables.forEach(table -> counts.computeIfAbsent(
                    List.of(source.name(), table),
                    unused -> source.guard(() -> source.engine().history().count(entity, table, cutoff))));
        }
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** It leaves out the count, which grows with time and would keep changing the plan's id. */
    static Plan.Entry consent(Entity entity, RetentionRule rule) {
        String ago = spelt(requireNonNull(rule.deleteAfter()));
        String legacy = rule.legacyClosedBefore() == null
                ? ""
                : ", ageing those without a time from " + rule.legacyClosedBefore();
        return new Plan.Entry(
                rule.datasource(),
                new Step.Notice(
                        "from now on, delete versions closed more than " + ago + " ago" + legacy,
                        List.of(new Hazard(Hazard.Kind.DELETES_DATA, TableNames.actual(entity.table()), "*history"))));
    }
}
