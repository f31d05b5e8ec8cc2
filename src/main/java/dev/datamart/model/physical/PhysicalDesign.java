package dev.datamart.model.physical;

import java.util.List;
import java.util.Map;

/**
 * What a table has of a design beyond its key and storage, in the engine's own words. A table may have such things that
 * no spec asks for, so they are compared only where one does, and are in no digest.
 *
 * @param computedColumns the definitions of the operator's own columns that the key and the partitions use
 * @param codecs by column
 */
public record PhysicalDesign(String partitionKey, List<String> computedColumns, Map<String, String> codecs) {
    public static final PhysicalDesign NONE = new PhysicalDesign("", List.of(), Map.of());
}
