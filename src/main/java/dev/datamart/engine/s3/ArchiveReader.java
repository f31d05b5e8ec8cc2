package dev.datamart.engine.s3;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Extent;
import dev.datamart.data.RowVersion;
import dev.datamart.model.Shape;
import dev.datamart.spi.data.ObjectStore;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads one cold table without a lock, while others may replace its files. */
record ArchiveReader(Manifest manifest, String table) {
    Archive archive() {
        return manifest.archive(table);
    }

    /** Streams the versions within a cutoff, in the columns of a shape. If a file is replaced meanwhile, some may come twice. */
    void read(Shape shape, Cutoff cutoff, Consumer<RowVersion> versions) {
        manifest.requireCurrent(
                table,
                archive().generation(),
                manifest.store().list(manifest.key(table, "_")).stream()
                        .map(ObjectStore.Entry::key)
                        .toList());
        Set<Segment> done = new HashSet<>();
        repeating(now -> {
            UnaryOperator<RowVersion> ordered = Archive.reordering(now.archive().shape(), shape);
            for (Segment segment : now.archive().overlapping(cutoff)) {
                if (!done.contains(segment)) {
                    now.read(segment, cutoff, version -> versions.accept(ordered.apply(version)));
                    done.add(segment);
                }
            }
            return true;
        });
    }

    Extent extent(Cutoff cutoff) {
        return archive().overlapping(cutoff).stream()
                .map(segment -> new Extent(segment.rows(), segment.largestRow()))
                .reduce(Extent.UNMEASURED, Extent::plus);
    }

    /** Reads only the files that the cutoff divides. */
    long count(Cutoff cutoff) {
        return repeating(now -> now.archive().overlapping(cutoff).stream()
                .mapToLong(segment -> segment.isWithin(cutoff)
                        ? segment.rows()
                        : now.closedAt(segment, cutoff).getCount())
                .sum());
    }

    /** Returns the largest {@code sys_to} within a cutoff. */
    OptionalLong newest(Cutoff cutoff) {
        return repeating(now -> now.archive().overlapping(cutoff).stream()
                .flatMapToLong(segment -> cutoff.contains(segment.newest())
                        ? LongStream.of(segment.newest())
                        : Stream.of(now.closedAt(segment, cutoff))
                                .filter(found -> found.getCount() > 0)
                                .mapToLong(LongSummaryStatistics::getMax))
                .max());
    }

    /** Streams a file's versions in the present columns. Throws {@link SegmentFile.Missing} too. */
    static void read(Manifest manifest, String table, Archive archive, Segment segment, Consumer<RowVersion> versions) {
        UnaryOperator<RowVersion> upgrade = archive.upgrade(segment);
        try (SegmentFile file = SegmentFile.fetch(
                manifest.store(),
                manifest.key(table, segment.name()),
                segment.sha256(),
                archive.layouts().get(segment.layout()))) {
            file.read(version -> versions.accept(upgrade.apply(version)));
        }
    }

    private void read(Segment segment, Cutoff cutoff, Consumer<RowVersion> versions) {
        read(manifest, table, archive(), segment, version -> {
            if (cutoff.contains(version.to())) {
                versions.accept(version);
            }
        });
    }

    private LongSummaryStatistics closedAt(Segment segment, Cutoff cutoff) {
        LongSummaryStatistics found = new LongSummaryStatistics();
        read(segment, cutoff, version -> found.accept(version.to()));
        return found;
    }

    /** A file that is missing is lost unless the table's files have changed since they were listed. */
    private <T> T repeating(Function<ArchiveReader, T> reading) {
        ArchiveReader reader = this;
        while (true) {
            try {
                return reading.apply(reader);
            } catch (SegmentFile.Missing missing) {
                ArchiveReader later = new ArchiveReader(manifest.reread(), table);
                if (later.archive().generation() == reader.archive().generation()) {
                    throw missing.asLoss();
                }
                reader = later;
            }
        }
    }
}
