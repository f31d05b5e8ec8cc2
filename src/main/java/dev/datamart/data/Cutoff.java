package dev.datamart.data;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Selects closed versions by age.
 *
 * @param from the smallest {@code sys_to} taken; {@link RowVersion#FIRST_TIMED_CN} spares the versions of unknown age
 * @param before the smallest {@code sys_to} that is too young
 */
public record Cutoff(long from, long before) {
    public static final Cutoff UNKNOWN_AGE = new Cutoff(Long.MIN_VALUE, RowVersion.FIRST_TIMED_CN);

    /** Those closed {@code age} ago or earlier, where one with a counter counts as closed at {@code legacyClosedBefore}. */
    public static Cutoff olderThan(Duration age, @Nullable Instant legacyClosedBefore, Instant now) {
        Instant limit = now.minus(age);
        boolean legacy = legacyClosedBefore != null && !legacyClosedBefore.isAfter(limit);
        return new Cutoff(
                legacy ? Long.MIN_VALUE : RowVersion.FIRST_TIMED_CN,
                Math.max(micros(limit), RowVersion.FIRST_TIMED_CN));
    }

    public static long micros(Instant time) {
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
    }

    /** Selects the versions that were valid at a cn or later, the current ones among them. */
    public static Cutoff since(long cn) {
        return new Cutoff(cn, RowVersion.CURRENT);
    }

    public static Cutoff upTo(long before) {
        return new Cutoff(Long.MIN_VALUE, before);
    }

    public boolean takesNothing() {
        return from >= before && !hasNoEnd();
    }

    /** Returns whether it has no end. A reading then takes the current versions too. */
    public boolean hasNoEnd() {
        return before == RowVersion.CURRENT;
    }

    public boolean contains(long sysTo) {
        return sysTo >= from && (sysTo < before || hasNoEnd());
    }

    public Cutoff notPast(long sysTo) {
        return new Cutoff(from, Math.min(before, sysTo));
    }
}
