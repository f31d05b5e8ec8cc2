package dev.datamart.retention;

import dev.datamart.spi.data.HistoryStore;
import dev.datamart.state.RowTask;

/**
 * What a run has done so far.
 *
 * @param restored cold versions that came back to the table
 * @param moved cold versions that went to another cold table
 * @param unknownAge closed versions that stay because they have no time
 */
public record RetentionCounts(long cooled, long deleted, long restored, long moved, long unknownAge) {
    public static final RetentionCounts NONE = new RetentionCounts(0, 0, 0);

    public RetentionCounts(long cooled, long deleted, long unknownAge) {
        this(cooled, deleted, 0, 0, unknownAge);
    }

    RetentionCounts plus(RowTask.Removal removal, long count) {
        RowTask.Move move = removal.move();
        if (move == null) {
            return new RetentionCounts(cooled, deleted + count, restored, moved, unknownAge);
        }
        if (!removal.movesColdVersions()) {
            return new RetentionCounts(cooled + count, deleted, restored, moved, unknownAge);
        }
        return move.coldTable().equals(HistoryStore.HOT)
                ? new RetentionCounts(cooled, deleted, restored + count, moved, unknownAge)
                : new RetentionCounts(cooled, deleted, restored, moved + count, unknownAge);
    }
}
