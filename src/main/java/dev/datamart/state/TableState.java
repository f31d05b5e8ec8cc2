package dev.datamart.state;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.error.EngineException;
import dev.datamart.plan.Approval;
import dev.datamart.plan.OwnedObjects;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entity's row in {@code _datamart_entities}. {@code TableStateRow} is how it is stored.
 *
 * @param epoch grows with each take-over
 * @param changing true from before a plan's first change of a column until after its last
 * @param takeOvers the latest values of the take-over annotation that were acted on
 * @param visible the rows that readers are shown. During a rebuild these are the former ones.
 * @param actor the process that wrote it last. A successor writes its own id, which fences out its predecessor.
 */
public record TableState(
        String table,
        Owner owner,
        long epoch,
        OwnedObjects ownedObjects,
        @Nullable AppliedSchema applied,
        boolean changing,
        @Nullable Approval approval,
        List<String> takeOvers,
        Progress visible,
        WriteState writes,
        Flows flows,
        Cooled cooled,
        @Nullable RowTask task,
        String actor) {
    private static final int REMEMBERED_TAKE_OVERS = 16;

    public TableState {
        takeOvers = List.copyOf(takeOvers);
        // Formats 1 and 2 recorded no task for a node without rows, and it may still hold its former ones.
        if (visible.lastCn() == Progress.UNFILLED.lastCn()
                && (task == null || !(task.work() instanceof RowTask.Fill))) {
            task = RowTask.planned(new RowTask.Fill(true, null));
        }
    }

    /** Returns the rows that commits can build on, of which a node that is being filled has none. */
    public Progress progress() {
        return isUnfilled() ? Progress.UNFILLED : visible;
    }

    /** Returns this with another task, or with none. */
    public TableState withTask(@Nullable RowTask newTask) {
        return new TableState(
                table,
                owner,
                epoch,
                ownedObjects,
                applied,
                changing,
                approval,
                takeOvers,
                visible,
                writes,
                flows,
                cooled,
                newTask,
                actor);
    }

    /** Returns this with a task that gives the node its first rows. Readers get an error until it has them. */
    public TableState toFill() {
        return with(Progress.UNFILLED).withTask(RowTask.planned(new RowTask.Fill(false, null)));
    }

    /** Returns this with a task that replaces the node's rows. Readers keep the former ones until then. */
    public TableState toRefill() {
        return isUnfilled() ? this : withTask(RowTask.planned(new RowTask.Fill(true, null)));
    }

    /** Returns whether readers must get an error in place of the node's rows. */
    public boolean isHidden() {
        return visible.lastCn() == Progress.UNFILLED.lastCn();
    }

    public boolean isBeingRewritten() {
        return task != null && task.work() instanceof RowTask.Rewrite;
    }

    /**
     * How far the rows have come.
     *
     * @param lastCn of the last operation committed here; 0 before the first
     * @param historyFrom the earliest cn about which this node has every version; 0 while history is whole
     */
    public record Progress(long lastCn, long historyFrom) {
        public static final Progress NONE = new Progress(0, 0);

        /** The rows are yet to be copied from another datasource. */
        public static final Progress UNFILLED = new Progress(-1, Long.MAX_VALUE);
    }

    public static TableState first(String table, Owner owner) {
        return new TableState(
                table,
                owner,
                1,
                OwnedObjects.NONE,
                null,
                false,
                null,
                List.of(),
                Progress.NONE,
                WriteState.NONE,
                Flows.NONE,
                Cooled.NONE,
                null,
                "");
    }

    /** True if both have the same owner and epoch. */
    public boolean hasSameOwner(TableState other) {
        return owner.equals(other.owner) && epoch == other.epoch;
    }

    /** Throws if another owner or process has written the state since a session read it. */
    public static void requireHeld(Optional<TableState> held, Optional<TableState> now, String name) {
        if (held.isPresent() ? now.filter(held.get()::hasSameOwner).isEmpty() : now.isPresent()) {
            throw new EngineException(EngineException.Kind.FENCED, "another owner has taken over " + name);
        }
        if (!held.map(TableState::actor).equals(now.map(TableState::actor))) {
            throw changedMeanwhile();
        }
    }

    public static EngineException changedMeanwhile() {
        return new EngineException(
                EngineException.Kind.LOCK_TIMEOUT, "the table changed meanwhile; this is tried again");
    }

    public TableState by(String writer) {
        return new TableState(
                table,
                owner,
                epoch,
                ownedObjects,
                applied,
                changing,
                approval,
                takeOvers,
                visible,
                writes,
                flows,
                cooled,
                task,
                writer);
    }

    public TableState takenOver(Owner heir, String annotation) {
        List<String> values = Stream.concat(Stream.of(annotation), takeOvers.stream())
                .limit(REMEMBERED_TAKE_OVERS)
                .toList();
        return new TableState(
                table,
                heir,
                epoch + 1,
                ownedObjects,
                applied,
                changing,
                approval,
                values,
                visible,
                writes,
                flows,
                cooled,
                task,
                actor);
    }

    public TableState with(OwnedObjects newOwnedObjects, @Nullable AppliedSchema newApplied, boolean nowChanging) {
        return new TableState(
                table,
                owner,
                epoch,
                newOwnedObjects,
                newApplied,
                nowChanging,
                approval,
                takeOvers,
                visible,
                writes,
                flows,
                cooled,
                task,
                actor);
    }

    public TableState with(Approval newApproval) {
        return new TableState(
                table,
                owner,
                epoch,
                ownedObjects,
                applied,
                changing,
                newApproval,
                takeOvers,
                visible,
                writes,
                flows,
                cooled,
                task,
                actor);
    }

    public TableState with(Progress newProgress) {
        return new TableState(
                table,
                owner,
                epoch,
                ownedObjects,
                applied,
                changing,
                approval,
                takeOvers,
                newProgress,
                writes,
                flows,
                cooled,
                task,
                actor);
    }

    public TableState with(WriteState newOperations) {
        return new TableState(
                table,
                owner,
                epoch,
                ownedObjects,
                applied,
                changing,
                approval,
                takeOvers,
                visible,
                newOperations,
                flows,
                cooled,
                task,
                actor);
    }

    /** With the operation recorded as the last one here. */
    public TableState committed(long cn) {
        return with(new Progress(Math.max(cn, progress().lastCn()), progress().historyFrom()));
    }

    /** Recorded before the first version goes, so that a question about the past fails rather than get half an answer. */
    public TableState withHistoryFrom(long cn) {
        TableState raised =
                with(new Progress(progress().lastCn(), Math.max(progress().historyFrom(), cn)));
        return raised.with(raised.sent().keepingFrom(cn));
    }

    /** As {@link #withHistoryFrom}, for versions that go to another datasource and can still be read there. */
    public TableState cooling(String place, long before) {
        return with(sent().to(place, before))
                .with(new Progress(progress().lastCn(), Math.max(progress().historyFrom(), before)));
    }

    /** Returns this once a fill has given the node its rows. */
    public TableState refilled(long lastCn, long historyFrom) {
        TableState filled = with(new Progress(lastCn, historyFrom));
        return cooled.sent() == null && historyFrom == 0 ? filled : filled.with(sent().refilled(historyFrom));
    }

    public Cooled.Sent sent() {
        return requireNonNullElse(cooled.sent(), Cooled.Sent.nowhere(visible.historyFrom()));
    }

    public TableState with(Cooled.Sent sent) {
        return with(cooled.with(sent));
    }

    public TableState with(Cooled newCooled) {
        return new TableState(
                table,
                owner,
                epoch,
                ownedObjects,
                applied,
                changing,
                approval,
                takeOvers,
                visible,
                writes,
                flows,
                newCooled,
                task,
                actor);
    }

    public TableState with(Flows newFlows) {
        return new TableState(
                table,
                owner,
                epoch,
                ownedObjects,
                applied,
                changing,
                approval,
                takeOvers,
                visible,
                writes,
                newFlows,
                cooled,
                task,
                actor);
    }

    public Replication replication() {
        return writes.replication();
    }

    public TableState with(Replication replication) {
        return with(writes.with(replication));
    }

    public TableState erased(long cn) {
        return with(writes.erased(cn));
    }

    /** With the mark that a plan is changing stored values. */
    public TableState rewriting() {
        return rewrittenAt(WriteState.REWRITING);
    }

    public TableState rewrittenAt(long cn) {
        return with(writes.rewritten(
                Stream.concat(writes.rewrites().stream(), Stream.of(cn)).toList()));
    }

    public boolean isRewriting() {
        return writes.lastRewritten() == WriteState.REWRITING;
    }

    /** The highest cn or commit time that this node knows. The next cn must be above it. */
    public long highestCn() {
        return writes.rewrites().stream()
                .filter(cn -> cn != WriteState.REWRITING)
                .reduce(
                        Math.max(progress().lastCn(), Math.max(writes.lastTaken(), writes.lastCommitTime())),
                        Math::max);
    }

    /** True if this node lacks that commit, and is not about to apply it. */
    public boolean isBehind(long latestCn) {
        return progress().lastCn() < latestCn
                && writes.unfinished().stream()
                        .noneMatch(operation ->
                                operation.cn() == latestCn && operation.phase() == Operation.Phase.APPLYING);
    }

    public boolean isUnfilled() {
        return task != null && task.work() instanceof RowTask.Fill;
    }

    public TableState nextEpoch() {
        return new TableState(
                table,
                owner,
                epoch + 1,
                ownedObjects,
                applied,
                changing,
                approval,
                takeOvers,
                visible,
                writes,
                flows,
                cooled,
                task,
                actor);
    }
}
