package dev.datamart.engine.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.model.Design;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Partitioning;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.state.Operation;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What others built or granted survives the operator's changes. */
class ViewsAndGrantsTest {
    private final PostgresFixture db = PostgresFixture.of("adp");
    private final Mart mart = new Mart(db.engine());
    private final Spec spec = Spec.logical("id BIGINT", "a INT32", "b VARCHAR").approval(Policy.Approval.NEVER);
    private final Spec widened = spec.columns("id BIGINT", "a BIGINT", "b VARCHAR");

    @Test
    void rebuiltViewKeepsEveryGrant() {
        List<String> readers = List.of(role("reader"));
        role("other");
        mart.ready(spec.access(readers, List.of()));
        sql("GRANT SELECT ON $S.sales TO $S_other WITH GRANT OPTION; GRANT SELECT (a) ON $S.sales TO PUBLIC");
        String acl = """
                SELECT aclexplode(relacl)::text FROM pg_class WHERE oid = '$S.sales'::regclass
                UNION SELECT attname || attacl::text FROM pg_attribute
                WHERE attrelid = '$S.sales'::regclass AND attacl IS NOT NULL""";
        List<String> before = sql(acl);

        mart.ready(widened.access(readers, List.of()));

        assertThat(mart.statements()).anyMatch(statement -> statement.startsWith("DROP VIEW"));
        assertThat(sql(acl)).isNotEmpty().containsExactlyInAnyOrderElementsOf(before);
        mart.assertQuiet(widened.access(readers, List.of()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, a, a2 FROM $S.sales_actual WHERE sys_to IS NULL OR sys_to > 0",
                "SELECT id, a, a2 FROM $S.sales_actual WHERE sys_to IS NOT NULL",
                "SELECT id, a, a2 FROM $S.sales_actual WHERE a IS NULL ORDER BY sys_to",
                "SELECT id, a, a2 FROM $S.sales_actual WHERE sys_to IS NULL LIMIT 1",
                "SELECT id, a, a2 FROM ONLY $S.sales_actual WHERE sys_to IS NULL",
                "SELECT id, a, a2 FROM $S.sales_actual TABLESAMPLE SYSTEM (5) WHERE sys_to IS NULL",
                "SELECT id, a2 AS a, a AS a2 FROM $S.sales_actual WHERE sys_to IS NULL",
                "SELECT id, a + 1 AS a, a2 FROM $S.sales_actual WHERE sys_to IS NULL",
                "SELECT DISTINCT ON (a) id, a, a2 FROM $S.sales_actual WHERE sys_to IS NULL",
                "SELECT s.id, s.a, s.a2 FROM $S.sales_actual s, generate_series(1, 2) WHERE sys_to IS NULL"
            })
    void anyEditOfTheReadViewIsDrift(String query) {
        Spec twins = spec.columns("id BIGINT", "a INT32", "a2 INT32");
        mart.ready(twins);
        List<String> definition = sql("SELECT pg_get_viewdef('$S.sales')");
        sql("CREATE OR REPLACE VIEW $S.sales AS " + query);

        Mart.expect(Reason.DRIFTED, mart.converge(twins.reportingDrift()));
        mart.ready(twins);

        assertThat(sql("SELECT pg_get_viewdef('$S.sales')")).isEqualTo(definition);
        mart.assertQuiet(twins);
    }

    @Test
    void readerOfAViewCannotDrawItsPastFromThePlanner() {
        Spec view =
                Spec.of(EntityKind.MATERIALIZED_VIEW, "id BIGINT", "b VARCHAR").in(spec.schema());
        mart.ready(view);
        sql(
                "INSERT INTO $S.sales_actual SELECT i, 'secret', 1, 2, 1 FROM generate_series(1, 50) i; ANALYZE $S.sales_actual");
        Spec read = view.access(List.of(role("reader")), List.of());
        mart.ready(read);
        mart.ready(read.plus("more DATE"));
        mart.assertQuiet(read.plus("more DATE"));

        assertThatNoException().isThrownBy(() -> sql("""
                SET ROLE $S_reader;
                CREATE FUNCTION pg_temp.tell(text, text) RETURNS boolean LANGUAGE plpgsql STRICT AS 'BEGIN RAISE ''saw %'', $1; END';
                CREATE OPERATOR pg_temp.=== (leftarg = text, rightarg = text, procedure = pg_temp.tell, restrict = eqsel);
                SELECT count(*) FROM $S.sales WHERE b OPERATOR(pg_temp.===) 'x';
                RESET ROLE"""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sales", "sales_actual", "sales_as_of(now())"})
    void usersViewIsNamedAndLeftAlone(String source) {
        mart.ready(spec);
        sql("CREATE VIEW $S.report AS SELECT a FROM $S." + source);
        List<String> before = db.describe(spec.schema());

        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(widened))
                        .message())
                .contains("view " + spec.schema() + ".report");
        assertThat(Mart.expect(Reason.DELETION_BLOCKED, mart.delete(spec.deleting()))
                        .message())
                .contains(".report");
        assertThat(db.describe(spec.schema())).isEqualTo(before);

        mart.ready(spec.columns("id BIGINT", "c INT32 from:a", "b VARCHAR", "d DATE"));
        assertThat(sql("SELECT count(a) FROM $S.report")).containsExactly("0");
    }

    @Test
    void retiredViewFollowsRenamesAndReadersAndGoesWithItsLastUser() {
        List<String> readers = List.of(role("dbt"), role("gone"));
        Spec shared = spec.plus("c DATE").plus("d DATE").access(readers, List.of());
        mart.ready(shared);
        db.insert(shared, SchemaCases.rows("1|5|x|NULL|NULL"));
        sql("""
                CREATE VIEW $S.report AS SELECT a, b FROM $S.sales; ALTER VIEW $S.report OWNER TO $S_dbt;
                CREATE MATERIALIZED VIEW $S.total AS SELECT count(*) FROM $S.sales""");
        mart.ready(shared.columns("id BIGINT", "e INT32 from:a", "b VARCHAR", "d DATE"));
        mart.ready(shared.columns("id BIGINT", "e INT32", "a VARCHAR from:b", "d DATE"));
        String retired =
                "SELECT oid::regclass FROM pg_class WHERE relnamespace = '$S'::regnamespace AND relname ~ '_was_'";
        String first = "SELECT id FROM " + sql(retired).get(0);
        assertThat(db.as("$S_gone", spec.schema(), first)).containsExactly("1");

        assertThat(Mart.expect(
                                Reason.UNSUPPORTED_CHANGE,
                                mart.converge(shared.columns("id BIGINT", "a VARCHAR", "d DATE")))
                        .message())
                .contains("sales.e must be dropped, but it is used by view " + spec.schema() + ".report;");
        Spec last = spec.columns("id BIGINT", "e INT32", "a VARCHAR").access(readers.subList(0, 1), List.of());
        mart.ready(last);
        assertThat(db.as("$S_dbt", spec.schema(), "TABLE $S.report")).containsExactly("5 x");
        assertThat(sql("REFRESH MATERIALIZED VIEW $S.total")).isEmpty();
        assertThatThrownBy(() -> db.as("$S_gone", spec.schema(), first)).hasMessageContaining("permission denied");
        assertThat(sql(retired)).hasSize(2);
        mart.assertQuiet(last);

        sql("DROP VIEW $S.report; DROP MATERIALIZED VIEW $S.total");
        assertThat(mart.ready(last).work().refusedHelpers()).isEmpty();
        assertThat(sql(retired)).isEmpty();
    }

    @Test
    void versionsUnderSomeonesViewOutlastACopyOfTheirTableAndTakeInANewColdTable() {
        mart.ready(spec);
        sql("CREATE VIEW $S.report AS SELECT a FROM $S.sales_versions");
        Spec wider = spec.columns("id BIGINT", "day DATE required =2026-01-31", "a INT32", "b VARCHAR");
        mart.ready(wider);
        mart.write(wider, Operation.Mode.MERGE, Batches.upserts("1|2026-01-31|5|x"));
        mart.write(wider, Operation.Mode.MERGE, Batches.upserts("1|2026-01-31|6|x"));
        Spec designed = wider.designed(
                new Design(new Partitioning("day", Partitioning.Period.MONTH), List.of(), Map.of(), null));
        mart.ready(designed);

        assertThat(mart.ready(designed.cooling("main", "main")).work().refusedHelpers())
                .isEmpty();
        mart.retain(designed.cooling("main", "main"), Instant.now().plus(Duration.ofDays(100)), soFar -> true);
        assertThat(sql("SELECT a FROM $S.sales_history_main")).containsExactly("5");
        assertThat(sql("TABLE $S.report")).containsExactlyInAnyOrder("5", "6");
    }

    @Test
    void viewOfWholeRowsUsesEveryColumn() {
        mart.ready(spec);
        sql("CREATE VIEW $S.report AS SELECT id, to_json(s) FROM $S.sales s");
        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(spec.columns("id BIGINT", "a INT32")))
                        .message())
                .contains("sales.b must be dropped", ".report");
    }

