package dev.datamart.engine.postgres;

import static dev.datamart.state.Operation.Mode.MERGE;
import static dev.datamart.testing.Batches.upserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The log and the feed come and go outside plans. */
class HelpersTest {

    private final PostgresFixture adp = PostgresFixture.of("adp");
    private final ClickHouseFixture adqm = ClickHouseFixture.shared();
    private final Mart mart = new Mart("test", Map.of("adp", adp.engine(), "adqm", adqm.engine()));
    private final Spec spec =
            Spec.logical("id BIGINT", "name VARCHAR").on("adp").deleting();
    private final String schema = spec.schema();

    @AfterEach
    void tidy() {
        adqm.tidy();
    }

    @Test
    void theyNeedNoApprovalChangeNoPlanIdAndFollowTheColumns() {
        mart.ready(spec);
        mart.write(spec, MERGE, upserts("1|a"));
        Spec narrow = spec.columns("id BIGINT");
        String planId = Mart.expect(Reason.AWAITING_APPROVAL, mart.converge(narrow))
                .plan()
                .id();
        adp.sql(
                schema,
                "DROP VIEW $S.sales_commits; DROP FUNCTION $S.sales_changes, $S.sales_horizon; DROP INDEX $S._datamart_closed_sales");
        assertThat(mart.converge(narrow).plan().id()).isEqualTo(planId);

        mart.ready(spec.approval(Policy.Approval.ALWAYS));
        assertThat(mart.statements()).anyMatch(statement -> statement.startsWith("CREATE INDEX CONCURRENTLY"));
        assertThat(adp.lines(schema, "SELECT name, _change FROM $S.sales_changes(0)"))
                .containsExactly("a insert");

        Mart.expect(
                Reason.CONVERGED,
                mart.approve(narrow, mart.converge(narrow).plan().id()));
        assertThat(adp.sql(schema, "SELECT * FROM $S.sales_changes(0, NULL)").get(0))
                .hasSize(3);
        Mart.expect(Reason.CONVERGED, mart.delete(narrow));
        assertThat(adp.describe(schema)).isEmpty();
    }

    @Test
    void onlyThoseWhoMayReadTheHistoryReadThemThoughAnotherRoleIsMissing() {
        adp.sql(schema, "CREATE ROLE $S_reader; CREATE ROLE $S_other");
        Spec shared = spec.access(List.of(schema + "_reader", schema + "_missing"), List.of());
        mart.converge(shared);
        mart.write(shared, MERGE, upserts("1|a"));
        adp.sql(schema, "GRANT USAGE ON SCHEMA $S TO $S_other; GRANT SELECT ON $S.sales TO $S_other");

        List<String> queries =
                List.of("SELECT count(*) FROM $S.sales_changes(0)", "SELECT count(*) FROM $S.sales_commits");
        for (String query : queries) {
            assertThat(adp.as("$S_reader", schema, query)).containsExactly("1");
            assertThatThrownBy(() -> adp.as("$S_other", schema, query)).hasMessageContaining("permission denied");
        }
        mart.ready(spec);
        queries.forEach(query ->
                assertThatThrownBy(() -> adp.as("$S_reader", schema, query)).hasMessageContaining("permission denied"));
    }

    @Test
    void tableGetsAHelpersNameWhicheverCameFirst() {
        Function<String, Spec> named = name -> Spec.of(EntityKind.SNAPSHOT_TABLE, "id BIGINT")
                .in(schema)
                .table(name)
                .declaredBy(EntityKind.SNAPSHOT_TABLE, "default", name)
                .on("adp", "adqm");
        Spec both = spec.on("adp", "adqm");
        mart.ready(named.apply("sales_changes"));
        assertThat(mart.ready(both).work().refusedHelpers())
                .isNotEmpty()
                .allMatch(refusal -> refusal.matches("datasource adqm.*sales_changes.*"));
        mart.ready(named.apply("sales_commits"));
        assertThat(mart.ready(both).work().refusedHelpers())
                .anyMatch(refusal -> refusal.matches("datasource adp.*sales_commits.*"));

        for (String name : List.of("sales_changes", "sales_commits")) {
            mart.write(named.apply(name), MERGE, upserts("7"));
            assertThat(List.of(adp.rows(named.apply(name)), adqm.rows(named.apply(name))))
                    .containsOnly(SchemaCases.rows("7"));
        }
    }

    @Test
    void feedReadsOnlyItsOwnVersionsAlsoFromTheColdTable() {
        Spec cooled = spec.cooling("adp", "adp");
        RowsRead rows = new RowsRead(adp, schema);
        rows.by(engine -> new Mart("test", Map.of("adp", engine)).ready(spec));
        adp.sql(schema, """
            INSERT INTO $S.sales_actual SELECT i, 'a', 1000000000000000 + i % 9, CASE WHEN i % 2 = 0 THEN 1000000000000100 END, 0
            FROM generate_series(1, 20000) i; ANALYZE $S.sales_actual""");
        rows.by(engine -> new Mart("test", Map.of("adp", engine)).write(spec, MERGE, upserts("1|b;2|b")));
        String feed = "SELECT id, name, _change FROM $S.sales_changes(1500000000000000) ORDER BY 1, 2";

        assertThat(rows.by(engine -> assertThat(adp.lines(schema, feed)).hasSize(3)))
                .isBetween(3L, 20L);

        mart.ready(cooled);
        mart.retain(cooled, Instant.now().plus(Duration.ofDays(91)), soFar -> true);
        assertThat(adp.lines(schema, "SELECT count(sys_to) FROM $S.sales_actual"))
                .containsExactly("0");
        assertThat(adp.lines(schema, feed))
                .containsExactly("1 a update_preimage", "1 b update_postimage", "2 b insert");
    }
}
