package dev.datamart.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.cli.console.CommandException;
import dev.datamart.data.Cutoff;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.IsoTimes;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import dev.datamart.model.type.SourceValue;
import dev.datamart.model.type.Values;
import dev.datamart.spi.data.QuerySource;
import dev.datamart.state.Cursor;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The highest value that an extract has read in one column of its query. The commit stores it as a cursor. */
final class Watermark {
    /** A time without a zone is in the future for certain only when it is so in the earliest zone. */
    private static final Duration EARLIEST_ZONE = Duration.ofHours(14);

    private static final Pattern FINER = Pattern.compile("(?<=\\.\\d{6})\\d+");

    /** A value of the column, as {@link Values#toEpoch} counts it. A number is rounded down, which can only repeat rows. */
    private record Mark(LogicalType type, long value) {
        static Mark parse(String text) {
            if (Values.isPlainNumber(text, true)) {
                return new Mark(
                        LogicalType.of(Kind.BIGINT),
                        new BigDecimal(text).setScale(0, RoundingMode.FLOOR).longValueExact());
            }
            int clock = text.indexOf(':');
            boolean zoned = text.endsWith("Z") || Math.max(text.lastIndexOf('+'), text.lastIndexOf('-')) > clock;
            LogicalType type = LogicalType.of(clock < 0 ? Kind.DATE : zoned ? Kind.TIMESTAMPTZ : Kind.TIMESTAMP);
            OptionalLong usual = IsoTimes.read(type.kind(), text);
            return new Mark(
                    type,
                    usual.orElseGet(
                            () -> Values.toEpoch(type, FINER.matcher(text).replaceFirst(""))));
        }

        String text() {
            return new Datum.Whole(value).text(type);
        }

        long micros() {
            return type.kind() == Kind.DATE ? value * Values.MICROS_PER_DAY : value;
        }
    }

    private final String name;
    private final String column;
    private final Optional<Lookback> lookback;
    private volatile @Nullable Mark start;
    private @Nullable Mark highest;

    /** The cursor's name has a digest of the query, since a changed query may want rows that the old one passed over. */
    Watermark(String datasource, String query, String column, Optional<Lookback> lookback) {
        CRC32 digest = new CRC32();
        digest.update(StringUtils.normalizeSpace(query).getBytes(UTF_8));
        this.name = "%s.%s#%08x".formatted(datasource, column, digest.getValue());
        this.column = column;
        this.lookback = lookback;
    }

    String name() {
        return name;
    }

    /** Takes the value that the last commit stored, if any. */
    void startAt(@Nullable String stored) {
        start = stored == null ? null : mark(stored);
        highest = start;
    }

    /** Returns the cursor to store, once the rows have been read. */
    Cursor reached() {
        return new Cursor(name, highest == null ? null : highest.text());
    }

    String narrowed(QuerySource source, String query) {
        Mark from = start;
        return from == null
                ? query
                : source.from(query, column, from.type, lookedBack(from).text());
    }

    /** Returns a reader that notes the column's values, and passes everything on. */
    SourceValue.Reader watching(SourceValue.Reader rows) {
        long now = Cutoff.micros(Instant.now());
        return new SourceValue.Reader() {
            private int position;

            @Override
            public Optional<LogicalType> typeOf(String field) {
                return rows.typeOf(field);
            }

            @Override
            public List<Boolean> columns(List<String> names) {
                if (!names.contains(column)) {
                    throw new CommandException("--cursor: the query has no column " + column + "; its columns are "
                            + String.join(", ", names));
                }
                position = names.indexOf(column);
                return rows.columns(names);
            }

            @Override
            public void row(List<@Nullable SourceValue> values) {
                SourceValue value = values.get(position);
                if (value != null) {
                    note(value, now);
                }
                rows.row(values);
            }
        };
    }

    /** A time in the future would park the cursor there, and every row until then would be lost. */
    private void note(SourceValue value, long now) {
        if (!(value instanceof SourceValue.Literal literal)) {
            throw unfit(null);
        }
        if (literal.text().endsWith("infinity")) {
            return;
        }
        Mark mark = mark(literal.text());
        if (highest == null) {
            // A lookback of the wrong kind is refused now, and not by the next run.
            lookedBack(mark);
        }
        long latest = mark.type.kind() == Kind.TIMESTAMPTZ ? now : now + EARLIEST_ZONE.toNanos() / 1000;
        if ((mark.type.isNumber() || mark.micros() <= latest)
                && (highest == null || !highest.type.equals(mark.type) || mark.value > highest.value)) {
            highest = mark;
        }
    }

    private Mark lookedBack(Mark from) {
        Lookback back = lookback.orElse(null);
        if (back instanceof Lookback.Count count && from.type.isNumber()) {
            return new Mark(from.type, Math.max(from.value, Long.MIN_VALUE + count.amount()) - count.amount());
        }
        if (back instanceof Lookback.Time time && !from.type.isNumber()) {
            long micros = from.micros() - TimeUnit.MICROSECONDS.convert(time.amount());
            return new Mark(
                    from.type, from.type.kind() == Kind.DATE ? Math.floorDiv(micros, Values.MICROS_PER_DAY) : micros);
        }
        if (back != null) {
            throw new CommandException("--lookback: " + column
                    + (from.type.isNumber()
                            ? " is a number, so give a number"
                            : " is a time, so give a duration such as 1h"));
        }
        return from;
    }

    private Mark mark(String text) {
        try {
            return Mark.parse(text);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw unfit(e);
        }
    }

    private CommandException unfit(@Nullable Exception cause) {
        return new CommandException(
                "--cursor: " + column
                        + " must be an integer, a decimal, a date or a timestamp; convert it in the query",
                cause);
    }
}
