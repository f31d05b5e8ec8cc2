package dev.datamart.model;

import static java.util.stream.Collectors.joining;

import dev.datamart.model.type.BadValueException;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values that a column may have in current rows, besides NULL. Each is in the form of {@link Values}.
 *
 * @param values empty when any will do
 */
public record ValueRules(@Nullable String min, @Nullable String max, List<String> values) {
    public static final ValueRules NONE = new ValueRules(null, null, List.of());

    private static final int MAX_SHOWN = 10;

    public ValueRules {
        values = List.copyOf(values);
    }

    public boolean isEmpty() {
        return min == null && max == null && values.isEmpty();
    }

    /** Takes a canonical value, and returns it or throws {@link IllegalArgumentException}. */
    public String require(LogicalType type, String value) {
        if (!admits(type, value)) {
            throw refusal(value);
        }
        return value;
    }

    public IllegalArgumentException refusal(String value) {
        return new BadValueException(value, "is not allowed: write " + describe());
    }

    /** Whether every value that the other rules let through passes these. Both must suit the type, or be numbers. */
    public boolean covers(LogicalType type, ValueRules other) {
        if (!other.values.isEmpty()) {
            return other.values.stream().allMatch(value -> admits(type, value));
        }
        return values.isEmpty()
                && (min == null || (other.min != null && Values.compare(type, min, other.min) <= 0))
                && (max == null || (other.max != null && Values.compare(type, max, other.max) >= 0));
    }

    /** As in {@code at least 0 and at most 5}. */
    public String describe() {
        List<String> parts = new ArrayList<>();
        if (!values.isEmpty()) {
            parts.add(values.stream().limit(MAX_SHOWN).collect(joining("', '", "one of '", "'"))
                    + (values.size() > MAX_SHOWN ? " and " + (values.size() - MAX_SHOWN) + " more" : ""));
        }
        Optional.ofNullable(min).ifPresent(least -> parts.add("at least " + least));
        Optional.ofNullable(max).ifPresent(most -> parts.add("at most " + most));
        return parts.isEmpty() ? "any value" : String.join(" and ", parts);
    }

    /** The SQL condition that a value passes, given how the DBMS spells a literal. There must be a rule. */
    public String condition(String value, UnaryOperator<String> literal) {
        List<String> parts = new ArrayList<>();
        Optional.ofNullable(min).ifPresent(least -> parts.add(value + " >= " + literal.apply(least)));
        Optional.ofNullable(max).ifPresent(most -> parts.add(value + " <= " + literal.apply(most)));
        if (!values.isEmpty()) {
            parts.add(values.stream().map(literal).collect(joining(", ", value + " IN (", ")")));
        }
        return "(" + String.join(" AND ", parts) + ")";
    }

    /** All of it, for a digest. It never changes. */
    public String fingerprint() {
        return Stream.concat(Stream.of(min, max), values.stream())
                .map(value -> value == null ? "N;" : value.length() + ":" + value)
                .collect(joining());
    }

    private boolean admits(LogicalType type, String value) {
        return (min == null || Values.compare(type, value, min) >= 0)
                && (max == null || Values.compare(type, value, max) <= 0)
                && (values.isEmpty() || values.contains(value));
    }
}
