package dev.datamart.install;

import static dev.datamart.testing.RunningOperator.log;
import static dev.datamart.testing.RunningOperator.metric;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.api.Datasource;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.WriteOperation;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Release;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two replicas, whose leader is lost in the middle of DDL, a commit, a sync and a cooling run. */
@NeedsSandbox
class FailoverIT extends OwnOperatorsTestBase {
    private static final String NOTE = "{name: note, type: TEXT}";
    private static final String MORE = "{name: more, type: TEXT}";
    private static final String UNASKED = "requireApproval: Never";

    private final String schema = namespace.name();
    private final PostgresFixture second = PostgresFixture.of("adp-cold");
    private Release release;
    private String leader;

    @BeforeEach
    void leaderWithACoolingTable() throws IOException {
        release =
                install("datamart", "{replicas: 2, leaderElection: true, watch: {namespaces: [%s]}}".formatted(schema));
        leader = start(release);
        namespace.datasources("adp", "adp-cold");
        for (String name : List.of("adp", "adp-cold")) {
            namespace.patch(namespace.resource(Datasource.class, name), "{\"spec\": {\"lockTimeout\": \"5m\"}}");
        }
        readyTable(
                namespace,
                "cooled",
                "",
                "retention: [{datasource: adp, coolAfter: 1d, coolTo: adp-cold, batchSize: 10, schedule: '0 0 1 1 *'}]");
        namespace.awaitCondition(namespace.table("cooled"), "Retention", "Completed", "");
        history("cooled", 300);
    }

    @ParameterizedTest(name = "frozen: {0}")
    @ValueSource(booleans = {false, true})
    void standbyFinishesAllWorkOnce(boolean frozen) throws IOException, SQLException {
        String standby = start(release);
        createTables();
        List<String> versions = adp.lines(schema, "TABLE $S.cooled_actual");
        Resource<WriteOperation> write;
        try (Connection onFirst = adp.begin(schema, "TABLE $S.changed_actual; LOCK $S.copy_actual IN SHARE MODE");
                Connection onSecond =
                        second.begin(schema, "LOCK $S.written_actual, $S.cooled_history_adp IN SHARE MODE")) {
            applyTable(namespace, "changed", MORE, UNASKED);
            write = namespace.write("half", "written", "(1, 'new'), (2, 'new')");
            namespace.awaitCommitted(namespace.write("followed", "source", "(1), (2)"));
            namespace.annotate(namespace.table("cooled"), Annotations.RUN_RETENTION, "1");
            Namespace.eventually()
                    .until(() -> count(adp, "pg_locks WHERE NOT granted") == 2
                            && count(second, "pg_locks WHERE NOT granted") == 2);
            assertThat(metric(standby, "datamart_reconcile_seconds_count")).isZero();
            assertThat(metric(standby, "datamart_sweep_seconds_count")).isZero();
            assertThat(leaseHolder()).startsWith(leader);
            if (frozen) {
                Sandbox.shared().freeze(leader);
            } else {
                Sandbox.shared().kill(leader);
            }
            onFirst.rollback();
            onSecond.rollback();
        }
        if (frozen) {
            Namespace.eventually().until(() -> count(adp, "pg_stat_activity WHERE state = 'idle in transaction'") == 3);
        }

        namespace.awaitCommitted(write);
        namespace.awaitReason(namespace.table("changed"), Reason.CONVERGED);
        Namespace.eventually().until(() -> count(adp, "$S.cooled_actual") == 0 && count(adp, "$S.copy") == 2);
        assertThat(leaseHolder()).startsWith(standby);
        // The old leader still means to drop this column.
        readyTable(namespace, "changed", MORE + ", " + NOTE, UNASKED);
        namespace.awaitCommitted(namespace.write("later", "changed", "(1, 'a', 'kept')"));
        if (frozen) {
            resumeUntilItEnds();
        }

        assertThat(adp.lines(schema, "SELECT id, note FROM $S.changed")).containsExactly("1 kept");
        for (PostgresFixture server : List.of(adp, second)) {
            assertThat(server.lines(schema, "SELECT id, note, sys_to IS NULL FROM $S.written_actual"))
                    .containsExactlyInAnyOrder("1 old f", "1 new t", "2 new t");
        }
        assertThat(count(adp, "$S.copy_actual")).isEqualTo(2);
        assertThat(second.lines(schema, "TABLE $S.cooled_history_adp")).containsExactlyInAnyOrderElementsOf(versions);
        Namespace.eventually()
                .untilAsserted(() -> assertThat(adp.tables(schema)).noneMatch(table -> table.startsWith("_")));
        assertThat(log(standby)).doesNotContain("WARN", "ERROR");
    }

