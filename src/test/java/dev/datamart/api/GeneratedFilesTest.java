package dev.datamart.api;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps crds/ and docs/reference/resources.md equal to what the Java types give. */
public class GeneratedFilesTest {
    public static final String COMMAND = "mvn test -Dtest=GeneratedFilesTest,CommandsPageTest -Dgenerate";

    private static final String HEADER = "# Generated from dev.datamart.api by `" + COMMAND + "`.\n";
    private static final Path DIRECTORY = Path.of("crds");
    private static final List<CustomResourceDefinition> CRDS = Crds.all();

    // Strings stay quoted, since YAML readers disagree on what a bare word means.
    private static final ObjectMapper YAML =
            YAMLMapper.builder().disable(YAMLGenerator.Feature.SPLIT_LINES).build();

    @Test
    void committedCrdsAreCurrent() throws IOException {
        List<Path> files = new ArrayList<>();
        StringBuilder kustomization = new StringBuilder(
                HEADER + "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n");
        for (CustomResourceDefinition crd : CRDS) {
            String name = crd.getMetadata().getName() + "-v1.yml";
            files.add(assertCurrent(DIRECTORY.resolve(name), HEADER + YAML.writeValueAsString(crd)));
            kustomization.append("  - ").append(name).append('\n');
        }
        kustomization.append("  - ../config/policy\n");
        files.add(assertCurrent(DIRECTORY.resolve("kustomization.yaml"), kustomization.toString()));
        try (Stream<Path> present = Files.list(DIRECTORY)) {
            assertThat(present).containsExactlyInAnyOrderElementsOf(files);
        }
    }

    @Test
    void committedReferenceIsCurrent() throws IOException {
        assertCurrent(Path.of("docs/reference/resources.md"), ReferencePage.of(CRDS));
    }

    /** Reads the page as a person would: a kind's section, and the sections that it links to. */
    @Test
    void referenceGivesEachKindExactlyTheFieldsOfItsCrd() {
        List<String> sections = List.of(ReferencePage.of(CRDS).split("\n#+ "));
        for (CustomResourceDefinition crd : CRDS) {
            String kind = crd.getSpec().getNames().getKind();
            String own = sections.stream()
                    .filter(section -> section.startsWith(kind + "\n"))
                    .findFirst()
                    .orElseThrow();
            List<String> documented = new ArrayList<>();
            for (String section : sections) {
                String title = section.lines().findFirst().orElseThrow();
                if (title.equals(kind)
                        || title.equals("Status of a " + kind)
                        || own.contains("[" + title.toLowerCase(Locale.ROOT) + "]")) {
                    List<String> fields = section.lines()
                            .filter(line -> line.startsWith("| `"))
                            .map(line -> (title.startsWith("Status") ? "status." : "spec.") + line.split("`", 3)[1])
                            .toList();
                    assertThat(fields).as(title).isNotEmpty();
                    documented.addAll(fields);
                }
            }
            assertThat(documented)
                    .as(kind)
                    .containsExactlyInAnyOrderElementsOf(SchemaField.of(crd).stream()
                            .filter(field -> field.isIn("spec") || field.isIn("status"))
                            .map(SchemaField::path)
                            .toList());
        }
    }

    @Test
    void everyKindAndFieldIsDescribed() {
        assertThat(CRDS)
                .allSatisfy(crd -> assertThat(Crds.schema(crd).getDescription()).isNotBlank());
        assertThat(fields())
                .allSatisfy(field -> assertThat(field.schema().getDescription())
                        .as(field.path())
                        .isNotBlank());
    }

    @Test
    void everySpecValueIsBoundedAndHasNoDefault() {
        assertThat(fields().filter(field -> field.isIn("spec"))).isNotEmpty().allSatisfy(field -> {
            assertThat(isBounded(field.schema())).as(field.path()).isTrue();
            assertThat(field.schema().getDefault()).as(field.path()).isNull();
        });
    }

    private static boolean isBounded(JSONSchemaProps schema) {
        return switch (requireNonNullElse(schema.getType(), "string")) {
            case "array" -> schema.getMaxItems() != null && isBounded(Crds.element(schema));
            case "string" -> schema.getMaxLength() != null || !schema.getEnum().isEmpty();
            case "integer", "number" -> schema.getMinimum() != null && schema.getMaximum() != null;
            default -> true;
        };
    }

    private static Stream<SchemaField> fields() {
        return CRDS.stream().flatMap(crd -> SchemaField.of(crd).stream());
    }

    public static Path assertCurrent(Path file, String expected) throws IOException {
        if (Boolean.getBoolean("generate")) {
            Files.writeString(file, expected);
        }
        assertThat(file)
                .as("%s is stale: run %s", file, COMMAND)
                .usingCharset(StandardCharsets.UTF_8)
                .hasContent(expected);
        return file;
    }
}
