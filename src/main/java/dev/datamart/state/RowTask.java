package dev.datamart.state;

import dev.datamart.data.Cutoff;
import dev.datamart.error.Problem;
import dev.datamart.model.Shape;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Work that moves or deletes a table's versions outside a commit. It is part of the state of the replica that it changes, so one
 * write both records and fences it. A replica has one at a time.
 *
 * @param done how many versions it has dealt with for good. A copy goes on from there.
 * @param total about how many there are; 0 if they were not counted
 */
public record RowTask(Work work, Phase phase, long done, long total, Runner runner) {
    /** What is to be done. */
    public sealed interface Work {}

    /**
     * Copies all versions from another replica, or from another table.
     *
     * @param drafted whether they go to a draft, so that readers keep the former rows until the end
     * @param donor null until one is chosen
     */
    public record Fill(boolean drafted, @Nullable Donor donor) implements Work {}

    /**
     * The replica that a fill reads.
     *
     * @param lineage a digest of all that can change its versions, apart from commits that can be caught up with
     * @param lastCn its last commit when the fill began
     * @param upTo the cn as of which it is copied
     * @param historyFrom the cn from which its history is copied, wherever that is
     */
    public record Donor(String datasource, String lineage, long lastCn, long upTo, long historyFrom) {}

    /** Copies the replica into a draft that has another design or other types. Nothing else may write to it meanwhile. */
    public record Rewrite(Shape shape) implements Work {}

    /**
     * Takes closed versions out of one table.
     *
     * @param coldTable empty for the entity's own tables
     * @param move null if they are deleted
     * @param purge whether an erasure needs it, so that no change of a retention rule calls it off
     */
    public record Removal(
            String coldTable, Cutoff cutoff, @Nullable Move move, int batchSize, boolean purge) implements Work {
        /** Returns whether versions leave a cold table for another table, against the order in which readers go. */
        public boolean movesColdVersions() {
            return move != null && !coldTable.isEmpty();
        }
    }

    /**
     * The way of a removal's versions. The task is on the datasource whose history they are, which may be neither end.
     *
     * @param from the datasource that has the table which they leave
     * @param coldTable that receives them; empty for the entity's own tables
     */
    public record Move(String from, String to, String coldTable) {}

    /** A task goes through these in order, and skips those that it does not need. */
    public enum Phase {
        /** Its target is not prepared yet. */
        PLANNED,
        MOVING,
        MOVED,
        /** The copy was found equal to its source. */
        VERIFIED,
        /** The draft is taking the table's place, which must be finished whatever else happens. */
        SWAPPING
    }

    /**
     * Who may move the rows.
     *
     * @param job the name of a Kubernetes Job; null for the operator's process
     * @param attempt counts from 1; 0 before the first
     * @param started whether the Job has reached the datasource
     * @param failure why the Job gave up
     */
    public record Runner(
            @Nullable String job,
            int attempt,
            boolean started,
            @Nullable Problem failure) {
        public static final Runner NONE = new Runner(null, 0, false, null);
    }

    public static RowTask planned(Work work) {
        return new RowTask(work, Phase.PLANNED, 0, 0, Runner.NONE);
    }

    public <W extends Work> Optional<W> work(Class<W> kind) {
        return Optional.of(work).filter(kind::isInstance).map(kind::cast);
    }

    public boolean usesDraft() {
        return work instanceof Rewrite || (work instanceof Fill fill && fill.drafted());
    }

    public RowTask in(Phase next) {
        return new RowTask(work, next, done, total, runner);
    }

    public RowTask at(long versions, long of) {
        return new RowTask(work, phase, versions, of, runner);
    }

    public RowTask by(Runner next) {
        return new RowTask(work, phase, done, total, next);
    }

    public RowTask with(Work other) {
        return new RowTask(other, phase, done, total, runner);
    }
}