    @Test
    void versionsAreForReadersOfThePastAndObeyTheirRowPolicies() {
        Spec shared = spec.cooling("main", "main").access(List.of(role("reader")), List.of());
        mart.ready(shared);
        mart.write(shared, Operation.Mode.MERGE, Batches.upserts("1|5|x;2|5|x"));
        mart.write(shared, Operation.Mode.MERGE, Batches.upserts("1|6|x"));
        mart.retain(shared, Instant.now().plus(Duration.ofDays(100)), soFar -> true);
        String versions = "SELECT id, a, is_current FROM $S.sales_versions ORDER BY valid_from, id";
        assertThat(db.as("$S_reader", spec.schema(), versions)).containsExactly("1 5 f", "2 5 t", "1 6 t");

        sql(
                "ALTER TABLE $S.sales_actual ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON $S.sales_actual USING (id = 1)");
        assertThat(db.as("$S_reader", spec.schema(), versions)).containsExactly("1 5 f", "1 6 t");
        assertThat(sql("EXPLAIN SELECT a FROM $S.sales_versions WHERE id = 1").toString())
                .contains("sales_actual")
                .doesNotContain("Function Scan");
        sql("CREATE VIEW $S.report AS TABLE $S.sales_versions");
        mart.ready(spec.cooling("main", "main"));
        assertThatThrownBy(() -> db.as("$S_reader", spec.schema(), versions))
                .hasMessageContaining("permission denied for view sales_versions");
    }

