package dev.datamart.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.datamart.data.Extent;
import dev.datamart.data.Timeline;
import dev.datamart.ingest.RowMeaning.Purpose;
import dev.datamart.model.Column;
import dev.datamart.model.DefaultFunction;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.JsonSpelling;
import dev.datamart.model.type.LogicalType;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows that one source is to give for a table, and what its records have shown of their columns so far. */
public final class RowLayout {
    private static final int MAX_IGNORED = 50;

    private final Shape shape;
    private final RowMeaning meaning;
    private final Set<String> filled;
    private final FileOptions options;
    private final ColumnNames names;
    private final @Nullable Survey survey;
    private final Instant start = Instant.now();
    private final Map<String, Integer> positions = new HashMap<>();
    private final int[] key;
    private final int[] random;
    private final Set<String> ignored = new LinkedHashSet<>();
    private final Set<String> seen = new HashSet<>();
    private final Set<String> lacking = new HashSet<>();

    /** The columns to which some row gave what a row that lacks them gets. */
    private final Set<String> givenAsDefault = new HashSet<>();

    private @Nullable BitSet patched;

    /** @param filled the columns that the database fills when a row leaves them out */
    public RowLayout(Shape shape, RowMeaning meaning, Set<String> filled, FileOptions options) {
        this(shape, meaning, filled, options, null);
    }

    RowLayout(Shape shape, RowMeaning meaning, Set<String> filled, FileOptions options, @Nullable Survey survey) {
        this.survey = survey;
        if (meaning.purpose() != Purpose.UPSERT && shape.primaryKey().isEmpty()) {
            throw new IllegalArgumentException("the table has no key");
        }
        this.shape = shape;
        this.meaning = meaning;
        this.filled = filled;
        this.options = options;
        this.names = new ColumnNames(shape, options.renames, meaning.opColumn());
        shape.columns().forEach(column -> positions.put(column.name(), positions.size()));
        this.key = positions(shape::isKey).toArray();
        this.random = positions(column -> column.defaultFunction() == DefaultFunction.RANDOM_UUID)
                .toArray();
    }

    /** The columns that every row has turned out to give, or that a function fills, the key's among them. It is empty if that is all of an upsert's. */
    public List<String> given() {
        if (meaning.purpose() != Purpose.PATCH && lacking.isEmpty()) {
            return List.of();
        }
        return IntStream.range(0, shape.columns().size())
                .filter(i -> meaning.purpose() != Purpose.PATCH
                        ? !lacking.contains(column(i).name())
                        : patched == null ? shape.isKey(column(i)) : patched.get(i))
                .mapToObj(i -> column(i).name())
                .toList();
    }

    /** The first of the names that the table does not have, and that were passed over. */
    public List<String> ignored() {
        return List.copyOf(ignored);
    }

    /** Returns a rename whose column no record has given. Its header may be mistyped, and the real one ignored. */
    public Optional<FileOptions.Rename> unusedRename() {
        return options.renames.stream()
                .filter(rename -> !ignored.isEmpty() && meaning.purpose() != Purpose.DELETE)
                .filter(rename -> shape.column(rename.column()).isPresent() && !seen.contains(rename.column()))
                .findFirst();
    }

    Shape shape() {
        return shape;
    }

    int position(Column column) {
        return requireNonNull(positions.get(column.name()));
    }

    RowMeaning meaning() {
        return meaning;
    }

    ColumnNames names() {
        return names;
    }

    /** Returns whether a field of this name would be read. */
    boolean knows(String name) {
        return names.find(name).isPresent() || meaning.namedFields().anyMatch(field -> ColumnNames.isLike(name, field));
    }

    boolean ignoresExtra() {
        return options.ignoreExtraColumns || survey != null;
    }

    /** Returns what takes the records while there is no table yet. */
    Optional<Survey> survey() {
        return Optional.ofNullable(survey);
    }

    /** Takes a name that stands for no column, and returns the problem unless such names are passed over. */
    Optional<String> unknown(String name) {
        if (!ignoresExtra()) {
            return Optional.of(
                    "the table has no column " + Cells.shown(name) + "; its columns are " + columnList()
                            + ". Correct its name, give --rename 'HEADER=column', or if its values are not wanted, give --ignore-extra-columns");
        }
        if (ignored.size() < MAX_IGNORED) {
            ignored.add(Cells.shown(name));
        }
        return Optional.empty();
    }

