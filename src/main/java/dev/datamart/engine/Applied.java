package dev.datamart.engine;

import dev.datamart.model.Shape;
import java.util.List;

/**
 * What was last applied in full on a node.
 *
 * @param layout a digest of the structure that was asked for; a difference while it is unchanged is drift
 * @param datasources those that hold the entity's own tables
 * @param coldIn the datasources that hold, or once received, its cooled history
 * @param deleteAfter the retention in force on each datasource, to which a person has consented
 */
public record Applied(
        Shape shape, String layout, List<String> datasources, List<String> coldIn, List<Expiry> deleteAfter) {
    public Applied {
        datasources = List.copyOf(datasources);
        coldIn = List.copyOf(coldIn);
        deleteAfter = List.copyOf(deleteAfter);
    }

    /** A rule's {@code deleteAfter}, and its {@code legacyClosedBefore} in microseconds since 1970, or 0. */
    public record Expiry(String datasource, long seconds, long legacyClosedBefore) {}
}
