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
import dev.datamart.state.Cursor;
import dev.datamart.state.Operation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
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

    /** Checks again, and fills the load table of an open operation. Returns the number of rows. */
    public long load(TableReplica intake, long operationCn) {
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

    private Operation.Counts read(Shape shape, Consumer<Row> rows) {
        Operation commit = history.commit(cn).orElseThrow(() -> history.refusal("has no commit " + cn + " in its log"));
        if (commit.erases()) {
            throw history.refusal("cannot get back what commit " + cn + " erased");
        }
        if (commit.loadsHistory()) {
            throw history.refusal(
                    "got its history from commit " + cn + ", which cannot be undone; make the table anew");
        }
        Operation.Counts logged = commit.counts();
        Map<RowChange.Kind, Long> found = new EnumMap<>(RowChange.Kind.class);
        try (RowsByKey keys = new RowsByKey(shape)) {
            history.changes(shape, cn - 1, cn, change -> {
                found.merge(change.kind(), 1L, Long::sum);
                if (change.kind() != RowChange.Kind.UPDATE_POSTIMAGE) {
                    Row key = Row.deleting(shape, change.values());
                    keys.add(key, cn, 0);
                    rows.accept(change.kind().isOld() ? new Row(change.values(), false) : key);
                }
            });
            Operation.Counts counts = counted(found, logged);
            refuseLaterChanges(shape, keys);
            return counts;
        }
    }

    private Operation.Counts counted(Map<RowChange.Kind, Long> found, Operation.Counts logged) {
        long inserted = found.getOrDefault(RowChange.Kind.INSERT, 0L);
        long updated = found.getOrDefault(RowChange.Kind.UPDATE_PREIMAGE, 0L);
        long deleted = found.getOrDefault(RowChange.Kind.DELETE, 0L);
        if (inserted + updated != logged.upserted() || deleted != logged.deleted()) {
            throw history.refusal("no longer has all the versions that commit " + cn + " opened and closed");
        }
        return new Operation.Counts(inserted + updated + deleted, updated + deleted, inserted);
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
