package dev.datamart.engine.postgres.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.Extent;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Shape;
import java.util.Map;
import java.util.regex.Pattern;

/** Measures rows in the server, before any of them is fetched. */
public final class RowSizes {
    private static final Pattern SMALL = Pattern.compile(
            "(boolean|smallint|integer|bigint|real|double precision|numeric|date|time|timestamp(tz)?)(\\(.*\\))?");

    private static final Pattern SHORT = Pattern.compile(SMALL + "|uuid|varchar\\(\\d{1,3}\\)");
    private static final long SHORT_BYTES = 4 * 999;

    private RowSizes() {}

    /** At least the {@link Extent#largestRow} that {@link #measure} would give. Reads nothing if the types keep every row short. */
    public static long bound(Transaction transaction, Shape shape, Map<String, String> types, String from) {
        Extent extent = types.values().stream().allMatch(SHORT.asMatchPredicate())
                ? Extent.of(shape, 1, SHORT_BYTES * types.size())
                : measure(transaction, shape, types, from);
        return extent.largestRow();
    }

    /**
     * Throws {@link Extent#tooLarge} for a row beyond the limit.
     *
     * @param types of the columns to be fetched
     * @param from what follows FROM
     */
    public static Extent measure(Transaction transaction, Shape shape, Map<String, String> types, String from) {
        String size = types.entrySet().stream()
                .filter(column -> !SMALL.matcher(column.getValue()).matches())
                .map(column -> column.getValue().equals("bytea")
                        ? Sql.name(column.getKey())
                        : transaction.utf8(Sql.name(column.getKey()) + "::text"))
                .map(bytes -> " + coalesce(octet_length(" + bytes + "), 0)")
                .collect(joining("", "0::bigint", ""));
        long[] found = transaction.queryOne("SELECT count(*), max(%s) FROM %s".formatted(size, from), row ->
                new long[] {row.getLong(1), row.getLong(2)});
        if (found[1] > Extent.MAX_ROW_BYTES) {
            BadBatchException refusal = transaction.queryOne(
                    "SELECT %s, %s AS _size FROM %s ORDER BY _size DESC LIMIT 1"
                            .formatted(BatchCheck.shownKey(shape), size, from),
                    row -> Extent.tooLarge(shape, BatchCheck.key(shape, row), row.getLong("_size")));
            throw refusal;
        }
        return Extent.of(shape, found[0], found[1]);
    }
}
