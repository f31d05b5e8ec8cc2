package dev.datamart.engine.s3;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.model.Entity;
import dev.datamart.model.Shape;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.state.Fence;
import java.util.HashSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The cold tables in a bucket. A batch that leaves one is a file, whatever the limit. */
record S3History(ObjectStore store) implements HistoryStore {
    @Override
    public long count(Entity entity, String coldTable, Cutoff cutoff) {
        return reader(entity, coldTable).count(cutoff);
    }

    @Override
    public OptionalLong newest(Entity entity, String coldTable, Cutoff cutoff) {
        return reader(entity, coldTable).newest(cutoff);
    }

    /** The last call commits too, and so deletes the files that a crash has left of earlier ones. */
    @Override
    public Batches remove(String coldTable, Cutoff cutoff, Keeper keeper) {
        Set<Segment> spared = new HashSet<>();
        return (source, destination, limit) -> {
            try (ArchiveChange change = new ArchiveChange(Manifest.fenced(store, source), coldTable)) {
                for (Segment segment : change.archive().overlapping(cutoff)) {
                    long rows = spared.contains(segment) ? 0 : count(change, segment, cutoff);
                    if (rows > 0) {
                        keeper.keep(versions -> send(
                                change,
                                segment,
                                source.entity().shape(),
                                versions.only(version -> cutoff.contains(version.to()))));
                        if (rows == segment.rows()) {
                            change.remove(segment);
                        } else {
                            change.rewrite(segment, version -> !cutoff.contains(version.to()));
                        }
                        change.commit();
                        return OptionalLong.of(rows);
                    }
                    spared.add(segment);
                }
                change.commit();
                return OptionalLong.empty();
            }
        };
    }

    @Override
    public Optional<ColdTable> cold(String coldTable) {
        return Optional.of(new ColdTable() {
            @Override
            public void read(Entity entity, Cutoff cutoff, Receiver<RowVersion> versions) {
                ArchiveReader reader = reader(entity, coldTable);
                versions.expect(reader.extent(cutoff));
                reader.read(entity.shape(), cutoff, versions);
            }

            @Override
            public OptionalLong oldest(Entity entity) {
                return reader(entity, coldTable).archive().segments().stream()
                        .mapToLong(Segment::oldest)
                        .min();
            }

            @Override
            public Inlet inlet() {
                return new ArchiveInlet(store, coldTable);
            }

            @Override
            public void tidy(Fence fence) {
                try (ArchiveChange change = new ArchiveChange(Manifest.fenced(store, fence), coldTable)) {
                    if (change.findsSpareFiles()) {
                        change.commit();
                    }
                }
            }
        });
    }

    private static long count(ArchiveChange change, Segment segment, Cutoff cutoff) {
        return segment.isWithin(cutoff)
                ? segment.rows()
                : change.count(segment, version -> cutoff.contains(version.to()));
    }

    private static void send(ArchiveChange change, Segment segment, Shape shape, Receiver<RowVersion> versions) {
        UnaryOperator<RowVersion> ordered = Archive.reordering(change.archive().shape(), shape);
        versions.expect(new Extent(segment.rows(), segment.largestRow()));
        change.read(segment, version -> versions.accept(ordered.apply(version)));
    }

    private ArchiveReader reader(Entity entity, String coldTable) {
        return new ArchiveReader(Manifest.read(store, entity.schema(), entity.table()), coldTable);
    }
}
