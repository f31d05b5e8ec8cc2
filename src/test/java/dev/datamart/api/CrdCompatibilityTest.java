package dev.datamart.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds crds/ to what every release has promised. See docs/testing.md. */
class CrdCompatibilityTest {
    private static final Path RELEASED = Path.of("src/test/resources/dev/datamart/api/released");
    private static final ObjectMapper YAML = new YAMLMapper();

    static List<Path> releasedCrds() throws IOException {
        try (Stream<Path> files = Files.walk(RELEASED)) {
            return files.filter(Files::isRegularFile)
                    .map(RELEASED::relativize)
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releasedCrds")
    void crdAcceptsAllThatItsReleaseDid(Path released) throws IOException {
        Path current = Path.of("crds").resolve(released.getFileName());
        assertThat(current).as("the successor of %s", released).exists();
        assertThat(CrdCompatibility.breaks(read(RELEASED.resolve(released)), read(current)))
                .as("changes since %s that break existing resources or clients", released)
                .isEmpty();
    }

    @ParameterizedTest(name = "{0} {1}: {2}")
    @CsvFileSource(resources = "crd-changes.csv", delimiter = '|', quoteCharacter = '`')
    void changeIsABreakOnlyIfItTakesSomethingAway(
            String object, String key, @Nullable String value, @Nullable String expected) throws IOException {
        JsonNode released = read(RELEASED.resolve("c5f2ab7/logicaltables.schema.datamart.dev-v1.yml"));
        JsonNode changed = released.deepCopy();
        ObjectNode target = (ObjectNode) changed.at(pointer(object));
        if (value == null) {
            target.remove(key);
        } else if (key.startsWith("+")) {
            target.withArrayProperty(key.substring(1)).add(YAML.readTree(value));
        } else if (key.equals("*")) {
            YAML.readerForUpdating(target).readValue(value);
        } else {
            target.set(key, YAML.readTree(value));
        }

        assertThat(changed).isNotEqualTo(released);
        List<String> breaks = CrdCompatibility.breaks(released, changed);
        if (expected == null) {
            assertThat(breaks).isEmpty();
        } else {
            assertThat(breaks).singleElement().asString().contains(expected);
        }
    }

    private static String pointer(String object) {
        return object.startsWith("/")
                ? object
                : "/spec/versions/0/schema/openAPIV3Schema"
                        + ("." + object).replace(".", "/properties/").replace("[]", "/items");
    }

    private static JsonNode read(Path file) throws IOException {
        return YAML.readTree(file.toFile());
    }
}
