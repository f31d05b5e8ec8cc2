package dev.datamart.schema.reconcile;

import dev.datamart.data.RowVersion;
import dev.datamart.model.Digest;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds two versions that have the same values in some columns at the same time. It keeps only a hash of those values, and
 * reads a large table several times, each for its share of the hashes.
 */
record Overlaps(Shape shape, List<String> columns, boolean currentOnly) {
    private static final long PER_READING = 500_000;

    private record Span(long hash, long from, long to) {}

    /** The values of one of the two, given what streams at most so many versions. */
    Optional<List<@Nullable Datum>> find(long versions, Consumer<Consumer<RowVersion>> reading) {
        long shares = versions / PER_READING + 1;
        for (long i = 0; i < shares; i++) {
            long share = i;
            List<Span> spans = new ArrayList<>();
            reading.accept(version -> span(version)
                    .filter(span -> Math.floorMod(span.hash(), shares) == share)
                    .ifPresent(spans::add));
            spans.sort(Comparator.comparingLong(Span::hash).thenComparingLong(Span::from));
            for (int at = 1; at < spans.size(); at++) {
                Span later = spans.get(at);
                if (spans.get(at - 1).hash() == later.hash()
                        && spans.get(at - 1).to() >= later.from()) {
                    List<List<@Nullable Datum>> found = new ArrayList<>();
                    reading.accept(version -> span(version)
                            .filter(span -> found.isEmpty() && span.equals(later))
                            .ifPresent(any -> found.add(version.values())));
                    return found.stream().findFirst();
                }
            }
        }
        return Optional.empty();
    }

    /** Empty for a version that clashes with none, as one with a NULL does. */
    private Optional<Span> span(RowVersion version) {
        StringBuilder text = new StringBuilder();
        for (String name : columns) {
            Datum value = version.values().get(shape.columnNames().indexOf(name));
            if (value == null || (currentOnly && !version.isCurrent())) {
                return Optional.empty();
            }
            text.append(value.text(shape.column(name).orElseThrow().type())).append('\0');
        }
        return Optional.of(new Span(Digest.number(text.toString()), version.from(), version.to()));
    }
}
