package dev.datamart.error;

import static java.util.stream.Collectors.joining;

import dev.datamart.model.Index;
import dev.datamart.model.Shape;
import dev.datamart.model.type.BadValueException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A batch that can never be committed. The message names the key and the column, so that the writer can mend it. It quotes no
 * other value, since it goes on to a status and to the log.
 */
public final class BadBatchException extends RuntimeException {
    /** How the refusal of a repeated key begins. */
    public static final String TWO_ROWS = "the batch has two different rows for ";

    private static final int MAX_SHOWN = 80;

    private final String withValues;

    public BadBatchException(String message) {
        this(message, message, null);
    }

    public BadBatchException(String message, Throwable cause) {
        this(message, message, cause);
    }

    public BadBatchException(String message, String withValues, @Nullable Throwable cause) {
        super(message, cause);
        this.withValues = withValues;
    }

    /** The message with the values at fault, for the terminal of the writer who sent them. */
    public String withValues() {
        return withValues;
    }

    /** For a patch. */
    public static BadBatchException noSuchKey(Shape shape, List<@Nullable String> key) {
        return inRow(shape, key, "there is no current row to patch");
    }

    public static BadBatchException wouldReset(Shape shape, List<@Nullable String> key, String column) {
        return new BadBatchException(
                "the load lacks column %s, and the row with %s would lose its value there; give --missing keep or --missing reset, or missing: Keep or Reset in the WriteOperation"
                        .formatted(column, key(shape, key)));
    }

    public static BadBatchException twoRows(Shape shape, List<@Nullable String> key) {
        return new BadBatchException(TWO_ROWS + key(shape, key));
    }

    public static BadBatchException outsideScope(Shape shape, List<@Nullable String> key) {
        return new BadBatchException("the row with " + key(shape, key)
                + " is outside spec.where; a Replace of a scope takes only upserts within it");
    }

    public static BadBatchException notUnique(Shape shape, List<@Nullable String> key, Index index) {
        return inRow(shape, key, notUnique(index));
    }

    public static String notUnique(Index index) {
        return "index %s is unique, but another row has the same %s"
                .formatted(index.name(), String.join(", ", index.columns()));
    }

    /** For a value that a native type would round, cut or respell, so that the datasources would differ. */
    public static BadBatchException altered(
            Shape shape,
            List<@Nullable String> key,
            String column,
            String type,
            String value,
            @Nullable String stored) {
        String start = rowMessage(shape, key, "column %s: its native type %s ".formatted(column, type));
        String remedy = "; write it as it is to be stored";
        return stored == null
                ? new BadBatchException(
                        start + "cannot hold the value", start + "cannot hold '" + shown(value) + "'", null)
                : new BadBatchException(
                        start + "would change the value" + remedy,
                        start + "would store '" + shown(value) + "' as '" + shown(stored) + "'" + remedy,
                        null);
    }

    /** For a value that the server would not convert. The detail has the value and the server's reason. */
    public static BadBatchException refusedByType(
            Shape shape, List<@Nullable String> key, String column, String type, String detail) {
        String start = rowMessage(shape, key, "column %s: its type %s refuses ".formatted(column, type));
        return new BadBatchException(start + "the value", start + detail, null);
    }

    public static BadBatchException missing(Shape shape, List<@Nullable String> key, String column) {
        return inRow(shape, key, "required column " + column + " has no value");
    }

    /** Takes the values of the key's columns, in the key's order. */
    public static BadBatchException inRow(Shape shape, List<@Nullable String> key, String problem) {
        return new BadBatchException(rowMessage(shape, key, problem));
    }

    /** For a value that the column's type cannot hold. */
    public static BadBatchException inColumn(
            Shape shape, List<@Nullable String> key, String column, IllegalArgumentException cause) {
        String start = rowMessage(shape, key, "column " + column + ": ");
        return new BadBatchException(start + BadValueException.problem(cause), start + cause.getMessage(), cause);
    }

    private static String rowMessage(Shape shape, List<@Nullable String> key, String problem) {
        return (key.isEmpty() ? "in a row" : "in the row with " + key(shape, key)) + ", " + problem;
    }

    /** A key as messages name it. */
    public static String key(Shape shape, List<@Nullable String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> shape.primaryKey().get(i) + "=" + shown(values.get(i)))
                .collect(joining(", ", "key (", ")"));
    }

    private static String shown(@Nullable String value) {
        if (value == null) {
            return "NULL";
        }
        return value.length() > MAX_SHOWN ? value.substring(0, MAX_SHOWN) + "..." : value;
    }
}
