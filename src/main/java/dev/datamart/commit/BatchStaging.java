package dev.datamart.commit;

import dev.datamart.data.Destination;
import dev.datamart.data.Row;
import dev.datamart.data.Transfer;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.model.RowScope;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.state.Operation;
import java.util.List;

/** All that can still fail one table's batch: preparing it in the intake, staging it on the others, and checking it on each. */
final class BatchStaging {

    private BatchStaging() {}

    /** Returns the size of the batch, which is then ready to be applied. Throws {@link BadBatchException}. */
    static Operation.Counts run(Participant participant) {
        Operation operation = participant.operation();
        TableContext context = participant.table().context();
        TableReplica intake = participant.targets().stream()
                .filter(target -> target.name().equals(operation.intake()))
                .findFirst()
                .orElseThrow(() -> new BadBatchException("its intake " + operation.intake()
                        + (participant.table().isAway(operation.intake())
                                ? " has failed, and is skipped"
                                : " no longer holds the table")));
        for (String column : operation.terms().columns()) {
            if (intake.applied().shape().column(column).isEmpty()) {
                throw new BadBatchException("spec.columns: the table has no column " + column);
            }
        }
        RowScope scope = operation.terms().scope();
        try {
            scope.bind(intake.shape());
        } catch (IllegalArgumentException unfit) {
            throw new BadBatchException("spec.where: " + unfit.getMessage(), unfit);
        }
        context.progress().accept("Sealing and checking the batch on " + intake.name());
        Operation.Counts counts = operation.loadsHistory()
                ? new HistoryLoad(participant).stage(intake)
                : Erasure.withoutKeys(
                        operation, () -> intake.get(store -> store.staging().prepare(operation)));
        Long expected = operation.terms().expectedRows();
        if (expected != null && expected != counts.loaded()) {
            throw new BadBatchException(counts.loaded() + " rows were loaded, but expectedRows is " + expected);
        }
        operation
                .terms()
                .maxDeleted()
                .refusal(
                        counts.upserted(),
                        counts.deleted(),
                        scope.isAll() ? "table" : "scope",
                        () -> intake.get(store -> store.versions().currentRows(scope)))
                .ifPresent(why -> {
                    throw new BadBatchException(why);
                });
        if (operation.erases()) {
            new Erasure(participant).check(counts);
        }
        Operation prepared = operation.applying(counts);
        List<TableReplica> targets = participant.targets();
        if (targets.size() > 1 && !operation.loadsHistory()) {
            Erasure.withoutKeys(operation, () -> stage(context, intake, targets.subList(1, targets.size()), prepared));
        }
        if (!operation.erases()) {
            targets.forEach(target -> validate(context, target, prepared));
        }
        return counts;
    }

    private static void validate(TableContext context, TableReplica target, Operation operation) {
        context.progress().accept("Checking the batch against the constraints on " + target.name());
        try {
            target.run(store -> store.validator().validate(operation));
        } catch (BadBatchException refused) {
            throw new BadBatchException(
                    "datasource " + target.name() + " refuses the batch: " + refused.getMessage(), refused);
        }
    }

    /** One reading of the intake feeds all the others. Returns the number of rows. */
    static long stage(TableContext context, TableReplica intake, List<TableReplica> others, Operation operation) {
        return stageAt(
                context,
                intake,
                others.stream()
                        .map(target ->
                                target.<Row>destination(store -> store.staging().stage(operation.cn())))
                        .toList(),
                operation);
    }

    static long stageAt(TableContext context, TableReplica intake, List<Destination<Row>> ends, Operation operation) {
        List<Destination<Row>> destinations = ends.stream()
                .map(end ->
                        end.refusing(bad -> new BadBatchException(bad.getMessage() + " (on " + end.name() + ")", bad)))
                .toList();
        try (Transfer<Row> transfer = new Transfer<>("Staging on", destinations, context.progress())) {
            intake.run(store -> store.staging().readStaged(operation.cn(), transfer));
            if (transfer.rows()
                    != operation.counts().upserted() + operation.counts().deleted()) {
                throw new BlockedException(new Problem(
                        intake.name(),
                        Reason.DATASOURCE_UNAVAILABLE,
                        "the staged rows were cut short; this is tried again"));
            }
            transfer.finish();
            return transfer.rows();
        }
    }
}
