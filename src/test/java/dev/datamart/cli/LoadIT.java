package dev.datamart.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResources;
import dev.datamart.api.WriteOperation;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Sandbox;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code load} and {@code check} against the real API server, operator and databases. */
class LoadIT {
    private final Namespace namespace = new Namespace();
    private final String schema = namespace.name();
    private final PostgresFixture adp = PostgresFixture.of("adp");

    @TempDir
    Path directory;

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    /** The key is not the first column, so that a file of keys has other positions than the table. */
    private void table(EntityKind kind, String name, String... datasources) {
        namespace.datasources(datasources);
        namespace.apply("""
                kind: %s
                metadata: {name: %s, labels: {team: blue}}
                spec:
                  schema: $S
                  columns: [{name: note, type: TEXT, nullable: false}, {name: id, type: BIGINT}]
                  primaryKey: [id]
                  datasources: [%s]
                """.formatted(kind.label(), name, String.join(", ", datasources)));
        namespace.awaitReason(namespace.resource(EntityResources.typeOf(kind), name), Reason.CONVERGED);
    }

    private Stream<String> inNamespace(String arguments) {
        return Stream.concat(
                Stream.of(arguments.split(" ")),
                Stream.of("--kubeconfig", Sandbox.shared().kubeconfig().toString(), "-n", schema));
    }

    private Run datamart(String stdin, String arguments) {
        return Run.of(stdin, inNamespace(arguments).toArray(String[]::new));
    }

    private String refusal(String stdin, String arguments) {
        return datamart(stdin, arguments).expect(1).err();
    }

    private List<String> rows(PostgresFixture server, String table) {
        return server.lines(schema, "SELECT id, note FROM $S." + table + " ORDER BY id");
    }

    private void awaitPhases(String... phases) {
        Namespace.eventually()
                .untilAsserted(() -> assertThat(Namespace.client()
                                .resources(WriteOperation.class)
                                .inNamespace(schema)
                                .withLabel("team", "blue")
                                .list()
                                .getItems())
                        .map(write -> write.getStatus() == null
                                ? ""
                                : write.getStatus().phase())
                        .containsExactlyInAnyOrder(phases));
    }

    /** More than any engine buffers, so that some have been sent when the next line is read. */
    private static String manyRows() {
        return IntStream.range(0, 30_000)
                .mapToObj(id -> id + ",some text\n")
                .collect(Collectors.joining("", "id,note\n", ""));
    }

    @Test
    void upsertsDeletesAndExtractsReachEveryDatasourceAndCheckNamesWhatDiffers() throws IOException {
        table(EntityKind.LOGICAL_TABLE, "sales", "adp", "adp-cold");
        PostgresFixture second = PostgresFixture.of("adp-cold");
        Path packed = directory.resolve("sales.csv.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            out.write("\uFEFFID;Note\r\n1;a\r\n2;b\r\n3;c\r\n3;c\r\n".getBytes(UTF_8));
        }
        assertThat(datamart("", "load sales " + packed).expect(0).out()).contains("4 rows read, 3 upserted, 0 deleted");
        assertThat(datamart("id\n1\n9\n", "load lt/sales - --delete --intake adp-cold")
                        .expect(0)
                        .out())
                .contains("2 rows read, 0 upserted, 1 deleted");
        JsonNode replaced = datamart(
                        "{\"id\": 2, \"note\": \"b\"}\n{\"id\": 4, \"note\": \"d\"}\n",
                        "load sales - --replace --expected-rows 2 -o json")
                .expect(0)
                .json();
        assertThat(Stream.of("rows", "upserted", "deleted")
                        .map(field -> replaced.get(field).asLong()))
                .containsExactly(2L, 1L, 1L);
        assertThat(rows(adp, "sales")).isEqualTo(rows(second, "sales")).containsExactly("2 b", "4 d");
        assertThat(datamart("", "check sales").expect(0).out())
                .contains("all 2 datasources agree", replaced.get("cn").asText());

        second.sql(schema, "UPDATE $S.sales_actual SET note = 'x' WHERE id = 1");
        assertThat(datamart("", "check sales").expect(2).out())
                .contains("history differs: adp against adp-cold")
                .doesNotContain("current rows differ");
        second.sql(schema, "DELETE FROM $S.sales_actual WHERE id = 4");
        JsonNode report = datamart("", "check sales -o json").expect(2).json();
        assertThat(report.get("differences").findValuesAsText("part")).containsExactly("current", "history");
        assertThat(report.at("/datasources/1/current/rows").asLong()).isOne();
    }

