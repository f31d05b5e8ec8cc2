package dev.datamart.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.datamart.api.Api;
import dev.datamart.api.Datasource;
import dev.datamart.api.EntityResource;
import dev.datamart.api.EntityResources;
import dev.datamart.api.LogicalTable;
import dev.datamart.api.WriteOperation;
import dev.datamart.api.status.ResourceStatus;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/** A test's own namespace on the real API server, served by the real operator. Its name is also the test's schema. */
public final class Namespace implements AutoCloseable {
    private static KubernetesClient admin;

    private final String name = Spec.newSchema();

    public Namespace() {
        this(true);
    }

    private Namespace(boolean served) {
        if (served && !Sandbox.OUTSIDE) {
            Sandbox.shared().server("operator");
        }
        create();
    }

    /** For a benchmark, which starts an operator of its own. */
    public static Namespace unserved() {
        return new Namespace(false);
    }

    /** Also makes it again in a cluster that has replaced the first. */
    public void create() {
        client().resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .endMetadata()
                        .build())
                .create();
    }

    /** The administrator's client. The first call starts the API server. */
    public static synchronized KubernetesClient client() {
        if (admin == null) {
            Audit.skipEarlierRequests();
            admin = new KubernetesClientBuilder()
                    .withConfig(
                            Config.fromKubeconfig(Sandbox.shared().kubeconfig().toFile()))
                    .build();
        }
        return admin;
    }

    /** Long enough for any retry on a busy machine. It bounds a hang, and says nothing of speed. */
    public static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(90)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(100));
    }

    public String name() {
        return name;
    }

    /** Applies YAML documents, with {@code $S} standing for the schema and without need of an apiVersion. */
    public List<HasMetadata> apply(String yaml) {
        List<HasMetadata> applied = new ArrayList<>();
        for (String document : yaml.replace("$S", name).split("(?m)^---$")) {
            String whole = document.contains("apiVersion:")
                    ? document
                    : "apiVersion: " + Api.GROUP + "/" + Api.VERSION + "\n" + document;
            GenericKubernetesResource resource =
                    client().getKubernetesSerialization().unmarshal(whole, GenericKubernetesResource.class);
            applied.add(client().resource(resource)
                    .inNamespace(name)
                    .forceConflicts()
                    .serverSideApply());
        }
        return applied;
    }

    /** Declares a server of the sandbox, with a Secret of the same name. */
    public void datasource(String datasource, Server server) {
        secret(datasource, Map.of("username", server.username(), "password", server.password()));
        datasourceWithoutSecret(datasource, server);
    }

    public void datasources(String... servers) {
        Arrays.stream(servers)
                .forEach(server -> datasource(server, Sandbox.shared().server(server)));
    }

    public void datasourceWithoutSecret(String datasource, Server server) {
        apply("""
                kind: Datasource
                metadata: {name: %1$s}
                spec:
                  type: %2$s
                  endpoints: ["%3$s"]
                  credentials: {secretName: %1$s}
                  tls: {mode: Disable}
                """.formatted(datasource, server.type(), String.join("\", \"", server.endpoints()))
                + (server.extras().containsKey("database") ? "  database: " + server.extra("database") + "\n" : "")
                + (server.extras().containsKey("bucket") ? "  s3: {bucket: " + server.extra("bucket") + "}\n" : "")
                + (server.extras().containsKey("cluster")
                        ? "  clickhouse: {cluster: " + server.extra("cluster") + ", replicated: "
                                + server.extras().getOrDefault("replicated", "false") + "}\n"
                        : ""));
    }

    public void secret(String secret, Map<String, String> values) {
        client().resource(new SecretBuilder()
                        .withNewMetadata()
                        .withNamespace(name)
                        .withName(secret)
                        .endMetadata()
                        .withStringData(values)
                        .build())
                .createOr(existing -> existing.update());
    }

    public <R extends HasMetadata> Resource<R> resource(Class<R> type, String resource) {
        return client().resources(type).inNamespace(name).withName(resource);
    }

    public Resource<LogicalTable> table(String table) {
        return resource(LogicalTable.class, table);
    }

    /** Merges a patch written in YAML. */
    public void patch(Resource<? extends HasMetadata> resource, String yaml) {
        resource.patch(PatchContext.of(PatchType.JSON_MERGE), yaml);
    }

    public void annotate(Resource<? extends HasMetadata> resource, String annotation, @Nullable String value) {
        patch(
                resource,
                "{\"metadata\": {\"annotations\": {\"%s\": %s}}}"
                        .formatted(annotation, value == null ? "null" : "\"" + value + "\""));
    }

    /** Waits until the status is about the latest spec and has this reason, and returns its message. */
    public String awaitReason(Resource<? extends CustomResource<?, ? extends ResourceStatus>> resource, Reason reason) {
        return awaitCondition(resource, "Ready", reason.label(), "");
    }

    public String awaitCondition(
            Resource<? extends CustomResource<?, ? extends ResourceStatus>> resource,
            String type,
            String reason,
            String words) {
        AtomicReference<String> message = new AtomicReference<>();
        eventually().untilAsserted(() -> {
            var now = resource.require();
            assertThat(now.getStatus().observedGeneration())
                    .as("observed generation")
                    .isEqualTo(now.getMetadata().getGeneration());
            assertThat(now.getStatus().conditions()).anySatisfy(condition -> {
                assertThat(condition.type() + " " + condition.reason()).isEqualTo(type + " " + reason);
                assertThat(condition.message()).contains(words);
                message.set(condition.message());
            });
        });
        return message.get();
    }

    public void awaitGone(Resource<? extends HasMetadata> resource) {
        eventually().untilAsserted(() -> assertThat(resource.get()).isNull());
    }

    /** Opens a WriteOperation on a LogicalTable. */
    public Resource<WriteOperation> open(String operation, String table) {
        apply("kind: WriteOperation\nmetadata: {name: %s}\nspec: {table: {kind: LogicalTable, name: %s}}"
                .formatted(operation, table));
        Resource<WriteOperation> write = resource(WriteOperation.class, operation);
        awaitCondition(write, "Open", "Open", "");
        return write;
    }

    /** Loads SQL values into a table whose first datasource is adp, and asks for the commit. */
    public Resource<WriteOperation> write(String operation, String table, String values) {
        Resource<WriteOperation> write = open(operation, table);
        PostgresFixture.of("adp")
                .sql(
                        name,
                        "INSERT INTO " + write.require().getStatus().staging().table() + " VALUES " + values);
        patch(write, "{\"spec\": {\"state\": \"Commit\"}}");
        return write;
    }

    /** Returns the cn. */
    public long awaitCommitted(Resource<WriteOperation> write) {
        awaitCondition(write, "Finished", "Committed", "");
        return write.require().getStatus().cn();
    }

    /** Each as {@code Reason: message}. */
    public List<String> events() {
        return client().resources(Event.class).inNamespace(name).list().getItems().stream()
                .map(event -> event.getReason() + ": " + event.getMessage())
                .toList();
    }

    /**
     * Leaves the operator nothing of this test to work on. No controller manager runs, so deleting the namespace would
     * not. Fails if the API server has denied the operator a request.
     */
    @Override
    public void close() {
        for (Class<? extends EntityResource<?>> type : EntityResources.TYPES) {
            client().resources(type).inNamespace(name).delete();
        }
        client().resources(WriteOperation.class).inNamespace(name).delete();
        client().resources(Datasource.class).inNamespace(name).delete();
        assertThat(Audit.newDenials())
                .as("requests that helm/rules.yaml does not allow")
                .isEmpty();
    }
}
