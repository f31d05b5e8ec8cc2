package dev.datamart.ingest;

import dev.datamart.ingest.FileOptions.DateOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.Month;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the usual spellings of a date. */
final class Dates {
    private static final String NAME = "(?<month>[a-z]{3,9})\\.?";
    private static final String DAY = "(?<day>\\d{1,2})(?:st|nd|rd|th)?";
    private static final String YEAR = "(?<year>\\d{4}|\\d{2})";
    private static final List<Pattern> UNAMBIGUOUS = Stream.of(
                    "(?<year>\\d{4})([-/.])(?<month>\\d{1,2})\\2(?<day>\\d{1,2})",
                    "(?<year>(?:19|20|21)\\d{2})(?<month>\\d{2})(?<day>\\d{2})",
                    DAY + "[- /]" + NAME + "(?:[-/]|,? )" + YEAR,
                    NAME + " " + DAY + ",? " + YEAR)
            .map(form -> Pattern.compile(form, Pattern.CASE_INSENSITIVE))
            .toList();
    private static final Pattern YEAR_LAST = Pattern.compile("(\\d{1,2})([-/.])(\\d{1,2})\\2" + YEAR);
    private static final int MONTHS = 12;
    private static final String FLAG = "give --date-order dmy or mdy";

    private final @Nullable DateOrder given;
    private final Convention<DateOrder> used;

    Dates(@Nullable DateOrder given, LongSupplier line) {
        this.given = given;
        this.used = new Convention<>(line, Dates::wording, FLAG);
    }

    /** Throws {@link DateTimeException} for an unknown form, and {@link IllegalArgumentException} for no day or two. */
    LocalDate parse(String text) {
        for (Pattern form : UNAMBIGUOUS) {
            Matcher parts = form.matcher(text);
            if (parts.matches()) {
                return date(year(parts, text), month(parts.group("month")), Integer.parseInt(parts.group("day")), text);
            }
        }
        Matcher parts = YEAR_LAST.matcher(text);
        if (!parts.matches()) {
            throw new DateTimeException("no known form");
        }
        int year = year(parts, text);
        int first = Integer.parseInt(parts.group(1));
        int second = Integer.parseInt(parts.group(3));
        DateOrder order = given == null ? orderOf(first, second, parts.group(2), text) : given;
        int month = order == DateOrder.DMY ? second : first;
        int day = order == DateOrder.DMY ? first : second;
        if (month > MONTHS && day <= MONTHS) {
            throw new IllegalArgumentException(
                    Cells.shown(text) + " is no date with " + wording(order) + "; write all dates alike, and " + FLAG);
        }
        return date(year, month, day, text);
    }

    /** A date with points has the day first by convention. */
    private DateOrder orderOf(int first, int second, String mark, String text) {
        if (first == second) {
            return DateOrder.DMY;
        }
        if (mark.equals(".") || first > MONTHS) {
            return used.keep(DateOrder.DMY, text);
        }
        if (second > MONTHS) {
            return used.keep(DateOrder.MDY, text);
        }
        throw new IllegalArgumentException(Cells.shown(text) + " could have the day or the month first; " + FLAG);
    }

    private static String wording(DateOrder order) {
        return order == DateOrder.DMY ? "the day first" : "the month first";
    }

    private static boolean exists(int year, int month, int day) {
        return month >= 1 && month <= MONTHS && YearMonth.of(year, month).isValidDay(day);
    }

    private static LocalDate date(int year, int month, int day, String text) {
        if (!exists(year, month, day)) {
            throw new IllegalArgumentException(Cells.shown(text) + " names a day that the calendar does not have");
        }
        return LocalDate.of(year, month, day);
    }

    private static int year(Matcher parts, String text) {
        if (parts.group("year").length() == 2) {
            throw new IllegalArgumentException(Cells.shown(text) + " has a year of two digits; write all four");
        }
        return Integer.parseInt(parts.group("year"));
    }

    private static int month(String text) {
        if (Character.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        return Arrays.stream(Month.values())
                .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> new DateTimeException("no such month"))
                .getValue();
    }
}
