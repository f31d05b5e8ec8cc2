package dev.datamart.api.mapping;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.api.validation.Choices;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.Column;
import dev.datamart.model.Index;
import dev.datamart.model.Shape;
import org.jspecify.annotations.Nullable;

/** The inverse of {@link ShapeMapping}: columns and indexes as a manifest has them, without the fields at their default. */
public final class ShapeJson {
    private ShapeJson() {}

    public static void putColumns(ObjectNode spec, Shape shape) {
        for (Column column : shape.columns()) {
            ObjectNode node = spec.withArrayProperty("columns")
                    .addObject()
                    .put("name", Syntax.spell(column.name()))
                    .put("type", column.type().toString());
            column.nativeTypes()
                    .forEach((dbms, type) ->
                            node.withObjectProperty("nativeType").put(dbms.key(), type));
            if (!column.nullable() && !shape.primaryKey().contains(column.name())) {
                node.put("nullable", false);
            }
            put(node, "default", column.defaultValue());
            put(
                    node,
                    "defaultFunction",
                    column.defaultFunction() == null ? null : Choices.label(column.defaultFunction()));
            put(node, "min", column.rules().min());
            put(node, "max", column.rules().max());
            column.rules()
                    .values()
                    .forEach(value -> node.withArrayProperty("values").add(value));
            put(node, "description", column.description().isEmpty() ? null : column.description());
        }
    }

    public static void putIndexes(ObjectNode spec, Shape shape) {
        for (Index index : shape.indexes()) {
            ObjectNode node = spec.withArrayProperty("indexes").addObject().put("name", index.name());
            index.columns().stream().map(Syntax::spell).forEach(node.putArray("columns")::add);
            if (index.unique()) {
                node.put("unique", true);
            }
        }
    }

    private static void put(ObjectNode node, String field, @Nullable String text) {
        if (text != null) {
            node.put(field, text);
        }
    }
}
