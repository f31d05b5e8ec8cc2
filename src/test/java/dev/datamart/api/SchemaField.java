package dev.datamart.api;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** One field of a CRD, at a path such as {@code spec.columns[].name}. */
record SchemaField(String path, JSONSchemaProps schema, boolean required) {

    /** Every field below the CRD's root: required ones first, and each followed by its own fields. */
    static List<SchemaField> of(CustomResourceDefinition crd) {
        return below("", Crds.schema(crd)).toList();
    }

    private static Stream<SchemaField> below(String prefix, JSONSchemaProps object) {
        return object.getProperties().entrySet().stream()
                .map(entry -> new SchemaField(
                        prefix + entry.getKey(),
                        entry.getValue(),
                        object.getRequired().contains(entry.getKey())))
                .sorted(Comparator.comparing((SchemaField field) -> !field.required)
                        .thenComparing(SchemaField::path))
                .flatMap(field -> Stream.concat(
                        Stream.of(field),
                        below(
                                field.path + (field.schema.getItems() == null ? "." : "[]."),
                                Crds.element(field.schema))));
    }

    boolean isIn(String part) {
        return path.startsWith(part + ".");
    }
}
