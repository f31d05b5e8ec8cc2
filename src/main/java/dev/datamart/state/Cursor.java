package dev.datamart.state;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * How far an extract had read its source when it made a commit. The latest commit with the name counts.
 *
 * @param value a number, or a time whose text sorts as the time does; null if the extract is to start from the beginning
 */
public record Cursor(String name, @Nullable String value) {
    private static final String NUMBER = "-?\\d+(\\.\\d+)?";

    /** Returns whether this one has come further than the other. */
    public boolean isAfter(Cursor other) {
        if (value == null || other.value == null) {
            return value != null;
        }
        return (value.matches(NUMBER) && other.value.matches(NUMBER))
                ? new BigDecimal(value).compareTo(new BigDecimal(other.value)) > 0
                : value.compareTo(other.value) > 0;
    }
}
