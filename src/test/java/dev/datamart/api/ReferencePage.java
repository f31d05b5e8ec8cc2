package dev.datamart.api;

import dev.datamart.api.validation.Choices;
import dev.datamart.model.EntityKind;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import java.util.ArrayList;
import java.util.List;

/** Writes docs/reference/resources.md from the CRDs, so that it says what {@code kubectl explain} says. */
final class ReferencePage {
    private static final String INTRODUCTION = """
            # Resource reference

            <!-- Generated from dev.datamart.api by `%s`. -->

            Every kind is namespaced, has `apiVersion: %s/%s`, and is listed by `kubectl get %s`.
            References never leave the namespace. `kubectl explain logicaltable.spec` shows the same text as this page.

            ## Names, durations and limits

            - An identifier (schema, table, column, index, prefix) is an ASCII letter, then letters, digits or `_`.
              It is folded to lower case and always quoted, so `order` and `user` work.
            - A duration is a whole number with `ms`, `s`, `m`, `h`, `d`, `w` or `y` (365 days), or ISO-8601 without
              months, up to 1000 years. A retention age refuses `m`, which reads like months: write `PT15M` instead.
            - The Limit columns hold on every DBMS. A DBMS can allow less: PostgreSQL's names have at most 63 bytes,
              including the suffixes of physical tables.
            - What the API server can check is rejected by `kubectl apply`. The rest, such as a default that does
              not fit its type, makes the resource `Stalled` with reason `InvalidSpec`. Both name the field.
            """;

    private final StringBuilder page =
            new StringBuilder(INTRODUCTION.formatted(GeneratedFilesTest.COMMAND, Api.GROUP, Api.VERSION, Api.CATEGORY));

    private ReferencePage() {}

    static String of(List<CustomResourceDefinition> crds) {
        ReferencePage reference = new ReferencePage();
        List<CustomResourceDefinition> entities = new ArrayList<>();
        for (CustomResourceDefinition crd : crds) {
            String kind = crd.getSpec().getNames().getKind();
            if (Choices.find(EntityKind.class, kind).isPresent()) {
                entities.add(crd);
            } else {
                reference.kind(crd, "", rows(crd, "spec"));
                reference.section("### Status of a " + kind, "", rows(crd, "status"));
            }
        }
        reference.entities(entities);
        return reference.page.toString();
    }

    private void entities(List<CustomResourceDefinition> crds) {
        List<String> shared = new ArrayList<>(rows(crds.get(0), "spec"));
        crds.forEach(crd -> shared.retainAll(rows(crd, "spec")));
        section("## Fields of every table and view", "", shared);
        for (CustomResourceDefinition crd : crds) {
            kind(
                    crd,
                    " It has the [fields of every table and view](#fields-of-every-table-and-view), the"
                            + " [status of a table or view](#status-of-a-table-or-view), and these fields:",
                    rows(crd, "spec").stream()
                            .filter(row -> !shared.contains(row))
                            .toList());
        }
        section("## Status of a table or view", "", rows(crds.get(0), "status"));
    }

    private void kind(CustomResourceDefinition crd, String more, List<String> rows) {
        var names = crd.getSpec().getNames();
        section(
                "## " + names.getKind(),
                "%s\nShort name: `%s`.%s\n\n"
                        .formatted(Crds.schema(crd).getDescription(), String.join("`, `", names.getShortNames()), more),
                rows);
    }

    private void section(String heading, String text, List<String> rows) {
        page.append('\n').append(heading).append("\n\n").append(text);
        page.append("| Field | Type | Limit | Meaning |\n|---|---|---|---|\n");
        rows.forEach(page::append);
    }

    private static List<String> rows(CustomResourceDefinition crd, String part) {
        return SchemaField.of(crd).stream()
                .filter(field -> field.isIn(part))
                .map(field -> "| `%s` | %s%s | %s | %s |\n"
                        .formatted(
                                field.path().substring(part.length() + 1),
                                type(field.schema()),
                                field.required() ? ", required" : "",
                                limit(field.schema()),
                                field.schema()
                                        .getDescription()
                                        .replaceAll("[*|]|\\b_+|_+\\b", "\\\\$0")
                                        .replace("\\__", "\\_\\_")))
                .toList();
    }

    private static String type(JSONSchemaProps schema) {
        if (schema.getType() == null) {
            return schema.getXKubernetesIntOrString() == null ? "string, or list of them" : "string or integer";
        }
        return schema.getItems() == null
                ? schema.getType()
                : "list of " + type(Crds.element(schema)).replace(" or", "s or") + "s";
    }

    private static String limit(JSONSchemaProps schema) {
        if (schema.getMaxItems() != null) {
            return schema.getMaxItems() + " entries";
        }
        if (schema.getMaxLength() != null) {
            return schema.getMaxLength() + " characters";
        }
        return schema.getMaximum() == null
                ? ""
                : schema.getMinimum().longValue() + " to " + schema.getMaximum().longValue();
    }
}
