package dev.datamart.retention;

import dev.datamart.engine.RunRecord;

/**
 * What a run has done so far.
 *
 * @param unknownAge closed versions that stay because they have no time
 */
public record Tally(long cooled, long deleted, long unknownAge) {
    public static final Tally NONE = new Tally(0, 0, 0);

    /** With a later attempt at the same run. */
    public Tally plus(Tally later) {
        return new Tally(cooled + later.cooled, deleted + later.deleted, later.unknownAge);
    }

    public static Tally of(RunRecord run) {
        return new Tally(run.cooled(), run.deleted(), run.unknownAge());
    }

    /** Without what has been counted already. */
    public Tally since(Tally earlier) {
        return new Tally(cooled - earlier.cooled, deleted - earlier.deleted, unknownAge);
    }
}
