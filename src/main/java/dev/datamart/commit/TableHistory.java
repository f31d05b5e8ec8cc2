package dev.datamart.commit;

import dev.datamart.data.Cutoff;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.replica.CommitLog;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.WholeHistory;
import dev.datamart.state.Cursor;
import dev.datamart.state.Operation;
import dev.datamart.state.WriteState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads a table's log and changes from whichever of its datasources can answer. Writes nothing. */
public record TableHistory(TableContext context) {

    /** Newest first. */
    public Stream<Operation> commits() {
        return CommitLog.of(replicas().get(0));
    }

    public Optional<Operation> commit(long cn) {
        return replicas().stream()
                .flatMap(replica -> CommitLog.find(replica, cn).stream())
                .findFirst();
    }

    /** Returns the cursor as the commits up to a cn have left it. A datasource that lags could miss a revert, so it is not asked. */
    public Cursor cursor(String name, long upTo) {
        List<TableReplica> all = replicas();
        refuseMissingCommits(all, all.get(0), Long.MAX_VALUE);
        return CommitLog.cursor(all.get(0), name, upTo);
    }

    /** The columns that the table really has, which may be older than the spec's. */
    public Shape shape() {
        return replicas().get(0).shape();
    }

    /**
     * Streams the changes with {@code after < cn <= upTo}. Throws {@link
     * BlockedException} if history that it needs is gone, also after some changes were given.
     *
     * @param shape which the caller takes their values to have
     */
    public void changes(Shape shape, long after, long upTo, Consumer<RowChange> changes) {
        read(reaching(replicas(), shape, after), after, upTo, changes);
    }

    /**
     * As {@link #changes}, for a consumer that keeps a copy. It throws if the range has a change that it cannot give: a commit
     * that the datasource lacks, an erasure or a rewrite. From 0 the consumer has no copy yet, and can pass the last two.
     *
     * @param upTo {@link Long#MAX_VALUE} for the last commit
     */
    public void feed(Shape shape, long after, long upTo, Consumer<RowChange> changes) {
        List<TableReplica> all = replicas();
        TableReplica replica = reaching(all, shape, after);
        refuseMissingCommits(all, replica, upTo);
        refuseGaps(all.get(0), after, upTo);
        read(replica, after, upTo, changes);
        refuseGaps(replicas().get(0), after, upTo);
    }

    /** Returns the cn of the last commit that can be read whole. */
    public long lastCn() {
        TableReplica furthest = replicas().get(0);
        return Math.max(lastWhole(furthest), context.lastSeen().latestCn());
    }

    /** Returns the cn as of which the table is to be read for a time in microseconds, as {@code t_as_of} finds it. */
    public long cnAt(long micros) {
        TableReplica replica = replicas().get(0);
        for (Operation operation : replica.unfinished()) {
            if (operation.cn() <= micros
                    && operation.phase() != Operation.Phase.OPEN
                    && (!operation.phase().isFinal() || operation.phase() == Operation.Phase.COMMITTED)) {
                throw notEnded(operation);
            }
        }
        return Math.min(CommitLog.cnAt(replica, micros), lastCn());
    }

    /**
     * Streams the rows as they were after the commit with a cn, on another thread. Throws {@link BlockedException} if history that it
     * needs is gone, also after some rows were given.
     */
    public void rows(Shape shape, long cn, Consumer<RowValues> rows) {
        List<TableReplica> all = replicas();
        boolean keepsHistory = context.entity().kind().keepsHistory();
        TableReplica replica =
                !keepsHistory && cn >= all.get(0).fence().lastCn() ? all.get(0) : reaching(all, shape, cn);
        refuseMissingCommits(all, replica, cn);
        if (!replica.shape().storesRowsLike(shape)) {
            throw changing();
        }
        WholeHistory history = new WholeHistory(context, replica);
        history.read(Cutoff.since(keepsHistory ? cn : RowVersion.CURRENT), version -> {
            if (version.from() <= cn || !keepsHistory) {
                rows.accept(version);
            }
        });
        TableReplica afterwards = history.reread().replica();
        if (!keepsHistory
                && (afterwards.fence().lastCn() != replica.fence().lastCn()
                        || afterwards.unfinished().stream()
                                .anyMatch(operation -> operation.phase() == Operation.Phase.APPLYING))) {
            throw new BlockedException(Problem.of(
                    Reason.WAITING_FOR_WRITE, context.entity().id() + " was written while it was read; try again"));
        }
        requireUnaltered(replica, afterwards);
        if (keepsHistory && !keeps(afterwards, cn)) {
            throw gone(List.of(afterwards));
        }
    }

    /** An erasure or a plan changes the versions in one table after another, so a reading across it would be of no one state. */
    private void requireUnaltered(TableReplica before, TableReplica afterwards) {
        if (before.fence().lastErased() != afterwards.fence().lastErased()
                || before.fence().lastRewritten() != afterwards.fence().lastRewritten()
                || afterwards.fence().lastRewritten() == WriteState.REWRITING
                || afterwards.fence().erasing().stream()
                        .anyMatch(operation -> operation.phase() == Operation.Phase.APPLYING)) {
            throw new BlockedException(Problem.of(
                    Reason.APPLYING,
                    "an erasure or a plan changed " + context.entity().id() + " while it was read; try again"));
        }
    }

    /** Prefers a replica that needs no other datasource. */
    private TableReplica reaching(List<TableReplica> all, Shape shape, long after) {
        if (!context.entity().kind().keepsHistory()) {
            throw refusal("keeps no history");
        }
        TableReplica replica = all.stream()
                .filter(each -> reaches(each, after))
                .findFirst()
                .or(() -> all.stream().filter(each -> keeps(each, after)).findFirst())
                .orElseThrow(() -> gone(all));
        if (!replica.shape().storesRowsLike(shape)) {
            throw changing();
        }
        return replica;
    }

