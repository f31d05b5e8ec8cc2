package dev.datamart.state.format;

import dev.datamart.model.Design;
import dev.datamart.model.Partitioning;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON of a {@link Design}. */
record StoredDesign(
        @Nullable StoredPartitioning partitioning,
        List<String> orderBy,
        Map<String, String> codecs,
        @Nullable StoredStorage storage) {
    record StoredPartitioning(String column, String every) {}

    record StoredStorage(boolean columnar, String compression, int level) {}

    static StoredDesign of(Design design) {
        Partitioning p = design.partitioning();
        Design.Storage s = design.storage();
        return new StoredDesign(
                p == null ? null : new StoredPartitioning(p.column(), p.every().name()),
                design.orderBy(),
                design.codecs(),
                s == null ? null : new StoredStorage(s.columnar(), s.compression(), s.level()));
    }

    Design read() {
        return new Design(
                partitioning == null
                        ? null
                        : new Partitioning(partitioning.column, Partitioning.Period.valueOf(partitioning.every)),
                orderBy,
                codecs,
                storage == null ? null : new Design.Storage(storage.columnar, storage.compression, storage.level));
    }
}
