package dev.datamart.retention;

import static dev.datamart.spi.data.HistoryStore.HOT;

import dev.datamart.data.Cutoff;
import dev.datamart.model.RetentionRule;
import dev.datamart.replica.CommitLog;
import dev.datamart.replica.Lag;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.RowTask;
import dev.datamart.state.RowTask.Removal;
import dev.datamart.task.ColdMoves;
import dev.datamart.task.Removals;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One run of one rule, which turns it into row tasks. It keeps its counts from one attempt to the next. */
public final class RetentionRun {
    /** Hears of each batch, and may end the run after it. */
    public interface Observer {
        boolean goOn(RetentionCounts soFar);
    }

    private record Task(String datasource, Removal removal) {}

    private final RetentionRule rule;
    private final Instant began;
    private RetentionCounts ended = RetentionCounts.NONE;
    private boolean stopped;

    /** Takes the time from which ages count. */
    public RetentionRun(RetentionRule rule, Instant began) {
        this.rule = rule;
        this.began = began;
    }

    public RetentionRule rule() {
        return rule;
    }

    public Instant began() {
        return began;
    }

    /** Throws {@link BlockedException}, also while a Job is at work. Another call goes on where this one stopped. */
    public RetentionCounts run(TableContext context, Observer observer) {
        stopped = false;
        List<Task> tasks = tasks(context);
        // A task that is under way comes first, since another on its replica would take its place.
        List<Task> begun = tasks.stream()
                .filter(task -> Removals.unfinished(context, task.datasource())
                        .filter(stored -> Removals.covers(task.removal(), stored))
                        .isPresent())
                .toList();
        tasks.sort(Comparator.comparing(task -> !begun.contains(task)));
        for (Task task : tasks) {
            if (!stopped) {
                ended = ended.plus(task.removal(), Removals.run(context, task.datasource(), task.removal(), count -> {
                    stopped = stopped || !observer.goOn(ended.plus(task.removal(), count));
                    return !stopped;
                }));
            }
        }

        if (!stopped) {
            Removals.settle(context, rule.datasource());
        }
        long unknown = rule.legacyClosedBefore() == null
                ? context.replica(rule.datasource()).count(HOT, Cutoff.UNKNOWN_AGE)
                : 0;
        return new RetentionCounts(ended.cooled(), ended.deleted(), ended.restored(), ended.moved(), unknown);
    }

    private List<Task> tasks(TableContext context) {
        TableReplica source = Removals.ageable(context, rule.datasource());
        String cold = source.coldTable();
        long needed = Lag.historyNeeded(context, began);
        List<String> holders = source.applied().coldIn().stream()
                .filter(context.sources()::exists)
                .filter(name ->
                        Removals.ageable(context, name).fence().coldTables().contains(cold))
                .sorted(Comparator.comparing(name -> !name.equals(source.name())))
                .toList();
        List<Task> tasks = new ArrayList<>();
        // Deleting comes first, so that nothing is moved only to be deleted.
        expiry(source).map(cutoff -> cutoff.notPast(needed)).ifPresent(cutoff -> {
            tasks.add(task(source.name(), HOT, cutoff, null));
            holders.forEach(holder -> tasks.add(task(holder, cold, cutoff, null)));
        });
        if (rule.coolAfter() != null) {
            Cutoff due = settled(source, Cutoff.olderThan(rule.coolAfter(), rule.legacyClosedBefore(), began));
            tasks.add(task(
                    source.name(), HOT, due.notPast(needed), new RowTask.Move(source.name(), rule.coolTo(), cold)));
            if (source.applied()
                    .coolAfter()
                    .contains(AppliedSchema.Cooling.of(rule).orElseThrow())) {
                ColdMoves.of(rule, cold, holders, due, source.fence().historyFrom())
                        .forEach(move -> tasks.add(new Task(source.name(), move)));
            }
        }
        return tasks;
    }

    private Task task(String datasource, String table, Cutoff cutoff, RowTask.@Nullable Move move) {
        return new Task(datasource, new Removal(table, cutoff, move, rule.batchSize(), false));
    }

    /** While a shorter {@code deleteAfter} waits for approval, the longer one that has it stays in force. */
    private Optional<Cutoff> expiry(TableReplica source) {
        Duration wanted = rule.deleteAfter();
        if (wanted == null) {
            return Optional.empty();
        }
        Cutoff asked = Cutoff.olderThan(wanted, rule.legacyClosedBefore(), began);
        return source.applied().deleteAfter().stream()
                .filter(consented -> consented.datasource().equals(rule.datasource()))
                .findFirst()
                .map(consented -> consented.cutoff(began))
                .map(allowed -> settled(
                        source,
                        new Cutoff(
                                Math.max(asked.from(), allowed.from()), Math.min(asked.before(), allowed.before()))));
    }

    /** An operation closes versions at its cn less one, but they age from its commit. Those of an unfinished one must stay where they are. */
    private static Cutoff settled(TableReplica source, Cutoff cutoff) {
        Cutoff aged = cutoff.notPast(CommitLog.cnAt(source, cutoff.before()));
        return source.unfinished().stream()
                .findFirst()
                .map(first -> aged.notPast(first.cn() - 1))
                .orElse(aged);
    }
}
