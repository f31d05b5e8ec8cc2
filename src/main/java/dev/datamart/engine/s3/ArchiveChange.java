package dev.datamart.engine.s3;

import dev.datamart.data.RowVersion;
import dev.datamart.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One transaction on the files of a cold table. New files are stored first, the manifest is replaced next, and what it no longer lists is
 * deleted last. So a crash leaves files too many, and never too few, and the next change deletes those.
 */
final class ArchiveChange implements AutoCloseable {

    private final Manifest manifest;
    private final String table;
    private final Archive archive;
    private final List<Segment> segments;
    private final List<String> uploaded = new ArrayList<>();
    private @Nullable SegmentWriter writer;
    private boolean committed;

    ArchiveChange(Manifest manifest, String table) {
        this(manifest, table, manifest.archive(table));
    }

    /** Takes the table as it is to be, but for its files. */
    ArchiveChange(Manifest manifest, String table, Archive archive) {
        this.manifest = manifest;
        this.table = table;
        this.archive = archive;
        this.segments = new ArrayList<>(archive.segments());
    }

    Archive archive() {
        return archive;
    }

    /** Streams a file's versions in the present columns. */
    void read(Segment segment, Consumer<RowVersion> versions) {
        try {
            ArchiveReader.read(manifest, table, archive, segment, versions);
        } catch (SegmentFile.Missing missing) {
            throw manifest.reread().tag().equals(manifest.tag()) ? missing.asLoss() : TableState.changedMeanwhile();
        }
    }

    long count(Segment segment, Predicate<RowVersion> wanted) {
        LongAdder count = new LongAdder();
        read(segment, version -> count.add(wanted.test(version) ? 1 : 0));
        return count.sum();
    }

    /** Takes a version in the present columns. */
    void add(RowVersion version) {
        if (writer == null) {
            writer = new SegmentWriter(archive);
        }
        writer.add(version);
        if (writer.isFull()) {
            endFile();
        }
    }

    void remove(Segment segment) {
        segments.remove(segment);
    }

    /** Replaces a file with one that has some of its versions. Files are not joined, so each keeps a narrow range of {@code sys_to}. */
    void rewrite(Segment segment, Predicate<RowVersion> kept) {
        remove(segment);
        read(segment, version -> {
            if (kept.test(version)) {
                add(version);
            }
        });
        endFile();
    }

    boolean findsSpareFiles() {
        return !names(archive).containsAll(manifest.ownFiles(table, archive.generation()));
    }

    /**
     * Returns the new generation. It writes the manifest even if nothing has changed: whoever relies on what it lists must fence out a
     * process that is about to remove that.
     */
    long commit() {
        endFile();
        // The listing comes before the write. Whoever stored one of these files had read an earlier manifest, and can
        // no longer commit.
        List<String> found = manifest.ownFiles(table, archive.generation());
        Archive next = new Archive(archive.generation() + 1, archive.layouts(), segments);
        manifest.with(table, next).write();
        committed = true;
        if (!segments.isEmpty()) {
            manifest.store().replace(manifest.key(table, marker(next)), Optional.empty(), "");
        }
        purgeAllBut(names(next), found);
        return next.generation();
    }

    /** Without a commit it deletes its files, unless a write of the manifest whose answer was lost may still list them. */
    @Override
    public void close() {
        if (writer != null) {
            writer.close();
        }
        if (!committed && !uploaded.isEmpty()) {
            try {
                Manifest now = manifest.reread();
                if (!now.tag().equals(manifest.tag())) {
                    purgeAllBut(
                            Optional.ofNullable(now.archives().get(table))
                                    .map(ArchiveChange::names)
                                    .orElse(Set.of()),
                            uploaded);
                }
            } catch (RuntimeException unreachable) {
                // The next change deletes them.
            }
        }
    }

    private void endFile() {
        if (writer != null) {
            String name = String.format(
                    Locale.ROOT,
                    "%010d-%016x.parquet",
                    archive.generation(),
                    ThreadLocalRandom.current().nextLong());
            uploaded.add(name);
            segments.add(writer.store(manifest.store(), manifest.key(table, name), name));
            writer.close();
            writer = null;
        }
    }

    /**
     * Returns the name of the empty object that shows how far the files have come. Without it, the files of the last change would look like
     * those of a crash to a manifest that someone has put back by one version.
     */
    private static String marker(Archive archive) {
        return String.format(Locale.ROOT, "_%010d.committed", archive.generation());
    }

    private static Set<String> names(Archive archive) {
        return Stream.concat(archive.segments().stream().map(Segment::name), Stream.of(marker(archive)))
                .collect(Collectors.toSet());
    }

    private void purgeAllBut(Set<String> kept, List<String> names) {
        names.stream()
                .filter(name -> !kept.contains(name))
                .forEach(name -> manifest.store().purge(manifest.key(table, name)));
    }
}
