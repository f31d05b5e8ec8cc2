package dev.datamart.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.ingest.FileOptions.DecimalSeparator;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers with either decimal separator and with grouped digits. A file may use only one separator. */
final class Numbers {
    private static final Pattern WITH_POINT = form("\\.", ",");
    private static final Pattern WITH_COMMA = form(",", "\\.");
    private static final Pattern NOT_A_DIGIT = Pattern.compile("[ '’.,]");
    private static final Pattern EXPONENT = Pattern.compile("[+-]?\\d{1,20}(\\.\\d{0,20})?[eE][+-]?\\d{1,3}");
    private static final int GROUP = 3;
    /** Past so many digits a spreadsheet shortens a number to the form 1.23457E+15. */
    private static final int SPREADSHEET_DIGITS = 11;

    private static final int DOUBLE_DIGITS = 15;
    private static final String FLAG = "give --decimal-separator point or comma";

    private final @Nullable DecimalSeparator given;
    private final boolean commaIsLikely;
    /** What earlier values were read with. */
    private final Convention<DecimalSeparator> used;
    /** Whether one of them could be read in no other way. */
    private boolean certain;

    Numbers(@Nullable DecimalSeparator given, boolean commaIsLikely, LongSupplier line) {
        this.given = given;
        this.commaIsLikely = commaIsLikely;
        this.used = new Convention<>(line, separator -> "a decimal " + label(separator), FLAG);
    }

    private static Pattern form(String decimal, String grouping) {
        return Pattern.compile("(?<whole>[+-]?(?:\\d*|[1-9]\\d{0,2}(?<mark>[ '’" + grouping
                + "])\\d{3}(?:\\k<mark>\\d{3}){0,20}(?![eE])))(?:" + decimal
                + "(?<fraction>\\d*))?(?<exponent>[eE][+-]?\\d+)?");
    }

    /** Takes a number with a point and no grouping. A whole number may have an exponent, or zeros after the point. */
    static Datum ofPlain(LogicalType type, String plain, String written) {
        return Values.read(
                type, type.isInteger() && !Values.isPlainNumber(plain, false) ? whole(plain, written) : plain, written);
    }

    private static String whole(String number, String written) {
        String plain = EXPONENT.matcher(number).matches() ? withoutExponent(number, written) : number;
        int point = plain.indexOf('.');
        return point > 0 && plain.chars().skip(point + 1L).allMatch(digit -> digit == '0')
                ? plain.substring(0, point)
                : plain;
    }

    /** The zeros that an exponent stands for are trusted only in a number that its writer had no cause to round. */
    private static String withoutExponent(String number, String written) {
        BigDecimal value = new BigDecimal(number);
        int trusted = number.contains("E+") ? SPREADSHEET_DIGITS : DOUBLE_DIGITS;
        if (value.scale() < 0 && value.precision() - value.scale() > trusted) {
            throw new IllegalArgumentException(
                    Cells.shown(written) + " may have been rounded when it was saved; write all its digits");
        }
        return value.toPlainString();
    }

    Datum read(LogicalType type, String text) {
        boolean pointIsSettled = given == DecimalSeparator.POINT || (certain && used.is(DecimalSeparator.POINT));
        if (Values.isPlainNumber(text, pointIsSettled)) {
            return ofPlain(type, text, text);
        }
        Optional<String> point = plain(WITH_POINT, text);
        Optional<String> comma = plain(WITH_COMMA, text);
        if (point.equals(comma)) {
            return ofPlain(type, point.orElse(text), text);
        }
        DecimalSeparator separator = given != null
                ? given
                : point.isPresent() && comma.isPresent()
                        ? guess(type, text)
                        : learn(point.isPresent() ? DecimalSeparator.POINT : DecimalSeparator.COMMA, text);
        return ofPlain(
                type,
                (separator == DecimalSeparator.POINT ? point : comma)
                        .orElseThrow(() -> new IllegalArgumentException(
                                Cells.shown(text) + " is not a number with --decimal-separator " + label(separator))),
                text);
    }

    /** For a number that reads both ways, such as 1.234. A point is taken as decimal unless the file or type suggests otherwise. */
    private DecimalSeparator guess(LogicalType type, String text) {
        if (certain) {
            return used.is(DecimalSeparator.POINT) ? DecimalSeparator.POINT : DecimalSeparator.COMMA;
        }
        boolean takesThreeDigits =
                !type.isInteger() && (type.kind() != LogicalType.Kind.DECIMAL || type.scale() >= GROUP);
        if (text.contains(",") || commaIsLikely || !takesThreeDigits) {
            throw new IllegalArgumentException(
                    Cells.shown(text) + " could be a fraction or have grouped thousands; " + FLAG);
        }
        return used.keep(DecimalSeparator.POINT, text);
    }

    private DecimalSeparator learn(DecimalSeparator separator, String text) {
        certain = true;
        return used.keep(separator, text);
    }

    private static Optional<String> plain(Pattern form, String text) {
        Matcher parts = form.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String whole = parts.group("mark") == null
                ? parts.group("whole")
                : NOT_A_DIGIT.matcher(parts.group("whole")).replaceAll("");
        String fraction = parts.group("fraction");
        return Optional.of(
                whole + (fraction == null ? "" : "." + fraction) + requireNonNullElse(parts.group("exponent"), ""));
    }

    private static String label(DecimalSeparator separator) {
        return separator.name().toLowerCase(Locale.ROOT);
    }
}
