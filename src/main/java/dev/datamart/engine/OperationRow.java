package dev.datamart.engine;

import java.time.Duration;

/** The stored form of an {@link Operation} or a {@link RunRecord}: the columns of {@code _datamart_operations}, in snake case. */
public record OperationRow(String tableName, long cn, int format, String phase, String state) {
    public static final String TABLE = "_datamart_operations";

    /** How far behind a new entry the log keeps older ones, in microseconds like a cn. */
    public static final long KEPT = Duration.ofDays(30).toSeconds() * 1_000_000;

    private static final String RUN = "RETENTION";

    public static OperationRow of(String table, Operation operation) {
        return new OperationRow(
                table, operation.cn(), ClaimRow.FORMAT, operation.phase().name(), StoredJson.write(operation));
    }

    public static OperationRow of(String table, RunRecord run) {
        return new OperationRow(table, run.began(), ClaimRow.FORMAT, RUN, StoredJson.write(run));
    }

    public Operation toOperation() {
        return read(Operation.class);
    }

    public RunRecord toRun() {
        return read(RunRecord.class);
    }

    private <T extends Record> T read(Class<T> type) {
        return StoredJson.read(state, type, format, "the row of " + TABLE + " for " + tableName + " and cn " + cn);
    }
}
