package dev.datamart.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.RetentionState;
import dev.datamart.data.Cutoff;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Sandbox;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RetentionIT extends OperatorTestBase {
    private static final String YEARLY = "schedule: '0 0 1 1 *'";
    private static final String COOLING =
            "retention: [{datasource: adp, coolAfter: 30d, coolTo: adp-cold, batchSize: 40, " + YEARLY + "%s}]";

    private final PostgresFixture cold = PostgresFixture.of("adp-cold");

    @BeforeEach
    void datasources() {
        namespace.datasources("adp", "adp-cold");
    }

    /** One hundred keys, each with a version closed so many days ago. */
    private void history(int days) {
        long closed = Cutoff.micros(Instant.now().minus(Duration.ofDays(days)));
        adp.sql(
                schema,
                "INSERT INTO $S.sales_actual SELECT id, %d, %d, 0 FROM generate_series(1, 100) id"
                        .formatted(closed - 10, closed));
    }

    private String count(PostgresFixture server, String table) {
        return server.lines(schema, "SELECT count(*) FROM $S." + table).get(0);
    }

    private void awaitRun(String words) {
        namespace.awaitCondition(namespace.table("sales"), "Retention", "Completed", words);
    }

    @Test
    @NeedsSandbox
    void annotationRunsTheRuleAndAFailedRunIsRetriedWithNothingLost() {
        readyTable("sales", "", COOLING.formatted(""));
        awaitRun("0 versions cooled");
        history(60);
        history(5);
        Sandbox.shared().kill("adp-cold");
        try {
            namespace.annotate(namespace.table("sales"), Annotations.RUN_RETENTION, "1");
            namespace.awaitCondition(namespace.table("sales"), "Retention", "Failed", "adp-cold");
            assertThat(count(adp, "sales_actual")).isEqualTo("200");
        } finally {
            Sandbox.shared().start("adp-cold");
        }
        awaitRun("100 versions cooled");

        EntityStatus status = namespace.table("sales").require().getStatus();
        assertThat(status.retention()).singleElement().satisfies(state -> {
            assertThat(state.cooledRows()).isEqualTo(100);
            assertThat(state.nextRun()).endsWith("-01-01T00:00:00Z");
        });
        assertThat(status.handled().runRetention()).isEqualTo("1");
        assertThat(List.of(count(adp, "sales_actual"), count(cold, "sales_history_adp")))
                .containsExactly("100", "100");
        assertThat(namespace.events())
                .anyMatch(event -> event.startsWith("RetentionRan: On adp, 100"))
                .anyMatch(event -> event.startsWith("RetentionFailed"));
        assertThat(RunningOperator.metric("datamart_retention_rows_total{action=\"cooled\""))
                .isGreaterThanOrEqualTo(100);
    }

    @Test
    void newDeleteAfterIsHeldWithItsCountAndThenDeletesHotAndCold() {
        readyTable("sales", "");
        history(400);
        readyTable("sales", "", COOLING.formatted(""));
        awaitRun("100 versions cooled");
        history(500);
        applyTable("sales", "", COOLING.formatted(", deleteAfter: 1y"));
        assertThat(namespace.awaitReason(namespace.table("sales"), Reason.AWAITING_APPROVAL))
                .contains("200 closed versions");

        namespace.annotate(
                namespace.table("sales"),
                Annotations.APPROVE,
                namespace.table("sales").require().getStatus().plan().id());
        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
        namespace.annotate(namespace.table("sales"), Annotations.RUN_RETENTION, "1");
        awaitRun("200 deleted");
        assertThat(List.of(count(adp, "sales_actual"), count(cold, "sales_history_adp")))
                .containsExactly("0", "0");

        readyTable("sales", "");
        Namespace.eventually()
                .untilAsserted(() -> assertThat(
                                namespace.table("sales").require().getStatus().conditions())
                        .hasSize(1));
        assertThat(cold.tables(schema)).containsExactly("sales_history_adp");
    }

    @Test
    @NeedsSandbox
    void operatorKilledDuringARunLosesAndRepeatsNoVersion() {
        readyTable("sales", "", COOLING.formatted("").replace("batchSize: 40", "batchSize: 3"));
        awaitRun("0 versions cooled");
        IntStream.of(40, 50, 60).forEach(this::history);
        List<String> original = adp.lines(schema, "TABLE $S.sales_actual");
        namespace.annotate(namespace.table("sales"), Annotations.RUN_RETENTION, "1");
        for (int kill = 0; kill < 2; kill++) {
            String before = count(cold, "sales_history_adp");
            Namespace.eventually()
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> !count(cold, "sales_history_adp").equals(before) || before.equals("300"));
            Sandbox.shared().kill("operator");
            Sandbox.shared().start("operator");
        }
        Namespace.eventually()
                .untilAsserted(() -> assertThat(count(adp, "sales_actual")).isEqualTo("0"));
        assertThat(cold.lines(schema, "TABLE $S.sales_history_adp")).containsExactlyInAnyOrderElementsOf(original);
    }

    @Test
    void runsThatWereMissedHappenOnce() {
        readyTable("sales", "", COOLING.formatted(""));
        awaitRun("0 versions cooled");
        history(60);
        // What an operator finds that was down for some years.
        namespace.table("sales").editStatus(table -> {
            table.setStatus(table.getStatus()
                    .withRetention(List.of(new RetentionState("adp", "2020-01-01T00:00:00Z", null, 0, 0, 0, 0, 0))));
            return table;
        });
        awaitRun("100 versions cooled");
        RunningOperator.awaitSweeps(4);
        assertThat(namespace.events())
                .filteredOn(event -> event.startsWith("RetentionRan"))
                .hasSize(2);
    }

    @Test
    void coolingToAnEngineThatHasNoColdTablesIsRefused() {
        namespace.datasources("adg");
        applyTable("sales", "", "datasources: [adg]", "retention: [{datasource: adg, coolAfter: 30d}]");
        assertThat(namespace.awaitReason(namespace.table("sales"), Reason.INVALID_SPEC))
                .contains("spec.retention[0]", "set coolTo to a PostgreSQL");
    }
}
