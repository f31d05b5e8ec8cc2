package dev.datamart.install;

import static dev.datamart.testing.RunningOperator.awaitSweeps;
import static dev.datamart.testing.RunningOperator.log;
import static dev.datamart.testing.RunningOperator.metric;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.api.Datasource;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Several installations in one cluster. */
@NeedsSandbox
class InstallationsIT extends OwnOperatorsTestBase {

    @Test
    void namespaceListIsServedWithRolesOnlyAndLoggedAsJson() throws IOException {
        try (Namespace first = new Namespace();
                Namespace second = new Namespace()) {
            for (Namespace each : List.of(namespace, first, second)) {
                each.datasources("adp");
                applyTable(each, "sales", "", "");
            }
            String pod = start(install(
                    "datamart",
                    "{jsonLogs: true, watch: {namespaces: [%s, %s]}}".formatted(first.name(), second.name())));

            first.awaitReason(first.table("sales"), Reason.CONVERGED);
            second.awaitReason(second.table("sales"), Reason.CONVERGED);
            awaitSweeps(pod, 2);
            assertUnseen("sales");
            assertThat(kubectl("", "get", "clusterrolebindings", "--output", "wide"))
                    .doesNotContain(namespace.name());
            assertThat(log(pod).lines().map(InstallTestBase::json))
                    .allMatch(line -> line.path("level").asText().equals("INFO"))
                    .anyMatch(line -> line.path("message").asText().contains("CREATE TABLE"));
        }
    }

    @Test
    void labelSelectorsSplitOneNamespace() throws IOException {
        String blue = start(install("datamart-blue", "watch: {labelSelector: team=blue}"));
        String green = start(install("datamart-green", "watch: {labelSelector: 'team in (green, lime)'}"));
        namespace.datasources("adp", "adp-cold");
        label(namespace.resource(Datasource.class, "adp"), "blue");
        applyTable(namespace, "nobodys", "", "");
        applyTable(namespace, "blues", "", "");
        applyTable(namespace, "greens", "", "");
        label(namespace.table("blues"), "blue");
        label(namespace.table("greens"), "green");

        namespace.awaitReason(namespace.table("blues"), Reason.CONVERGED);
        namespace.awaitReason(namespace.table("greens"), Reason.DATASOURCE_NOT_FOUND);
        label(namespace.resource(Datasource.class, "adp-cold"), "green");
        namespace.patch(namespace.table("greens"), "{\"spec\": {\"datasources\": [\"adp-cold\"]}}");
        namespace.awaitReason(namespace.table("greens"), Reason.CONVERGED);
        assertThat(log(blue)).contains("blues_actual").doesNotContain("greens");
        assertThat(log(green)).contains("greens_actual").doesNotContain("blues");
        assertUnseen("nobodys");

        // To an informer, a resource that no longer matches looks deleted.
        readyTable(namespace, "blues", "", "deletionPolicy: Delete");
        label(namespace.table("blues"), "nobody");
        Namespace.eventually().until(() -> metric(blue, "datamart_resources{") == 0);
        label(namespace.resource(Datasource.class, "adp"), "green");
        label(namespace.table("blues"), "green");
        namespace.awaitReason(namespace.table("blues"), Reason.CONFLICT);
        assertThat(PostgresFixture.of("adp").tables(namespace.name())).contains("blues_actual");
        namespace.annotate(namespace.table("blues"), Annotations.TAKE_OVER, "1");
        readyTable(namespace, "blues", "", "");
    }

    private void label(Resource<? extends HasMetadata> resource, String team) {
        namespace.patch(resource, "{\"metadata\": {\"labels\": {\"team\": \"" + team + "\"}}}");
    }

    private void assertUnseen(String table) {
        assertThat(namespace.table(table).require().getStatus().observedGeneration())
                .isEqualTo(-1);
    }
}
