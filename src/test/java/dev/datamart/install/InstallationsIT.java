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
import dev.datamart.testing.Release;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Releases with other values than the suite's, each run by real processes while the suite's own operator is stopped. */
@NeedsSandbox
class InstallationsIT extends InstallTestBase {
    private static final String PASSES = "datamart_reconcile_seconds_count";

    private final List<String> running = new ArrayList<>();

    @BeforeAll
    static void stopSharedOperator() {
        Namespace.client();
        Sandbox.shared().stop("operator");
    }

    @AfterAll
    static void startSharedOperator() {
        Sandbox.shared().start("operator");
    }

    @AfterEach
    void endPods() {
        running.forEach(Sandbox.shared()::kill);
    }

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

    @Test
    void onlyTheLeaderWorksAndTheOtherTakesOverWithoutAWord() throws IOException {
        Release release = install(
                "datamart",
                "{replicas: 2, leaderElection: true, watch: {namespaces: [%s]}}".formatted(namespace.name()));
        String leader = start(release);
        namespace.datasources("adp");
        readyTable(namespace, "sales", "", "");
        String standby = start(release);
        readyTable(namespace, "sales", "{name: second, type: TEXT}", "");
        awaitSweeps(leader, 2);
        assertThat(leaseHolder()).startsWith(leader);
        assertThat(metric(standby, PASSES)).isZero();
        assertThat(metric(standby, "datamart_sweep_seconds_count")).isZero();

        Sandbox.shared().kill(leader);
        awaitSweeps(standby, 3);
        assertThat(leaseHolder()).startsWith(standby);
        assertThat(metric(standby, PASSES)).isPositive();
        assertThat(log(standby)).as("the whole log of a healthy operator").isEmpty();

        readyTable(namespace, "sales", "{name: second, type: TEXT}, {name: third, type: TEXT}", "");
        assertThat(log(standby)).contains("third");
    }

    private Release install(String name, String values) {
        Release release = new Release(namespace.name(), name);
        release.install(Release.CHART, values, "--set", "crds.install=false");
        return release;
    }

    private String start(Release release) throws IOException {
        String pod = "operator-" + (running.size() + 1);
        Files.deleteIfExists(Sandbox.shared().stateDir().resolve(pod + ".log"));
        running.add(pod);
        Sandbox.shared().start(pod, release);
        return pod;
    }

    private void label(Resource<? extends HasMetadata> resource, String team) {
        namespace.patch(resource, "{\"metadata\": {\"labels\": {\"team\": \"" + team + "\"}}}");
    }

    private void assertUnseen(String table) {
        assertThat(namespace.table(table).require().getStatus().observedGeneration())
                .isEqualTo(-1);
    }

    private String leaseHolder() {
        return live("lease/datamart").at("/spec/holderIdentity").asText();
    }
}
