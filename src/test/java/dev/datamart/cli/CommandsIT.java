package dev.datamart.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.api.Annotations;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.ProxyTable;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands against the real API server, operator and kubectl. */
class CommandsIT {
    private final Namespace namespace = new Namespace();
    private final String kubeconfig = Sandbox.shared().kubeconfig().toString();
    private final PostgresFixture adp = PostgresFixture.of("adp");

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    private String table(String columns, String datasources) {
        return """
                apiVersion: schema.datamart.dev/v1alpha1
                kind: LogicalTable
                metadata: {name: sales}
                spec:
                  schema: %s
                  columns: [{name: id, type: BIGINT}, %s]
                  primaryKey: [id]
                  datasources: [%s]
                """.formatted(namespace.name(), columns, datasources);
    }

    private String[] inNamespace(String arguments) {
        return Stream.concat(
                        Stream.of(arguments.split(" ")), Stream.of("--kubeconfig", kubeconfig, "-n", namespace.name()))
                .toArray(String[]::new);
    }

    private Run datamart(String stdin, String arguments) {
        return Run.of(stdin, inNamespace(arguments));
    }

    private Run kubectl(String stdin, String arguments) {
        return Run.process(
                stdin,
                Map.of(),
                Stream.concat(
                                Stream.of(
                                        Sandbox.shared().tool("kubectl").toString(),
                                        "--cache-dir="
                                                + Sandbox.shared().stateDir().resolve("kube/cache")),
                                Stream.of(inNamespace(arguments)))
                        .toArray(String[]::new));
    }

    @Test
    void planPrintsTheIdThatTheOperatorHoldsAndApproveReleasesIt() {
        namespace.datasources("adp", "adqm", "adg");
        String wide = table("{name: name, type: TEXT}, {name: old, type: DATE}", "adp, adqm, adg");
        String narrow = table("{name: name, type: TEXT}", "adp, adqm, adg");
        assertThat(datamart(wide, "plan -f -").expect(2).out())
                .contains("on adp", "on adqm", "on adg", "CREATE TABLE")
                .doesNotContain(", held");
        assertThat(adp.tables(namespace.name())).isEmpty();
        namespace.apply(wide);
        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
        assertThat(datamart(wide, "plan -f -").expect(0).out()).contains("no changes");
        assertThat(datamart("", "approve lt/sales").expect(1).err())
                .contains("no plan that awaits approval; it is Converged");
        assertThat(datamart(wide.replace("schema: ", "schema: x"), "plan -f -")
                        .expect(1)
                        .err())
                .contains("<stdin>:5: spec.schema: is immutable");

        JsonNode plan = datamart(narrow, "plan -f - -o json").expect(2).json().at("/plans/0");
        String id = plan.get("id").asText();
        assertThat(plan.get("held").asBoolean()).isTrue();
        namespace.apply(narrow);
        namespace.awaitReason(namespace.table("sales"), Reason.AWAITING_APPROVAL);
        assertThat(namespace.table("sales").require().getStatus().plan().id()).isEqualTo(id);

        assertThat(datamart("", "approve lt/sales --plan 000000000000")
                        .expect(1)
                        .err())
                .contains("the held plan is " + id);
        assertThat(Run.of("\n".getBytes(UTF_8), true, inNamespace("approve lt/sales"))
                        .expect(1)
                        .err())
                .contains("[y/N]", "nothing was approved");
        assertThat(datamart("y\n", "approve lt/sales").expect(1).err()).contains("give --plan " + id + " or --yes");
        assertThat(Annotations.approvedPlans(namespace.table("sales").require()))
                .isEmpty();
        assertThat(datamart("", "approve LogicalTable/sales --yes").expect(0).out())
                .contains("DeletesData", "DROP COLUMN", "Approved plan " + id);
        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
        datamart(narrow, "plan -f -").expect(0);
    }

