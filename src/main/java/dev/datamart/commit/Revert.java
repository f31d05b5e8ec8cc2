package dev.datamart.commit;

import dev.datamart.data.Row;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowRules;
import dev.datamart.data.RowsByKey;
import dev.datamart.data.Sink;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.model.Shape;
import dev.datamart.replica.TableReplica;
import dev.datamart.spi.data.StagingArea.Reversal;
import dev.datamart.state.Cursor;
import dev.datamart.state.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * Undoes one commit in one table, by loading its old rows and deleting the keys that it added. What it finds is final only
 * while an operation is open on the table, which keeps other commits out.
 */
public record Revert(TableHistory history, long cn) {

    private static final int NAMED_KEYS = 10;

    /** Returns what the undoing would upsert and delete. Throws {@link BlockedException} if the commit cannot be undone. */
    public Operation.Counts check() {
        return read(history.shape(), row -> {});
    }

    /** Checks again, and fills the load table of an open operation in its intake. Returns the number of rows. */
    public long load(String datasource, long operationCn) {
        TableReplica intake = history.context().replica(datasource);
        // Only a later commit can stand in the way, and only the rows of an intake that has them all can stay in it.
        if (intake.fence().lastCn() == cn && TableHistory.reaches(intake, cn - 1)) {
            Operation.Counts logged = commit().counts();
            Optional<Reversal> loaded = intake.get(store -> store.staging().loadReversal(operationCn, cn));
            if (loaded.isPresent()) {
                return counted(loaded.get(), logged).loaded();
            }
        }
        try (Sink<Row> sink = intake.sink(store -> store.staging().load(operationCn))) {
            long rows = read(intake.shape(), sink::accept).loaded();
            sink.finish();
            return rows;
        }
    }

    /** Returns the cursor that the undoing commit must record, if the commit had one. It never moves forward, so it skips no row. */
    public Optional<Cursor> cursor() {
        return history.commit(cn).map(commit -> commit.terms().cursor()).map(reverted -> {
            Cursor before = history.cursor(reverted.name(), cn - 1);
            Cursor latest = history.cursor(reverted.name(), Long.MAX_VALUE);
            return latest.isAfter(before) ? before : latest;
        });
    }

    private Operation commit() {
        Operation commit = history.commit(cn).orElseThrow(() -> history.refusal("has no commit " + cn + " in its log"));
        if (commit.erases()) {
            throw history.refusal("cannot get back what commit " + cn + " erased");
        }
        if (commit.loadsHistory()) {
            throw history.refusal(
                    "got its history from commit " + cn + ", which cannot be undone; make the table anew");
        }
        return commit;
    }

    private Operation.Counts read(Shape shape, Consumer<Row> rows) {
        Operation.Counts logged = commit().counts();
        LongAdder opened = new LongAdder();
        LongAdder closed = new LongAdder();
        LongAdder added = new LongAdder();
        try (RowsByKey keys = new RowsByKey(shape)) {
            history.changes(shape, cn - 1, cn, change -> {
                (change.kind().isOld() ? closed : opened).increment();
                added.add(change.kind() == RowChange.Kind.INSERT ? 1 : 0);
                if (change.kind() != RowChange.Kind.UPDATE_POSTIMAGE) {
                    Row key = Row.deleting(shape, change.values());
                    keys.add(key, cn, 0);
                    rows.accept(change.kind().isOld() ? new Row(change.values(), false) : key);
                }
            });
            Operation.Counts counts = counted(new Reversal(opened.sum(), closed.sum(), added.sum()), logged);
            refuseLaterChanges(shape, keys);
            return counts;
        }
    }

    private Operation.Counts counted(Reversal found, Operation.Counts logged) {
        long updated = found.opened() - found.added();
        if (found.opened() != logged.upserted() || found.closed() - updated != logged.deleted()) {
            throw history.refusal("no longer has all the versions that commit " + cn + " opened and closed");
        }
        return new Operation.Counts(found.closed() + found.added(), found.closed(), found.added());
    }

    /** Takes the commit's own keys. They are sorted only if there are later changes to hold them against. */
    private void refuseLaterChanges(Shape shape, RowsByKey keys) {
        AtomicBoolean any = new AtomicBoolean();
        history.changes(shape, cn, Long.MAX_VALUE, change -> {
            any.set(true);
            keys.add(Row.deleting(shape, change.values()), change.cn(), 0);
        });
        if (!any.get()) {
            return;
        }
        List<String> named = new ArrayList<>();
        AtomicLong changed = new AtomicLong();
        AtomicLong before = new AtomicLong();
        keys.forEach(entry -> {
            if (before.getAndSet(entry.order()) == cn && !entry.first() && changed.incrementAndGet() <= NAMED_KEYS) {
                named.add(BadBatchException.key(
                                shape, new RowRules(shape).key(entry.row().values())) + " by cn " + entry.order());
            }
        });
        if (!named.isEmpty()) {
            long more = changed.get() - named.size();
            throw history.refusal("has rows of commit " + cn + " that later commits have changed: "
                    + String.join(", ", named) + (more > 0 ? " and " + more + " more" : ""));
        }
    }
}
