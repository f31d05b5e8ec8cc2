package dev.datamart.commit;

import dev.datamart.data.Cutoff;
import dev.datamart.data.RowChange;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.replica.CommitLog;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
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

    private TableReplica reaching(List<TableReplica> all, Shape shape, long after) {
        if (!context.entity().kind().keepsHistory()) {
            throw refusal("keeps no history");
        }
        TableReplica replica =
                all.stream().filter(each -> reaches(each, after)).findFirst().orElseThrow(() -> gone(all));
        if (!replica.shape().storesRowsLike(shape)) {
            throw changing();
        }
        return replica;
    }

    private void read(TableReplica replica, long after, long upTo, Consumer<RowChange> changes) {
        // Older Prostore numbers its first operation 0.
        replica.run(store ->
                store.versions().changes(after == 0 ? -1 : after, Math.min(upTo, lastWhole(replica)), changes));
        TableReplica afterwards = context.replica(replica.name());
        if (!reaches(afterwards, after)) {
            throw gone(List.of(afterwards));
        }
    }

    /** An operation before its commit point counts only where the range has an end, from which the consumer will go on. */
    private void refuseMissingCommits(List<TableReplica> all, TableReplica replica, long upTo) {
        long last = replica.fence().lastCn();
        for (Operation operation : WriteState.unfinished(all.stream().flatMap(each -> each.states().stream()))) {
            boolean counts = operation.phase() == Operation.Phase.APPLYING
                    || (upTo != Long.MAX_VALUE && !operation.phase().isFinal());
            if (counts && last < operation.cn() && operation.cn() <= upTo) {
                throw new BlockedException(Problem.of(
                        Reason.WAITING_FOR_WRITE,
                        "operation " + operation.cn() + " of "
                                + context.entity().id() + " has not ended; try again, or end the range before it"));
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

    private static boolean reaches(TableReplica replica, long after) {
        return replica.fence().historyFrom() == 0 || replica.fence().historyFrom() <= after;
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
                .mapToLong(replica -> replica.fence().historyFrom())
                .min()
                .orElseThrow();
        return refusal("has no history before cn " + from + ": it was deleted, or cooled to another datasource");
    }

    BlockedException refusal(String why) {
        return new BlockedException(
                Problem.of(Reason.UNSUPPORTED_CHANGE, context.entity().id() + " " + why));
    }
}
