package dev.datamart.engine;

import java.time.Duration;

/** The stored form of a finished or running {@link Operation}: the columns of {@code _datamart_operations}, in snake case. */
public record OperationRow(String tableName, long cn, int format, String phase, String state) {
    public static final String TABLE = "_datamart_operations";

    /** How far behind a new entry the log keeps older ones, in microseconds like a cn. */
    public static final long KEPT = Duration.ofDays(30).toSeconds() * 1_000_000;

    public static OperationRow of(String table, Operation operation) {
        return new OperationRow(
                table, operation.cn(), ClaimRow.FORMAT, operation.phase().name(), StoredJson.write(operation));
    }

    public Operation toOperation() {
        return StoredJson.read(
                state, Operation.class, format, "the row of " + TABLE + " for " + tableName + " and cn " + cn);
    }
}
