package dev.datamart.model;

import java.util.List;

/**
 * How a materialized view depends on a table.
 *
 * @param view the view's resource name
 * @param datasource on which it reads the table
 * @param readsChanges whether it has one row for each key of the table, whose layout then has an index on closed versions
 */
public record ViewUse(String view, String datasource, List<String> columns, boolean readsChanges) {
    public ViewUse {
        columns = List.copyOf(columns);
    }
}
