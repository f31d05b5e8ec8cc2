package dev.datamart.ingest;

import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.SourceValue;
import dev.datamart.model.type.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Reads a binary floating-point number by its value. Its shortest spelling may be another number: 2^30 prints as 1.0737418E9. */
final class Floats {
    /** Every decimal of so many digits comes back whole from a float, and from a double. */
    private static final MathContext SINGLE_DIGITS = new MathContext(6);

    private static final MathContext DOUBLE_DIGITS = new MathContext(15);

    private Floats() {}

    /** Each source has its own words for the infinities and NaN, but none ends in a digit. */
    static boolean isFinite(SourceValue.Real real) {
        return Character.isDigit(real.text().charAt(real.text().length() - 1));
    }

    /** Takes a finite number and a numeric type. Throws {@link IllegalArgumentException} with the fix. */
    static Datum read(LogicalType type, SourceValue.Real real) {
        double value = parsed(real.text(), real.single());
        if (type.kind() == LogicalType.Kind.FLOAT || type.kind() == LogicalType.Kind.DOUBLE) {
            boolean widens = real.single() && type.kind() == LogicalType.Kind.DOUBLE;
            return Values.read(type, widens ? Double.toString(value) : real.text(), real.text());
        }
        double gap = real.single() ? Math.ulp((float) value) : Math.ulp(value);
        if (type.isInteger() && gap > 1) {
            throw new IllegalArgumentException(Cells.shown(real.text())
                    + " is a floating-point number too large to tell whole numbers apart, so it may have been rounded;"
                    + " write the column as integers");
        }
        String decimal = decimal(value, real.single(), gap, type.scale())
                .stripTrailingZeros()
                .toPlainString();
        return Values.read(type, decimal, decimal);
    }

    /**
     * Returns the value itself if it fits the scale. Otherwise it returns the decimal that the value stands for, such as
     * 19.99, if only one can be meant: the float is precise enough to keep all its digits, and they give this float.
     */
    private static BigDecimal decimal(double value, boolean single, double gap, int scale) {
        BigDecimal exact = new BigDecimal(value);
        if (exact.scale() <= scale) {
            return exact;
        }
        BigDecimal meant = gap < Math.pow(10, -scale)
                ? exact.setScale(scale, RoundingMode.HALF_EVEN)
                : exact.round(single ? SINGLE_DIGITS : DOUBLE_DIGITS);
        return parsed(meant.toString(), single) == value ? meant : exact;
    }

    private static double parsed(String text, boolean single) {
        return single ? Float.parseFloat(text) : Double.parseDouble(text);
    }
}
