package dev.datamart.replica;

import dev.datamart.data.Cutoff;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.state.Operation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a replica that is behind has missed, and how it can get that. */
public sealed interface Lag {
    /** How long the history and the batches that a datasource needs are kept for it. After that it is filled anew. */
    Duration LIMIT = Duration.ofDays(7);

    /** It only lacks these commits, oldest first, and each can be replayed. */
    record Replayable(TableReplica donor, List<Operation> commits) implements Lag {}

    /** It only lacks commits, but some can no longer be replayed. */
    record TooLong(String why) implements Lag {}

    /** It has a history of its own, or no datasource has what it lacks. */
    record Diverged(Problem problem) implements Lag {}

    /** Reads the logs. Throws {@link BlockedException} while the datasources that could tell are not usable. */
    static Lag of(TableSnapshot table, ReplicaState.Behind behind) {
        TableReplica replica = behind.replica();
        long last = replica.fence().lastCn();
        // One that is no longer listed is no donor, since the plan that is waiting would drop it.
        List<ReplicaState> listed =
                table.entity().datasources().stream().map(table::state).toList();
        Optional<TableReplica> found = listed.stream()
                .filter(ReplicaState.InStep.class::isInstance)
                .map(ReplicaState::require)
                .min(Comparator.comparingLong(
                                (TableReplica other) -> -other.fence().lastCn())
                        .thenComparingLong(other -> other.fence().historyFrom())
                        .thenComparing(
                                other -> other.source().engine().querySource().isEmpty()));
        if (found.isEmpty()) {
            listed.stream()
                    .filter(state -> state instanceof ReplicaState.Down
                            || (state instanceof ReplicaState.Changing changing && !changing.empty()))
                    .forEach(ReplicaState::require);
            return diverged(replica, "its last commit is " + last + ", but " + behind.missed() + " was made");
        }
        TableReplica donor = found.get();
        List<Operation> missed = new ArrayList<>(
                CommitLog.of(donor).takeWhile(commit -> commit.cn() > last).toList());
        Collections.reverse(missed);
        missed.removeIf(commit -> commit.cn() > donor.fence().lastCn());

        if (!replica.states().stream()
                .allMatch(state -> hasCommit(donor, state.progress().lastCn()))) {
            // Before its first commit it has rows only if it was adopted with them. A log also forgets its oldest
            // entries.
            boolean wasSkipped = !missed.isEmpty()
                    && missed.get(0).info().skipped().contains(replica.name())
                    && CommitLog.of(donor).count() == missed.size();
            return wasSkipped
                            || (last == 0
                                    && replica.get(store -> store.versions().currentRows()) == 0)
                    ? new TooLong("the log does not show where it stopped")
                    : diverged(
                            replica,
                            last == 0
                                    ? "it has rows, but none of the commits of " + donor.name()
                                    : "its last commit is " + last + ", which " + donor.name() + " never had");
        }
        return obstacle(table, replica, donor, missed)
                .<Lag>map(TooLong::new)
                .orElseGet(() -> new Replayable(donor, missed));
    }

    private static boolean hasCommit(TableReplica donor, long cn) {
        return CommitLog.find(donor, cn).isPresent()
                || donor.unfinished().stream()
                        .anyMatch(operation ->
                                operation.cn() == cn && cn <= donor.fence().lastCn())
                || donor.states().stream()
                        .flatMap(state -> Stream.ofNullable(state.writes().copied()))
                        .anyMatch(copy -> copy.cn() == cn && cn > 0);
    }

    private static Optional<String> obstacle(
            TableSnapshot table, TableReplica replica, TableReplica donor, List<Operation> missed) {
        Entity entity = table.entity();
        long last = replica.fence().lastCn();
        if (missed.isEmpty()
                || missed.get(missed.size() - 1).cn() != donor.fence().lastCn()) {
            return Optional.of("the log lacks commits that it has missed");
        }
        if (entity.kind().keepsHistory()
                && donor.fence().historyFrom() > replica.fence().lastCn()) {
            return Optional.of("the history that it needs is gone");
        }
        if (missed.stream().anyMatch(Operation::loadsHistory)) {
            return Optional.of("a history was loaded without it");
        }
        if (!rewritesSince(donor, last).equals(rewritesSince(replica, last))) {
            return Optional.of("a plan has changed values without it");
        }
        for (Operation commit : missed) {
            if (commit.erases() && entity.kind() == EntityKind.MATERIALIZED_VIEW) {
                return Optional.of("the view's history was purged without it");
            }
            // The intake may be down, and have the batch when it is back.
            if (KeptBatches.isNeeded(entity, commit)
                    && donor.unfinished().stream().noneMatch(operation -> operation.cn() == commit.cn())
                    && !(table.members().contains(commit.intake())
                            && KeptBatches.has(table.state(commit.intake()).require(), commit))) {
                return Optional.of("the batch of commit " + commit.cn() + " is gone");
            }
        }
        return Optional.empty();
    }

    private static Set<Long> rewritesSince(TableReplica replica, long cn) {
        return replica.states().stream()
                .flatMap(state -> state.writes().rewrites().stream())
                .filter(rewrite -> rewrite > cn)
                .collect(Collectors.toSet());
    }

    private static Lag diverged(TableReplica replica, String why) {
        return new Diverged(new Problem(replica.name(), Reason.DIVERGED, why));
    }

    /** Returns the cn from which retention must keep the closed versions for the datasources that lag, or the largest number if none does. */
    static long historyNeeded(TableContext context, Instant now) {
        TableSnapshot table = context.snapshot();
        return table.members().stream()
                .filter(name -> table.isAway(name) || table.state(name) instanceof ReplicaState.Behind)
                .mapToLong(name -> table.state(name)
                        .usable()
                        .map(replica -> replica.fence().lastCn())
                        .orElseGet(() -> table.context().lastSeen().lastCnOn(name)))
                .map(cn -> Math.max(cn, Cutoff.micros(now.minus(LIMIT))))
                .min()
                .orElse(Long.MAX_VALUE);
    }
}