    void noteGiven(Column column) {
        seen.add(column.name());
    }

    /** A key to delete or to patch never gets a default. */
    void requireKey(BitSet given, long line) {
        for (int position : key) {
            if (!given.get(position)) {
                throw missingKey(column(position), line);
            }
        }
    }

    /** Returns a row with the values of the columns that are not given, by their positions. */
    @Nullable
    Datum[] defaults(BitSet given, long line) {
        @Nullable Datum[] row = new Datum[shape.columns().size()];
        if (!meaning.purpose().upserts()) {
            requireKey(given, line);
            if (patched != null && !patched.equals(given)) {
                throw BadInputException.fatal(
                        line,
                        "every row of a patch must give the same columns, and the first gave "
                                + String.join(", ", given()),
                        null);
            }
            patched = given;
            return row;
        }
        int[] absent = IntStream.range(0, row.length).filter(i -> !given.get(i)).toArray();
        for (int position : absent) {
            row[position] = defaultOf(column(position), line);
        }
        for (int position : absent) {
            Column column = column(position);
            if (!shape.isKey(column) && column.defaultFunction() == null && row[position] != Datum.Omitted.VALUE) {
                lacking.add(column.name());
                refuseAmbiguity(column, line);
            }
        }
        return row;
    }

    /** Returns a row to fill in, from one that {@link #defaults} made. Each gets its own random values. */
    @Nullable
    Datum[] newRow(@Nullable Datum[] defaults) {
        @Nullable Datum[] row = Arrays.copyOf(defaults, defaults.length);
        for (int position : random) {
            if (row[position] != null && row[position] != Datum.Omitted.VALUE) {
                row[position] = declaredDefault(column(position));
            }
        }
        return row;
    }

    /** Throws {@link IllegalArgumentException} for an upsert's value that breaks its column's rules. */
    void admit(Column column, @Nullable Datum value, long line) {
        if (meaning.purpose() == Purpose.UPSERT_KEEPING && (value == null || isDefault(column, value))) {
            givenAsDefault.add(column.name());
            refuseAmbiguity(column, line);
        }
        if (value != null && !column.rules().isEmpty()) {
            column.rules().require(column.type(), value.text(column.type()));
        }
    }

    String columnList() {
        return shape.columnNames().stream()
                .filter(name -> meaning.period().isEmpty()
                        || !Set.of(Timeline.FROM, Timeline.TO).contains(name))
                .collect(joining(", "));
    }

    private @Nullable Datum defaultOf(Column column, long line) {
        Datum value = column.defaultValue() == null && filled.contains(column.name())
                ? Datum.Omitted.VALUE
                : declaredDefault(column);
        if (value == null && shape.isKey(column)) {
            throw missingKey(column, line);
        }
        if (value == null && meaning.purpose() == Purpose.UPSERT && !column.nullable()) {
            throw new BadInputException(
                    line,
                    "column " + column.name()
                            + " is missing, and it is required and has no default; to leave it as it is in rows that exist, give --missing keep");
        }
        return value;
    }

    private @Nullable Datum declaredDefault(Column column) {
        String text = column.defaultAt(start);
        return text == null ? null : Datum.parse(column.type(), text);
    }

    private static BadInputException missingKey(Column column, long line) {
        return new BadInputException(line, "column " + column.name() + " is missing, and it is part of the key");
    }

    private static boolean isDefault(Column column, Datum value) {
        String declared = column.defaultValue();
        if (declared == null) {
            return false;
        }
        String text = value.text(column.type());
        return column.type().kind() == LogicalType.Kind.JSON
                ? JsonSpelling.of(text, Extent.MAX_ROW_BYTES).equals(JsonSpelling.of(declared, Extent.MAX_ROW_BYTES))
                : text.equals(declared);
    }

    /** The commit knows a row that lacks a column by the default that it has there. */
    private void refuseAmbiguity(Column column, long line) {
        if (lacking.contains(column.name()) && givenAsDefault.contains(column.name())) {
            throw BadInputException.fatal(
                    line,
                    "some rows lack column " + column.name()
                            + " and others set it to null or its default, which --missing keep cannot tell apart; load the two kinds from two files",
                    null);
        }
    }

    private Column column(int position) {
        return shape.columns().get(position);
    }

    private IntStream positions(Predicate<Column> test) {
        return IntStream.range(0, shape.columns().size()).filter(i -> test.test(column(i)));
    }
}