    @Test
    void aLoadThatIsRefusedEndsItsOperationAndWritesNothing() {
        table(EntityKind.SNAPSHOT_TABLE, "stock", "adp");
        datamart("id,note\n1,a\n", "load stock -").expect(0);
        assertThat(refusal(manyRows() + "x,bad\n", "load stock -"))
                .contains("<stdin>:30002: ", "column id", "nothing was written");
        assertThat(refusal("id,note\n2,a\n2,b\n", "load stock -")).contains("<stdin>:2 and <stdin>:3", "key (id=2)");
        assertThat(refusal("id,note\n", "load stock - --replace")).contains("--allow-empty");
        assertThat(refusal("id,note\n2,a\n", "load stock - --expected-rows 2")).contains("has 1 rows");
        assertThat(refusal("", "load stock " + directory.resolve("absent.csv"))).contains("cannot read", "absent.csv");
        assertThat(refusal("", "load stock - --intake adg")).contains("name one of adp");
        assertThat(refusal("", "load stok -")).contains("there is no table stok");
        awaitPhases("Committed", "Failed", "Failed", "Failed", "Failed", "Failed", "Failed");
        Namespace.eventually()
                .untilAsserted(() -> assertThat(String.join("\n", namespace.events()))
                        .contains(
                                "gave up: bad input in <stdin>:30002",
                                "gave up: the file has 1 rows",
                                "absent.csv: no such file")
                        .doesNotContain("'x'", "id=2"));
        assertThat(rows(adp, "stock")).containsExactly("1 a");

        datamart("id,note\n", "load stock - --replace --allow-empty").expect(0);
        assertThat(rows(adp, "stock")).isEmpty();
    }

    @Test
    void aReplaceDeletesMostRowsOnlyWhenToldTo() throws IOException {
        table(EntityKind.SNAPSHOT_TABLE, "stock", "adp");
        String rows = manyRows().lines().limit(41).collect(Collectors.joining("\n", "", "\n"));
        datamart(rows, "load stock -").expect(0);
        Path day = Files.writeString(directory.resolve("day.csv"), "id,note\n1,a\n");

        assertThat(refusal("", "load stock --replace " + day))
                .contains("delete 39 of the table's 40 rows", "--max-deleted 39");
        assertThat(refusal("", "load stock --replace --allow-empty --max-deleted 97% " + day))
                .contains("the limit is 97%");
        assertThat(refusal(rows.replace("39,some text\n", ""), "load stock - --replace"))
                .contains("delete 1 of", "is a pipe", "--expected-rows or gzip");
        assertThat(refusal("", "load stock - --max-deleted half")).contains("--max-deleted: 'half' is neither");
        assertThat(datamart(rows, "load stock - --replace").expect(0).out()).contains("0 upserted, 0 deleted");

        datamart("", "load stock --replace --max-deleted 39 " + day).expect(0);
        assertThat(rows(adp, "stock")).containsExactly("1 a");
    }

    @Test
    void aColumnThatTheFileLacksChangesNoRowUnasked() {
        namespace.datasources("adp");
        namespace.apply("""
                kind: LogicalTable
                metadata: {name: people}
                spec:
                  schema: $S
                  columns:
                    - {name: id, type: BIGINT}
                    - {name: note, type: TEXT, nullable: false}
                    - {name: mail, type: TEXT}
                    - {name: loaded, type: TIMESTAMP, defaultFunction: Now}
                  primaryKey: [id]
                  datasources: [adp]""");
        namespace.awaitReason(namespace.table("people"), Reason.CONVERGED);
        Supplier<List<String>> people = () -> adp.lines(schema, "SELECT id, note, mail FROM $S.people ORDER BY id");
        datamart("id,note,mail\n1,a,ann\n2,b,bob\n", "load people -").expect(0);
        String sparse = "{\"id\": 1, \"note\": \"x\"}\n{\"id\": 2, \"note\": \"y\", \"mail\": \"new\"}\n";

        assertThat(refusal("id,note\n1,x\n", "load people -")).contains("lacks column mail", "--missing keep");
        assertThat(refusal(sparse, "load people -")).contains("lacks column mail", "key (id=1)");
        assertThat(refusal(sparse.replace("\"new\"", "null"), "load people - --missing keep"))
                .contains("<stdin>:2: ", "cannot tell apart");
        datamart(sparse + "{\"id\": 3, \"mail\": \"cy\", \"note\": \"z\"}\n", "load people - --missing keep")
                .expect(0);
        datamart("id,mail\n3,cyd\n", "load people - --missing keep").expect(0);
        assertThat(people.get()).containsExactly("1 x ann", "2 y new", "3 z cyd");

        datamart("id,note\n1,x\n", "load people - --missing reset").expect(0);
        assertThat(people.get()).startsWith("1 x null");
    }

