package dev.datamart.engine.s3;

import dev.datamart.data.Cutoff;
import dev.datamart.data.RowVersion;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.plan.ColumnMapping;
import dev.datamart.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One cold table, as its manifest has it.
 *
 * @param generation grows with each change of its files, and starts the names of those that the next change adds
 * @param layouts each list of columns that it has had, the present one last. A file keeps the one that it was written with.
 */
record Archive(long generation, List<Shape> layouts, List<Segment> segments) {
    Archive {
        layouts = List.copyOf(layouts);
        segments = List.copyOf(segments);
    }

    static Archive empty(Shape layout) {
        return new Archive(0, List.of(layout), List.of());
    }

    Shape shape() {
        return layouts.get(layouts.size() - 1);
    }

    Archive reshaped(Shape layout) {
        return new Archive(
                generation, Stream.concat(layouts.stream(), Stream.of(layout)).toList(), segments);
    }

    List<Segment> overlapping(Cutoff cutoff) {
        return segments.stream().filter(segment -> segment.overlaps(cutoff)).toList();
    }

    /** Returns what takes the versions of a file through each later change of columns, as a database would have when it was made. */
    UnaryOperator<RowVersion> upgrade(Segment segment) {
        List<UnaryOperator<RowVersion>> steps = IntStream.range(segment.layout() + 1, layouts.size())
                .mapToObj(next -> mapping(layouts.get(next - 1), layouts.get(next)))
                .toList();
        return stored -> {
            RowVersion version = stored;
            for (UnaryOperator<RowVersion> step : steps) {
                version = step.apply(version);
            }
            return version;
        };
    }

    /** Returns what puts the values of one shape into the order of another. Throws unless both have the same columns. */
    static UnaryOperator<RowVersion> reordering(Shape from, Shape to) {
        if (!types(from).equals(types(to))) {
            throw TableState.changedMeanwhile();
        }
        if (from.columnNames().equals(to.columnNames())) {
            return version -> version;
        }
        return mapping(
                from,
                to.withColumns(to.columns().stream()
                        .map(column -> column.withNullable(true))
                        .toList()));
    }

    private static Map<String, LogicalType> types(Shape shape) {
        return shape.columns().stream().collect(Collectors.toMap(Column::name, Column::type));
    }

    private static UnaryOperator<RowVersion> mapping(Shape from, Shape to) {
        ColumnMapping columns = new ColumnMapping(from, to);
        return version -> {
            List<@Nullable Datum> values = new ArrayList<>(to.columns().size());
            for (int i = 0; i < to.columns().size(); i++) {
                values.add(columns.value(i, version.values()));
            }
            return new RowVersion(values, version.from(), version.to(), version.deleted());
        };
    }
}
