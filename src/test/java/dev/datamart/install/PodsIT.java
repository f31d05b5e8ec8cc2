package dev.datamart.install;

import static dev.datamart.testing.Namespace.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsPods;
import dev.datamart.testing.Release;
import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.dsl.LogWatch;
import io.fabric8.kubernetes.client.dsl.PodResource;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The life of the suite's own release as real pods, with two replicas and a lease. It is put back afterwards. */
@NeedsPods
class PodsIT extends OwnOperatorsTestBase {
    private static final Release RELEASE = Release.SHARED;
    private static final String TWO_REPLICAS = "replicas: 2\nleaderElection: true\n";
    private static final String JOB_FOR_EACH_RUN = "retentionJobs: {minRows: 1}\n";
    private static final String REPLICATED = TWO_REPLICAS + JOB_FOR_EACH_RUN;
    private static final String HELD = "test.datamart.dev/held";
    private static final int BATCH = 100;

    private static String tag;

    private final String schema = namespace.name();

    @BeforeAll
    static void replicate() {
        tag = tagOf(RELEASE.pods().get(0));
        reinstall(Release.CHART, tag, REPLICATED);
    }

    @AfterAll
    static void restore() {
        reinstall(Release.CHART, tag, JOB_FOR_EACH_RUN);
    }

    @Test
    @EnabledIfSystemProperty(named = "release", matches = ".+")
    void upgradeFromTheReleaseLosesNoRowOfTheLoadsUnderWay() {
        String commit = System.getProperty("release");
        reinstall(Sandbox.shared().built(commit).resolve("helm"), commit, TWO_REPLICAS);
        namespace.datasources("adp", "adqm", "adg");
        List<String> tables = List.of("east", "west");
        for (String table : tables) {
            namespace.apply("""
                    kind: LogicalTable
                    metadata: {name: %s}
                    spec: {schema: $S, datasources: [adp, adqm, adg], primaryKey: [id], columns: [{name: id, type: BIGINT}]}
                    """.formatted(table));
            namespace.awaitReason(namespace.table(table), Reason.CONVERGED);
            load(table, 0);
        }
        AtomicBoolean upgraded = new AtomicBoolean();
        List<CompletableFuture<Integer>> loaded = tables.stream()
                .map(table -> CompletableFuture.supplyAsync(
                        () -> loadUntil(upgraded, table), work -> new Thread(work).start()))
                .toList();

        try {
            upgrade(Release.CHART, tag, REPLICATED);
        } finally {
            upgraded.set(true);
        }

        for (int i = 0; i < tables.size(); i++) {
            String rows = String.valueOf(loaded.get(i).join() * BATCH);
            String table = tables.get(i);
            assertThat(adp.lines(schema, "SELECT count(*) FROM $S." + table + "_actual"))
                    .containsExactly(rows);
            assertThat(ClickHouseFixture.shared().sql(0, schema, "SELECT count() FROM $S." + table))
                    .containsExactly(List.of(rows));
            assertThat(TarantoolFixture.SHARED.lua(
                            "return {tostring(box.space[...]:len())}", schema + "__" + table + "_actual"))
                    .containsExactly(rows);
        }
        assertNoRestarts();
    }

    /** Returns the number of batches in the table, of which the last was begun after the signal. */
    private int loadUntil(AtomicBoolean signal, String table) {
        int batches = 1;
        while (!signal.get()) {
            load(table, batches++);
        }
        load(table, batches);
        return batches + 1;
    }

    private void load(String table, int batch) {
        String rows = IntStream.range(batch * BATCH, (batch + 1) * BATCH)
                .mapToObj(id -> "(" + id + ")")
                .collect(joining(", "));
        namespace.awaitCommitted(namespace.write(table + "-" + batch, table, rows));
    }

    @Test
    void standbyFollowsTheJobOfALeaderWhosePodIsDeleted() throws SQLException {
        PostgresFixture cold = PostgresFixture.of("adp-cold");
        namespace.datasources("adp", "adp-cold");
        readyTable(
                namespace,
                "sales",
                "",
                "retention: [{datasource: adp, coolAfter: 1d, coolTo: adp-cold, batchSize: 10, schedule: '0 0 1 1 *'}]");
        namespace.awaitCondition(namespace.table("sales"), "Retention", "Completed", "");
        history("sales", 100);
        List<String> versions = adp.lines(schema, "TABLE $S.sales_actual");
        PodResource leader = leader();

        try (Connection unused = adp.begin(schema, "SELECT FROM $S.sales_actual WHERE id = 51 FOR UPDATE")) {
            namespace.annotate(namespace.table("sales"), Annotations.RUN_RETENTION, "1");
            eventually().until(() -> count(cold, "$S.sales_history_adp") >= 50);
            List<String> jobs = jobUids();

            assertEndsQuietly(leader, leader::delete);

            readyTable(namespace, "later", "", "");
            assertThat(jobUids()).hasSize(1).isEqualTo(jobs);
        }

        namespace.awaitCondition(namespace.table("sales"), "Retention", "Completed", "100 versions cooled");
        assertThat(cold.lines(schema, "TABLE $S.sales_history_adp")).containsExactlyInAnyOrderElementsOf(versions);
        assertNoRestarts();
    }

