package dev.datamart.write;

import dev.datamart.converge.Holder;
import dev.datamart.converge.Obstacle;
import dev.datamart.converge.Problem;
import dev.datamart.engine.BadBatchException;
import dev.datamart.engine.Operation;
import dev.datamart.engine.OperationRow;
import dev.datamart.engine.Sink;
import dev.datamart.model.Reason;
import dev.datamart.model.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one operation from whatever phase it has reached to its end. Any step may be the last before a crash. */
final class Commit {
    private static final Logger LOG = LoggerFactory.getLogger(Commit.class);

    private final Ledger ledger;

    Commit(Ledger ledger) {
        this.ledger = ledger;
    }

    Operation finish(Operation from) {
        Operation operation = ledger.record(from);
        if (operation.phase() == Operation.Phase.COMMITTING) {
            operation = ledger.record(prepare(operation));
        }
        if (operation.phase() == Operation.Phase.APPLYING) {
            apply(operation);
            operation = ledger.record(operation.ended(Operation.Phase.COMMITTED, ""));
        }
        clearUp(operation);
        return operation;
    }

    private Operation prepare(Operation operation) {
        try {
            Holder intake = ledger.holder(operation.intake())
                    .orElseThrow(() ->
                            new BadBatchException("its intake " + operation.intake() + " no longer holds the table"));
            Operation.Counts counts = intake.get((rows, tenure) -> rows.prepare(tenure, operation));
            if (operation.expectedRows() != null && operation.expectedRows() != counts.loaded()) {
                throw new BadBatchException(
                        counts.loaded() + " rows were loaded, but expectedRows is " + operation.expectedRows());
            }
            stage(intake, operation, counts);
            return operation.applying(counts);
        } catch (BadBatchException bad) {
            return operation.ended(Operation.Phase.FAILED, String.valueOf(bad.getMessage()));
        }
    }

    /** One reading of the intake feeds all other datasources. */
    private void stage(Holder intake, Operation operation, Operation.Counts counts) {
        List<Sink<Row>> sinks = new ArrayList<>();
        try {
            ledger.targets(operation).stream()
                    .filter(target -> !target.name().equals(intake.name()))
                    .forEach(target -> sinks.add(target.sink((rows, tenure) -> rows.stage(tenure, operation.cn()))));
            if (sinks.isEmpty()) {
                return;
            }
            AtomicLong streamed = new AtomicLong();
            intake.run((rows, tenure) -> rows.readStaged(tenure, operation.cn(), row -> {
                streamed.incrementAndGet();
                sinks.forEach(sink -> sink.accept(row));
            }));
            if (streamed.get() != counts.upserted() + counts.deleted()) {
                throw new Obstacle(new Problem(
                        intake.name(),
                        Reason.DATASOURCE_UNAVAILABLE,
                        "the staged rows were cut short; this is tried again"));
            }
            sinks.forEach(Sink::finish);
        } finally {
            sinks.forEach(Sink::close);
        }
    }

    /** One datasource that fails does not keep the batch from the others. */
    private void apply(Operation operation) {
        List<Obstacle> failures = new ArrayList<>();
        for (Holder target : ledger.targets(operation)) {
            try {
                // A node records the cn only once all nodes have the batch, so one such record is proof for all.
                if (target.claims().stream().noneMatch(claim -> claim.progress().lastCn() >= operation.cn())) {
                    target.run((rows, tenure) -> rows.apply(tenure, operation));
                }
                ledger.update(target, claim -> claim.committed(operation.cn()));
            } catch (Obstacle obstacle) {
                failures.add(obstacle);
            } catch (BadBatchException late) {
                // Other datasources may have the batch, so it must not be reported as failed.
                failures.add(new Obstacle(new Problem(
                        target.name(),
                        Reason.UNSUPPORTED_CHANGE,
                        late.getMessage() + "; mend that, or rebuild the datasource")));
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** The claim forgets an operation last, once the log has its ending and its tables are gone everywhere. */
    private void clearUp(Operation operation) {
        for (Holder target : ledger.targets(operation)) {
            target.run((rows, tenure) -> {
                rows.log(tenure, OperationRow.of(tenure.entity().table(), operation));
                rows.discard(tenure, operation);
            });
        }
        ledger.holders()
                .forEach(holder -> ledger.update(
                        holder, claim -> claim.with(claim.operations().without(operation.cn()))));
        LOG.debug("operation {} ended as {}", operation.cn(), operation.phase());
    }
}
