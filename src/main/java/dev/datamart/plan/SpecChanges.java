package dev.datamart.plan;

import static java.util.stream.Collectors.joining;

import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.Shape;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** What an edit changes in the table's own terms, a line each: {@code +} for what is new, {@code -} for what goes, {@code ~} for the rest. */
public final class SpecChanges {
    private SpecChanges() {}

    public static List<String> between(Shape before, List<String> datasourcesBefore, Entity entity) {
        Shape after = entity.shape();
        List<String> lines = new ArrayList<>();
        Set<String> kept = new HashSet<>();
        for (Column column : after.columns()) {
            Optional<Column> old = column.find(before::column);
            old.ifPresent(found -> kept.add(found.name()));
            if (old.isEmpty()) {
                lines.add("+ " + describe(column));
            } else if (!describe(old.get()).equals(describe(column))) {
                lines.add("~ " + describe(old.get()) + " -> " + describe(column));
            } else if (!old.get().description().equals(column.description())) {
                lines.add("~ the description of " + column.name());
            }
        }
        before.columnNames().stream().filter(name -> !kept.contains(name)).forEach(name -> lines.add("- " + name));
        List<String> was = parts(before, datasourcesBefore);
        List<String> is = parts(after, entity.datasources());
        is.stream().filter(part -> !was.contains(part)).forEach(part -> lines.add("+ " + part));
        was.stream().filter(part -> !is.contains(part)).forEach(part -> lines.add("- " + part));
        if (!before.description().equals(after.description())) {
            lines.add("~ the description");
        }
        return lines;
    }

    private static String describe(Column column) {
        return column.name() + " " + column.type()
                + column.nativeTypes().entrySet().stream()
                        .map(type -> " (" + type.getKey().key() + ": " + type.getValue() + ")")
                        .collect(joining())
                + (column.nullable() ? "" : " required")
                + (column.defaultValue() == null ? "" : " default '" + column.defaultValue() + "'")
                + (column.defaultFunction() == null
                        ? ""
                        : " default " + column.defaultFunction().name().toLowerCase(Locale.ROOT) + "()")
                + (column.rules().isEmpty() ? "" : ", " + column.rules().describe());
    }

    private static List<String> parts(Shape shape, List<String> datasources) {
        List<String> parts = new ArrayList<>();
        if (!shape.primaryKey().isEmpty()) {
            parts.add("key (" + String.join(", ", shape.primaryKey()) + ")");
        }
        if (!shape.distributedBy().equals(shape.primaryKey())) {
            parts.add("distributed by " + String.join(", ", shape.distributedBy()));
        }
        shape.indexes()
                .forEach(index -> parts.add((index.unique() ? "unique " : "") + "index " + index.name() + " ("
                        + String.join(", ", index.columns()) + ")"));
        parts.addAll(shape.design().phrases());
        datasources.forEach(name -> parts.add("datasource " + name));
        return parts;
    }
}
