package dev.datamart.model;

import java.util.List;

/** A secondary index, by its declared name in a {@link Shape} and by its physical name in a {@link PhysicalTable}. */
public record Index(String name, List<String> columns) {
    public Index {
        columns = List.copyOf(columns);
    }
}
