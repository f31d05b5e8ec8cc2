package dev.datamart.schema.importer;

import dev.datamart.model.Access;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Shape;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * What kind of tables an import is to declare, and where.
 *
 * @param asDeclared gives the entity that a manifest for one would declare
 */
public record NewTables(
        EntityKind kind, String namespace, String schema, List<String> datasources, UnaryOperator<Entity> asDeclared) {
    /** Throws {@link dev.datamart.model.InvalidSpecException} for what no manifest can say. */
    public Entity declare(String name, Shape shape) {
        return asDeclared.apply(new Entity(
                new EntityId(kind, namespace, name.replace('_', '-')),
                schema,
                name.replaceAll("[-.]", "_"),
                shape,
                datasources,
                Access.NONE,
                Policy.DEFAULT,
                List.of(),
                false,
                null,
                List.of()));
    }
}