    private void read(TableReplica replica, long after, long upTo, Consumer<RowChange> changes) {
        // Older Prostore numbers its first operation 0.
        long from = after == 0 ? -1 : after;
        long to = Math.min(upTo, lastWhole(replica));
        boolean alone = reaches(replica, after);
        if (alone) {
            replica.run(store -> store.versions().changes(from, to, changes));
        } else {
            ColdChanges.read(new WholeHistory(context, replica), from, to, changes);
        }
        TableReplica afterwards = context.replica(replica.name());
        if (!keeps(afterwards, after)) {
            throw gone(List.of(afterwards));
        }
        if (alone && !reaches(afterwards, after)) {
            throw new BlockedException(new Problem(
                    replica.name(), Reason.APPLYING, "its history was cooled while it was read; try again"));
        }
    }

    /** An operation before its commit point counts only where the range has an end, from which the consumer will go on. */
    private void refuseMissingCommits(List<TableReplica> all, TableReplica replica, long upTo) {
        long last = replica.fence().lastCn();
        for (Operation operation : WriteState.unfinished(all.stream().flatMap(each -> each.states().stream()))) {
            boolean counts = operation.phase() == Operation.Phase.APPLYING
                    || (upTo != Long.MAX_VALUE && !operation.phase().isFinal());
            if (counts && last < operation.cn() && operation.cn() <= upTo) {
                throw notEnded(operation);
            }
        }
        long known = Math.max(context.lastSeen().latestCn(), all.get(0).fence().lastCn());
        if (upTo != Long.MAX_VALUE
                && all.stream()
                        .allMatch(each -> each.states().stream()
                                .anyMatch(state -> state.replication().mayLag()))) {
            // Any of these may have been skipped without knowing it.
            known = Math.max(known, upTo);
        }
        if (last < Math.min(known, upTo)) {
            throw new BlockedException(new Problem(
                    replica.name(),
                    Reason.DIVERGED,
                    "it has the commits of " + context.entity().id() + " only up to cn " + last
                            + ", and no other datasource can answer; try again"));
        }
    }

    private BlockedException notEnded(Operation operation) {
        return new BlockedException(Problem.of(
                Reason.WAITING_FOR_WRITE,
                "operation " + operation.cn() + " of " + context.entity().id()
                        + " has not ended; try again, or end the range before it"));
    }

    private void refuseGaps(TableReplica replica, long after, long upTo) {
        if (replica.fence().lastRewritten() == WriteState.REWRITING) {
            throw changing();
        }
        if (after <= 0) {
            return;
        }
        LongPredicate passed = cn -> after < cn && cn <= upTo;
        long lastErased = replica.states().stream()
                .mapToLong(state -> state.writes().lastErased())
                .max()
                .orElseThrow();
        LongStream erasures = lastErased > upTo
                ? CommitLog.of(replica)
                        .takeWhile(commit -> commit.cn() > after)
                        .filter(Operation::erases)
                        .mapToLong(Operation::cn)
                : LongStream.of(lastErased);
        erasures.filter(passed).findFirst().ifPresent(cn -> {
            throw refusal("had keys erased at cn " + cn + "; drop your copy and read the table again");
        });
        replica.states().stream()
                .flatMap(state -> state.writes().rewrites().stream())
                .filter(passed::test)
                .max(Long::compare)
                .ifPresent(cn -> {
                    throw refusal(
                            "had values changed by a plan at cn " + cn + "; drop your copy and read the table again");
                });
    }

    private BlockedException changing() {
        return new BlockedException(
                Problem.of(Reason.APPLYING, "the columns of " + context.entity().id() + " are changing; try again"));
    }

    /** The copy that has the most history. */
    public TableReplica fullest() {
        return Collections.min(
                replicas(), Comparator.comparingLong(replica -> replica.fence().historyFrom()));
    }

    /** Before the first commit, all versions count that others have left. */
    private static long lastWhole(TableReplica replica) {
        return replica.fence().lastCn() > 0
                ? replica.fence().lastCn()
                : Math.min(
                        Cutoff.micros(Instant.now()),
                        replica.unfinished().stream()
                                .mapToLong(operation -> operation.cn() - 1)
                                .min()
                                .orElse(Long.MAX_VALUE));
    }

    /** Returns whether the replica's own tables have every version from a cn on. */
    static boolean reaches(TableReplica replica, long after) {
        return replica.fence().historyFrom() == 0 || replica.fence().historyFrom() <= after;
    }

    /** Returns whether the versions from a cn on are in the replica or in its cold tables elsewhere. */
    private boolean keeps(TableReplica replica, long after) {
        return new WholeHistory(context, replica).keptFrom(after) <= Math.max(after, 0);
    }

    /** Those that are up and filled: first the furthest, and of those one that has SQL and so reads a snapshot. */
    private List<TableReplica> replicas() {
        List<TableReplica> found = new ArrayList<>(context.snapshot().requireFilled());
        found.sort(Comparator.comparingLong(
                        (TableReplica replica) -> -replica.fence().lastCn())
                .thenComparing(
                        replica -> replica.source().engine().querySource().isEmpty()));
        return found;
    }

    private BlockedException gone(List<TableReplica> replicas) {
        long from = replicas.stream()
                .mapToLong(replica -> new WholeHistory(context, replica).keptFrom(0))
                .min()
                .orElseThrow();
        return refusal("has no history before cn " + from + ": it was deleted, or the cold table that had it is gone");
    }

    BlockedException refusal(String why) {
        return new BlockedException(
                Problem.of(Reason.UNSUPPORTED_CHANGE, context.entity().id() + " " + why));
    }
}