    @Test
    void deletedNamespaceGoesAndTheLogNamesEachTableThatIsLeft() {
        namespace.datasources("adp");
        List<String> tables = List.of("a", "b", "c", "d", "e");
        tables.forEach(table -> readyTable(namespace, table, "", "deletionPolicy: Delete"));
        namespace.open("unfinished", "a");

        Namespace.client().namespaces().withName(schema).delete();

        namespace.awaitGone(Namespace.client().namespaces().withName(schema));
        // Whether a table is dropped depends on the order in which Kubernetes deletes the kinds.
        List<String> left = adp.tables(schema);
        String log = RunningOperator.log();
        for (String table : tables) {
            assertThat(log.contains(schema + "/" + table + " goes with its namespace"))
                    .as("%s is reported, with these left: %s", table, left)
                    .isEqualTo(left.contains(table + "_actual"));
        }
    }

    @Test
    void uninstallIsQuietAndANewInstallCarriesOn() {
        namespace.datasources("adp");
        readyTable(namespace, "sales", "", "deletionPolicy: Delete");
        load("sales", 0);

        try {
            assertEndsQuietly(leader(), RELEASE::uninstall);
            eventually().until(RELEASE::pods, List::isEmpty);
        } finally {
            upgrade(Release.CHART, tag, REPLICATED);
        }

        readyTable(namespace, "sales", "{name: more, type: TEXT}", "deletionPolicy: Delete");
        assertThat(count(adp, "$S.sales WHERE more IS NULL")).isEqualTo(BATCH);
    }

    /** A finalizer keeps the pod's status until it has been read. */
    private static void assertEndsQuietly(PodResource pod, Runnable end) {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        finalizers(pod, "[\"" + HELD + "\"]");
        try (LogWatch watch = pod.tailingLines(0).watchLog(log)) {
            end.run();
            eventually().until(() -> container(pod.require()).getState().getTerminated() != null);
            eventually().until(() -> watch.onClose().toCompletableFuture().isDone());
            assertThat(container(pod.require()).getState().getTerminated().getExitCode())
                    .isZero();
            assertThat(log.toString(UTF_8)).doesNotContain("ERROR", "\tat ");
        } finally {
            finalizers(pod, "null");
        }
    }

    private static void finalizers(PodResource pod, String json) {
        kubectl(
                "",
                "patch",
                "pod",
                pod.require().getMetadata().getName(),
                "--namespace=" + RELEASE.namespace(),
                "--patch={\"metadata\": {\"finalizers\": " + json + "}}",
                "--type=merge");
    }

    private static void reinstall(Path chart, String image, String values) {
        RELEASE.uninstall();
        eventually().until(RELEASE::pods, List::isEmpty);
        upgrade(chart, image, values);
    }

    /** Returns when no pod of another image is left. */
    private static void upgrade(Path chart, String image, String values) {
        RELEASE.install(chart, values, "--wait", "--set-string=image.tag=" + image, "--set=retentionJobs.enabled=true");
        eventually().until(() -> RELEASE.pods().stream().map(PodsIT::tagOf).allMatch(image::equals));
    }

    private static PodResource leader() {
        String holder = Namespace.client()
                .leases()
                .inNamespace(RELEASE.namespace())
                .withName(RELEASE.name())
                .require()
                .getSpec()
                .getHolderIdentity();
        return Namespace.client().pods().inNamespace(RELEASE.namespace()).withName(holder.split("_")[0]);
    }

    private static void assertNoRestarts() {
        assertThat(RELEASE.pods().stream().flatMap(pod -> pod.getStatus().getContainerStatuses().stream()))
                .isNotEmpty()
                .allMatch(container -> container.getRestartCount() == 0);
    }

    private static ContainerStatus container(Pod pod) {
        return pod.getStatus().getContainerStatuses().get(0);
    }

    private static String tagOf(Pod pod) {
        String image = pod.getSpec().getContainers().get(0).getImage();
        return image.substring(image.lastIndexOf(':') + 1);
    }

    private List<String> jobUids() {
        return Namespace.client().resources(Job.class).inNamespace(schema).list().getItems().stream()
                .map(job -> job.getMetadata().getUid())
                .toList();
    }
}
