package dev.datamart.state.format;

import static java.util.stream.Collectors.joining;

import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.state.TableState;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The stored form of an {@link Operation} : the columns of {@code _datamart_operations}, in snake case. */
public record OperationRow(String tableName, long cn, int format, String phase, String state) {
    public static final String TABLE = "_datamart_operations";

    /** The phase of the entries that make up a table's commit log. */
    public static final String COMMITTED = "COMMITTED";

    /** How far behind a new entry the log keeps older ones at least, in microseconds like a cn. */
    private static final long KEPT = Duration.ofDays(30).toSeconds() * 1_000_000;

    public static OperationRow of(String table, Operation operation) {
        return new OperationRow(
                table,
                operation.cn(),
                TableStateRow.FORMAT,
                operation.phase().name(),
                StoredJson.write(StoredOperation.of(operation)));
    }

    /** Returns an erasure's entry that also removes those of earlier failures, whose messages may quote its keys. */
    public static OperationRow forgettingFailures(String table, Operation erasure) {
        return of(table, erasure.heldUp("").applying(erasure.counts()));
    }

    /** What follows VALUES in an INSERT of these rows, given the DBMS's way to quote text. */
    public static String values(List<OperationRow> rows, UnaryOperator<String> literal) {
        return rows.stream()
                .map(row -> "(%s, %s, %s, %s, %s)"
                        .formatted(
                                literal.apply(row.tableName),
                                row.cn,
                                row.format,
                                literal.apply(row.phase),
                                literal.apply(row.state)))
                .collect(joining(", "));
    }

    /** Returns text that the {@link #state} of a commit with this id contains, so that a server can search for it. */
    public static String textOfId(String id) {
        return "\"id\":" + StoredJson.write(id);
    }

    /** As {@link #textOfId}, for the name of a cursor. */
    public static String textOfCursor(String name) {
        return "\"cursor\":{\"name\":" + StoredJson.write(name);
    }

    public boolean isCommit() {
        return phase.equals(COMMITTED);
    }

    /** Whether it was made by {@link #forgettingFailures}. No other operation is logged while it is applied. */
    public boolean forgetsFailures() {
        return phase.equals(Operation.Phase.APPLYING.name());
    }

    /** The cn below which entries of this one's sort, commits or the rest, may go. A commit's stays while its history does. */
    public long keepFrom(Fence fence) {
        if (forgetsFailures()) {
            return cn;
        }
        if (isCommit() && fence.states().values().stream().anyMatch(TableState::isUnfilled)) {
            // The log is being copied, and it is not yet known how far back the history will reach.
            return 0;
        }
        if (!isCommit() || !fence.entity().kind().keepsHistory()) {
            return cn - KEPT;
        }
        // History that was only cooled to another datasource still exists, and ages from a commit that came after its
        // cn.
        return fence.states().values().stream()
                .flatMap(state -> Stream.ofNullable(state.applied()))
                .flatMap(applied -> applied.deleteAfter().stream())
                .map(expiry -> Math.min(fence.historyFrom(), cn - KEPT - expiry.millis() * 1000))
                .min(Long::compare)
                .orElse(0L);
    }

    public Operation toOperation() {
        return read(StoredOperation.class, StoredOperation::read);
    }

    private <S extends Record, T> T read(Class<S> type, Function<S, T> inUse) {
        return StoredJson.read(
                state, type, format, "the row of " + TABLE + " for " + tableName + " and cn " + cn, inUse);
    }
}
