package dev.datamart.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of {@code t_actual} are arranged for reading. Each DBMS takes the parts that it knows.
 *
 * @param orderBy ClickHouse's first sorting columns
 * @param codecs ClickHouse's, by column
 * @param storage Greenplum's append-optimised storage; null for the heap
 */
public record Design(
        @Nullable Partitioning partitioning,
        List<String> orderBy,
        Map<String, String> codecs,
        @Nullable Storage storage) {
    /** Prostore's layout. */
    public static final Design NONE = new Design(null, List.of(), Map.of(), null);

    public Design {
        orderBy = List.copyOf(orderBy);
        codecs = Collections.unmodifiableMap(new TreeMap<>(codecs));
    }

    /** The compression is a value of {@code compresstype}. */
    public record Storage(boolean columnar, String compression, int level) {}

    /** The columns that decide where a row lies. */
    public List<String> columns() {
        return Stream.concat(orderBy.stream(), Stream.ofNullable(partitioning).map(Partitioning::column))
                .distinct()
                .toList();
    }

    public Design withCodecs(Map<String, String> others) {
        return new Design(partitioning, orderBy, others, storage);
    }

    /** For a person. It is part of a plan's id, so its wording stays. */
    public List<String> phrases() {
        List<String> phrases = new ArrayList<>();
        if (partitioning != null) {
            phrases.add("partitioned by " + partitioning.every().label() + " of " + partitioning.column());
        }
        if (!orderBy.isEmpty()) {
            phrases.add("ordered by " + String.join(", ", orderBy));
        }
        codecs.forEach((column, codec) -> phrases.add("with codec " + codec + " on " + column));
        if (storage != null) {
            phrases.add("stored by %s with compression %s at level %d"
                    .formatted(storage.columnar() ? "column" : "row", storage.compression(), storage.level()));
        }
        return phrases;
    }
}