    @Test
    void aSignalAbortsThoughThePipeEndsWithItAndAQueuedLoadSaysWhy() throws IOException {
        table(EntityKind.LOGICAL_TABLE, "sales", "adp");
        Path log = directory.resolve("log");
        ProcessBuilder command = new ProcessBuilder(
                        Stream.concat(Stream.of("bin/datamart"), inNamespace("load sales -"))
                                .toList())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment().put("DATAMART_CACHE", "off");
        Process stalled = command.start();
        try (OutputStream pipe = stalled.getOutputStream()) {
            pipe.write(manyRows().getBytes(UTF_8));
            pipe.flush();
            awaitPhases("Open");
            assertThat(refusal("id,note\n1,a\n", "load sales - --timeout 3s"))
                    .contains("--timeout 3s ran out while the operation was Queued");
            Namespace.eventually()
                    .until(() -> Namespace.client()
                            .resources(WriteOperation.class)
                            .inNamespace(schema)
                            .withField("status.phase", "Open")
                            .list()
                            .getItems()
                            .stream()
                            .anyMatch(write -> write.heartbeatTimeout().isPresent()
                                    && Annotations.value(write, Annotations.HEARTBEAT) != null));
        } finally {
            stalled.destroy();
        }
        assertThat(stalled.onExit().join().exitValue()).isNotZero();
        assertThat(log).content().contains("nothing was written");
        awaitPhases("Failed", "Failed");
        assertThat(rows(adp, "sales")).isEmpty();
    }

    @Test
    void patchFromAWiderFileChangesOnlyItsColumns() {
        namespace.datasources("adp", "adg");
        namespace.apply("""
                kind: LogicalTable
                metadata: {name: sales}
                spec:
                  schema: $S
                  columns: [{name: id, type: BIGINT}, {name: note, type: TEXT, nullable: false}, {name: units, type: INT32}]
                  primaryKey: [id]
                  datasources: [adp, adg]""");
        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
        datamart("id,note,units\n1,a,7\n2,b,5\n3,c,5\n", "load sales -").expect(0);
        String wide = "src/test/resources/dev/datamart/ingest/parquet/duckdb.parquet";

        assertThat(refusal("", "load sales " + wide + " --patch"))
                .contains("duckdb.parquet: ", "--ignore-extra-columns");
        Run patched = datamart("", "load sales " + wide + " --patch --ignore-extra-columns --intake adg")
                .expect(0);
        assertThat(patched.out()).contains("3 rows read, 2 upserted");
        assertThat(patched.err()).contains("Ignored the columns 'name', 'price'");
        assertThat(refusal("id,units\n1,1\n4,1\n", "load sales - --patch")).contains("key (id=4)", "no current row");
        assertThat(refusal("{\"id\": 1, \"units\": 1}\n{\"id\": 2}", "load sales - --patch"))
                .contains("<stdin>:2: ", "same columns");
        assertThat(adp.lines(schema, "SELECT * FROM $S.sales")).containsExactlyInAnyOrder("1 a 7", "2 b null", "3 c 9");
        datamart("", "check sales").expect(0);
    }

