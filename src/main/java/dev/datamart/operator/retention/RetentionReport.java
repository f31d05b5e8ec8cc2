package dev.datamart.operator.retention;

import static java.util.stream.Collectors.joining;

import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.Handled;
import dev.datamart.api.status.RetentionState;
import dev.datamart.error.Problem;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.Schedule;
import dev.datamart.operator.runtime.Conditions;
import dev.datamart.operator.table.ManagedTable;
import dev.datamart.retention.RetentionCounts;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a table's status that retention writes, which is also where it learns what is due. */
record RetentionReport(ManagedTable table) {
    static final String CONDITION = "Retention";

    void stopped(Problem problem) {
        table.writer().update(status -> withCondition(status, false, "Stopped", problem.toString()));
    }

    void running(RetentionRule rule, RetentionCounts soFar) {
        table.writer()
                .update(status -> withCondition(
                        with(status, rule, lastRun(rule).orElse(null), soFar),
                        true,
                        "Running",
                        summary(rule, soFar) + " so far"));
    }

    void ran(RetentionRule rule, Instant began, RetentionCounts total) {
        table.writer().update(status -> with(status, rule, began, total));
        table.writer().event(false, "RetentionRan", summary(rule, total));
    }

    void failed(List<Problem> problems) {
        String message = problems.stream().map(Problem::toString).distinct().collect(joining(". "))
                + ". No version is lost, and the run is retried";
        EntityStatus before = table.writer().update(status -> withCondition(status, false, "Failed", message));
        if (before.condition(CONDITION)
                .filter(old -> old.reason().equals("Failed"))
                .isEmpty()) {
            table.writer().warnOfStatus("RetentionFailed");
        }
    }

    void completed(List<RetentionRule> rules, @Nullable String asked) {
        table.writer().update(old -> {
            EntityStatus status =
                    old.withRetention(List.of()).withHandled(Handled.of(old).withRunRetention(asked));
            if (rules.isEmpty()) {
                return status.withConditions(new Conditions(old.conditions(), old.observedGeneration())
                        .remove(CONDITION)
                        .list());
            }
            for (RetentionRule rule : rules) {
                status = with(status, rule, lastRun(rule).orElse(null), counts(rule));
            }
            return withCondition(
                    status,
                    true,
                    "Completed",
                    rules.stream().map(rule -> summary(rule, counts(rule))).collect(joining(". ")));
        });
    }

    /** A rule that has never run is due at once. */
    Instant due(RetentionRule rule) {
        return lastRun(rule).map(last -> Schedule.next(rule.schedule(), last)).orElse(Instant.EPOCH);
    }

    private Optional<RetentionState> state(RetentionRule rule) {
        return table.status().retention().stream()
                .filter(state -> state.datasource().equals(rule.datasource()))
                .findFirst();
    }

    private Optional<Instant> lastRun(RetentionRule rule) {
        return state(rule).map(RetentionState::lastRun).map(Instant::parse);
    }

    private RetentionCounts counts(RetentionRule rule) {
        return state(rule)
                .map(state -> new RetentionCounts(
                        state.cooledRows(),
                        state.deletedRows(),
                        state.restoredRows(),
                        state.movedRows(),
                        state.unknownAgeRows()))
                .orElse(RetentionCounts.NONE);
    }

    private static EntityStatus with(
            EntityStatus status, RetentionRule rule, @Nullable Instant lastRun, RetentionCounts counts) {
        RetentionState state = new RetentionState(
                rule.datasource(),
                lastRun == null ? null : lastRun.truncatedTo(ChronoUnit.SECONDS).toString(),
                lastRun == null ? null : Schedule.next(rule.schedule(), lastRun).toString(),
                counts.cooled(),
                counts.deleted(),
                counts.restored(),
                counts.moved(),
                counts.unknownAge());
        return status.withRetention(Stream.concat(
                        status.retention().stream()
                                .filter(other -> !other.datasource().equals(rule.datasource())),
                        Stream.of(state))
                .sorted(Comparator.comparing(RetentionState::datasource))
                .toList());
    }

    private static EntityStatus withCondition(EntityStatus status, boolean healthy, String reason, String message) {
        return status.withConditions(new Conditions(status.conditions(), status.observedGeneration())
                .set(CONDITION, healthy, reason, message)
                .list());
    }

    private static String summary(RetentionRule rule, RetentionCounts counts) {
        return "On " + rule.datasource() + ", " + counts.cooled() + " versions cooled and " + counts.deleted()
                + " deleted"
                + (counts.restored() == 0 ? "" : "; " + counts.restored() + " were brought back")
                + (counts.moved() == 0 ? "" : "; " + counts.moved() + " were moved to " + rule.coolTo())
                + (counts.unknownAge() == 0
                        ? ""
                        : "; " + counts.unknownAge() + " stay because their age is unknown (see legacyClosedBefore)");
    }
}