    @Test
    void planChecksAViewAgainstItsSourcesAsTheyWillBe() {
        namespace.datasources("adp");
        String old = table("{name: name, type: TEXT}", "adp");
        String edited = table("{name: channel, type: VARCHAR(16), description: \"``` <b>\"}", "adp");
        UnaryOperator<String> view = query -> """
                ---
                apiVersion: schema.datamart.dev/v1alpha1
                kind: MaterializedView
                metadata: {name: copied}
                spec: {schema: %s, columns: [{name: id, type: BIGINT}, {name: v, type: TEXT}], primaryKey: [id],
                  datasources: [adp], sourceDatasource: adp, query: "%s"}
                """.formatted(namespace.name(), query);
        String first = view.apply("SELECT id, name AS v FROM sales");
        assertThat(datamart(old + first, "plan -f -").expect(2).out())
                .contains("+ name VARCHAR", "then compute its rows", "Only the rows that a commit can touch");
        assertThat(datamart(edited + first, "plan -f -").expect(1).out()).contains("\"name\" does not exist");
        assertThat(datamart(first, "plan -f -").expect(1).out()).contains("WaitingForSource");
        assertThat(adp.tables(namespace.name())).isEmpty();

        namespace.apply(first.replace("---\n", ""));
        namespace.awaitReason(namespace.resource(MaterializedView.class, "copied"), Reason.WAITING_FOR_SOURCE);
        assertThat(datamart(old + first, "plan -f -").expect(2).out()).contains("then compute its rows");

        namespace.apply(old);
        namespace.awaitCommitted(namespace.write("first", "sales", "(1, 'a', 0)"));
        namespace.awaitReason(namespace.resource(MaterializedView.class, "copied"), Reason.CONVERGED);
        datamart(old + first, "plan -f -").expect(0);
        assertThat(datamart(view.apply("SELECT id, now()::text AS v FROM sales"), "plan -f -")
                        .expect(2)
                        .out())
                .contains("from the edited query", "It is recomputed in each sync");
        assertThat(datamart(edited + view.apply("SELECT id, channel AS v FROM sales"), "plan -f - -o markdown")
                        .expect(2)
                        .out())
                .contains("```diff\n+ channel VARCHAR(16)\n- name\n", "**DeletesData", "on about 1 row", "````sql\n");
    }

    @Test
    void planPrintsTheColumnsThatAViewShouldDeclare() {
        namespace.datasources("adp");
        String view = table("{name: name, type: VARCHAR(9)}, {name: price, type: 'DECIMAL(8,2)'}", "adp")
                + """
                ---
                apiVersion: schema.datamart.dev/v1alpha1
                kind: MaterializedView
                metadata: {name: totals}
                spec:
                  schema: %s
                  datasources: [adp]
                  sourceDatasource: adp
                  query: SELECT name, count(*) AS n, sum(price) AS total, interval '1 day' AS span FROM sales GROUP BY name
                  primaryKey: [name]
                """.formatted(namespace.name());
        String block = """
                columns:
                  - {name: name, type: VARCHAR(9)}
                  - {name: "n", type: BIGINT}
                  - {name: total, type: "DECIMAL(38,10)"}
                  - {name: span, type: VARCHAR, nativeType: {postgresql: interval}}
                """.indent(2);

        assertThat(datamart(view, "plan -f -").expect(1).out())
                .contains("spec.columns: is required", block)
                .doesNotContain("undeclared");
        datamart(view + block, "plan -f -").expect(2);
        String wrong = view + "  columns: [{name: name, type: TEXT, description: Mine}, {name: total, type: DATE}]\n";
        assertThat(datamart(wrong, "plan -f - -o markdown").expect(1).out())
                .contains("```yaml\ncolumns:\n  - {name: name, type: VARCHAR, description: Mine}\n", "DECIMAL(38,10)");
        assertThat(datamart(view.replace(" AS total", " + 1"), "plan -f -")
                        .expect(1)
                        .out())
                .contains("name each with AS")
                .doesNotContain("Paste", "undeclared");
    }

    @Test
    void planNamesAViewThatLosesItsShare() {
        namespace.datasources("adp");
        String unshared = table("{name: name, type: TEXT}", "adp");
        namespace.apply(unshared + """
                  shareWithViews: [$S_bi]
                ---
                kind: MaterializedView
                metadata: {name: ids}
                spec: {schema: $S_bi, columns: [{name: id, type: BIGINT}], primaryKey: [id], datasources: [adp],
                  sourceDatasource: adp, query: SELECT id FROM $S.sales}
                """);
        namespace.awaitReason(namespace.resource(MaterializedView.class, "ids"), Reason.CONVERGED);

        assertThat(datamart(unshared, "plan -f -").expect(2).out()).contains("then stop MaterializedView", "/ids");
    }

