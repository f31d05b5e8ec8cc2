package dev.datamart.ingest;

import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.LogicalType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Learns a source's fields and their types, from the records that the readers of a load find in it. */
public final class Survey {
    /**
     * One field.
     *
     * @param remark why it is text where a person might expect another type
     */
    public record Finding(String name, LogicalType type, Optional<String> remark) {}

    private final FileOptions options;
    private final List<TypeGuess> guesses = new ArrayList<>();
    private final Map<String, TypeGuess> byName = new HashMap<>();

    public Survey(FileOptions options) {
        this.options = options;
    }

    /** Returns a layout whose reader gives its records to this survey, and no rows. Takes some names by which to know the header. */
    public RowLayout layout(List<String> known) {
        List<Column> columns = known.stream()
                .map(name -> Column.of(name, LogicalType.of(LogicalType.Kind.VARCHAR), true))
                .toList();
        return new RowLayout(
                new Shape("", columns, List.of(), List.of(), List.of()),
                RowMeaning.of(RowMeaning.Purpose.UPSERT),
                Set.of(),
                options,
                this);
    }

    /** Returns the fields in the order in which they first came. */
    public List<Finding> findings() {
        return guesses.stream().map(TypeGuess::finding).toList();
    }

    /** Returns the field that a name stands for, in any case, spacing and punctuation. */
    public static Optional<Integer> position(List<String> fields, String name) {
        return ColumnNames.position(fields, name);
    }

    /** Returns what a load must be told, beyond the options, to take each field into the column at its position. */
    public static List<FileOptions.Rename> renames(List<String> fields, Shape shape, FileOptions options) {
        List<Optional<Column>> found = new ColumnNames(shape, options.renames, null).match(fields);
        return IntStream.range(0, fields.size())
                .filter(i -> !found.get(i).equals(Optional.of(shape.columns().get(i))))
                .mapToObj(i -> new FileOptions.Rename(
                        fields.get(i).strip(), shape.columns().get(i).name()))
                .toList();
    }

    /** Returns where the values of each name go, or empty for one that is no column's. */
    List<Optional<TypeGuess>> fields(List<String> names, Cells cells) {
        return names.stream()
                .map(name -> Optional.of(name)
                        .filter(given -> !given.isBlank() && !FeedColumns.ALL.contains(given))
                        .map(given -> byName.computeIfAbsent(given.strip().toLowerCase(Locale.ROOT), any -> {
                            TypeGuess guess = new TypeGuess(given, cells.fresh(), options);
                            guesses.add(guess);
                            return guess;
                        })))
                .toList();
    }
}