    private void createTables() {
        readyTable(namespace, "changed", NOTE, UNASKED);
        readyTable(namespace, "source", "", "");
        namespace.apply("""
          kind: LogicalTable
          metadata: {name: written}
          spec: {schema: $S, datasources: [adp, adp-cold], primaryKey: [id], columns: [{name: id, type: BIGINT}, %s]}
          ---
          kind: MaterializedView
          metadata: {name: copy}
          spec: {schema: $S, datasources: [adp], primaryKey: [id], columns: [{name: id, type: BIGINT}],
                 sourceDatasource: adp, query: SELECT id FROM source, syncInterval: 100ms}
          """.formatted(NOTE));
        namespace.awaitReason(namespace.resource(MaterializedView.class, "copy"), Reason.CONVERGED);
        namespace.awaitCommitted(namespace.write("first", "written", "(1, 'old')"));
    }

    private void resumeUntilItEnds() {
        ProcessHandle process = process(leader);
        String before = log(leader);
        Sandbox.shared().resume(leader);
        Namespace.eventually().until(() -> process.info().command().isEmpty());
        assertThat(log(leader).substring(before.length())).contains("has lost the lease");
    }

    @Test
    void standbyWithLittleCpuKeepsTheLeaseThatItWins() throws IOException {
        String standby = start(release);
        ProcessHandle process = process(standby);
        // The lease is as short on a slow core as on a fast one, so the quota is measured in work: a start in 100 s.
        long startMillis = process.info().totalCpuDuration().orElseThrow().toMillis();
        Process quota = Kubelet.limitCpu(process, Math.max(50, startMillis / 100));
        try {
            Sandbox.shared().stop(leader);
            applyTable(namespace, "later", "", "");
            Namespace.eventually()
                    .atMost(Duration.ofMinutes(5))
                    .failFast(
                            "the new leader has ended",
                            () -> process.info().command().isEmpty())
                    .until(() -> namespace.table("later").require().getStatus().observedGeneration() > 0);
        } finally {
            quota.destroyForcibly().onExit().join();
        }
        Sandbox.shared().resume(standby);

        namespace.awaitReason(namespace.table("later"), Reason.CONVERGED);
        assertThat(leaseHolder()).startsWith(standby);
        assertThat(log(standby)).doesNotContain("lost the lease");
    }

    @Test
    void sigtermEndsBehindTheBatchAndHandsOverTheLease() {
        // A sequence also counts the batches that are rolled back.
        second.sql(schema, """
          CREATE SEQUENCE $S.begun;
          CREATE FUNCTION $S.slowly() RETURNS trigger LANGUAGE plpgsql
              AS 'BEGIN PERFORM nextval(''$S.begun''), pg_sleep(2); RETURN NULL; END';
          CREATE TRIGGER slowly BEFORE INSERT ON $S.cooled_history_adp EXECUTE FUNCTION $S.slowly()""");
        namespace.annotate(namespace.table("cooled"), Annotations.RUN_RETENTION, "1");
        Namespace.eventually().until(() -> count(second, "$S.begun WHERE is_called") == 1);

        Sandbox.shared().stop(leader);

        int moved = 10
                * Integer.parseInt(
                        second.lines(schema, "SELECT last_value FROM $S.begun").get(0));
        assertThat(count(second, "$S.cooled_history_adp")).isEqualTo(moved);
        assertThat(count(adp, "$S.cooled_actual")).isEqualTo(300 - moved).isPositive();
        assertThat(leaseHolder()).isEmpty();
        assertThat(log(leader)).doesNotContain("WARN", "ERROR");
    }
}
