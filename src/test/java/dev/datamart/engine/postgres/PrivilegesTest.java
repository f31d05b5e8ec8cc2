package dev.datamart.engine.postgres;

import static dev.datamart.testing.Batches.upserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.datamart.commit.Writes;
import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.Login;
import dev.datamart.spi.connect.Tls;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The privileges that the manual lists are enough, and a missing one is named. */
class PrivilegesTest {
    private final PostgresFixture db = PostgresFixture.of("adp");
    private final Spec spec =
            Spec.logical("id BIGINT", "a INT32").approval(Policy.Approval.NEVER).deleting();
    private final Spec shared = spec.access(List.of(spec.schema() + "_reader"), List.of());
    private final Engine engine = new PostgresDriver()
            .open(Settings.with(
                    db.settings(), db.settings().endpoints(), new Login(spec.schema(), "secret"), Tls.PLAIN));
    private final Mart mart = new Mart(engine);

    @BeforeEach
    void createRoles() {
        sql("CREATE ROLE $S LOGIN PASSWORD 'secret'; CREATE ROLE $S_reader");
    }

    @AfterEach
    void close() {
        engine.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GRANT CREATE ON DATABASE marts TO $S",
                "CREATE SCHEMA $S; GRANT CREATE ON SCHEMA $S TO $S; GRANT USAGE ON SCHEMA $S TO $S WITH GRANT OPTION"
            })
    void documentedPrivilegesAreEnough(String grants) {
        sql(grants);
        mart.ready(shared);
        db.insert(shared, SchemaCases.rows("1|5"));
        Spec changed = shared.columns("id BIGINT", "b BIGINT required from:a #text")
                .indexes("by_b b")
                .cooling("main", "main");

        mart.ready(changed);

        assertThat(db.rows(changed)).isEqualTo(SchemaCases.rows("1|5"));
        mart.assertQuiet(changed);
        Mart.expect(Reason.CONVERGED, mart.delete(changed));
        assertThat(db.tables(spec.schema())).isEmpty();
    }

    @Test
    void missingRightToCreateIsNamed() {
        assertThat(Mart.expect(Reason.PERMISSION_DENIED, mart.converge(spec)).message())
                .contains("database marts");
    }

    @Test
    void missingRightToGrantIsNamed() {
        sql("CREATE SCHEMA $S; GRANT USAGE, CREATE ON SCHEMA $S TO $S");

        assertThat(Mart.expect(Reason.PERMISSION_DENIED, mart.converge(shared)).message())
                .contains(spec.schema(), "grant option");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void batchBeyondTheRolesMemoryChangesTheRowsInTheOrderOfTheirPages(boolean keepsHistory) {
        Spec table = keepsHistory ? spec : spec.declaredBy(EntityKind.SNAPSHOT_TABLE, "default", "sales");
        sql("GRANT CREATE ON DATABASE marts TO $S; ALTER ROLE $S SET work_mem = 64");
        mart.ready(table);
        commit(table, "SELECT i, 1, 0 FROM generate_series(1, 9000) i");
        sql("""
            CREATE TABLE $S.touched (turn serial, id bigint);
            CREATE FUNCTION $S.note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
              AS 'BEGIN INSERT INTO $S.touched (id) VALUES (OLD.id); RETURN NEW; END';
            CREATE TRIGGER note BEFORE UPDATE ON $S.sales_actual FOR EACH ROW WHEN (NEW.sys_op = 0) EXECUTE FUNCTION $S.note()""");

        commit(table, "SELECT i, 2, (i <= 3100)::int FROM generate_series(12000, 3001, -1) i");

        assertThat(db.lines(
                        table.schema(),
                        "SELECT a || ': ' || count(*) || ' from ' || min(id) FROM $S.sales GROUP BY a ORDER BY a"))
                .containsExactly("1: 3000 from 1", "2: 8900 from 3101");
        assertThat(db.lines(table.schema(), "SELECT id FROM $S.touched ORDER BY turn").stream()
                        .map(Long::valueOf))
                .hasSize(5900)
                .isSorted();
    }

    @Test
    void batchBeyondTheRolesMemoryIsNotShuffledByItsComparisonWithTheTable() {
        sql("GRANT CREATE ON DATABASE marts TO $S; ALTER ROLE $S SET work_mem = 64");
        mart.ready(spec);
        commit(spec, "SELECT i, 1, 0 FROM generate_series(1, 9000) i");

        commit(spec, "SELECT i, 1, 0 FROM generate_series(6001, 15000) i");

        assertThat(db.lines(spec.schema(), "SELECT id FROM $S.sales_actual WHERE id > 9000 ORDER BY ctid").stream()
                        .map(Long::valueOf))
                .hasSize(6000)
                .isSorted();
    }

    private void commit(Spec table, String query) {
        Writes.Opened opened = mart.open(table, Operation.Mode.MERGE);
        sql("INSERT INTO " + opened.loadTable() + " " + query);
        assertThat(mart.writes(table).commit(opened.operation().cn(), null).phase())
                .isEqualTo(Operation.Phase.COMMITTED);
    }

    @Test
    void commitSucceedsOnceALimitOfTheRoleIsLifted() {
        sql(
                "GRANT CREATE ON DATABASE marts TO $S; ALTER ROLE $S SET temp_file_limit = 256; ALTER ROLE $S SET work_mem = 64");
        mart.ready(spec);
        Writes.Opened opened = mart.open(spec, Operation.Mode.MERGE);
        long cn = opened.operation().cn();
        sql("INSERT INTO " + opened.loadTable() + " SELECT i, i FROM generate_series(1, 50000) i");
        assertThatThrownBy(() -> mart.writes(spec).commit(cn, null)).hasMessageContaining("temp_file_limit");

        sql("ALTER ROLE $S RESET ALL");
        // The first retry may be on a session that was opened before the limit was lifted.
        var unused = catchThrowable(() -> mart.writes(spec).commit(cn, null));
        assertThat(mart.writes(spec).commit(cn, null).counts().upserted()).isEqualTo(50_000);
    }

    @Test
    void timeoutsOfTheRoleAreLiftedAndItsStricterDurabilityIsKept() {
        assumeTrue(Integer.parseInt(db.lines("", "SHOW server_version_num").get(0)) >= 170000);
        sql("GRANT CREATE ON DATABASE marts TO $S; ALTER ROLE $S SET synchronous_commit = remote_apply");
        sql("ALTER ROLE $S SET transaction_timeout = '1h'; ALTER ROLE $S SET statement_timeout = '1h'");
        mart.ready(spec);
        sql("""
                CREATE FUNCTION $S.settings(bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
                  ASSERT current_setting('transaction_timeout') = '0' AND current_setting('statement_timeout') = '0';
                  ASSERT current_setting('synchronous_commit') = 'remote_apply';
                  RETURN true;
                END $$;
                ALTER TABLE $S.sales_actual ADD CHECK ($S.settings(id))""");

        assertThat(mart.write(spec, Operation.Mode.MERGE, upserts("1|5")).phase())
                .isEqualTo(Operation.Phase.COMMITTED);
        mart.ready(spec.indexes("by_a a"));
    }

    @Test
    void observingNeedsNoPrivilegeOnTheTables() {
        db.createAsProstore(spec.schema());

        mart.assertQuiet(spec.columns("id BIGINT", "name VARCHAR(20)").management(Policy.Management.OBSERVE));
    }

    private void sql(String text) {
        db.sql(spec.schema(), text);
    }
}
