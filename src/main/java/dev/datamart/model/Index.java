package dev.datamart.model;

import java.util.List;

/**
 * A declared secondary index.
 *
 * @param unique whether no two current rows may have the same values in it, unless one of them is NULL
 */
public record Index(String name, List<String> columns, boolean unique) {
    public Index {
        columns = List.copyOf(columns);
    }
}
