package dev.datamart.view;

import dev.datamart.engine.QueryStore;
import java.util.List;

/**
 * What a view reads.
 *
 * @param keyColumns the single source's name for each key column of the view, if it can sync from changed keys
 */
public record Inspection(List<QueryStore.Read> reads, List<String> keyColumns) {
    public Inspection {
        reads = List.copyOf(reads);
        keyColumns = List.copyOf(keyColumns);
    }

    public boolean readsChanges() {
        return !keyColumns.isEmpty();
    }
}
