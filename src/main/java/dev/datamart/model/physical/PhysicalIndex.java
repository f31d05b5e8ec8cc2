package dev.datamart.model.physical;

import dev.datamart.model.EntityKind;
import dev.datamart.model.Index;
import java.util.List;

/**
 * A secondary index as one DBMS has it. Two indexes of one definition are the same index, whatever their names.
 *
 * @param options whatever else defines it, in the engine's normal form; empty for the engine's plain index
 * @param valid false after an interrupted build
 */
public record PhysicalIndex(String name, List<String> columns, String options, boolean valid) {
    private static final String UNIQUE = "unique";

    public PhysicalIndex {
        columns = List.copyOf(columns);
    }

    public static PhysicalIndex of(String name, List<String> columns) {
        return new PhysicalIndex(name, columns, "", true);
    }

    /** A versioned table holds old values beside the current ones, so only a proxy table's index is itself unique. */
    public static PhysicalIndex of(String name, Index declared, EntityKind kind) {
        return new PhysicalIndex(
                name, declared.columns(), declared.unique() && kind == EntityKind.PROXY_TABLE ? UNIQUE : "", true);
    }

    /** True for a plain unique index. */
    public boolean isUnique() {
        return options.equals(UNIQUE);
    }
}
