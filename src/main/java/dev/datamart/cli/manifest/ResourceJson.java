package dev.datamart.cli.manifest;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.api.Api;
import dev.datamart.api.EntityResources;
import dev.datamart.api.mapping.DesignMapping;
import dev.datamart.api.mapping.ShapeJson;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.Entity;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Shape;
import java.util.List;

/** Writes an entity as the JSON of its manifest. */
public final class ResourceJson {
    public static final ObjectMapper MAPPER = new ObjectMapper();
    static final String API_VERSION = Api.GROUP + "/" + Api.VERSION;

    private ResourceJson() {}

    /** The manifest of an imported entity, without the fields that have their default. */
    public static ObjectNode manifest(Entity entity) {
        Shape shape = entity.shape();
        ObjectNode manifest = MAPPER.createObjectNode()
                .put("apiVersion", API_VERSION)
                .put("kind", entity.kind().label());
        manifest.putObject("metadata")
                .put("name", entity.id().name())
                .put("namespace", entity.id().namespace());
        ObjectNode spec = manifest.putObject("spec").put("schema", entity.schema());
        if (!Syntax.fromResourceName(entity.id().name()).equals(entity.table())) {
            spec.put("tableName", Syntax.spell(entity.table()));
        }
        putText(spec, "description", shape.description());
        spec.put("management", "Observe");
        ShapeJson.putColumns(spec, shape);
        putNames(spec, "primaryKey", shape.primaryKey());
        if (!shape.distributedBy().equals(shape.primaryKey())) {
            putNames(spec, "distributedBy", shape.distributedBy());
        }
        DesignMapping.put(spec, shape.design());
        ShapeJson.putIndexes(spec, shape);
        putNames(spec, "datasources", entity.datasources());
        return manifest;
    }

    /** The entity that the operator would make of {@link #manifest}, or {@link InvalidSpecException}. */
    public static Entity asDeclared(Entity entity) {
        return StrictBinding.bind(
                        manifest(entity),
                        EntityResources.typeOf(entity.kind()),
                        entity.id().namespace())
                .toEntity();
    }

    private static void putText(ObjectNode node, String field, String text) {
        if (!text.isEmpty()) {
            node.put(field, text);
        }
    }

    private static void putNames(ObjectNode node, String field, List<String> names) {
        names.forEach(name -> node.withArrayProperty(field).add(Syntax.spell(name)));
    }
}
