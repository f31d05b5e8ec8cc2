package dev.datamart.plan;

import java.util.List;

/**
 * Something that others built on a table or view, and that the operator never changes or drops.
 *
 * @param name what it is, for a person: {@code view reports.daily}
 * @param columns those that it uses, where the DBMS knows
 */
public record Dependent(String object, String name, List<String> columns) {
    public Dependent {
        columns = List.copyOf(columns);
    }
}
