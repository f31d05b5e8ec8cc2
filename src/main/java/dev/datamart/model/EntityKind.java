package dev.datamart.model;

import java.util.Arrays;

/** The four kinds of table that a team can declare. */
public enum EntityKind {
    LOGICAL_TABLE("LogicalTable"),
    SNAPSHOT_TABLE("SnapshotTable"),
    PROXY_TABLE("ProxyTable"),
    MATERIALIZED_VIEW("MaterializedView");

    private final String label;

    EntityKind(String label) {
        this.label = label;
    }

    /** The resource's kind, which is also how the bookkeeping stores it. */
    public String label() {
        return label;
    }

    /** Whether replaced rows stay as closed versions. */
    public boolean keepsHistory() {
        return this == LOGICAL_TABLE || this == MATERIALIZED_VIEW;
    }

    public static EntityKind ofLabel(String label) {
        return Arrays.stream(values())
                .filter(kind -> kind.label.equals(label))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("unknown kind " + label));
    }
}
