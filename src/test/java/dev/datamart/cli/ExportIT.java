package dev.datamart.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.api.Datasource;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.s3.Lake;
import dev.datamart.model.Reason;
import dev.datamart.testing.DuckDb;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cooling to S3 by a Datasource's rule, {@code export}, and {@code load} from S3, against the real API server and operator. */
@NeedsSandbox
class ExportIT {
    private static final String TABLE = """
        kind: LogicalTable
        metadata: {name: %s}
        spec: {schema: $S, columns: [{name: id, type: BIGINT}, {name: note, type: TEXT}], primaryKey: [id], %s}
        """;

    private final Namespace namespace = new Namespace();
    private final String schema = namespace.name();
    private final PostgresFixture adp = PostgresFixture.of("adp");
    private final Lake lake = Lake.shared();

    @TempDir
    Path directory;

    @BeforeEach
    void table() {
        namespace.datasources("adp", "lake");
        ready("orders", "datasources: [adp]");
    }

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    private void ready(String table, String fields) {
        namespace.apply(TABLE.formatted(table, fields));
        namespace.awaitReason(namespace.table(table), Reason.CONVERGED);
    }

    private Run datamart(String input, String arguments) {
        return Run.of(
                input, (arguments + " --kubeconfig " + Sandbox.shared().kubeconfig() + " -n " + schema).split(" ", -1));
    }

    private long load(String rows) {
        return datamart(
                        "id,note\n" + rows,
                        "load orders - --replace --max-deleted 100% --expected-rows "
                                + rows.lines().count() + " -o json")
                .expect(0)
                .json()
                .get("cn")
                .asLong();
    }

    private String refusal(String arguments) {
        Run run = datamart("", arguments).expect(1);
        assertThat(run.out()).isEmpty();
        return run.err();
    }

    @Test
    void historyCoolsByTheDatasourcesRuleIsExportedAndComesBack() throws IOException {
        long first = load("1,=1+1\n2,\n3,\"\"\n");
        Instant between = Instant.now().truncatedTo(ChronoUnit.MICROS);
        load("1,new\n4,new\n");
        String asOf = "SELECT id FROM $S.orders_as_of('" + between + "') ORDER BY 1";

        namespace.patch(
                namespace.resource(Datasource.class, "adp"),
                "{\"spec\": {\"retention\": {\"coolAfter\": \"1ms\", \"coolTo\": \"lake\"}}}");

        namespace.awaitCondition(namespace.table("orders"), "Retention", "Completed", "3 versions cooled");
        Namespace.eventually()
                .untilAsserted(() -> assertThat(
                                namespace.table("orders").require().getStatus().datasources())
                        .extracting(state -> state.name() + " " + state.coldRows())
                        .containsExactly("adp null", "lake 3"));
        assertThatThrownBy(() -> adp.lines(schema, asOf))
                .hasMessageContainingAll("was cooled to lake", "datamart export");
        assertThat(datamart("", "export orders --as-of " + between)
                        .expect(0)
                        .out()
                        .lines())
                .containsExactlyInAnyOrder("id,note", "1,=1+1", "2,", "3,\"\"");
        assertThat(datamart("", "export orders --format jsonl --where id>1")
                        .expect(0)
                        .out())
                .isEqualTo("{\"id\":4,\"note\":\"new\"}\n");
        assertThat(datamart("", "export orders --format spreadsheet --where id=1 --cn " + first)
                        .expect(0)
                        .out())
                .isEqualTo("\uFEFFid,note\n1,'=1+1\n");
        assertThat(datamart("", "changes orders --from 0").expect(0).out().lines())
                .hasSize(9);
        datamart("", "check orders").expect(0);

        Path parquet = directory.resolve("then.parquet");
        Path packed = directory.resolve("now.csv.gz");
        assertThat(datamart("", "export orders " + parquet + " --cn " + first)
                        .expect(0)
                        .err())
                .contains("3 rows as of cn " + first);
        datamart("", "export orders " + packed).expect(0);

        assertThat(DuckDb.query("FROM '" + parquet + "' ORDER BY id"))
                .containsExactly(List.of("1", "=1+1"), Arrays.asList("2", null), List.of("3", ""));
        try (InputStream in = new GZIPInputStream(Files.newInputStream(packed))) {
            assertThat(new String(in.readAllBytes(), UTF_8).lines())
                    .containsExactlyInAnyOrder("id,note", "1,new", "4,new");
        }

        String file = lake.files(schema, "orders_history_adp").get(0);
        byte[] whole = lake.get(file);
        byte[] exported = Files.readAllBytes(parquet);
        lake.put(file, new byte[whole.length]);
        assertThat(refusal("export orders " + parquet + " --cn " + first)).contains(file, "is not as it was written");
        assertThat(parquet).hasBinaryContent(exported);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("then.parquet", "now.csv.gz");
        lake.put(file, whole);

        namespace.apply(TABLE.formatted(
                "orders", "datasources: [adp], retention: [{datasource: adp, coolAfter: 100y, coolTo: lake}]"));
        assertThat(namespace.awaitReason(namespace.table("orders"), Reason.AWAITING_APPROVAL))
                .contains("would move 3 versions");
        datamart("", "approve logicaltable/orders --yes").expect(0);

        namespace.awaitCondition(namespace.table("orders"), "Retention", "Completed", "3 were brought back");
        assertThat(adp.lines(schema, asOf)).containsExactly("1", "2", "3");
        assertThat(lake.files(schema, "orders_history_adp")).isEmpty();
    }

