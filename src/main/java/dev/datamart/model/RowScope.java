package dev.datamart.model;

import dev.datamart.model.type.BadValueException;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rows that meet all of some conditions. NULL meets none, and text compares by its bytes. The values are as private as a row's,
 * so no message quotes one.
 */
public record RowScope(List<Condition> conditions) {
    public static final RowScope ALL = new RowScope(List.of());

    private static final Pattern CONDITION =
            Pattern.compile("\\s*(\\w+)\\s*(<=|>=|=|<|>)(?![<=>])(.*)", Pattern.DOTALL);

    public RowScope {
        conditions = List.copyOf(conditions);
    }

    /** How a row's value must compare with a condition's. */
    public enum Comparison {
        EQUAL("="),
        LESS("<"),
        AT_MOST("<="),
        GREATER(">"),
        AT_LEAST(">=");

        private final String symbol;

        Comparison(String symbol) {
            this.symbol = symbol;
        }

        public String symbol() {
            return symbol;
        }

        boolean holds(int order) {
            return symbol.contains(order < 0 ? "<" : order > 0 ? ">" : "=");
        }
    }

    /** A condition as it is written, such as {@code day>=2026-01-31}. */
    public record Condition(String column, Comparison comparison, String value) {
        /** Throws {@link IllegalArgumentException}. */
        public static Condition parse(String text) {
            Matcher parts = CONDITION.matcher(text);
            if (!parts.matches()) {
                throw new IllegalArgumentException(
                        "write a column, one of = < <= > >=, and a value without quotes, such as day=2026-01-31");
            }
            Comparison comparison = Stream.of(Comparison.values())
                    .filter(each -> each.symbol.equals(parts.group(2)))
                    .findFirst()
                    .orElseThrow();
            return new Condition(
                    parts.group(1).toLowerCase(Locale.ROOT),
                    comparison,
                    parts.group(3).strip());
        }

        /** Returns the column, or throws {@link IllegalArgumentException} if it is missing or cannot be compared so. */
        public Column in(Shape shape) {
            Column found = shape.column(column)
                    .orElseThrow(() -> new IllegalArgumentException("the table has no column " + column));
            LogicalType type = found.type();
            boolean ordered = type.isNumber() || type.isTime() || type.kind() == LogicalType.Kind.VARCHAR;
            if (!type.fitsInKey() || (!ordered && comparison != Comparison.EQUAL)) {
                throw new IllegalArgumentException(
                        "column " + column + " is a " + type + ", which cannot be compared with " + comparison.symbol);
            }
            return found;
        }

        @Override
        public String toString() {
            return column + comparison.symbol + " " + value;
        }
    }

    /** A condition on a column of a table, with its value in the form of {@link Values}. */
    public record Bound(Column column, Comparison comparison, String value) {
        public boolean admits(String canonical) {
            return comparison.holds(Values.compare(column.type(), canonical, value));
        }
    }

    /** Throws {@link IllegalArgumentException}. */
    public static RowScope parse(List<String> conditions) {
        return new RowScope(conditions.stream().map(Condition::parse).toList());
    }

    public boolean isAll() {
        return conditions.isEmpty();
    }

    /** The inverse of {@link #parse}. */
    public List<String> texts() {
        return conditions.stream().map(Condition::toString).toList();
    }

    /** Throws {@link IllegalArgumentException} for a condition that does not suit the table. */
    public List<Bound> bind(Shape shape) {
        return conditions.stream()
                .map(condition -> bind(condition, condition.in(shape)))
                .toList();
    }

    /** Returns an SQL condition, given how the DBMS spells a single one. It may be NULL for a row outside. */
    public String sql(Shape shape, Function<Bound, String> spelling) {
        return isAll() ? "true" : bind(shape).stream().map(spelling).collect(Collectors.joining(" AND ", "(", ")"));
    }

    private static Bound bind(Condition condition, Column column) {
        try {
            return new Bound(column, condition.comparison, Values.canonical(column.type(), condition.value));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("column " + column.name() + ": " + BadValueException.problem(e), e);
        }
    }
}
