package dev.datamart.model;

import java.util.Locale;

/** Ranges of a date or time, in UTC. A week starts on Monday. */
public record Partitioning(String column, Period every) {
    /** The most partitions that a table has on one datasource. */
    public static final int LIMIT = 1000;

    public enum Period {
        DAY,
        WEEK,
        MONTH,
        YEAR;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Why a table cannot have so many. */
    public String excess(long partitions) {
        return "its rows need " + partitions + " partitions, and a table has at most " + LIMIT
                + "; look for mistyped values of " + column + ", or choose a longer partitionBy.every";
    }
}
