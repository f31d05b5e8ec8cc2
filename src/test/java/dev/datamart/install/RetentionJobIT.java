package dev.datamart.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.s3.Lake;
import dev.datamart.testing.DuckDb;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsPods;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Release;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Retention with {@code retentionJobs.enabled}. Under {@code -Pkind} the pods are real. */
class RetentionJobIT extends OwnOperatorsTestBase {
    private static final String TABLE = "sales.with-a-name-that-is-far-too-long-for-the-name-of-any-kubernetes-job";

    private static final String PASSWORD = "пароль-é-🔑";

    private final String schema = namespace.name();
    private final PostgresFixture cold = PostgresFixture.of("adp-cold");
    private final List<Process> pods = new ArrayList<>();
    private Release release;
    private String operator;

    private void tableWithHistory(String patience) throws IOException {
        if (!Sandbox.OUTSIDE) {
            release = install(
                    "datamart",
                    "{retentionJobs: {enabled: true, minRows: 1, patience: %s}, watch: {namespaces: [%s]}}"
                            .formatted(patience, schema));
            operator = start(release);
            kubectl("", "create", "serviceaccount", "default", "--namespace", schema);
        }
        kubectl("", "label", "namespace", schema, "pod-security.kubernetes.io/enforce=restricted");
        namespace.datasources("adp");
        cold.sql(schema, "CREATE ROLE $S LOGIN SUPERUSER PASSWORD '" + PASSWORD + "'");
        namespace.secret("adp-cold", Map.of("username", schema, "password", PASSWORD));
        namespace.datasourceWithoutSecret("adp-cold", Sandbox.shared().server("adp-cold"));
        readyTable(
                namespace,
                TABLE,
                "",
                "tableName: sales, retention: [{datasource: adp, coolAfter: 1d, coolTo: adp-cold, batchSize: 10, schedule: '0 0 1 1 *'}]");
        awaitRetention("Completed", "0 versions cooled");
        assertThat(jobs()).as("Jobs while there is nothing to move").isEmpty();
        history("sales", 100);
    }

    @AfterEach
    void endJobs() {
        pods.forEach(Process::destroyForcibly);
    }

    @Test
    void runIsARestrictedJobThatOnlyTheOperatorReportsOn() throws IOException, SQLException {
        tableWithHistory("5m");
        List<String> versions = adp.lines(schema, "TABLE $S.sales_actual");
        Job job;
        // A real pod could otherwise be done, and its Job gone, before it is seen.
        try (Connection unused = cold.begin(schema, "LOCK $S.sales_history_adp IN SHARE MODE")) {
            namespace.annotate(namespace.table(TABLE), Annotations.RUN_RETENTION, "1");
            job = awaitJob(null);
        }

        PodSpec pod = job.getSpec().getTemplate().getSpec();
        assertThat(job.getMetadata().getName()).hasSize(63);
        assertThat(job.hasOwnerReferenceFor(namespace.table(TABLE).require())).isTrue();
        assertThat(pod.getAutomountServiceAccountToken()).isFalse();
        assertThat(pod.getServiceAccountName()).isNull();
        assertThat(pod.getImagePullSecrets()).isEmpty();
        assertThat(pod.getContainers().get(0).getResources().getLimits()).containsOnlyKeys("cpu", "memory");
        assertThat(job.toString()).doesNotContain(adp.settings().login().password(), PASSWORD);
        assertThat(Namespace.client()
                        .resource(new PodBuilder()
                                .withNewMetadata()
                                .withNamespace(schema)
                                .withName("admitted")
                                .endMetadata()
                                .withSpec(pod)
                                .build())
                        .dryRun()
                        .create())
                .isNotNull();
        if (!Sandbox.OUTSIDE) {
            // The Job outlives the operator that started it.
            Sandbox.shared().stop(operator);
            assertThat(Kubelet.log(run(job)))
                    .isEqualToIgnoringNewLines("LogicalTable " + schema + "/" + TABLE + ": 100 versions are done");
            start(release);
        }

        awaitRetention("Completed", "100 versions cooled");
        assertThat(cold.lines(schema, "TABLE $S.sales_history_adp")).containsExactlyInAnyOrderElementsOf(versions);
        assertThat(count(adp, "$S.sales_actual")).isZero();
        assertThat(jobs()).isEmpty();
    }

