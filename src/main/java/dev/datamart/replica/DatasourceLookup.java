package dev.datamart.replica;

import dev.datamart.error.BlockedException;
import dev.datamart.model.RetentionRule;
import java.util.Optional;

/** The datasources that an entity can name. */
public interface DatasourceLookup {
    /** Whether a Datasource of this name is declared. */
    boolean exists(String name);

    /** Throws {@link BlockedException} when it is missing or invalid. One that is only down comes back with its problems. */
    ConnectedDatasource get(String name);

    /** Returns the retention rule that a Datasource gives to its tables, also while it is down. */
    default Optional<RetentionRule> defaultRule(String name) {
        return Optional.empty();
    }
}
