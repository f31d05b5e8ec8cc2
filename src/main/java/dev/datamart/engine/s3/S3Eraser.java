package dev.datamart.engine.s3;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Row;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.VersionSet;
import dev.datamart.spi.connect.ConnectionFailures;
import dev.datamart.spi.data.KeyEraser;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Erases keys by rewriting the files that have them. The keys never reach the bucket.
 *
 * @param staged the engine's, by operation. It has only salted hashes.
 */
record S3Eraser(ObjectStore store, Fence fence, Map<S3Eraser.Staging, VersionSet> staged) implements KeyEraser {
    record Staging(String schema, String table, long cn) {}

    @Override
    public Sink<Row> stage(long cn) {
        VersionSet keys = new VersionSet(fence.entity().shape());
        return new Sink<>() {
            @Override
            public void accept(Row row) {
                keys.add(row);
            }

            @Override
            public void finish() {
                staged.put(staging(cn), keys);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void findStaged(Operation operation, boolean hot, Consumer<RowValues> rows) {
        scanAll(hot, rows);
    }

    @Override
    public void scanAll(boolean hot, Consumer<RowValues> rows) {
        Manifest manifest =
                Manifest.read(store, fence.entity().schema(), fence.entity().table());
        manifest.archives()
                .keySet()
                .forEach(table -> new ArchiveReader(manifest, table)
                        .read(fence.entity().shape(), Cutoff.since(Long.MIN_VALUE), rows::accept));
    }

    /** It commits even where no file has a key, which deletes any file that a crash has left. */
    @Override
    public void erase(Operation operation, boolean hot) {
        VersionSet keys = staged.get(staging(operation.cn()));
        if (keys == null) {
            throw ConnectionFailures.closed();
        }
        for (String table : Manifest.fenced(store, fence).archives().keySet()) {
            try (ArchiveChange change = new ArchiveChange(Manifest.fenced(store, fence), table)) {
                UnaryOperator<RowVersion> ordered = Archive.reordering(
                        change.archive().shape(), fence.entity().shape());
                Predicate<RowVersion> erased = version -> keys.contains(ordered.apply(version));
                for (Segment segment : change.archive().segments()) {
                    if (change.count(segment, erased) > 0) {
                        change.rewrite(segment, erased.negate());
                    }
                }
                change.commit();
            }
        }
    }

    @Override
    public void discard(Operation operation) {
        staged.remove(staging(operation.cn()));
    }

    @Override
    public void forgetFailures(String table, Operation erasure) {
        // A bucket takes no operations, and has no log.
    }

    private Staging staging(long cn) {
        return new Staging(fence.entity().schema(), fence.entity().table(), cn);
    }
}
