package dev.datamart.model.type;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.OptionalLong;

/** Reads and writes dates and times as databases print them. The JDK's formatters would take most of the time of a load. */
public final class IsoTimes {
    private static final String DATE = "0000-00-00";
    private static final String CLOCK = "00:00:00";
    private static final String MINUTES = "00:00";
    private static final int FRACTION_DIGITS = 6;
    private static final long SECOND = 1_000_000;
    private static final long MINUTE = 60 * SECOND;
    private static final long HOUR = 60 * MINUTE;

    private IsoTimes() {}

    /** Returns what {@link Values#toEpoch} does, or empty if the text is no such value or is spelt in a rarer way. */
    public static OptionalLong read(LogicalType.Kind kind, String text) {
        if (kind == LogicalType.Kind.TIME) {
            return clock(text, 0, text.length());
        }
        if (!hasForm(text, 0, DATE)) {
            return OptionalLong.empty();
        }
        int year = number(text, 0, 4);
        int month = number(text, 5, 7);
        int day = number(text, 8, 10);
        if (year < 1
                || month < 1
                || month > 12
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year))) {
            return OptionalLong.empty();
        }
        long days = LocalDate.of(year, month, day).toEpochDay();
        if (kind == LogicalType.Kind.DATE) {
            return text.length() == DATE.length() ? OptionalLong.of(days) : OptionalLong.empty();
        }
        if (!text.startsWith(" ", DATE.length()) && !text.startsWith("T", DATE.length())) {
            return OptionalLong.empty();
        }
        int start = DATE.length() + 1;
        int end = text.length();
        OptionalLong offset = OptionalLong.of(0);
        if (kind == LogicalType.Kind.TIMESTAMPTZ) {
            end = text.endsWith("Z") ? end - 1 : Math.max(text.lastIndexOf('+'), text.lastIndexOf('-'));
            offset = offset(text, end);
        }
        OptionalLong time = clock(text, start, end);
        // An offset can take the first or last day out of the calendar.
        return time.isEmpty() || offset.isEmpty() || (offset.getAsLong() != 0 && (year == 1 || year == 9999))
                ? OptionalLong.empty()
                : OptionalLong.of(days * Values.MICROS_PER_DAY + time.getAsLong() - offset.getAsLong());
    }

    /** Takes the microseconds since midnight, and returns the form {@code 23:59:00.000000}. */
    static String ofClock(long micros) {
        byte[] text = "00:00:00.000000".getBytes(ISO_8859_1);
        write(text, 2, micros / HOUR);
        write(text, 5, micros / MINUTE % 60);
        write(text, 8, micros / SECOND % 60);
        write(text, text.length, micros % SECOND);
        return new String(text, ISO_8859_1);
    }

    private static void write(byte[] text, int end, long number) {
        int at = end;
        for (int rest = (int) number; rest > 0; rest /= 10) {
            text[--at] = (byte) ('0' + rest % 10);
        }
    }

    private static OptionalLong clock(String text, int start, int end) {
        if (end == start + MINUTES.length()) {
            return clock(text.substring(start, end) + ":00", 0, CLOCK.length());
        }
        int point = start + CLOCK.length();
        if (end < point || !hasForm(text, start, CLOCK)) {
            return OptionalLong.empty();
        }
        int digits = Math.max(0, end - point - 1);
        if (end > point && (text.charAt(point) != '.' || digits == 0 || digits > FRACTION_DIGITS)) {
            return OptionalLong.empty();
        }
        long fraction = 0;
        for (int i = 0; i < FRACTION_DIGITS; i++) {
            char digit = i < digits ? text.charAt(point + 1 + i) : '0';
            if (!isDigit(digit)) {
                return OptionalLong.empty();
            }
            fraction = fraction * 10 + digit - '0';
        }
        int hour = number(text, start, start + 2);
        int minute = number(text, start + 3, start + 5);
        int second = number(text, start + 6, point);
        return hour < 24 && minute < 60 && second < 60
                ? OptionalLong.of(hour * HOUR + minute * MINUTE + second * SECOND + fraction)
                : OptionalLong.empty();
    }

    /** Reads {@code Z}, {@code +03} or {@code -03:30} at the end of the text. */
    private static OptionalLong offset(String text, int start) {
        if (text.charAt(start) == 'Z') {
            return OptionalLong.of(0);
        }
        boolean minutes = text.length() == start + 6;
        if ((!minutes && text.length() != start + 3) || !hasForm(text, start + 1, minutes ? MINUTES : "00")) {
            return OptionalLong.empty();
        }
        int hour = number(text, start + 1, start + 3);
        int minute = minutes ? number(text, start + 4, start + 6) : 0;
        return hour < 18 && minute < 60
                ? OptionalLong.of((text.charAt(start) == '-' ? -1 : 1) * (hour * HOUR + minute * MINUTE))
                : OptionalLong.empty();
    }

    /** In the form, a zero stands for any digit. */
    private static boolean hasForm(String text, int start, String form) {
        boolean has = text.length() >= start + form.length();
        for (int i = 0; has && i < form.length(); i++) {
            char found = text.charAt(start + i);
            has = form.charAt(i) == '0' ? isDigit(found) : found == form.charAt(i);
        }
        return has;
    }

    private static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    private static int number(String text, int from, int to) {
        int number = 0;
        for (int i = from; i < to; i++) {
            number = number * 10 + text.charAt(i) - '0';
        }
        return number;
    }
}
