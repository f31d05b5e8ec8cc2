package dev.datamart.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Datasource;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Sandbox;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each command works with the grants that docs/reference/security.md lists for it, and without the owner's Secret. */
@NeedsSandbox
class LoginsIT {

    private final Namespace namespace = new Namespace();
    private final String schema = namespace.name();

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    private Run datamart(String stdin, String arguments) {
        return Run.of(
                stdin, (arguments + " --kubeconfig " + Sandbox.shared().kubeconfig() + " -n " + schema).split(" "));
    }

    private static String manifest(String name, String inSchema, String datasource, String more) {
        return """
                apiVersion: schema.datamart.dev/v1alpha1
                kind: LogicalTable
                metadata: {name: %s}
                spec:
                  schema: %s
                  columns: [{name: id, type: BIGINT}, {name: note, type: TEXT}]
                  primaryKey: [id]
                  datasources: [%s]
                  allowErase: true
                  %s
                """.formatted(name, inSchema, datasource, more);
    }

    /** Returns the cn of the second of two commits. */
    private long createAndFill(String manifest) {
        namespace.apply(manifest);
        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
        datamart("id,note\n1,a\n2,b\n", "load sales -").expect(0);
        return datamart("id,note\n1,changed\n", "load sales - -o json")
                .expect(0)
                .json()
                .get("cn")
                .asLong();
    }

    private void assertReads(long cn, String option) {
        assertThat(datamart("", "log sales" + option).expect(0).out()).contains(Long.toString(cn));
        assertThat(datamart("", "changes sales --from 0" + option).expect(0).out())
                .contains("changed");
        datamart("", "check sales" + option).expect(0);
    }

    private void assertPlans(String manifest, String option) {
        datamart(manifest, "plan -f -" + option).expect(0);
        assertThat(datamart(manifest.replace("type: TEXT", "type: TEXT, nullable: false"), "plan -f -" + option)
                        .expect(2)
                        .out())
                .contains("note");
    }

    private void login(String secret, String user, String password) {
        namespace.secret(secret, Map.of("username", user, "password", password));
    }

    @Test
    void postgresRolesInAccessNeedNoFurtherGrantAndSeeNoOtherTable() {
        PostgresFixture adp = PostgresFixture.of("adp");
        for (String role : List.of("reader", "writer", "current", "planner")) {
            adp.sql(schema, "CREATE ROLE $S_" + role + " LOGIN PASSWORD 'own'");
            login(role, schema + "_" + role, "own");
        }
        namespace.datasources("adp");
        namespace.apply(manifest("salaries", schema, "adp", ""));
        String sales = manifest(
                        "sales",
                        schema,
                        "adp",
                        "access: {readers: [$S_reader], writers: [$S_writer], currentReaders: [$S_current]}")
                .replace("$S", schema);
        long cn = createAndFill(sales);
        namespace.awaitReason(namespace.table("salaries"), Reason.CONVERGED);
        namespace.patch(
                namespace.resource(Datasource.class, "adp"),
                "{\"spec\": {\"credentials\": {\"commandSecretName\": \"reader\"}}}");

        assertReads(cn, "");
        assertThat(datamart("", "log salaries").expect(1).err()).contains("permission denied");
        assertThat(datamart("", "log sales --secret current").expect(1).err()).contains("permission denied");
        assertThat(datamart("", "revert sales --yes --cn " + cn).expect(1).err())
                .contains("permission denied");
        datamart("", "revert sales --yes --secret writer --cn " + cn).expect(0);
        datamart("id\n2\n", "erase sales - --yes --secret adp=writer").expect(0);
        assertThat(adp.lines(schema, "SELECT * FROM $S.sales")).containsExactly("1 a");

        adp.sql(
                schema,
                "GRANT USAGE ON SCHEMA $S TO $S_planner; GRANT SELECT ON ALL TABLES IN SCHEMA $S TO $S_planner");
        assertPlans(sales, " --secret planner");

        namespace.apply(sales.replace("name: note", "name: remark"));
        namespace.awaitReason(namespace.table("sales"), Reason.AWAITING_APPROVAL);
        datamart("id,note\n3,held\n", "load sales - --secret writer").expect(0);
        assertThat(adp.lines(schema, "SELECT note FROM $S.sales WHERE id = 3")).containsExactly("held");
    }

    @Test
    void tarantoolWriterAlsoNeedsTheBookkeeping() {
        TarantoolFixture adg = TarantoolFixture.SHARED;
        String writer = adg.user("own", "execute").username();
        login("writer", writer, "own");
        login("planner", adg.user("own", "read,execute").username(), "own");
        namespace.datasources("adg");
        String sales = manifest("sales", schema, "adg", "access: {writers: [" + writer + "]}");
        long cn = createAndFill(sales);
        assertThat(datamart("", "log sales --secret writer").expect(1).err()).contains("_datamart_entities");
        for (String space : List.of("entities", "operations")) {
            adg.lua("box.schema.user.grant(...)", writer, "read", "space", schema + "___datamart_" + space);
        }

        assertReads(cn, " --secret writer");
        datamart("", "revert sales --yes --secret writer --cn " + cn).expect(0);
        datamart("id\n2\n", "erase sales - --yes --secret writer").expect(0);
        assertPlans(sales, " --secret planner");
    }

    @Test
    void clickHouseLoginsThatCanOnlyReadTheDatabase() {
        ClickHouseFixture.shared().everywhere("audited", "DROP DATABASE IF EXISTS $S SYNC");
        Stream.of("auditor", "planner")
                .forEach(user ->
                        login(user, user, Sandbox.shared().server("adqm").password()));
        namespace.datasources("adqm");
        String sales = manifest("sales", "audited", "adqm", "");

        assertReads(createAndFill(sales), " --secret auditor");
        assertPlans(sales, " --secret planner");
    }
}
