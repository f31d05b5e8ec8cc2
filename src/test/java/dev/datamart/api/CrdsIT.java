package dev.datamart.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.api.status.DatasourceState;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.Handled;
import dev.datamart.api.status.HeldPlan;
import dev.datamart.api.status.PlanStep;
import dev.datamart.api.status.RetentionState;
import dev.datamart.api.status.SeenValues;
import dev.datamart.api.status.SourceState;
import dev.datamart.api.status.StatusCondition;
import dev.datamart.api.status.SyncState;
import dev.datamart.api.validation.Limits;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.type.LogicalType;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The committed CRDs on a real API server. Manifests are sent as written, without the Java types. */
@NeedsSandbox
class CrdsIT {
    private static final String NAMESPACE = "crds-" + UUID.randomUUID();
    private static KubernetesClient client;

    @BeforeAll
    static void installCrds() throws IOException {
        Config config = Config.fromKubeconfig(Sandbox.shared().kubeconfig().toFile());
        // Server-side apply answers a field of the wrong type with status 500, which the client would retry.
        config.setRequestRetryBackoffLimit(0);
        client = new KubernetesClientBuilder().withConfig(config).build();
        try (var files = Files.newDirectoryStream(Path.of("crds"), "*.yml")) {
            for (Path file : files) {
                var crd =
                        client.apiextensions().v1().customResourceDefinitions().load(file.toFile());
                crd.forceConflicts().serverSideApply();
                await().atMost(Duration.ofMinutes(1))
                        .ignoreExceptions()
                        .until(() -> crd.get().getStatus().getConditions().stream()
                                .anyMatch(condition -> condition.getType().equals("Established")
                                        && condition.getStatus().equals("True")));
            }
        }
        client.resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(NAMESPACE)
                        .endMetadata()
                        .build())
                .create();
    }

    /** No controller empties a deleted namespace here, and what stayed would reach other tests' operators. */
    @AfterAll
    static void deleteResources() {
        try (KubernetesClient closing = client) {
            closing.resources(Datasource.class).inNamespace(NAMESPACE).delete();
            EntityResources.TYPES.forEach(
                    type -> closing.resources(type).inNamespace(NAMESPACE).delete());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"entities.yaml", "datasources.yaml"})
    void examplesAreStoredExactlyAsWrittenAndUnobserved(String file) throws IOException {
        assertThat(Manifests.examples(file)).isNotEmpty().allSatisfy(manifest -> {
            JsonNode live = apply(manifest);
            assertThat(live.get("spec")).isEqualTo(manifest.get("spec"));
            assertThat(live.get("status")).isEqualTo(Manifests.fields("observedGeneration: -1"));
            assertThat(Manifests.map(live)).isNotNull();
        });
    }

    @BadSpecs
    void badSpecIsRejectedNamingTheFieldOrIsStoredReadably(
            String kind, String changes, String field, String problem, String rejectedAt) {
        ObjectNode manifest = fresh(Manifests.of(kind, changes));
        if (rejectedAt == null) {
            JsonNode live = apply(manifest);
            assertThatThrownBy(() -> Manifests.map(live))
                    .isInstanceOf(InvalidSpecException.class)
                    .hasMessageStartingWith(field + ": ");
        } else {
            assertRejected(() -> apply(manifest), (rejectedAt.equals("same") ? field : rejectedAt) + ": ");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"2147483648", "9223372036854775808", "1e30", "-1e30", "2.5", "'8'"})
    void numberThatJavaCannotHoldIsRejected(String number) {
        assertRejected(
                () -> apply(fresh(Manifests.of("PostgreSQL", "maxConnections: " + number))), "spec.maxConnections");
        assertRejected(
                () -> apply(fresh(Manifests.of(
                        "LogicalTable", "retention: [{datasource: adp, coolAfter: 1d, batchSize: " + number + "}]"))),
                "batchSize");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ProxyTable       | retention: [{datasource: adp, coolAfter: 1d}] | spec.retention
            LogicalTable     | keepDeleted: true                             | spec.keepDeleted
            SnapshotTable    | query: SELECT 1                               | spec.query
            MaterializedView | keepDeleted: true                             | spec.keepDeleted
            LogicalTable     | columns: [{name: id, type: INT, default: 10}] | default
            """)
    void fieldOfAnotherKindOrUnquotedDefaultIsRejected(String kind, String changes, String field) {
        assertRejected(() -> apply(fresh(Manifests.of(kind, changes))), field);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LogicalTable     | schema: a        | schema: b       | schema
            SnapshotTable    | tableName: a     | tableName: b    | tableName
            ProxyTable       | tableName: a     | tableName: null | tableName
            MaterializedView | tableName: null  | tableName: a    | tableName
            PostgreSQL       | type: PostgreSQL | type: Greenplum | type
            PostgreSQL       | database: a      | database: b     | database
            PostgreSQL       | alias: a         | alias: b        | alias
            PostgreSQL       | alias: a         | alias: null     | alias
            PostgreSQL       | alias: null      | alias: a        | alias
            Tarantool        | prefix: a        | prefix: b       | prefix
            Tarantool        | prefix: a        | prefix: null    | prefix
            Tarantool        | tarantool: {bucketCount: 9} | tarantool: null | tarantool.bucketCount
            Tarantool        | tarantool: null  | tarantool: {bucketCount: 9} | tarantool.bucketCount
            ClickHouse       | prefix: null     | prefix: a       | prefix
            """)
    void immutableFieldCannotBeChangedSetOrRemovedWhileOthersCan(
            String kind, String before, String after, String field) {
        String name =
                apply(fresh(Manifests.of(kind, before))).at("/metadata/name").asText();

        assertRejected(
                () -> apply(Manifests.named(name, Manifests.of(kind, after))), "spec." + field + ": ", "is immutable");
        JsonNode edited = apply(Manifests.named(name, Manifests.of(kind, before + ", access: {readers: [bi]}")));
        assertThat(edited.at("/metadata/generation").asInt()).isEqualTo(2);
    }

    @Test
    void nameThatGivesNoTableNameIsRejectedWhileTableNameCanStillBeSet() {
        assertRejected(
                () -> apply(Manifests.named("2026-sales", Manifests.of("LogicalTable", ""))), "spec.tableName: ");
        assertThat(Manifests.entity(
                                apply(Manifests.named("2026-sales", Manifests.of("LogicalTable", "tableName: sales"))))
                        .toEntity()
                        .table())
                .isEqualTo("sales");
    }

    @Test
    void widestTableFitsTheCostBudgetAndOneMoreColumnIsRejected() {
        JsonNode live = apply(fresh(Manifests.wide(Limits.COLUMNS)));

        assertThat(Manifests.entity(live).toEntity().shape().columns()).hasSize(1000);
        assertRejected(() -> apply(fresh(Manifests.wide(Limits.COLUMNS + 1))), "spec.columns: ", "at most 1000");
    }

    @Test
    void everySpellingOfATypeIsAccepted() {
        List<String> types = Stream.concat(
                        Arrays.stream(LogicalType.Kind.values())
                                .filter(kind -> kind != LogicalType.Kind.ARRAY)
                                .map(kind -> kind == LogicalType.Kind.DECIMAL ? "DECIMAL(5)" : kind.name()),
                        Stream.of(
                                "bool",
                                "int",
                                "Integer",
                                "int64",
                                "link",
                                "text",
                                "char(3)",
                                "varchar ( 9 )",
                                "Numeric(10, 2)",
                                "time(3)",
                                "timestamp(0)",
                                "timestamptz(6)",
                                "int2",
                                "Real",
                                "double precision",
                                "character varying(9)",
                                "bytea",
                                "jsonb",
                                "timestamp(3) with time zone",
                                "text[]",
                                "int array",
                                "Array(String)"))
                .toList();
        List<String> columns = IntStream.range(0, types.size())
                .mapToObj(i -> "{name: c%d, type: '%s'}".formatted(i, types.get(i)))
                .toList();

        JsonNode live = apply(fresh(Manifests.of("ProxyTable", "primaryKey: null, columns: " + columns)));

        assertThat(Manifests.entity(live).toEntity().shape().columns()).hasSameSizeAs(types);
    }

    @Test
    void statusComesBackAsItWasWritten() {
        String name = apply(fresh(Manifests.of("LogicalTable", "")))
                .at("/metadata/name")
                .asText();
        Resource<LogicalTable> table =
                client.resources(LogicalTable.class).inNamespace(NAMESPACE).withName(name);
        assertThat(table.get().getStatus()).isEqualTo(EntityStatus.EMPTY);
        EntityStatus status = new EntityStatus(
                1L,
                List.of(new StatusCondition("Ready", "False", "AwaitingApproval", "", "2026-01-31T00:00:00Z", 1L)),
                List.of(
                        new DatasourceState(
                                "adp",
                                false,
                                "held",
                                List.of("t_actual"),
                                Long.MAX_VALUE,
                                "2026-01-31T00:00:00Z",
                                4L,
                                5L,
                                6L,
                                null),
                        new DatasourceState("adg", true, null, List.of(), null, null, null, null, null, null)),
                new HeldPlan("abc", List.of(new PlanStep("adp", "DROP", List.of("DeletesData"))), 3, List.of("v")),
                new Handled("abc", "1", null, "adp", "2", "3", List.of(new SeenValues("a", "2", List.of("1")))),
                List.of(new RetentionState("adp", "2026-01-31T00:00:00Z", null, 1, 2, 3, 4, 5)),
                new SyncState(
                        "q",
                        List.of(new SourceState("t", List.of("a"), 1L)),
                        true,
                        "r",
                        false,
                        "b",
                        null,
                        1,
                        2,
                        0L,
                        3L));

        table.editStatus(live -> {
            live.setStatus(status);
            return live;
        });

        assertThat(table.get().getStatus()).isEqualTo(status);
    }

    private static ObjectNode fresh(ObjectNode manifest) {
        return Manifests.named("r-" + UUID.randomUUID(), manifest);
    }

    private static JsonNode apply(JsonNode manifest) {
        String kind = manifest.get("kind").asText();
        ResourceDefinitionContext type = new ResourceDefinitionContext.Builder()
                .withGroup(Api.GROUP)
                .withVersion(Api.VERSION)
                .withKind(kind)
                .withPlural(kind.toLowerCase(Locale.ROOT) + "s")
                .withNamespaced(true)
                .build();
        return Manifests.json(client.genericKubernetesResources(type)
                .inNamespace(NAMESPACE)
                .resource(Manifests.read(manifest, GenericKubernetesResource.class))
                .fieldManager("test")
                .serverSideApply());
    }

    private static void assertRejected(ThrowingCallable call, String... texts) {
        assertThatExceptionOfType(KubernetesClientException.class)
                .isThrownBy(call)
                .satisfies(e -> assertThat(e.getStatus().getMessage()).contains(texts));
    }
}
