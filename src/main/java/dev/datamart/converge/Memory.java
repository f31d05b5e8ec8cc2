package dev.datamart.converge;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the resource's status knows from earlier passes. Losing it loses nothing that the datasources still have.
 *
 * @param tables the physical tables last seen on each datasource
 */
public record Memory(Map<String, List<String>> tables) {
    public static final Memory NONE = new Memory(Map.of());

    public Memory {
        tables = Collections.unmodifiableMap(new TreeMap<>(tables));
    }

    List<String> tablesOn(String datasource) {
        return tables.getOrDefault(datasource, List.of());
    }
}
