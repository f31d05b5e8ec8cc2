package dev.datamart.plan;

import java.util.List;

/**
 * Something that others built on a table or view, and that the operator never changes or drops.
 *
 * @param name what it is, for a person: {@code view reports.daily}
 * @param columns those that it uses, where the DBMS knows
 * @param ours whether it is a helper instead, which stands in the way of nothing but may carry others' views
 */
public record Dependent(String object, String name, List<String> columns, boolean ours) {
    public Dependent(String object, String name, List<String> columns) {
        this(object, name, columns, false);
    }

    public Dependent {
        columns = List.copyOf(columns);
    }
}
