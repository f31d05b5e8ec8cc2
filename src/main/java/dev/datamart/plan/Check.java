package dev.datamart.plan;

/**
 * A condition on the rows, tested on every datasource before a plan runs on any.
 *
 * @param refusal what to tell a person when the probe finds a row, with the way round it
 */
public record Check(Probe probe, String refusal) {
    /** With advice that the refusal itself cannot take, since released plan ids cover a statement that quotes it. */
    public String message() {
        return probe instanceof Probe.AnyNull
                ? refusal
                        + ". A default fills them, once approved, unless the column's type changes or it is in a unique index"
                : refusal;
    }
}
