package dev.datamart.task;

import dev.datamart.data.CnRange;
import dev.datamart.data.Destination;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.data.VersionSums;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.replica.TableReplica;
import dev.datamart.spi.data.Draft;
import dev.datamart.spi.data.TableStore;
import dev.datamart.spi.data.VersionStore;
import dev.datamart.state.Fence;
import dev.datamart.state.RowTask;
import dev.datamart.state.RowTask.Phase;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Moves the versions of a fill or a rewrite from their source to the task's replicas, and compares the two. */
final class VersionCopy {
    /** Progress is recorded after each twentieth of the versions, within these bounds. */
    private static final long LEAST_BETWEEN_RECORDS = 10_000;

    private static final long MOST_BETWEEN_RECORDS = 2_000_000;

    private final TaskRunner runner;
    private final CopySource source;

    VersionCopy(TaskRunner runner, CopySource source) {
        this.runner = runner;
        this.source = source;
    }

    static Draft draft(TableReplica replica, RowTask task) {
        Fence fence = replica.fence();
        Shape shape =
                task.work(RowTask.Rewrite.class).map(RowTask.Rewrite::shape).orElse(replica.shape());
        return replica.source()
                .engine()
                .draft(new Fence(fence.entity().withShape(shape), fence.alias(), fence.access(), fence.states()));
    }

    /** Returns the versions that the task writes on a replica. */
    static VersionStore target(TableReplica replica, RowTask task) {
        return task.usesDraft() ? draft(replica, task).versions() : replica.get(TableStore::versions);
    }

    /** Goes on from the task's cursor. It needs no lock, and leaves the task verified if the source has stood still. */
    void move() {
        Optional<Draft.ServerCopy> inServer = inServer();
        if (inServer.isPresent()) {
            moveWithin(inServer.get());
        } else {
            stream();
            donor().ifPresent(donor -> source.scanCold(source.keptFrom(donor.historyFrom()), this::merge));
        }
        runner.context().progress().accept("Comparing the copy with its source");
        boolean verified = !hasSourceMoved() && matches() && !hasSourceMoved();
        runner.requireOwn();
        runner.record(runner.task().in(verified ? Phase.VERIFIED : Phase.MOVED));
    }

    /** Adds what the source has committed since the copy began, and compares all. The caller holds the source's lock. */
    void verify() {
        if (runner.task().phase() == Phase.VERIFIED && !hasSourceMoved()) {
            return;
        }
        donor().filter(donor -> source.canCatchUp()).ifPresent(donor -> {
            merge(versions -> source.scan(CnRange.after(donor.upTo()), 0, versions));
            // What was closed since may have been cooled already.
            source.scanCold(source.keptFrom(Math.max(donor.upTo(), donor.historyFrom())), this::merge);
        });
        if (!matches()) {
            runner.record(runner.task().in(Phase.PLANNED));
            throw new BlockedException(
                    new Problem(
                            String.join(", ", runner.names()),
                            Reason.UNSUPPORTED_CHANGE,
                            "the copy differs from its source, so it is not used; stop whatever else writes to either of them"));
        }
    }

    private void merge(Consumer<Receiver<RowVersion>> reading) {
        runner.requireOwn();
        try (Transfer<RowVersion> transfer = transfer(VersionStore::merge)) {
            reading.accept(new Receiver<>() {
                @Override
                public void expect(Extent extent) {
                    transfer.expect(extent);
                }

                @Override
                public void accept(RowVersion version) {
                    source.convert(version).ifPresent(transfer);
                }
            });
            transfer.finish();
        }
    }

    private void moveWithin(Draft.ServerCopy copy) {
        while (true) {
            TableReplica replica = runner.replicas().get(0);
            OptionalLong copied = replica.source().guard(() -> copy.next(replica.fence()));
            if (copied.isEmpty()) {
                return;
            }
            advance(copied.getAsLong(), runner.task().total());
        }
    }

