package dev.datamart.engine.s3;

import dev.datamart.data.Checksum;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.VersionSet;
import dev.datamart.error.EngineException;
import dev.datamart.model.Shape;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.state.Fence;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Adds the batches of one pass to a cold table. After a crash a batch may be there already, so the files from before the pass are
 * read once a version arrives whose {@code sys_to} they could hold. A regular run brings only later versions, and reads none.
 */
final class ArchiveInlet implements HistoryStore.Inlet {
    /** A last file with fewer rows and bytes is joined with the next batch, so that hourly runs leave no heap of small files. */
    private static final int SMALL_ROWS = 20_000;

    private static final int SMALL_BYTES = 1 << 20;

    private final ObjectStore store;
    private final String table;
    private @Nullable Earlier earlier;

    ArchiveInlet(ObjectStore store, String table) {
        this.store = store;
        this.table = table;
    }

    @Override
    public Sink<RowVersion> open(Fence fence) {
        ArchiveChange change = new ArchiveChange(Manifest.fenced(store, fence), table);
        Archive archive = change.archive();
        UnaryOperator<RowVersion> ordered = Archive.reordering(fence.entity().shape(), archive.shape());
        Earlier known = earlier != null && earlier.generation == archive.generation() ? earlier : new Earlier(archive);
        earlier = null;
        return new Sink<>() {
            private boolean begun;

            @Override
            public void accept(RowVersion given) {
                RowVersion version = ordered.apply(given);
                if (!known.has(change, version)) {
                    if (!begun) {
                        begun = true;
                        joinLastFile(change, known);
                    }
                    change.add(version);
                }
            }

            @Override
            public void finish() {
                known.generation = change.commit();
                earlier = known;
            }

            @Override
            public void close() {
                change.close();
            }
        };
    }

    private static void joinLastFile(ArchiveChange change, Earlier known) {
        List<Segment> segments = change.archive().segments();
        if (!segments.isEmpty()) {
            Segment last = segments.get(segments.size() - 1);
            if (last.rows() < SMALL_ROWS && last.bytes() < SMALL_BYTES) {
                known.load(change, last::equals);
                change.remove(last);
                change.read(last, change::add);
            }
        }
    }

    /** The versions from before the pass. It is true for as long as nobody else changes the table. */
    private final class Earlier {
        private final Shape shape;
        private final List<Segment> unread;
        private final VersionSet versions;
        private long generation;
        private final long newest;

        Earlier(Archive archive) {
            shape = archive.shape();
            unread = new ArrayList<>(archive.segments());
            versions = new VersionSet(shape);
            newest = unread.stream().mapToLong(Segment::newest).max().orElse(Long.MIN_VALUE);
        }

        /** Throws if the table has the version with other content. */
        boolean has(ArchiveChange change, RowVersion version) {
            if (version.to() > newest) {
                return false;
            }
            load(change, segment -> segment.oldest() <= version.to() && version.to() <= segment.newest());
            if (!versions.contains(version, version.from())) {
                return false;
            }
            if (!versions.contains(
                    version, version.from(), Checksum.of(shape, version).sum())) {
                throw new EngineException(
                        EngineException.Kind.REJECTED,
                        "the cold table " + table + " has other content for a version with sys_from " + version.from()
                                + ", so its source has been changed by hand");
            }
            return true;
        }

        void load(ArchiveChange change, Predicate<Segment> wanted) {
            for (Iterator<Segment> segments = unread.iterator(); segments.hasNext(); ) {
                Segment segment = segments.next();
                if (wanted.test(segment)) {
                    change.read(segment, version -> {
                        versions.add(version);
                        versions.add(
                                version,
                                version.from(),
                                Checksum.of(shape, version).sum());
                    });
                    segments.remove();
                }
            }
        }
    }
}
