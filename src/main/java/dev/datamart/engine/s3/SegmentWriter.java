package dev.datamart.engine.s3;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.Extent;
import dev.datamart.data.RowVersion;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.parquet.ParquetOutput;
import dev.datamart.spi.data.ObjectStore;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Makes one segment. It counts as made only once the store has given it back with every value as it was. */
final class SegmentWriter implements AutoCloseable {
    /** A reader fetches a whole file, and an erasure rewrites it. This counts the rows as they lie in the heap. */
    private static final long FULL = 256L << 20;

    /** An odd number with well-mixed bits, so that the fingerprint depends on each value and on its place. */
    private static final long MIXER = 0x9E3779B97F4A7C15L;

    private final Archive archive;
    private final SegmentFile file;
    private final ParquetOutput output;
    private final LongSummaryStatistics closedAt = new LongSummaryStatistics();
    private final LongSummaryStatistics sizes = new LongSummaryStatistics();
    private long fingerprint;

    SegmentWriter(Archive archive) {
        this.archive = archive;
        this.file = new SegmentFile(archive.shape());
        this.output = file.output();
    }

    void add(RowVersion version) {
        try {
            output.write(SegmentFile.fields(version));
        } catch (UncheckedIOException e) {
            throw SegmentFile.onDisk(requireNonNull(e.getCause()));
        }
        closedAt.accept(version.to());
        sizes.accept(Extent.heapOf(version));
        fingerprint = fingerprint(fingerprint, version);
    }

    boolean isFull() {
        return sizes.getSum() >= FULL;
    }

    Segment store(ObjectStore store, String key, String name) {
        try {
            output.finish();
        } catch (UncheckedIOException e) {
            throw SegmentFile.onDisk(requireNonNull(e.getCause()));
        }
        String sha256 = file.sha256();
        long bytes = file.upload(store, key);
        AtomicLong found = new AtomicLong();
        try (SegmentFile stored = SegmentFile.fetch(store, key, sha256, archive.shape())) {
            stored.read(version -> found.setPlain(fingerprint(found.getPlain(), version)));
        } catch (SegmentFile.Missing missing) {
            throw unverified(missing);
        } catch (EngineException failure) {
            throw failure.kind() == EngineException.Kind.REJECTED ? unverified(failure) : failure;
        }
        if (found.get() != fingerprint) {
            throw unverified(null);
        }
        return new Segment(
                name,
                archive.layouts().size() - 1,
                closedAt.getCount(),
                bytes,
                sizes.getMax(),
                closedAt.getMin(),
                closedAt.getMax(),
                sha256);
    }

    @Override
    public void close() {
        file.close();
    }

    private static EngineException unverified(@Nullable RuntimeException cause) {
        return new EngineException(
                EngineException.Kind.UNAVAILABLE,
                "a new file did not read back as it was written, so its versions stay where they are",
                cause);
    }

    /** An array counts by its elements, since a DBMS may spell it otherwise than a reader of the file does. */
    private long fingerprint(long before, RowVersion version) {
        long sum = mix(mix(mix(before, version.from()), version.to()), version.deleted() ? 1 : 2);
        List<Column> columns = archive.shape().columns();
        for (int i = 0; i < columns.size(); i++) {
            Datum value = version.values().get(i);
            LogicalType type = columns.get(i).type();
            sum = mix(sum, value == null ? MIXER : (type.array() ? ArrayText.elements(type, value) : value).hashCode());
        }
        return sum;
    }

    private static long mix(long sum, long value) {
        return Long.rotateLeft(sum ^ value, 29) * MIXER + 1;
    }
}
