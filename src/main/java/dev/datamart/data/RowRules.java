package dev.datamart.data;

import dev.datamart.error.BadBatchException;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.JsonSpelling;
import dev.datamart.model.type.LogicalType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks loaded rows against their logical types and rules, for a DBMS whose own types let more through. */
public final class RowRules {
    private final Shape shape;
    private final List<Integer> keyPositions;

    public RowRules(Shape shape) {
        this.shape = shape;
        this.keyPositions =
                shape.primaryKey().stream().map(shape.columnNames()::indexOf).toList();
    }

    /** The row with canonical values, and with nothing but its key if it deletes. Throws {@link BadBatchException}. */
    public Row canonical(Row loaded) {
        List<@Nullable Datum> values = new ArrayList<>(loaded.values().size());
        for (int i = 0; i < shape.columns().size(); i++) {
            Column column = shape.columns().get(i);
            boolean ignored = loaded.deletes() && !keyPositions.contains(i);
            Datum value = ignored ? null : loaded.values().get(i);
            if (value == null && !ignored && !column.nullable()) {
                throw BadBatchException.missing(shape, key(loaded.values()), column.name());
            }
            values.add(value == null || value == Datum.Omitted.VALUE ? value : allowed(loaded, column, value));
        }
        return new Row(values, loaded.deletes());
    }

    /** As {@link #canonical(Row)}, and with JSON in the one spelling that every intake stores. */
    public Row respelled(Row loaded) {
        List<@Nullable Datum> values = new ArrayList<>(canonical(loaded).values());
        for (int i = 0; i < values.size(); i++) {
            Column column = shape.columns().get(i);
            Datum value = values.get(i);
            if (value != null && column.type().kind() == LogicalType.Kind.JSON) {
                try {
                    values.set(i, new Datum.Bytes(JsonSpelling.of(value.asBytes(), Extent.MAX_ROW_BYTES)));
                } catch (IllegalArgumentException e) {
                    throw BadBatchException.inColumn(shape, key(values), column.name(), e);
                }
            }
        }
        return new Row(values, loaded.deletes());
    }

    /** The column's declared default, as a row that has it is staged. */
    public static Optional<Datum> stagedDefault(Column column) {
        return Optional.ofNullable(column.defaultValue())
                .map(text -> Datum.parse(column.type(), text).canonical(column.type()))
                .map(value -> column.type().kind() == LogicalType.Kind.JSON
                        ? new Datum.Bytes(JsonSpelling.of(value.asBytes(), Extent.MAX_ROW_BYTES))
                        : value);
    }

    /**
     * A current row as a load of its values would be staged. Format 1 and others stored JSON as it was written. A row
     * that no load could give stays as it is, and so equals none.
     */
    public Row comparable(Row stored) {
        try {
            return respelled(stored);
        } catch (BadBatchException unloadable) {
            return stored;
        }
    }

    private Datum allowed(Row whole, Column column, Datum loaded) {
        List<@Nullable Datum> row = whole.values();
        Datum value = column.unpadded(canonical(row, column, loaded));
        try {
            if (!column.rules().isEmpty() && !whole.deletes()) {
                column.rules().require(column.type(), value.text(column.type()));
            }
            return value;
        } catch (IllegalArgumentException e) {
            throw BadBatchException.inColumn(shape, key(row), column.name(), e);
        }
    }

    /** One value of a row, whatever its column's rules, which closed versions need not keep. Throws {@link BadBatchException}. */
    public Datum canonical(List<@Nullable Datum> row, Column column, Datum value) {
        try {
            return value.canonical(column.type());
        } catch (IllegalArgumentException e) {
            throw BadBatchException.inColumn(shape, key(row), column.name(), e);
        }
    }

    /** The values of the key's columns for a message, in the key's order. */
    public List<@Nullable String> key(List<@Nullable Datum> values) {
        List<@Nullable String> key = new ArrayList<>();
        for (int position : keyPositions) {
            Datum value = values.get(position);
            key.add(
                    value == null
                            ? null
                            : value.shown(shape.columns().get(position).type()));
        }
        return key;
    }
}