    @Test
    void lastChangeOfAKeyCountsInAFileFromS3() {
        namespace.apply("""
            kind: LogicalTable
            metadata: {name: journal}
            spec:
              schema: $S
              columns: [{name: step, type: INT32}, {name: op, type: TEXT}, {name: id, type: BIGINT}, {name: note, type: TEXT}]
              primaryKey: [step]
              datasources: [adp]
            """);
        namespace.awaitReason(namespace.table("journal"), Reason.CONVERGED);
        datamart("step,op,id,note\n1,insert,7,first\n2,update,7,second\n", "load journal -")
                .expect(0);
        String file = "s3://marts/" + schema + "-out/changes.csv";
        datamart("", "export journal " + file).expect(0);

        datamart("", "load orders " + file + " --op-column op --ignore-extra-columns")
                .expect(0);

        assertThat(datamart("", "export orders").expect(0).out()).isEqualTo("id,note\n7,second\n");
    }

    @Test
    void exportsToS3LoadBackAsFilesAndAsADirectory() {
        load("1,a\n2,b\n3,c\n");
        ready("copy", "datasources: [adp]");
        String out = "s3://marts/" + schema + "-out";
        datamart("", "export orders " + out + "/one.csv.gz --where id=1").expect(0);
        datamart("", "export orders " + out + "/parts/a.parquet --where id=2").expect(0);
        datamart("", "export orders " + out + "/parts/more/b.parquet --where id=3")
                .expect(0);
        datamart("", "export orders " + out + "/parts-not/b.parquet").expect(0);

        assertThat(datamart("", "load copy " + out + "/one.csv.gz").expect(0).out())
                .contains("1 upserted");
        assertThat(datamart("", "load copy=" + out + "/parts/").expect(0).out()).contains("2 rows read, 2 upserted");

        assertThat(adp.lines(schema, "SELECT id || note FROM $S.copy ORDER BY 1"))
                .containsExactly("1a", "2b", "3c");
        lake.put(schema + "-out/bad.csv", "id,note\nx,y\n".getBytes(UTF_8));
        assertThat(refusal("load copy " + out + "/bad.csv")).contains(out + "/bad.csv:2");
        assertThat(refusal("load copy " + out + "/absent")).contains(out + "/absent: no such file");
        lake.put(schema + "-out/_delta_log/0.json", "{}".getBytes(UTF_8));
        assertThat(refusal("load copy " + out + "/parts/more")).contains(out + " is a Delta Lake table");
    }

    @Test
    void badOptionsAreNamed() {
        assertThat(refusal("export orders --cn 1 --as-of 2026-01-31T00:00:00Z")).contains("only one of");
        assertThat(refusal("export orders --as-of yesterday")).contains("--as-of: ");
        assertThat(refusal("export orders --as-of 9000-01-01T00:00:00Z")).contains("in the future");
        assertThat(refusal("export orders --where total=1")).contains("--where: the table has no column total");
        assertThat(refusal("export orders " + directory.resolve("no/such.csv"))).contains("no such file or directory");
        assertThat(refusal("export orders s3://other/a.csv")).contains("no S3 Datasource");
        assertThat(refusal("export orders s3://marts/" + schema + "/_datamart/orders.json"))
                .contains("cooled history");
        assertThat(datamart("", "export orders").expect(0).out()).isEqualTo("id,note\n");
    }
}
