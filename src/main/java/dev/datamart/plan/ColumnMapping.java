package dev.datamart.plan;

import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one shape into those of another. Columns match by name or former name, and the others get their default. */
public final class ColumnMapping {
    private final Shape target;
    private final List<Function<List<@Nullable Datum>, @Nullable Datum>> values = new ArrayList<>();
    private final Set<String> intact = new HashSet<>();
    private final Shape source;

    /** Throws {@link UnsupportedChangeException}. */
    public ColumnMapping(Shape source, Shape target) {
        this.source = source;
        this.target = target;
        target.columns()
                .forEach(column -> values.add(column.find(source::column)
                        .map(origin -> copying(origin, column))
                        .orElseGet(() -> constant(column))));
    }

    /** Whether two keys of the source always stay two. */
    public boolean keepsKeysApart() {
        return intact.containsAll(source.primaryKey());
    }

    /** Throws {@link IllegalArgumentException} for a value that does not fit. */
    public @Nullable Datum value(int position, List<@Nullable Datum> row) {
        return values.get(position).apply(row);
    }

    private Function<List<@Nullable Datum>, @Nullable Datum> copying(Column origin, Column column) {
        Conversion conversion = Conversion.between(origin.type(), column.type())
                .orElseThrow(() -> new UnsupportedChangeException(
                        "column " + column.name() + " cannot be copied from " + origin.type() + " to " + column.type()
                                + ": there is no safe cast",
                        "give it the source's type, or another name"));
        if (!conversion.rounds() && target.primaryKey().contains(column.name())) {
            intact.add(origin.name());
        }
        int position = source.columns().indexOf(origin);
        // A required column takes its default where the source has NULL.
        Datum otherwise = column.nullable() ? null : constant(column).apply(List.of());
        return row -> {
            Datum value = row.get(position);
            return value == null ? otherwise : conversion.apply(value);
        };
    }

    private static Function<List<@Nullable Datum>, @Nullable Datum> constant(Column column) {
        Datum value = column.defaultValue() == null ? null : Datum.parse(column.type(), column.defaultValue());
        return row -> value;
    }
}
