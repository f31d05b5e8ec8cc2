package dev.datamart.plan;

import java.util.List;

/**
 * A way in which a step can hurt.
 *
 * @param column the column whose change causes it; empty when no one column does
 */
public record Hazard(Kind kind, String table, String column) {
    /** The labels are public API. */
    public enum Kind {
        DELETES_DATA("DeletesData", false),
        MAY_LOSE_PRECISION("MayLosePrecision", false),
        REWRITES_TABLE("RewritesTable", true),
        BLOCKS_WRITERS("BlocksWriters", true),
        BREAKS_DEPENDENTS("BreaksDependents", false),
        FILLS_NULLS("FillsNulls", false),
        /** Cooled versions go to another place, which needs the room for them. */
        MOVES_HISTORY("MovesHistory", false);

        private final String label;
        private final boolean needsRows;

        Kind(String label, boolean needsRows) {
            this.label = label;
            this.needsRows = needsRows;
        }

        public String label() {
            return label;
        }
    }

    /** Whether an empty table is safe from it. Losing a column or digits is judged alike in every environment. */
    public boolean needsRows() {
        return kind.needsRows || column.isEmpty();
    }

    /** The two hazards of copying a table while its writers wait. */
    public static List<Hazard> lockedRewrite(String table, String column) {
        return List.of(new Hazard(Kind.REWRITES_TABLE, table, column), new Hazard(Kind.BLOCKS_WRITERS, table, column));
    }
}