    private void stream() {
        CnRange range = donor().filter(donor -> source.canCatchUp())
                .map(donor -> CnRange.upTo(donor.upTo()))
                .orElse(CnRange.ALL);
        long done = runner.task().done();
        // A version that has been closed since may have moved behind the cursor, and the rest one place forward.
        long skip = done == 0 ? 0 : Math.max(0, done - source.closedAfter(range));
        try (Chunks chunks = new Chunks(range, skip)) {
            source.scan(range, skip, chunks);
            chunks.finish();
        }
    }

    private void advance(long done, long total) {
        runner.requireOwn();
        runner.record(runner.task().at(done, total));
        runner.context().progress().accept(runner.progress(done));
    }

    private boolean matches() {
        Optional<Draft.ServerCopy> inServer = inServer();
        if (inServer.isPresent()) {
            return runner.replicas().get(0).source().guard(inServer.get()::matches);
        }
        long closedFrom = CopySource.lowest(donor().map(donor -> source.keptFrom(donor.historyFrom()))
                .orElseGet(() -> source.reread().fence().historyFrom()));
        VersionSums expected = source.sums(closedFrom);
        return runner.replicas().stream()
                .allMatch(replica -> expected.equals(replica.source()
                        .guard(() -> target(replica, runner.task()).sums(replica.shape(), closedFrom))));
    }

    private boolean hasSourceMoved() {
        return donor().filter(donor -> donor.lastCn() != source.reread().fence().lastCn())
                .isPresent();
    }

    private Optional<RowTask.Donor> donor() {
        return runner.task().work(RowTask.Fill.class).map(RowTask.Fill::donor);
    }

    private Optional<Draft.ServerCopy> inServer() {
        return runner.task()
                .work(RowTask.Rewrite.class)
                .flatMap(rewrite ->
                        draft(runner.replicas().get(0), runner.task()).serverCopy());
    }

    private Transfer<RowVersion> transfer(Function<VersionStore, Sink<RowVersion>> open) {
        List<Destination<RowVersion>> destinations = runner.replicas().stream()
                .map(replica -> replica.<RowVersion>destination(unused -> open.apply(target(replica, runner.task())))
                        .refusing(unfit -> new BlockedException(new Problem(
                                replica.name(),
                                Reason.UNSUPPORTED_CHANGE,
                                "it cannot hold the table's rows: " + unfit.getMessage()))))
                .toList();
        return new Transfer<>("", destinations, sentence -> {});
    }

    /** Cuts one reading of the source into transfers, and moves the cursor once each is durable. */
    private final class Chunks implements Receiver<RowVersion>, AutoCloseable {
        private final CnRange range;
        private Extent extent = Extent.UNMEASURED;
        private @Nullable Transfer<RowVersion> transfer;
        private long position;
        private long chunkEnd;

        /** An earlier attempt may have written versions beyond its cursor. */
        private final boolean resumes = runner.task().runner().attempt() > 1;

        Chunks(CnRange range, long position) {
            this.range = range;
            this.position = position;
        }

        @Override
        public void expect(Extent measured) {
            extent = measured;
            advance(position, extent.rows());
        }

        @Override
        public void accept(RowVersion version) {
            if (transfer == null) {
                transfer = transfer(resumes ? VersionStore::merge : VersionStore::append);
                transfer.expect(extent);
                chunkEnd =
                        position + Math.max(LEAST_BETWEEN_RECORDS, Math.min(extent.rows() / 20, MOST_BETWEEN_RECORDS));
            }
            // One that a later commit has closed comes with that commit's other changes.
            if (version.isCurrent() || version.to() < range.upTo()) {
                source.convert(version).ifPresent(transfer);
            }
            if (++position == chunkEnd) {
                finish();
            }
        }

        void finish() {
            if (transfer != null) {
                transfer.finish();
                close();
                advance(position, extent.rows());
            }
        }

        @Override
        public void close() {
            if (transfer != null) {
                transfer.close();
                transfer = null;
            }
        }
    }
}
