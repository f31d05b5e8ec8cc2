package dev.datamart.testing;

import dev.datamart.data.Row;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import java.util.List;
import java.util.stream.IntStream;

/** A {@link Row} as tests write it, with its values as canonical text. */
public record TextRow(List<String> values, boolean deletes) {
    public Row typed(Shape shape) {
        return new Row(typed(shape, values), deletes);
    }

    public static List<Datum> typed(Shape shape, List<String> values) {
        return IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i) == null
                        ? null
                        : Datum.parse(shape.columns().get(i).type(), values.get(i)))
                .toList();
    }
}
