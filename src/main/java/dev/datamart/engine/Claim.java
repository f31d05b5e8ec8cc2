package dev.datamart.engine;

import dev.datamart.plan.Approval;
import dev.datamart.plan.Holdings;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entity's row in {@code _datamart_entities}. {@link ClaimRow} is how it is stored.
 *
 * @param epoch grows with each take-over
 * @param changing true from before a plan's first change of a column until after its last
 * @param takeOvers the latest values of the take-over annotation that were acted on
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
        Progress progress) {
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
    }

    public static Claim first(String table, Owner owner) {
        return new Claim(table, owner, 1, Holdings.NONE, null, false, null, List.of(), Progress.NONE);
    }

    /** Whether whoever holds the other claim may go on under this one. */
    public boolean sameTenure(Claim other) {
        return owner.equals(other.owner) && epoch == other.epoch;
    }

    public Claim takenOver(Owner heir, String annotation) {
        List<String> values = Stream.concat(Stream.of(annotation), takeOvers.stream())
                .limit(REMEMBERED_TAKE_OVERS)
                .toList();
        return new Claim(table, heir, epoch + 1, holdings, applied, changing, approval, values, progress);
    }

    public Claim with(Holdings newHoldings, @Nullable Applied newApplied, boolean nowChanging) {
        return new Claim(table, owner, epoch, newHoldings, newApplied, nowChanging, approval, takeOvers, progress);
    }

    public Claim with(Approval newApproval) {
        return new Claim(table, owner, epoch, holdings, applied, changing, newApproval, takeOvers, progress);
    }

    public Claim with(Progress newProgress) {
        return new Claim(table, owner, epoch, holdings, applied, changing, approval, takeOvers, newProgress);
    }
}
