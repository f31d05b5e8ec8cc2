package dev.datamart.data;

import dev.datamart.error.BadBatchException;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns rows that say when they were valid into the versions of a table. Its methods throw {@link BadBatchException}. */
public final class Timeline implements AutoCloseable {
    public static final String FROM = "sys_valid_from";
    public static final String TO = "sys_valid_to";

    /** An end from here on, such as 9999-12-31, stands for none. */
    private static final long NEVER = Cutoff.micros(Instant.parse("2099-01-01T00:00:00Z"));

    private final Shape shape;
    private final long cn;
    private final RowRules rules;
    private final RowsByKey rows;

    /** Takes the table's own shape, and the cn of the commit, after which nothing may begin or end. */
    public Timeline(Shape shape, long cn) {
        this.shape = shape;
        this.cn = cn;
        this.rules = new RowRules(loadShape(shape));
        this.rows = new RowsByKey(shape);
    }

    /** Returns the shape of the loaded rows: the table's, then the first instant of a row, and the first at which it no longer held. */
    public static Shape loadShape(Shape table) {
        LogicalType instant = LogicalType.of(LogicalType.Kind.TIMESTAMPTZ);
        return table.withColumns(Stream.concat(
                        table.columns().stream(),
                        Stream.of(Column.of(FROM, instant, false), Column.of(TO, instant, true)))
                .toList());
    }

    public void add(Row loaded) {
        if (loaded.deletes()) {
            throw refusal(loaded, "sys_op is 1; a history has no deletes, only rows that end");
        }
        Row row = rules.respelled(loaded);
        long end = end(row);
        if (end <= start(row)) {
            throw refusal(row, "a period does not end after it begins");
        }
        if (start(row) > cn || (end > cn && end != RowVersion.CURRENT)) {
            throw refusal(row, "a period begins or ends in the future; for no end, give NULL or a time from 2099 on");
        }
        if (end <= RowVersion.FIRST_TIMED_CN) {
            throw refusal(
                    row,
                    "a period ends before 2001-09-09 01:47 UTC, and a table's history reaches back no further; leave such rows out");
        }
        rows.add(row, start(row), 0);
    }

    /** Gives the versions by key and time. One that no other follows at once was closed by a delete. */
    public void forEach(Consumer<RowVersion> versions) {
        @Nullable Row[] waiting = {null};
        rows.forEach(entry -> {
            Row before = waiting[0];
            if (before != null) {
                if (!entry.first() && end(before) > entry.order()) {
                    throw refusal(before, "two periods overlap; each must end no later than the next begins");
                }
                versions.accept(version(before, !entry.first() && end(before) == entry.order()));
            }
            waiting[0] = entry.row();
        });
        Row last = waiting[0];
        if (last != null) {
            versions.accept(version(last, false));
        }
    }

    @Override
    public void close() {
        rows.close();
    }

    /** A small cn counts as one of unknown time, which is what a beginning such as 1900-01-01 means. */
    private RowVersion version(Row row, boolean followed) {
        long end = end(row);
        List<@Nullable Datum> values = row.values().subList(0, shape.columns().size());
        long from = start(row) < RowVersion.FIRST_TIMED_CN ? 1 : start(row);
        return end == RowVersion.CURRENT
                ? new RowVersion(values, from, end, false)
                : new RowVersion(values, from, end - 1, !followed);
    }

    private long start(Row row) {
        return Objects.requireNonNull(row.values().get(shape.columns().size())).asLong();
    }

    private long end(Row row) {
        Datum end = row.values().get(shape.columns().size() + 1);
        return end == null || end.asLong() >= NEVER ? RowVersion.CURRENT : end.asLong();
    }

    private BadBatchException refusal(Row row, String problem) {
        return BadBatchException.inRow(shape, rules.key(row.values()), problem);
    }
}
