package dev.datamart.ingest;

import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the type that keeps every digit of some numbers, with room for larger ones. */
final class NumberGuess {
    /** A plus sign or a leading zero belongs to a code, such as a telephone number, and a number would lose it. So does 12E345. */
    private static final Pattern NUMBER =
            Pattern.compile("-?(?!0\\d)[\\d.,][\\d.,'’ ]*+(?<=\\d)(?:[eE][+-]\\d++)?|-?\\d[.,]\\d++[eE]\\d++");

    private static final int LONGEST = 400;
    /** More decimal places than these are the mark of a float. */
    private static final int DECIMAL_PLACES = 9;

    private static final int DOUBLE_DIGITS = 15;
    private static final int SHORT_PRECISION = 18;
    private static final int ROOM = 2;
    private static final int GROUP = 3;

    private final Cells cells;
    private final boolean separatorGiven;
    private int wholeDigits;
    private int scale;
    private boolean exponents;
    private boolean longs = true;
    private boolean doubles = true;
    private @Nullable String grouped;

    NumberGuess(Cells cells, boolean separatorGiven) {
        this.cells = cells;
        this.separatorGiven = separatorGiven;
    }

    /**
     * Returns whether the text is a number. Throws {@link IllegalArgumentException} as a load would.
     *
     * @param bare whether JSON has it without quotes
     */
    boolean add(String text, boolean bare) {
        if (text.length() > LONGEST || !(bare || NUMBER.matcher(text).matches())) {
            return false;
        }
        boolean exponent = text.indexOf('e') > 0 || text.indexOf('E') > 0;
        BigDecimal value = bare || exponent ? new BigDecimal(text.replace(',', '.')) : withWrittenPlaces(text);
        exponents |= exponent;
        scale = Math.max(scale, value.scale());
        wholeDigits = Math.max(wholeDigits, value.precision() - value.scale());
        longs &= value.scale() == 0 && value.unscaledValue().bitLength() < Long.SIZE;
        doubles &= survivesDouble(value, exponent);
        return true;
    }

    /** Whole numbers in groups of three may as well be addresses or codes. */
    Optional<String> doubt() {
        return Optional.ofNullable(grouped)
                .filter(any -> scale == 0 && !separatorGiven)
                .map(text -> Cells.shown(text) + " may be a number; if so, give --decimal-separator point or comma");
    }

    Optional<LogicalType> type() {
        if (doubles && (exponents || scale > DECIMAL_PLACES)) {
            return Optional.of(LogicalType.of(Kind.DOUBLE));
        }
        if (longs) {
            return Optional.of(LogicalType.of(Kind.BIGINT));
        }
        long digits = (long) wholeDigits + scale;
        return Optional.of(new LogicalType(
                        Kind.DECIMAL,
                        digits + ROOM <= SHORT_PRECISION ? SHORT_PRECISION : LogicalType.MAX_PRECISION,
                        scale))
                .filter(any -> digits <= LogicalType.MAX_PRECISION);
    }

    private BigDecimal withWrittenPlaces(String text) {
        int afterMark = text.length() - 1 - Math.max(text.lastIndexOf('.'), text.lastIndexOf(','));
        BigDecimal value = cells.read(
                        new LogicalType(Kind.DECIMAL, 2 * LONGEST, Math.max(GROUP, afterMark % text.length())), text)
                .asDecimal();
        int digits = (int) text.chars().filter(Character::isDigit).count();
        int sign = text.startsWith("-") ? 1 : 0;
        int whole = Math.max(value.precision() - value.scale(), Character.isDigit(text.charAt(sign)) ? 1 : 0);
        int places = digits - whole;
        if (grouped == null && places == 0 && sign + digits < text.length()) {
            grouped = text;
        }
        return value.setScale(places);
    }

    private static boolean survivesDouble(BigDecimal value, boolean exponent) {
        if (!exponent && value.precision() <= DOUBLE_DIGITS && value.scale() <= LogicalType.MAX_PRECISION) {
            return true;
        }
        double rounded = value.doubleValue();
        return Double.isFinite(rounded)
                && new BigDecimal(rounded)
                                .round(new MathContext(
                                        value.stripTrailingZeros().precision()))
                                .compareTo(value)
                        == 0;
    }
}
