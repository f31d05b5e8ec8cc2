package dev.datamart.ingest;

import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says which of a table's columns a name in a source stands for. */
final class ColumnNames {
    private static final Pattern SPACING = Pattern.compile("[\\s\\h_\\uFEFF-]");
    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{M}\\p{N}]");
    private static final int MAX_REMEMBERED = 10_000;

    private final Map<String, Optional<Column>> close = new HashMap<>();
    private final Map<String, Optional<Column>> loose = new HashMap<>();
    private final Map<String, Column> exact = new HashMap<>();
    private final Map<String, List<Column>> byLetters;
    private final Map<String, Column> renamed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> markers = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    /** A rename to a column that the table lacks is meant for another table of the commit. */
    ColumnNames(Shape shape, List<FileOptions.Rename> renames, @Nullable String opColumn) {
        shape.columns().forEach(column -> exact.put(column.name(), column));
        byLetters = shape.columns().stream().collect(Collectors.groupingBy(column -> letters(column.name())));
        renames.forEach(
                rename -> shape.column(rename.column()).ifPresent(column -> renamed.put(rename.header(), column)));
        markers.addAll(FeedColumns.ALL);
        Optional.ofNullable(opColumn).ifPresent(markers::add);
    }

    /** In any case, and with any spacing or punctuation that leaves one column: {@code Price (EUR)} is {@code price_eur}. */
    Optional<Column> find(String name) {
        return remembered(loose, name, unseen -> close(name).or(() -> alike(name, PUNCTUATION)));
    }

    /** Finds the column of each name. Punctuation is passed over only for a column that no other name could stand for. */
    List<Optional<Column>> match(List<String> names) {
        return names.stream()
                .map(name -> close(name)
                        .or(() -> find(name)
                                .filter(column -> names.stream()
                                                .filter(other -> find(other)
                                                        .filter(column::equals)
                                                        .isPresent())
                                                .count()
                                        == 1)))
                .toList();
    }

    /** Returns the position of the name that is the wanted one, or failing that of the only one which is spelt like it. */
    static Optional<Integer> position(List<String> names, String wanted) {
        List<Integer> alike = IntStream.range(0, names.size())
                .filter(i -> isLike(names.get(i), wanted))
                .boxed()
                .toList();
        List<Integer> same = alike.stream()
                .filter(i -> names.get(i).strip().equalsIgnoreCase(wanted))
                .toList();
        return Stream.of(same, alike)
                .filter(found -> found.size() == 1)
                .map(found -> found.get(0))
                .findFirst();
    }

    static boolean isLike(String name, String other) {
        return letters(name).equals(letters(other));
    }

    private Optional<Column> close(String name) {
        return remembered(close, name, this::lookUp);
    }

    /** The rows of JSON Lines bring their names again and again, each time in another choice. */
    private static Optional<Column> remembered(
            Map<String, Optional<Column>> known, String name, Function<String, Optional<Column>> lookUp) {
        if (known.size() > MAX_REMEMBERED) {
            known.clear();
        }
        return known.computeIfAbsent(name, lookUp);
    }

    private Optional<Column> lookUp(String name) {
        String bare = name.strip();
        return Stream.of(renamed.get(bare), exact.get(bare), exact.get(bare.toLowerCase(Locale.ROOT)))
                .flatMap(Stream::ofNullable)
                .findFirst()
                .or(() -> alike(name, SPACING));
    }

    /** A field such as {@code _cn} or {@code __deleted} is not the column {@code cn} or {@code deleted}. */
    private Optional<Column> alike(String name, Pattern passedOver) {
        List<Column> found =
                byLetters.getOrDefault(passedOver.matcher(name).replaceAll("").toLowerCase(Locale.ROOT), List.of());
        return found.size() == 1 && !markers.contains(name.strip()) ? Optional.of(found.get(0)) : Optional.empty();
    }

    private static String letters(String name) {
        return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
