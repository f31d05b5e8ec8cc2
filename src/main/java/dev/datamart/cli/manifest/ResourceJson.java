package dev.datamart.cli.manifest;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.api.Api;
import dev.datamart.api.EntityResources;
import dev.datamart.api.validation.Choices;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.Column;
import dev.datamart.model.Design;
import dev.datamart.model.Entity;
import dev.datamart.model.Index;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Policy;
import dev.datamart.model.Shape;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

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
        putText(spec, "description", StringUtils.defaultIfEmpty(shape.description(), null));
        if (entity.policy().management() != Policy.DEFAULT.management()) {
            spec.put("management", Choices.label(entity.policy().management()));
        }
        spec.setAll(columns(shape));
        putNames(spec, "primaryKey", shape.primaryKey());
        if (!shape.distributedBy().equals(shape.primaryKey())) {
            putNames(spec, "distributedBy", shape.distributedBy());
        }
        putDesign(spec, shape.design());
        for (Index index : shape.indexes()) {
            ObjectNode node = spec.withArrayProperty("indexes").addObject().put("name", index.name());
            putNames(node, "columns", index.columns());
            if (index.unique()) {
                node.put("unique", true);
            }
        }
        putNames(spec, "datasources", entity.datasources());
        return manifest;
    }

    /** Returns a spec that has only the field {@code columns}. */
    public static ObjectNode columns(Shape shape) {
        ObjectNode spec = MAPPER.createObjectNode();
        shape.columns()
                .forEach(column -> putColumn(spec.withArrayProperty("columns").addObject(), column, shape));
        return spec;
    }

    /** The entity that the operator would make of {@link #manifest}, or {@link InvalidSpecException}. */
    public static Entity asDeclared(Entity entity) {
        return StrictBinding.bind(
                        manifest(entity),
                        EntityResources.typeOf(entity.kind()),
                        entity.id().namespace())
                .toEntity();
    }

    private static void putColumn(ObjectNode node, Column column, Shape shape) {
        node.put("name", Syntax.spell(column.name())).put("type", column.type().toString());
        column.nativeTypes()
                .forEach((dbms, type) -> node.withObjectProperty("nativeType").put(dbms.key(), type));
        if (!column.nullable() && !shape.isKey(column)) {
            node.put("nullable", false);
        }
        putText(node, "default", column.defaultValue());
        if (column.defaultFunction() != null) {
            node.put("defaultFunction", Choices.label(column.defaultFunction()));
        }
        putText(node, "min", column.rules().min());
        putText(node, "max", column.rules().max());
        column.rules()
                .values()
                .forEach(value -> node.withArrayProperty("values").add(value));
        putText(node, "description", StringUtils.defaultIfEmpty(column.description(), null));
        putNames(node, "renamedFrom", column.renamedFrom());
    }

    private static void putDesign(ObjectNode spec, Design design) {
        if (design.partitioning() != null) {
            spec.putObject("partitionBy")
                    .put("column", Syntax.spell(design.partitioning().column()))
                    .put("every", design.partitioning().every().label());
        }
        if (!design.orderBy().isEmpty()) {
            putNames(spec.withObjectProperty("clickhouse"), "orderBy", design.orderBy());
        }
        design.codecs()
                .forEach((name, codec) -> spec.withObjectProperty("clickhouse")
                        .withArrayProperty("codecs")
                        .addObject()
                        .put("column", Syntax.spell(name))
                        .put("codec", codec));
        if (design.storage() != null) {
            spec.putObject("greenplum")
                    .put("storage", design.storage().columnar() ? "column" : "row")
                    .put("compression", design.storage().compression())
                    .put("compressionLevel", design.storage().level());
        }
    }

    private static void putText(ObjectNode node, String field, @Nullable String text) {
        if (text != null) {
            node.put(field, text);
        }
    }

    private static void putNames(ObjectNode node, String field, List<String> names) {
        names.forEach(name -> node.withArrayProperty(field).add(Syntax.spell(name)));
    }
}
