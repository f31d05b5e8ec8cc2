package dev.datamart.state;

import dev.datamart.data.Cutoff;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a node's state says about history that is not in the datasource which made it. All numbers are values of {@code sys_to}.
 *
 * @param sent null until the datasource first gives up a version, and in a state of format 1 or 2
 * @param held by the name of each cold table here that another datasource fills: it has been sent versions up to the end of that
 *     range, and has lost none from its start on
 */
public record Cooled(@Nullable Sent sent, Map<String, Cutoff> held) {
    public static final Cooled NONE = new Cooled(null, Map.of());

    public Cooled {
        held = Collections.unmodifiableMap(new TreeMap<>(held));
    }

    /**
     * Where a datasource's own history has gone.
     *
     * @param keptFrom from here on, each version that it lacks was sent to one of the places
     * @param places the datasources that may have some, each with the number that all of those are below
     * @param goneBefore below this it has none left of its own, so that a rebuild takes none away
     * @param moves grows whenever versions begin to leave a cold table for another table, so that a reader notices
     */
    public record Sent(long keptFrom, Map<String, Long> places, long goneBefore, long moves) {
        public Sent {
            places = Collections.unmodifiableMap(new TreeMap<>(places));
        }

        public static Sent nowhere(long historyFrom) {
            return new Sent(historyFrom, Map.of(), 0, 0);
        }

        public Sent keepingFrom(long cn) {
            return new Sent(Math.max(keptFrom, cn), places, goneBefore, moves);
        }

        public Sent to(String place, long before) {
            Map<String, Long> more = new TreeMap<>(places);
            more.merge(place, before, Math::max);
            return new Sent(keptFrom, more, goneBefore, moves);
        }

        /** Forgets a place that is empty, but not that it had lost what was before this cn. */
        public Sent without(String place, long hadFrom) {
            Map<String, Long> rest = new TreeMap<>(places);
            rest.remove(place);
            return new Sent(Math.max(keptFrom, hadFrom), rest, goneBefore, moves);
        }

        public Sent gone(long before) {
            return new Sent(keptFrom, places, Math.max(0, before), moves);
        }

        Sent and(Sent other) {
            Map<String, Long> all = new TreeMap<>(places);
            other.places.forEach((place, before) -> all.merge(place, before, Math::max));
            return new Sent(
                    Math.max(keptFrom, other.keptFrom),
                    all,
                    Math.min(goneBefore, other.goneBefore),
                    Math.max(moves, other.moves));
        }

        public Sent moved() {
            return new Sent(keptFrom, places, goneBefore, moves + 1);
        }

        /** Returns it for a datasource that was filled anew from this cn on. The places add to that only if no gap lies between. */
        public Sent refilled(long historyFrom) {
            return historyFrom <= goneBefore
                    ? new Sent(Math.min(keptFrom, historyFrom), places, goneBefore, moves + 1)
                    : new Sent(historyFrom, places, 0, moves + 1);
        }
    }

    public Cooled with(Sent other) {
        return new Cooled(other, held);
    }

    /** Records that a cold table here may get versions below a cn. */
    public Cooled receiving(String table, long before) {
        return holding(
                table, new Cutoff(range(table).from(), Math.max(range(table).before(), before)));
    }

    /** Records that a cold table here no longer has all that it was sent below a cn. */
    public Cooled losing(String table, long before) {
        return holding(
                table,
                new Cutoff(Math.max(range(table).from(), before), range(table).before()));
    }

    /** Returns the cn from which a cold table here has all that its source says it has sent. A restored backup may lack any of it. */
    public long keptFrom(String table, long sentBefore) {
        return range(table).before() < sentBefore
                ? sentBefore
                : Math.min(range(table).from(), sentBefore);
    }

    public Cutoff range(String table) {
        return held.getOrDefault(table, new Cutoff(0, 0));
    }

    private Cooled holding(String table, Cutoff range) {
        Map<String, Cutoff> more = new TreeMap<>(held);
        more.put(table, range);
        return new Cooled(sent, more);
    }
}
