package dev.datamart.engine.postgres.client;

/** Statements that steer the server's planner for the rest of a transaction, where its statistics mislead it. */
public final class PlannerSettings {
    public static final String BY_LOOKUP =
            "SET LOCAL enable_nestloop = on; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off";
    public static final String BY_READING =
            "SET LOCAL enable_nestloop = off; SET LOCAL enable_hashjoin = on; SET LOCAL enable_mergejoin = on";

    /** As {@link #BY_LOOKUP}, and no table is read whole. */
    public static final String BY_INDEX = "SET LOCAL enable_seqscan = off; " + BY_LOOKUP;

    /** Undoes any of the others. */
    public static final String AS_PLANNED = "SET LOCAL enable_seqscan TO DEFAULT; SET LOCAL enable_nestloop TO DEFAULT;"
            + " SET LOCAL enable_hashjoin TO DEFAULT; SET LOCAL enable_mergejoin TO DEFAULT";

    private PlannerSettings() {}
}