    @Test
    void planRefusesViewsThatReadEachOther() {
        namespace.datasources("adp");
        String view = """
                ---
                apiVersion: schema.datamart.dev/v1alpha1
                kind: MaterializedView
                metadata: {name: %s}
                spec: {schema: %s, columns: [{name: id, type: BIGINT}], primaryKey: [id], datasources: [adp],
                  sourceDatasource: adp, query: SELECT id FROM %s}
                """;

        assertThat(datamart(
                                table("{name: name, type: TEXT}", "adp")
                                        + view.formatted("hen", namespace.name(), "egg")
                                        + view.formatted("egg", namespace.name(), "hen"),
                                "plan -f -")
                        .expect(1)
                        .out())
                .contains("the views form a cycle: hen reads egg reads hen");
    }

    @Test
    void aTrustedDatasourceInTheFilesNeedNotBeAppliedYet() {
        Server server = Sandbox.shared().server("adp");
        String table = table("{name: name, type: TEXT}", "adp");
        String both = table + """
                ---
                apiVersion: schema.datamart.dev/v1alpha1
                kind: Datasource
                metadata: {name: adp}
                spec: {type: PostgreSQL, endpoints: ["%s"], database: marts, credentials: {secretName: login}, tls: {mode: Disable}}
                """.formatted(server.endpoints().get(0));
        assertThat(datamart(table, "plan -f -").expect(1).out()).contains("DatasourceNotFound");
        assertThat(datamart(both, "plan -f - --trust-datasources").expect(1).out())
                .contains("there is no Secret login");
        namespace.secret("login", Map.of("username", server.username(), "password", server.password()));
        assertThat(datamart(both, "plan -f - --trust-datasources").expect(2).out())
                .contains("CREATE TABLE");
        assertThat(datamart(
                                both + "---\n" + table.replace("LogicalTable", "SnapshotTable"),
                                "plan -f - --trust-datasources")
                        .expect(1)
                        .out())
                .contains("Conflict");
        assertThat(datamart(both, "plan -f - --context absent").expect(1).err()).contains("has no context absent");
    }

