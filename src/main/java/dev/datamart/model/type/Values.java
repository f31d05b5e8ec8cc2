package dev.datamart.model.type;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one text form of each value, in which defaults and the cells of files are held. Rows travel as {@link Datum}. Equal values have equal text.
 *
 * <p>{@code true}; {@code -12}; {@code 1.5E10}; {@code 3.10} (with the type's scale); {@code 2026-01-31};
 * {@code 23:59:00.000000}; {@code 2026-01-31 23:59:00.000000}, followed by {@code +00} for TIMESTAMPTZ; a UUID in lower
 * case; BYTES as {@code \x00ff}. Text and JSON stay as written, and {@link ArrayText} has arrays.
 */
public final class Values {
    public static final long MICROS_PER_DAY = 86_400_000_000L;

    static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    /** More than any double has when it is written out. The time to parse a number grows with the square of its length. */
    private static final int MAX_NUMBER_LENGTH = 2000;

    /** A value that has its type's form and still cannot be kept. The message is the advice. */
    static final class Flaw extends IllegalArgumentException {
        Flaw(String advice) {
            super(advice);
        }
    }

    private Values() {}

    /** The canonical text of a literal, or {@link IllegalArgumentException} saying what the type takes. */
    public static String canonical(LogicalType type, String text) {
        return canonical(type, text, text);
    }

    /** For a literal that was respelled: a refusal quotes it as it was written. */
    public static String canonical(LogicalType type, String text, String written) {
        return read(type, text, written).text(type);
    }

    /** Returns the value of a literal, or throws as {@link #canonical(LogicalType, String, String)} does. */
    public static Datum read(LogicalType type, String text, String written) {
        try {
            return switch (type.kind()) {
                case BOOLEAN -> Datum.parse(type, bool(text.strip()));
                case SMALLINT -> new Datum.Whole(Short.parseShort(text.strip()));
                case INT32 -> new Datum.Whole(Integer.parseInt(text.strip()));
                case BIGINT -> new Datum.Whole(Long.parseLong(text.strip()));
                case FLOAT -> real(Float.parseFloat(number(text)), text);
                case DOUBLE -> real(Double.parseDouble(number(text)), text);
                case DECIMAL -> decimal(type, new BigDecimal(number(text)));
                case VARCHAR -> Datum.parse(type, string(text, type.size()));
                case UUID -> Datum.parse(type, matching(UUID_TEXT, text.strip()).toLowerCase(Locale.ROOT));
                case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> new Datum.Whole(toEpoch(type, text.strip()));
                case JSON -> Datum.parse(type, JsonText.check(string(text, 0)));
                case BYTES -> Datum.parse(type, text.strip());
                case ARRAY ->
                    Datum.parse(
                            type,
                            ArrayText.join(type, ArrayText.split(text), element -> element(type.element(), element)));
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw refusal(type, written, e);
        }
    }

    /** The canonical text of an array whose elements a function reads. Throws as {@link #canonical}. */
    public static String canonicalArray(LogicalType type, String text, UnaryOperator<String> element) {
        try {
            return ArrayText.join(type, ArrayText.split(text), element);
        } catch (IllegalArgumentException e) {
            throw refusal(type, text, e);
        }
    }

    /** In an array PostgreSQL prints a boolean as one letter, and ClickHouse as a digit. */
    private static String element(LogicalType type, String text) {
        return type.kind() == LogicalType.Kind.BOOLEAN && text.matches("[tf10]")
                ? Boolean.toString(text.matches("[t1]"))
                : canonical(type, text);
    }

    /** Says that the text is no value of the type, and what the type takes. */
    public static IllegalArgumentException refusal(LogicalType type, String text) {
        return refusal(type, text, null);
    }

    static IllegalArgumentException refusal(LogicalType type, String text, @Nullable Exception cause) {
        return new BadValueException(
                text,
                "is not a " + type + " literal: " + (cause instanceof Flaw ? cause.getMessage() : expectation(type)),
                cause);
    }

    /** Days since 1970 for a DATE, microseconds since midnight for a TIME, microseconds since 1970 for timestamps. */
    public static long toEpoch(LogicalType type, String text) {
        OptionalLong usual = type.isTime() ? IsoTimes.read(type.kind(), text) : OptionalLong.empty();
        if (usual.isPresent()) {
            return usual.getAsLong();
        }
        return switch (type.kind()) {
            case DATE -> inRange(LocalDate.parse(text)).toEpochDay();
            case TIME -> micros(LocalTime.parse(text).toNanoOfDay());
            case TIMESTAMP ->
                micros(LocalDateTime.parse(text.length() == 10 ? text + "T00:00" : text.replace(' ', 'T')));
            case TIMESTAMPTZ ->
                micros(OffsetDateTime.parse(text.replace(' ', 'T'))
                        .withOffsetSameInstant(ZoneOffset.UTC)
                        .toLocalDateTime());
            default -> throw new IllegalArgumentException(type + " is not a time");
        };
    }

    /** The inverse of {@link #toEpoch}. */
    public static String ofEpoch(LogicalType type, long number) {
        return switch (type.kind()) {
            case DATE -> LocalDate.ofEpochDay(number).toString();
            case TIME -> IsoTimes.ofClock(ChronoField.MICRO_OF_DAY.checkValidValue(number));
            case TIMESTAMP -> timestamp(number);
            case TIMESTAMPTZ -> timestamp(number) + "+00";
            default -> throw new IllegalArgumentException(type + " is not a time");
        };
    }

    /** Orders two canonical values. Dates and times sort as text, and text by its bytes. */
    public static int compare(LogicalType type, String one, String other) {
        return type.isNumber()
                ? new BigDecimal(one).compareTo(new BigDecimal(other))
                : Arrays.compareUnsigned(one.getBytes(StandardCharsets.UTF_8), other.getBytes(StandardCharsets.UTF_8));
    }

    public static byte[] toBytes(String text) {
        if (!text.startsWith("\\x")) {
            throw new IllegalArgumentException("no \\x");
        }
        return HexFormat.of().parseHex(text, 2, text.length());
    }

    public static String ofBytes(byte[] bytes) {
        return "\\x" + HexFormat.of().formatHex(bytes);
    }

    private static String timestamp(long micros) {
        return LocalDate.ofEpochDay(Math.floorDiv(micros, MICROS_PER_DAY)) + " "
                + IsoTimes.ofClock(Math.floorMod(micros, MICROS_PER_DAY));
    }

    private static long micros(LocalDateTime time) {
        return inRange(time.toLocalDate()).toEpochDay() * MICROS_PER_DAY
                + micros(time.toLocalTime().toNanoOfDay());
    }

    private static long micros(long nanos) {
        if (nanos % 1000 != 0) {
            throw new Flaw("write at most 6 fractional digits, since the seventh and later ones would be lost");
        }
        return nanos / 1000;
    }

    private static LocalDate inRange(LocalDate date) {
        if (date.getYear() < 1 || date.getYear() > 9999) {
            throw new Flaw("write a year from 1 to 9999");
        }
        return date;
    }

    private static String bool(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("not a boolean");
        }
        return text.toLowerCase(Locale.ROOT);
    }

    private static String number(String text) {
        if (text.length() > MAX_NUMBER_LENGTH) {
            throw new Flaw("write at most " + MAX_NUMBER_LENGTH + " digits");
        }
        // The parsers refuse what is wrong with such a text, and the pattern is slow.
        return isPlainNumber(text, true) ? text : matching(NUMBER, text.strip());
    }

    /** Returns whether the text has only digits, after any minus sign, and at most one point if that is allowed. */
    public static boolean isPlainNumber(String text, boolean mayHavePoint) {
        boolean pointAllowed = mayHavePoint;
        for (int i = text.startsWith("-") ? 1 : 0; i < text.length(); i++) {
            char found = text.charAt(i);
            if (found == '.' && pointAllowed) {
                pointAllowed = false;
            } else if (found < '0' || found > '9') {
                return false;
            }
        }
        return true;
    }

    /** Adding zero makes one value of both zeros. */
    private static Datum real(double rounded, String exact) {
        if (Double.isInfinite(rounded) || (rounded == 0 && new BigDecimal(exact.strip()).signum() != 0)) {
            throw new ArithmeticException("out of range");
        }
        return new Datum.Real(rounded + 0.0);
    }

    private static Datum decimal(LogicalType type, BigDecimal number) {
        BigDecimal scaled = number.setScale(type.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > type.size()) {
            throw new ArithmeticException("too many digits");
        }
        return new Datum.Decimal(scaled);
    }

    private static String string(String text, int length) {
        requireStorable(text);
        if (length > 0 && text.codePointCount(0, text.length()) > length) {
            throw new IllegalArgumentException("too long");
        }
        return text;
    }

    static void requireStorable(String text) {
        if (!isStorable(text)) {
            throw new Flaw("write it without "
                    + (text.indexOf(0) < 0 ? "the unpaired surrogate (\\ud800 to \\udfff)" : "the NUL (\\u0000)")
                    + ", which not every DBMS can store");
        }
    }

    /** Whether every DBMS can hold this text: PostgreSQL takes no NUL, and UTF-8 no lone surrogate. */
    public static boolean isStorable(String text) {
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (unit == 0
                    || (Character.isSurrogate(unit) && !Character.isSupplementaryCodePoint(text.codePointAt(i++)))) {
                return false;
            }
        }
        return true;
    }

    private static String matching(Pattern pattern, String text) {
        if (!pattern.matcher(text).matches()) {
            throw new IllegalArgumentException("wrong form");
        }
        return text;
    }

    private static String expectation(LogicalType type) {
        return switch (type.kind()) {
            case BOOLEAN -> "write true or false";
            case SMALLINT -> "write a whole number from -32768 to 32767";
            case ARRAY -> "write the elements in brackets, such as [1, 2], [\"a\", null] or {a,b}";
            case INT32 -> "write a whole number from -2147483648 to 2147483647";
            case BIGINT -> "write a whole number that fits 64 bits";
            case FLOAT, DOUBLE -> "write a finite number within the type's range, such as 1.5 or 2e10";
            case DECIMAL ->
                "write a number with at most " + (type.size() - type.scale()) + " digits before the point and "
                        + type.scale() + " after it";
            case VARCHAR -> "write at most " + type.size() + " characters";
            case UUID -> "write 32 hexadecimal digits grouped 8-4-4-4-12";
            case DATE -> "write a date such as 2026-01-31";
            case TIME -> "write a time such as 23:59:00, with at most 6 fractional digits";
            case TIMESTAMP -> "write a time such as 2026-01-31 23:59:00, without a zone";
            case TIMESTAMPTZ -> "write a time with its offset, such as 2026-01-31 23:59:00+03:00";
            case JSON -> "write one JSON value";
            case BYTES -> "write \\x and pairs of hexadecimal digits, such as \\x00ff";
        };
    }
}
