package dev.datamart.api;

import dev.datamart.model.EntityKind;
import java.util.Arrays;
import java.util.List;

/** The resource classes of the four kinds. */
public final class EntityResources {
    public static final List<Class<? extends EntityResource<?>>> TYPES = Arrays.stream(EntityKind.values())
            .<Class<? extends EntityResource<?>>>map(EntityResources::typeOf)
            .toList();

    private EntityResources() {}

    public static Class<? extends EntityResource<?>> typeOf(EntityKind kind) {
        return switch (kind) {
            case LOGICAL_TABLE -> LogicalTable.class;
            case SNAPSHOT_TABLE -> SnapshotTable.class;
            case PROXY_TABLE -> ProxyTable.class;
            case MATERIALIZED_VIEW -> MaterializedView.class;
        };
    }
}
