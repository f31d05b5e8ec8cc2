package dev.datamart.replica;

import dev.datamart.data.Checksum;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.model.Shape;
import dev.datamart.spi.data.VersionStore;
import java.util.HashMap;
import java.util.Map;

/** Checksums of a table's current versions, and of the closed ones from some cn on. */
public record VersionSums(Checksum current, Checksum closed) {
    /** Throws {@link BadBatchException} for a stored value that cannot be read. */
    public static VersionSums of(VersionStore versions, Shape shape, long from) {
        if (Checksum.isPortable(shape)) {
            return new VersionSums(versions.current(), versions.closed(from));
        }
        Map<Boolean, Checksum> byCurrency = new HashMap<>();
        Transfer.<RowVersion>run(
                versions::scan,
                () -> Sink.of(version -> {
                    if (version.to() >= from) {
                        byCurrency.merge(version.isCurrent(), Checksum.of(shape, version), Checksum::plus);
                    }
                }));
        return new VersionSums(
                byCurrency.getOrDefault(true, Checksum.EMPTY), byCurrency.getOrDefault(false, Checksum.EMPTY));
    }

    public long rows() {
        return current.rows() + closed.rows();
    }
}
