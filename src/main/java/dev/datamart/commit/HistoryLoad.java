package dev.datamart.commit;

import dev.datamart.data.Destination;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Timeline;
import dev.datamart.data.Transfer;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableReplica;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/**
 * What an operation in the mode History does in place of preparing and applying a batch. Its load table has two more columns, and stays
 * in the intake until every datasource has merged the versions that come of it.
 */
record HistoryLoad(Participant participant) {

    /** Returns the intake as it makes and reads the load table. */
    static TableReplica widened(TableReplica intake) {
        Fence fence = intake.fence();
        Entity entity = fence.entity().withShape(Timeline.loadShape(intake.shape()));
        return new TableReplica(
                intake.source(), new Fence(entity, fence.alias(), fence.access(), fence.states()), intake.leader());
    }

    /** Throws {@link BadBatchException} unless the table can take a history. The open operation then keeps it so. */
    void check(TableReplica intake) {
        if (participant.entity().kind() != EntityKind.LOGICAL_TABLE
                || !participant.operation().info().others().isEmpty()) {
            throw new BadBatchException("a history is loaded into one LogicalTable, in a commit of its own");
        }
        if (intake.shape()
                .column(Timeline.FROM)
                .or(() -> intake.shape().column(Timeline.TO))
                .isPresent()) {
            throw new BadBatchException(
                    "a history needs the column names " + Timeline.FROM + " and " + Timeline.TO + " for itself");
        }
        BadBatchException used =
                new BadBatchException("a history is loaded only into a table that has never had a row");
        if (intake.fence().historyFrom() > 0
                || intake.get(store -> store.versions().currentRows()) > 0) {
            throw used;
        }
        intake.run(store -> store.versions().scan(Receiver.of(version -> {
            throw used;
        })));
    }

    /** Checks all versions, and stages the current ones on every datasource, where they are then validated like any batch. */
    Operation.Counts stage(TableReplica intake) {
        List<Destination<Row>> destinations = participant.targets().stream()
                .map(target -> target.destination(
                        store -> store.staging().stage(participant.operation().cn())))
                .toList();
        return send(
                intake,
                "Staging on",
                destinations,
                version -> Optional.of(new Row(version.values(), false)).filter(row -> version.isCurrent()));
    }

    /** Merges the versions into each datasource that has not recorded the cn. A repeat adds nothing. */
    void merge() {
        Operation operation = participant.operation();
        List<Destination<RowVersion>> destinations = participant.targets().stream()
                .filter(target -> target.fence().lastCn() < operation.cn())
                .map(target -> target.destination(store -> store.versions().merge()))
                .toList();
        if (destinations.isEmpty()) {
            return;
        }
        TableReplica intake = participant.targets().get(0);
        if (!intake.name().equals(operation.intake())) {
            throw new BlockedException(Problem.of(
                    Reason.DATASOURCE_UNAVAILABLE,
                    "only " + operation.intake() + " has the loaded history; waiting for it"));
        }
        send(intake, "Writing the history on", destinations, Optional::of);
        // Versions from before the cn are no changes of it, so whatever follows the table's changes must start again.
        destinations.forEach(
                target -> participant.table().update(target.name(), state -> state.rewrittenAt(operation.cn())));
    }

    /** Returns how many rows were loaded, and as upserted how many were sent. */
    private <T extends RowValues> Operation.Counts send(
            TableReplica intake,
            String activity,
            List<Destination<T>> destinations,
            Function<RowVersion, Optional<T>> wanted) {
        Operation operation = participant.operation();
        AtomicReference<Extent> extent = new AtomicReference<>(Extent.UNMEASURED);
        AtomicLong loaded = new AtomicLong();
        try (Timeline timeline = new Timeline(intake.shape(), operation.cn());
                Transfer<T> transfer = new Transfer<>(
                        activity, destinations, participant.table().context().progress())) {
            widened(intake)
                    .run(store -> store.staging().readLoaded(operation, new Receiver<>() {
                        @Override
                        public void expect(Extent measured) {
                            extent.set(measured);
                        }

                        @Override
                        public void accept(Row row) {
                            timeline.add(row);
                            loaded.incrementAndGet();
                        }
                    }));
            if (operation.phase() == Operation.Phase.APPLYING
                    && loaded.get() != operation.counts().loaded()) {
                throw new BadBatchException("the loaded rows are gone from " + intake.name() + ", in whole or in part");
            }
            transfer.expect(Objects.requireNonNull(extent.get()));
            timeline.forEach(version -> wanted.apply(version).ifPresent(transfer));
            transfer.finish();
            return new Operation.Counts(loaded.get(), transfer.rows(), 0);
        } catch (UncheckedIOException e) {
            throw new BlockedException(
                    Problem.of(
                            Reason.APPLYING,
                            "the operator cannot sort the history in its temporary directory: " + e.getMessage()),
                    e);
        }
    }
}
