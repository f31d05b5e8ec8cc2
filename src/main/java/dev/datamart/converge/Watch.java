package dev.datamart.converge;

import dev.datamart.engine.Catalog;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import java.util.Set;

/**
 * What an entity last saw on one node. The sweep holds it against the real catalog, and wakes the entity on a difference.
 *
 * @param node its name within the datasource
 */
public record Watch(String datasource, String node, String schema, String table, Set<String> names, long digest) {
    static Watch of(Entity entity, Site site) {
        return new Watch(
                site.source().name(),
                site.node().name(),
                entity.schema(),
                entity.table(),
                Set.copyOf(site.names()),
                digestOf(site.catalog()));
    }

    public boolean matches(Catalog catalog) {
        return digest == digestOf(catalog.about(table, names));
    }

    private static long digestOf(Catalog catalog) {
        return Digest.number(catalog.toString());
    }
}
