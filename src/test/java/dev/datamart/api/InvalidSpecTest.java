package dev.datamart.api;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.model.InvalidSpecException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The mapping alone refuses every bad spec, whether or not an API server would have. */
class InvalidSpecTest {
    @BadSpecs
    void badSpecIsRefusedWithItsFieldAndTheFix(String kind, String changes, String field, String problem) {
        assertRefused(Manifests.of(kind, changes), field, problem);
    }

    static Stream<Arguments> oversizedOrMalformed() {
        return Stream.of(
                Arguments.of("spec.columns", "at most 1000", Manifests.wide(1001)),
                Arguments.of(
                        "spec.tableName", "at most 128", Manifests.of("ProxyTable", "tableName: " + "a".repeat(129))),
                Arguments.of(
                        "spec.description",
                        "at most 4096",
                        Manifests.of("ProxyTable", "description: " + "a".repeat(4097))),
                Arguments.of(
                        "spec.query",
                        "at most 65536",
                        Manifests.of("MaterializedView", "query: " + "a".repeat(65_537))),
                Arguments.of("spec.columns[0]", "is required", Manifests.of("ProxyTable", "columns: [null]")),
                Arguments.of("spec.tableName", "set it", Manifests.named("2026-sales", Manifests.of("ProxyTable", ""))),
                Arguments.of("metadata.name", "lower-case", Manifests.named("Sales", Manifests.of("ProxyTable", ""))),
                Arguments.of("metadata.name", "is required", Manifests.named(null, Manifests.of("Tarantool", ""))));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource
    void oversizedOrMalformed(String field, String problem, JsonNode manifest) {
        assertRefused(manifest, field, problem);
    }

    private static void assertRefused(JsonNode manifest, String field, String problem) {
        assertThatExceptionOfType(InvalidSpecException.class)
                .isThrownBy(() -> Manifests.map(manifest))
                .withMessageStartingWith(field + ": ")
                .withMessageContaining(problem);
    }
}