    @Test
    @NeedsSandbox
    void jobCoolsToS3() throws IOException {
        tableWithHistory("5m");
        namespace.datasources("lake");

        namespace.patch(
                namespace.table(TABLE),
                "{\"spec\": {\"retention\": [{\"datasource\": \"adp\", \"coolAfter\": \"1d\", \"coolTo\": \"lake\"}]}}");

        assertThat(Kubelet.log(run(awaitJob(null)))).endsWith("100 versions are done\n");
        awaitRetention("Completed", "100 versions cooled");
        assertThat(Lake.shared().read(schema, "sales_history_adp", glob -> DuckDb.query("FROM '" + glob + "'")))
                .hasSize(100);
    }

    @Test
    @NeedsSandbox
    void jobThatIsDeletedNeverStartsOrFailsIsShownAndTriedAgain() throws IOException {
        tableWithHistory("10s");
        namespace.annotate(namespace.table(TABLE), Annotations.RUN_RETENTION, "1");
        Job deleted = awaitJob(null);
        Namespace.client().resource(deleted).delete();
        awaitRetention("Failed", "was deleted");

        Job unstarted = awaitJob(deleted);
        awaitRetention("Failed", "did not start within 10 s");

        Job failed = awaitJob(unstarted);
        Kubelet.reportFailed(failed);
        awaitRetention("Failed", "see its pod");
        awaitJob(failed);
    }

    /** Its patience is long, since on a busy machine a pod takes more than a few seconds to start. */
    @Test
    @NeedsSandbox
    void jobThatFailsHalfwaySaysWhyAndTheNextFinishes() throws IOException {
        tableWithHistory("5m");
        cold.sql(schema, "ALTER TABLE $S.sales_history_adp ADD CONSTRAINT half CHECK (id <= 50)");
        namespace.annotate(namespace.table(TABLE), Annotations.RUN_RETENTION, "1");
        Job failing = awaitJob(null);
        assertThat(run(failing).onExit().join().exitValue()).isEqualTo(1);
        Kubelet.reportFailed(failing);
        awaitRetention("Failed", "violates check constraint");
        assertThat(List.of(count(adp, "$S.sales_actual"), count(cold, "$S.sales_history_adp")))
                .containsExactly(50, 50);

        cold.sql(schema, "ALTER TABLE $S.sales_history_adp DROP CONSTRAINT half");
        Namespace.client().resource(failing).delete();
        assertThat(run(awaitJob(failing)).onExit().join().exitValue()).isZero();
        awaitRetention("Completed", "100 versions cooled");
        assertThat(count(cold, "$S.sales_history_adp")).isEqualTo(100);
    }

    @Test
    @NeedsPods
    void jobThatIsEvictedInTheMiddleOfABatchLosesNoVersion() throws IOException, SQLException {
        tableWithHistory("5m");
        List<String> versions = adp.lines(schema, "TABLE $S.sales_actual");
        try (Connection unused = adp.begin(schema, "SELECT FROM $S.sales_actual WHERE id = 51 FOR UPDATE")) {
            namespace.annotate(namespace.table(TABLE), Annotations.RUN_RETENTION, "1");
            Namespace.eventually().until(() -> count(cold, "$S.sales_history_adp") >= 50);

            assertThat(Namespace.client().pods().inNamespace(schema).resources())
                    .singleElement()
                    .matches(PodResource::evict);

            awaitRetention("Failed", "");
            assertThat(count(adp, "$S.sales_actual")).isEqualTo(50);
        }
        Namespace.client().resource(awaitJob(null)).delete();

        awaitRetention("Completed", "versions cooled");
        assertThat(cold.lines(schema, "TABLE $S.sales_history_adp")).containsExactlyInAnyOrderElementsOf(versions);
        assertThat(count(adp, "$S.sales_actual")).isZero();
    }

    private Process run(Job job) throws IOException {
        pods.add(Kubelet.start(job));
        return pods.get(pods.size() - 1);
    }

    private void awaitRetention(String reason, String words) {
        namespace.awaitCondition(namespace.table(TABLE), "Retention", reason, words);
    }

    private Job awaitJob(@Nullable Job former) {
        return Namespace.eventually()
                .until(
                        this::jobs,
                        jobs -> jobs.size() == 1
                                && (former == null
                                        || !former.getMetadata()
                                                .getUid()
                                                .equals(jobs.get(0)
                                                        .getMetadata()
                                                        .getUid())))
                .get(0);
    }

    private List<Job> jobs() {
        return Namespace.client()
                .resources(Job.class)
                .inNamespace(schema)
                .list()
                .getItems();
    }
}
