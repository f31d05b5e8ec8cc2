package dev.datamart.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.model.type.Datum;
import dev.datamart.model.type.IsoTimes;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the usual spellings of dates, times of day and timestamps. */
final class Times {
    private static final String CLOCK =
            "(?<hour>\\d{1,2}):(?<minute>\\d{2})(?::(?<second>\\d{2})(?:[.,](?<fraction>\\d{1,6}+)0*+(?<finer>\\d+)?)?)?(?: ?(?<half>[ap])\\.?m\\.?)?";
    private static final Pattern TIME = Pattern.compile(CLOCK, Pattern.CASE_INSENSITIVE);
    private static final Pattern TIMESTAMP = Pattern.compile(
            "(?<date>[^:]{6,20}?)(?:T|,? )" + CLOCK + "(?: ?(?<offset>Z|UTC|GMT|[+-]\\d{2}(?::?\\d{2})?))?",
            Pattern.CASE_INSENSITIVE);
    private static final long MICROS = 1_000_000;
    private static final int NOON = 12;

    private final Dates dates;
    private final @Nullable ZoneId zone;

    Times(Dates dates, @Nullable ZoneId zone) {
        this.dates = dates;
        this.zone = zone;
    }

    Datum read(LogicalType type, String text) {
        OptionalLong usual = IsoTimes.read(type.kind(), text);
        if (usual.isPresent()) {
            return new Datum.Whole(usual.getAsLong());
        }
        if (zone != null && type.isTimestamp()) {
            boolean wantsInstant = type.kind() == LogicalType.Kind.TIMESTAMPTZ;
            OptionalLong other =
                    IsoTimes.read(wantsInstant ? LogicalType.Kind.TIMESTAMP : LogicalType.Kind.TIMESTAMPTZ, text);
            if (other.isPresent()) {
                long second = Math.floorDiv(other.getAsLong(), MICROS);
                int shift = wantsInstant
                        ? -offsetAt(LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC), text)
                                .getTotalSeconds()
                        : zone.getRules()
                                .getOffset(Instant.ofEpochSecond(second))
                                .getTotalSeconds();
                return new Datum.Whole(other.getAsLong() + shift * MICROS).canonical(type);
            }
        }
        String standard;
        try {
            standard = type.kind() == LogicalType.Kind.TIME ? timeOfDay(text) : withDate(type, text);
        } catch (DateTimeException unknown) {
            // Values.read then reports what the type takes.
            standard = text;
        }
        return Values.read(type, standard, text);
    }

    static boolean hasOffset(String text) {
        Matcher parts = TIMESTAMP.matcher(text);
        return parts.matches() && parts.group("offset") != null;
    }

    private static String timeOfDay(String text) {
        Matcher parts = TIME.matcher(text);
        return parts.matches() ? clock(parts).toString() : text;
    }

    private String withDate(LogicalType type, String text) {
        Matcher parts = TIMESTAMP.matcher(text);
        boolean timed = text.indexOf(':') > 0 && parts.matches();
        LocalDateTime written = timed
                ? dates.parse(parts.group("date")).atTime(clock(parts))
                : dates.parse(text).atStartOfDay();
        ZoneOffset offset = timed ? offset(parts.group("offset")) : null;
        if (type.kind() == LogicalType.Kind.TIMESTAMPTZ) {
            return written.atOffset(offset == null ? offsetAt(written, text) : offset)
                    .toString();
        }
        LocalDateTime local = offset == null
                ? written
                : written.atOffset(offset)
                        .atZoneSameInstant(zone(text, "has an offset, which a " + type + " does not keep"))
                        .toLocalDateTime();
        if (type.kind() == LogicalType.Kind.TIMESTAMP) {
            return local.toString();
        }
        if (!local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw new IllegalArgumentException(Cells.shown(text) + " has a time of day, which a DATE would lose");
        }
        return local.toLocalDate().toString();
    }

    private ZoneOffset offsetAt(LocalDateTime time, String text) {
        List<ZoneOffset> offsets = zone(text, "has no offset").getRules().getValidOffsets(time);
        if (offsets.size() != 1) {
            throw new IllegalArgumentException(
                    Cells.shown(text) + " falls into a change of the clocks in " + zone + "; write its offset");
        }
        return offsets.get(0);
    }

    private ZoneId zone(String text, String why) {
        if (zone == null) {
            throw new IllegalArgumentException(
                    Cells.shown(text) + " " + why + "; give --time-zone, such as --time-zone UTC");
        }
        return zone;
    }

    private static @Nullable ZoneOffset offset(@Nullable String text) {
        if (text == null) {
            return null;
        }
        return Character.isLetter(text.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(text);
    }

    private static LocalTime clock(Matcher parts) {
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        if (half != null) {
            if (hour < 1 || hour > NOON) {
                throw new DateTimeException("no such hour");
            }
            hour = hour % NOON + (half.equalsIgnoreCase("p") ? NOON : 0);
        }
        String fraction = requireNonNullElse(parts.group("fraction"), "");
        // One nanosecond stands for any digits past the sixth, which Values then refuses.
        int finer = parts.group("finer") == null ? 0 : 1;
        return LocalTime.of(
                hour,
                Integer.parseInt(parts.group("minute")),
                Integer.parseInt(requireNonNullElse(parts.group("second"), "0")),
                Integer.parseInt(fraction + "0".repeat(9 - fraction.length())) + finer);
    }
}
