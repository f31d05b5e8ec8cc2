package dev.datamart.retention;

/**
 * What a run has done so far.
 *
 * @param unknownAge closed versions that stay because they have no time
 */
public record Tally(long cooled, long deleted, long unknownAge) {
    public static final Tally NONE = new Tally(0, 0, 0);
}
