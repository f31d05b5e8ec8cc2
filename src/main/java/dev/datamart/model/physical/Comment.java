package dev.datamart.model.physical;

import dev.datamart.model.Shape;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A description as a read view shows it.
 *
 * @param column null for the view itself
 * @param text empty to take a comment away
 */
public record Comment(@Nullable String column, String text) {
    /** Returns those that the shape declares. One that would make its view pass for a helper is left out. */
    public static List<Comment> of(Shape shape) {
        return Stream.concat(
                        Stream.of(new Comment(null, shape.description())).filter(own -> !Helper.isMark(own.text)),
                        shape.columns().stream().map(column -> new Comment(column.name(), column.description())))
                .filter(comment -> !comment.text.isEmpty())
                .toList();
    }

    /**
     * Returns the correction that gives a table's read view the descriptions that it lacks, if it lacks any. So a view of an earlier
     * release gets them without a plan.
     *
     * @param found the comment that the view has
     * @param columns those of the view
     */
    public static Stream<Helper> correction(
            String view,
            Shape applied,
            String found,
            List<PhysicalColumn> columns,
            Function<List<Comment>, List<String>> statements) {
        List<Comment> lacking = of(applied).stream()
                .filter(wanted -> wanted.column == null
                        ? !wanted.text.equals(found)
                        : columns.stream()
                                .anyMatch(column -> column.name().equals(wanted.column)
                                        && !column.comment().equals(wanted.text)))
                .toList();
        return lacking.isEmpty()
                ? Stream.empty()
                : Stream.of(Helper.correction(view, "descriptions of " + view, statements.apply(lacking)));
    }
}
