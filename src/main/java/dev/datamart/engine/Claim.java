package dev.datamart.engine;

import dev.datamart.plan.Approval;
import dev.datamart.plan.Holdings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entity's row in {@code _datamart_entities}. {@link ClaimRow} is how it is stored.
 *
 * @param epoch grows with each take-over
 * @param changing true from before a plan's first change of a column until after its last
 * @param takeOvers the latest values of the take-over annotation that were acted on
 * @param actor the process that wrote it last. One that goes on with another's work thereby fences the other out.
 */
public record Claim(
        String table,
        Owner owner,
        long epoch,
        Holdings holdings,
        @Nullable Applied applied,
        boolean changing,
        @Nullable Approval approval,
        List<String> takeOvers,
        Progress progress,
        Operations operations,
        String actor) {
    private static final int REMEMBERED_TAKE_OVERS = 16;

    public Claim {
        takeOvers = List.copyOf(takeOvers);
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

    public static Claim first(String table, Owner owner) {
        return new Claim(
                table, owner, 1, Holdings.NONE, null, false, null, List.of(), Progress.NONE, Operations.NONE, "");
    }

    /** Whether whoever holds the other claim may go on under this one. */
    public boolean sameTenure(Claim other) {
        return owner.equals(other.owner) && epoch == other.epoch;
    }

    /** The fence of a session: throws if another owner or process has written the claim since it was held. */
    public static void requireHeld(Optional<Claim> held, Optional<Claim> now, String name) {
        if (held.isPresent() ? now.filter(held.get()::sameTenure).isEmpty() : now.isPresent()) {
            throw new EngineException(EngineException.Kind.FENCED, "another owner has taken over " + name);
        }
        if (!held.map(Claim::actor).equals(now.map(Claim::actor))) {
            throw changedMeanwhile();
        }
    }

    public static EngineException changedMeanwhile() {
        return new EngineException(
                EngineException.Kind.LOCK_TIMEOUT, "the table changed meanwhile; this is tried again");
    }

    public Claim by(String writer) {
        return new Claim(
                table, owner, epoch, holdings, applied, changing, approval, takeOvers, progress, operations, writer);
    }

    public Claim takenOver(Owner heir, String annotation) {
        List<String> values = Stream.concat(Stream.of(annotation), takeOvers.stream())
                .limit(REMEMBERED_TAKE_OVERS)
                .toList();
        return new Claim(
                table, heir, epoch + 1, holdings, applied, changing, approval, values, progress, operations, actor);
    }

    public Claim with(Holdings newHoldings, @Nullable Applied newApplied, boolean nowChanging) {
        return new Claim(
                table,
                owner,
                epoch,
                newHoldings,
                newApplied,
                nowChanging,
                approval,
                takeOvers,
                progress,
                operations,
                actor);
    }

    public Claim with(Approval newApproval) {
        return new Claim(
                table, owner, epoch, holdings, applied, changing, newApproval, takeOvers, progress, operations, actor);
    }

    public Claim with(Progress newProgress) {
        return new Claim(
                table, owner, epoch, holdings, applied, changing, approval, takeOvers, newProgress, operations, actor);
    }

    public Claim with(Operations newOperations) {
        return new Claim(
                table, owner, epoch, holdings, applied, changing, approval, takeOvers, progress, newOperations, actor);
    }

    /** With the operation recorded as the last one here. */
    public Claim committed(long cn) {
        return with(new Progress(Math.max(cn, progress.lastCn()), progress.historyFrom()));
    }

    /** Whether it lacks a commit that was made, and is not about to get it. */
    public boolean isBehind(long latestCn) {
        return progress.lastCn() < latestCn
                && operations.unfinished().stream()
                        .noneMatch(operation ->
                                operation.cn() == latestCn && operation.phase() == Operation.Phase.APPLYING);
    }

    public Claim nextEpoch() {
        return new Claim(
                table, owner, epoch + 1, holdings, applied, changing, approval, takeOvers, progress, operations, actor);
    }
}
