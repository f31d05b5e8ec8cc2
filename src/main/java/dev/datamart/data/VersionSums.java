package dev.datamart.data;

import dev.datamart.model.Shape;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Checksums of a table's current versions, and of the closed ones from some cn on. */
public record VersionSums(Checksum current, Checksum closed) {

    /** Hashes the versions of a source in this process. */
    public static VersionSums of(Consumer<Receiver<RowVersion>> versions, Shape shape, long from) {
        Map<Boolean, Checksum> byCurrency = new HashMap<>();
        Transfer.run(
                versions,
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