    @Test
    void queryOnAnyDatasourceIsLoadedAndCannotWrite() {
        table(EntityKind.LOGICAL_TABLE, "sales", "adp");
        namespace.datasources("adqm", "adg");
        BiFunction<String, String, Run> load = (from, query) -> Run.of(
                "",
                Stream.concat(
                                inNamespace("load sales --replace --max-deleted 100% --from " + from),
                                Stream.of("--query", query))
                        .toArray(String[]::new));

        assertThat(load.apply("adp", "SELECT i AS id, E'NULL\\t' || i AS note FROM generate_series(1, 3000) i; ")
                        .expect(0)
                        .out())
                .contains("3000 upserted");
        assertThat(load.apply(
                                "adqm",
                                "SELECT number + 1 AS id, if(id = 1, 'NULL\\t1', '') AS note FROM numbers(2) -- two")
                        .expect(0)
                        .out())
                .contains("2 rows read, 1 upserted, 2998 deleted");
        assertThat(load.apply("adqm", "SELECT toDateTime('2026-01-31 03:00:00', 'Europe/Moscow') AS id, '' AS note")
                        .expect(1)
                        .err())
                .contains("the query on adqm, row 1: column id", "2026-01-31 00:00:00Z");
        assertThat(load.apply("adp", "SELECT 1 AS id, 'a' AS note WHERE false")
                        .expect(1)
                        .err())
                .contains("--allow-empty");
        assertThat(load.apply("adp", "SELECT 1 / (3 - i) AS id, 'a' AS note FROM generate_series(1, 5) i")
                        .expect(1)
                        .err())
                .contains("division by zero", "nothing was written");
        assertThat(load.apply("adp", "SELECT * FROM " + schema + ".sales FOR UPDATE")
                        .expect(1)
                        .err())
                .contains("read-only");
        assertThat(load.apply("adg", "SELECT 1").expect(1).err()).contains("adg runs no SQL");
        assertThat(rows(adp, "sales")).containsExactly("1 NULL\t1", "2 ");
    }

    @Test
    @NeedsSandbox
    void writerLoadsWithItsOwnSecret() {
        String role = TarantoolFixture.SHARED.user("own", "execute").username();
        adp.sql(role, "CREATE ROLE $S LOGIN PASSWORD 'own'");
        namespace.secret("etl", Map.of("username", role, "password", "own"));
        table(EntityKind.LOGICAL_TABLE, "sales", "adp", "adg");
        assertThat(refusal("id,note\n1,a\n", "load sales - --secret etl"))
                .contains("permission denied", "nothing was written");
        namespace.patch(namespace.table("sales"), "{\"spec\": {\"access\": {\"writers\": [\"" + role + "\"]}}}");
        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);

        datamart("id,note\n1,a\n", "load sales - --secret etl").expect(0);
        datamart("id,note\n2,b\n", "load sales - --secret etl --intake adg").expect(0);
        assertThat(refusal("id,note\n1,a\n", "load sales - --secret nope"))
                .contains("--secret: there is no Secret nope");
        assertThat(rows(adp, "sales")).containsExactly("1 a", "2 b");
    }

    @Test
    void aProxyTableGetsAllOfAFileOrNoneOfIt() {
        table(EntityKind.PROXY_TABLE, "notes", "adp");
        assertThat(refusal(manyRows() + "x,bad\n", "load notes -")).contains("<stdin>:30002: ");
        assertThat(datamart("id,note\n1,a\n", "load notes -").expect(0).out()).contains("1 row inserted");
        assertThat(refusal("id,note\n2,b\n1,again\n", "load notes -")).contains("duplicate key");
        assertThat(refusal("id\n1\n", "load notes - --delete")).contains("only added");
        assertThat(rows(adp, "notes")).containsExactly("1 a");
    }

    @Test
    void whereNothingCanBeUndoneTheWholeFileIsCheckedFirst() {
        table(EntityKind.PROXY_TABLE, "notes", "adg");
        assertThat(refusal(manyRows() + "x,bad\n", "load notes -")).contains("<stdin>:30002: ");
        datamart("id,note\n1,a\n2,b\n", "load notes -").expect(0);
        String many = manyRows().replace("\n1,", "\n-1,").replace("\n2,", "\n-2,");
        assertThat(refusal(many + "1,again\n", "load notes -")).contains("key (id=1)", "already has that key");
        assertThat(refusal(many + "7,twice\n", "load notes -")).contains("key (id=7)", "an earlier row");
        assertThat(refusal(many + "-7," + "x".repeat(2 << 20) + "\n", "load notes -"))
                .contains("key (id=-7)", "memtx_max_tuple_size");
        assertThat(TarantoolFixture.SHARED.lua("return {tostring(box.space[...]:count())}", schema + "__notes"))
                .containsExactly("2");
    }
}