    @Test
    void importThroughALinkToThePackagedCommandCanBeApplied(@TempDir Path directory) throws IOException {
        namespace.datasources("adp", "adqm", "adg");
        Stream.of("adp", "adqm", "adg")
                .forEach(server -> EnginesTest.fixture(server).createAsProstore(namespace.name()));
        adp.sql(
                namespace.name(),
                "COMMENT ON TABLE $S.sales_actual IS 'x'; CREATE TABLE $S.no (\"on\" text DEFAULT '010'); COMMENT ON TABLE $S.no IS 'Да'");
        Path bin = Files.createDirectories(directory.resolve("un packed/bin"));
        Files.copy(Path.of("bin/datamart"), bin.resolve("datamart"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.createSymbolicLink(
                bin.resolveSibling("operator"), Path.of("target/quarkus-app").toAbsolutePath());
        Path link = Files.createSymbolicLink(directory.resolve("kubectl-datamart"), Path.of("un packed/bin/datamart"));

        Run run = Run.process(
                        "",
                        Map.of("KUBECONFIG", kubeconfig, "LC_ALL", "C", "DATAMART_CACHE", "off"),
                        link.toString(),
                        "-n",
                        namespace.name(),
                        "import",
                        "--datasource",
                        "adp,adqm",
                        "--datasource",
                        "adg",
                        "--schema",
                        namespace.name())
                .expect(0);
        assertThat(run.err().lines())
                .singleElement()
                .asString()
                .startsWith("left out: ")
                .contains("sales_history on adp");
        assertThat(run.out()).contains("Да", "datasources: [adp, adqm, adg]");
        kubectl(run.out(), "apply -f -").expect(0);
        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
        namespace.awaitReason(namespace.resource(ProxyTable.class, "no"), Reason.CONVERGED);
        assertThat(datamart(run.out(), "plan -f -").expect(0).out()).contains("2 unchanged");
        datamart(
                        datamart("", "import --datasource adqm -o json --schema " + namespace.name())
                                .expect(0)
                                .out(),
                        "plan -f -")
                .expect(0);
        assertThat(datamart("", "import --datasource adp --schema absent")
                        .expect(1)
                        .err())
                .contains("has no table to import");
    }

    @Test
    void sourcesTableAndQueryBecomeTablesThatTakeTheirPaddedRows(@TempDir Path directory) throws IOException {
        namespace.datasources("adp", "adqm");
        String schema = namespace.name();
        adp.sql(schema, """
                CREATE SCHEMA $S_oltp;
                CREATE TABLE $S_oltp."ShipModes" (code char(4) PRIMARY KEY, "shipMode" char(10), fee numeric(6,2), zip text);
                INSERT INTO $S_oltp."ShipModes" VALUES ('a', 'AIR', 1, '123'), ('b', 'MAIL', 2, '456')""");
        String query = "@"
                + Files.writeString(
                        directory.resolve("q.sql"),
                        "SELECT *, fee / 3 AS third FROM " + schema + "_oltp.\"ShipModes\";");
        Path all = Files.writeString(directory.resolve("all.sql"), "TABLE " + schema + "_oltp.\"ShipModes\"");
        String target = " --from adp --datasource adp,adqm --schema " + schema;

        String tables = datamart("", "import --as SnapshotTable --from-schema " + schema + "_oltp" + target)
                .expect(0)
                .out();
        String result = datamart("", "import --name fees --key code --query " + query + target)
                .expect(0)
                .out();
        assertThat(tables).contains("kind: SnapshotTable", "name: ship-modes");
        assertThat(result)
                .contains(
                        "{name: ship_mode, type: VARCHAR(10), nativeType: {postgresql: character(10)}}",
                        "{name: fee, type: \"DECIMAL(6,2)\"}",
                        "{name: zip, type: VARCHAR}",
                        "{name: third, type: \"DECIMAL(38,20)\"}");
        kubectl(tables + "---\n" + result, "apply -f -").expect(0);
        kubectl("", "wait --for=condition=Ready --timeout=120s snapshottable/ship-modes logicaltable/fees")
                .expect(0);

        datamart("", "load ship-modes --from adp --query @" + all).expect(0);
        datamart("", "load fees --from adp --query " + query).expect(0);
        assertThat(datamart("code,shipMode,fee,zip\na   ,AIR       ,1.00,123\n", "load ship-modes -")
                        .expect(0)
                        .out())
                .contains("0 upserted");
        assertThat(datamart(
                                "",
                                "import --from adqm --name modes --key code --datasource adp --schema s --query @"
                                        + Files.writeString(
                                                directory.resolve("modes.sql"),
                                                "SELECT code, now() AS at, count() AS n FROM " + schema
                                                        + ".fees WHERE ship_mode = 'AIR' GROUP BY code"))
                        .expect(0)
                        .out())
                .contains("{name: at, type: TIMESTAMPTZ}", "type: BIGINT");
        assertThat(ClickHouseFixture.shared().everywhere(schema, "SELECT code FROM $S.fees WHERE ship_mode = 'AIR'"))
                .containsExactly("a");
    }

    @Test
    void valuesMeanWhatTheyMeanToKubectl() {
        String values = Stream.of(
                        "010 08 0o17 0x1F -0x1f 0b11 1_000 _1 1e3 1.0 1. .5 +12 1:30 0.1.2 1e999 0xZ y N NO No nO on OFF yes True tRue ~ null NULL nil 2026-01-31 2026-01-31T10:00:00Z = '010' \"NO\""
                                .split(" "))
                .map(value -> "  - " + value + "\n")
                .collect(joining());
        String manifest =
                "apiVersion: example.org/v1\nkind: Values\nmetadata: {name: v}\nspec:\n  list:\n" + values + """
                  - !!str 010
                  - !!int "010"
                  - >-
                    NO
                  twice: 1
                  twice: 2
                  n: a key
                  base: &base {a: 1, b: 1}
                  merged: {a: 2, <<: [*base, {b: 3, c: 3}], c: 4}
                """;
        JsonNode theirs = kubectl(manifest, "patch --local -f - --type merge -p {} -o json")
                .expect(0)
                .json()
                .get("spec");
        JsonNode ours = Run.documents(manifest).get(0).tree().get("spec");
        Comparator<JsonNode> sameValue =
                (a, b) -> a.equals(b) || (a.isNumber() && b.isNumber() && a.asDouble() == b.asDouble()) ? 0 : 1;
        assertThat(ours.equals(sameValue, theirs))
                .as("ours %s, kubectl's %s", ours, theirs)
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {name: a, type: INT, default: 010}      | 1
            {name: a, type: INT, default: "010"}    | 0
            {name: NO, type: INT}                   | 1
            {name: a, type: INT, nullable: NO}      | 0
            {name: a, type: INT, nullable: "no"}    | 1
            {name: a, type: DATE, default: 2026-01-31} | 0
            {name: a, type: INT, default: null}     | 0
            {name: a, type: INT, nulable: true}     | 1
            """)
    void aColumnIsRefusedExactlyWhenKubectlApplyRefusesIt(String column, int status) {
        kubectl(table(column, "adp"), "apply --dry-run=server -f -").expect(status);
        datamart(table(column, "adp"), "plan -f - --offline --type adp").expect(status);
    }
}
