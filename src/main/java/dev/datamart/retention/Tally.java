package dev.datamart.retention;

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
}