    @Test
    void accessIsGrantedAndOnlyTheOperatorsOwnGrantsAreRevoked() {
        List<String> readers = List.of(role("reader"), role("early"));
        List<String> writers = List.of(role("writer"));
        Spec proxy = spec.declaredBy(EntityKind.PROXY_TABLE, "default", "sales");
        mart.ready(proxy);
        sql("GRANT SELECT ON $S.sales TO $S_early; GRANT TRUNCATE ON $S.sales TO $S_writer");

        mart.ready(proxy.access(readers, writers));
        Spec changed = proxy.columns("id BIGINT", "c BIGINT from:a");
        mart.ready(changed.access(readers, writers));

        assertThat(privileges())
                .containsExactly(
                        "early SELECT",
                        "reader SELECT",
                        "writer DELETE",
                        "writer INSERT",
                        "writer SELECT",
                        "writer TRUNCATE",
                        "writer UPDATE");
        assertThat(sql("SELECT has_schema_privilege('$S_reader', '$S', 'USAGE')"))
                .containsExactly("t");

        mart.ready(changed);
        assertThat(privileges()).containsExactly("early SELECT", "writer TRUNCATE");
    }

    @Test
    void writerOfALogicalTableOnlyReadsAndALostGrantComesBack() {
        Spec shared = spec.access(List.of(), List.of(role("writer")));
        mart.ready(shared);
        sql("REVOKE SELECT ON $S.sales FROM $S_writer");

        assertThat(mart.ready(shared).work().repaired()).isTrue();
        assertThat(privileges())
                .as("on the view, its table, its versions, its log and its two views of the bookkeeping")
                .isEqualTo(Collections.nCopies(6, "writer SELECT"));
    }

    @Test
    void missingRoleIsNamed() {
        Outcome outcome = mart.converge(spec.access(List.of("nobody_at_all"), List.of()));

        assertThat(outcome.reason().state()).isEqualTo(Reason.State.STALLED);
        assertThat(outcome.message()).contains("nobody_at_all", "does not exist");
    }

    @Test
    void othersTriggersAreLeftAlone() {
        mart.ready(spec);
        sql("""
                CREATE FUNCTION $S.mark() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.b = ''seen''; RETURN NEW; END';
                CREATE TRIGGER mark BEFORE INSERT ON $S.sales_actual FOR EACH ROW EXECUTE FUNCTION $S.mark()""");
        mart.assertQuiet(spec);
        mart.ready(widened);
        db.insert(widened, SchemaCases.rows("1|5|x"));
        assertThat(db.rows(widened)).isEqualTo(SchemaCases.rows("1|5|seen"));

        sql("CREATE TRIGGER on_view INSTEAD OF INSERT ON $S.sales FOR EACH ROW EXECUTE FUNCTION $S.mark()");
        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(spec)).message())
                .contains("trigger on_view");
    }

    private List<String> privileges() {
        return sql("""
                SELECT replace(grantee, '$S_', ''), privilege_type FROM information_schema.table_privileges
                WHERE table_schema = '$S' AND grantee <> current_user ORDER BY 1, 2""");
    }

    private String role(String name) {
        sql("CREATE ROLE $S_" + name);
        return spec.schema() + "_" + name;
    }

    private List<String> sql(String text) {
        return db.lines(spec.schema(), text);
    }
}
