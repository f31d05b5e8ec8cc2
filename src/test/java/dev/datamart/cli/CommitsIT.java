package dev.datamart.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.api.Annotations;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.WriteOperation;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Search;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits across tables, and {@code log}, {@code changes}, {@code revert} and {@code erase}, against the real API server and operator. */
class CommitsIT {

    private final Namespace namespace = new Namespace();
    private final String schema = namespace.name();
    private final PostgresFixture adp = PostgresFixture.of("adp");

    @TempDir
    Path directory;

    @BeforeEach
    void tables() {
        namespace.datasources("adp", "adg");
        Map.of("orders", "adp, adg", "lines", "adp")
                .forEach((name, datasources) -> namespace.apply("""
                kind: LogicalTable
                metadata: {name: %s}
                spec: {schema: $S, columns: [{name: id, type: BIGINT}, {name: note, type: TEXT}], primaryKey: [id], datasources: [%s]}
                """.formatted(name, datasources)));
        List.of("orders", "lines").forEach(name -> namespace.awaitReason(namespace.table(name), Reason.CONVERGED));
    }

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    private Run datamart(String answer, String arguments) {
        String[] all = (arguments + " --kubeconfig " + Sandbox.shared().kubeconfig() + " -n " + schema).split(" ", -1);
        return Run.of(answer.getBytes(UTF_8), !answer.isEmpty(), all);
    }

    private Path file(String text) throws IOException {
        return Files.writeString(Files.createTempFile(directory, "rows", ".csv"), text);
    }

    private List<String> rows() {
        return adp.lines(
                schema, "SELECT 'order', * FROM $S.orders UNION ALL SELECT 'line', * FROM $S.lines ORDER BY 1, 2");
    }

    @Test
    void loadOfTwoTablesIsLoggedFedAndReverted() throws IOException {
        Path first = file("id,note\n1,\"a,b\"\n2,\"\"\n3,\n");
        long good = datamart("", "load orders=%s lines=%s -o json".formatted(first, first))
                .expect(0)
                .json()
                .at("/1/cn")
                .asLong();
        List<String> before = rows();
        assertThat(datamart(
                                "",
                                "load orders=%s lines=%s"
                                        .formatted(file("id,note\n1,x\n"), file("id,note\n1,x\n1,y\n")))
                        .expect(1)
                        .err())
                .contains(".csv:2 and ", ".csv:3 are", "key (id=1)");
        assertThat(rows()).isEqualTo(before);

        JsonNode loaded = datamart(
                        "",
                        "load orders:replace=%s lines:delete=%s --comment nightly -o json"
                                .formatted(file("id,note\n1,x\n4,y\n"), file("id\n3\n")))
                .expect(0)
                .json();
        long bad = loaded.at("/0/cn").asLong();
        assertThat(loaded.findValuesAsText("deleted")).containsExactly("2", "1");

        JsonNode log = datamart("", "log lines --limit 1 -o json").expect(0).json();
        assertThat(log).hasSize(1);
        assertThat(Stream.of("/cn", "/comment", "/mode", "/deleted", "/otherTables/0")
                        .map(field -> log.at("/0" + field).asText()))
                .containsExactly("" + bad, "nightly", "Merge", "1", "orders");
        assertThat(adp.lines(schema, "SELECT DISTINCT author FROM $S.lines_commits"))
                .containsExactly(log.at("/0/author").textValue())
                .doesNotContain("null");
        assertThat(datamart("", "log orders").expect(0).out().lines())
                .hasSize(3)
                .element(1)
                .asString()
                .contains("" + bad, "Replace", "lines", "nightly");
        assertThat(datamart("", "changes orders --from 0 --to " + good)
                        .expect(0)
                        .out()
                        .lines())
                .containsExactlyInAnyOrder(
                        "id,note,_cn,_change",
                        "1,\"a,b\"," + good + ",insert",
                        "2,\"\"," + good + ",insert",
                        "3,," + good + ",insert");
        assertThat(datamart("", "changes lines --format jsonl --from " + good)
                        .expect(0)
                        .out()
                        .lines())
                .containsExactly("{\"id\":3,\"note\":null,\"_cn\":" + bad + ",\"_change\":\"delete\"}");

        assertThat(datamart("", "revert lines --yes --cn " + good).expect(1).err())
                .contains("key (id=3) by cn " + bad);
        assertThat(datamart("", "revert lines --yes --cn 7").expect(1).err()).contains("has no commit 7");
        assertThat(datamart("", "revert lines --cn " + bad).expect(1).err())
                .contains("orders: 3 rows to restore, 1 to delete", "give --yes");
        datamart("n\n", "revert lines --cn " + bad).expect(1);
        assertThat(rows()).isNotEqualTo(before);
        datamart("y\n", "revert lines --cn " + bad).expect(0);
        assertThat(rows()).isEqualTo(before);
        assertThat(datamart("", "log orders --limit 1").expect(0).out()).contains("Revert " + bad);
        datamart("", "check orders").expect(0);
    }

    @Test
    void erasureNeedsConsentWaitsForViewsAndLeavesNoKeyInTheCluster() throws IOException {
        String view = """
   kind: MaterializedView
   metadata: {name: %s}
   spec: {schema: $S, columns: [{name: id, type: BIGINT}, {name: note, type: TEXT}], primaryKey: [id], sourceDatasource: adp,
          query: 'SELECT id, note FROM %s', syncInterval: 1s, datasources: [adp], %s}
   """;
        datamart("", "load orders " + file("id,note\n1,kept\n987654321,MARKED\n"))
                .expect(0);
        namespace.apply(view.formatted("near", "orders", "exposeHistory: true"));
        namespace.apply(view.formatted("far", "near", "retention: [{datasource: adp, deleteAfter: 1d}]"));
        Resource<MaterializedView> far = namespace.resource(MaterializedView.class, "far");
        namespace.awaitReason(far, Reason.CONVERGED);
        namespace.awaitCondition(far, "Retention", "Completed", "");
        String erase = "erase orders " + file("id\n987654321\n5\n");

        assertThat(datamart("y\n", erase).expect(1).err()).contains("allowErase");
        namespace.apply(
                "kind: WriteOperation\nmetadata: {name: raw}\nspec: {table: {kind: LogicalTable, name: orders}, mode: Erase}");
        namespace.awaitCondition(namespace.resource(WriteOperation.class, "raw"), "Finished", "Failed", "allowErase");
        namespace.patch(namespace.table("orders"), "{\"spec\": {\"allowErase\": true}}");
        namespace.awaitReason(namespace.table("orders"), Reason.CONVERGED);
        assertThat(datamart("n\n", erase).expect(1).err())
                .contains(
                        "2 keys to erase; adp has 1 version of 1",
                        "near loses those keys",
                        "far loses ALL its history");
        Resource<WriteOperation> failed = write("twice", "orders");
        namespace.awaitCondition(failed, "Open", "Open", "");
        adp.sql(
                schema,
                "INSERT INTO "
                        + failed.require().getStatus().tables().get(0).staging().table()
                        + " (id, note) VALUES (987654321, 'a'), (987654321, 'b')");
        namespace.patch(failed, "{\"spec\": {\"state\": \"Commit\"}}");
        namespace.awaitCondition(failed, "Finished", "Failed", "987654321");
        namespace.annotate(far, Annotations.PAUSED, "true");
        namespace.awaitReason(far, Reason.PAUSED);
        String stopped = datamart("y\n", erase).expect(1).err();
        assertThat(stopped).contains("far (Paused)");
        assertThat(Search.tablesWith("MARKED", schema, adp))
                .contains("far_actual")
                .doesNotContain("orders_actual");

        namespace.annotate(far, Annotations.PAUSED, null);
        namespace.awaitCondition(
                namespace.resource(WriteOperation.class, stopped.strip().replaceAll("(?s).* ", "")),
                "Erased",
                "Erased",
                "");

        List<WriteOperation> operations = Namespace.client()
                .resources(WriteOperation.class)
                .inNamespace(schema)
                .list()
                .getItems();
        String cluster = Namespace.client()
                        .getKubernetesSerialization()
                        .asJson(List.of(operations, namespace.table("orders").get(), far.get()))
                + namespace.events()
                + RunningOperator.log();
        for (String mark : List.of("987654321", "MARKED")) {
            assertThat(Stream.of(adp, TarantoolFixture.SHARED)
                            .flatMap(server -> Search.tablesWith(mark, schema, server).stream()))
                    .isEmpty();
            assertThat(cluster).contains("1 of 2 keys found and erased").doesNotContain(mark);
        }
        assertThat(adp.lines(schema, "SELECT note FROM $S.far")).containsExactly("kept");
        assertThat(datamart("", erase + " --yes").expect(1).err()).contains("no key was found", "0 of 2 keys");
        datamart("", "check orders").expect(0);
    }

    @Test
    void erasureGoesOnInACopyThatAllowsItAndNamesEveryOtherPlace() throws IOException {
        datamart("", "load orders " + file("id,note\n1,kept\n2,MARKED\n")).expect(0);
        namespace.patch(namespace.table("orders"), "{\"spec\": {\"allowErase\": true, \"allowCopyTo\": [\"twin\"]}}");
        String common =
                "schema: $S, columns: [{name: id, type: BIGINT}, {name: note, type: TEXT}], primaryKey: [id], datasources: [adp]";
        namespace.apply(
                "kind: LogicalTable\nmetadata: {name: twin}\nspec: {%s, copyFrom: {kind: LogicalTable, name: orders}}"
                        .formatted(common));
        namespace.apply(
                "kind: MaterializedView\nmetadata: {name: gone}\nspec: {%s, sourceDatasource: adp, query: 'SELECT id, note FROM orders'}"
                        .formatted(common));
        Resource<MaterializedView> gone = namespace.resource(MaterializedView.class, "gone");
        namespace.awaitReason(gone, Reason.CONVERGED);
        namespace.awaitReason(namespace.table("twin"), Reason.CONVERGED);
        gone.delete();
        String erase = "erase orders --yes " + file("id\n2\n");

        String incomplete = datamart("", erase).expect(1).err();

        assertThat(incomplete)
                .contains("it lacks spec.allowErase", "twin is a copy that had some of the keys", "gone was deleted");
        assertThat(Search.tablesWith("MARKED", schema, adp))
                .contains("twin_actual", "gone_actual")
                .doesNotContain("orders_actual");

        namespace.patch(namespace.table("twin"), "{\"spec\": {\"allowErase\": true}}");
        namespace.awaitReason(namespace.table("twin"), Reason.CONVERGED);
        adp.sql(schema, "DROP TABLE $S.gone_actual CASCADE; DROP TABLE IF EXISTS $S.gone_staging");
        assertThat(datamart("", erase).expect(0).err()).contains("twin: 1 of 1 key found and erased");
        assertThat(Search.tablesWith("MARKED", schema, adp)).isEmpty();
        assertThat(adp.lines(schema, "SELECT note FROM $S.twin")).containsExactly("kept");

        Resource<WriteOperation> first =
                namespace.resource(WriteOperation.class, incomplete.strip().replaceAll("(?s).* ", ""));
        namespace.awaitCondition(first, "Erased", "OutOfReach", "twin");
        namespace.annotate(first, Annotations.ERASED_BY_HAND, "adp/" + schema + ".twin");
        namespace.awaitCondition(first, "Erased", "Erased", "by hand");
    }

    private static String json(String yaml) {
        return yaml.replaceAll("(?!null)\\b\\w+", "\"$0\"");
    }

    private Resource<WriteOperation> write(String name, String... tables) {
        namespace.apply("kind: WriteOperation\nmetadata: {name: %s}\nspec: {tables: %s}"
                .formatted(
                        name,
                        Stream.of(tables)
                                .map(table -> "{kind: LogicalTable, name: " + table + "}")
                                .toList()));
        return namespace.resource(WriteOperation.class, name);
    }

    @Test
    void operationsOpenInTheirOrderAndOneWithAMissingTableHoldsNobodyUp() {
        namespace.awaitCondition(write("a", "lines", "missing"), "Finished", "Queued", "there is no");
        Resource<WriteOperation> single = namespace.open("b", "orders");
        Resource<WriteOperation> both = write("c", "lines", "orders");
        Resource<WriteOperation> later = write("d", "lines");
        namespace.awaitCondition(later, "Finished", "Queued", "waiting for operation c");

        single.delete();
        namespace.awaitCondition(both, "Open", "Open", "");
        both.require()
                .getStatus()
                .tables()
                .forEach(table -> adp.sql(
                        schema, "INSERT INTO " + table.staging().table() + " VALUES (1, '" + table.name() + "')"));
        for (String edit : List.of(
                "{tables: [{kind: LogicalTable, name: lines}]}",
                "{mode: Replace}",
                "{tables: null, table: {kind: LogicalTable, name: lines}}",
                "{tables: [{kind: LogicalTable, name: lines, mode: Replace}, {kind: LogicalTable, name: orders}]}")) {
            assertThatThrownBy(() -> namespace.patch(both, json("{spec: " + edit + "}")))
                    .as(edit)
                    .hasMessageContaining("is invalid");
        }
        namespace.patch(both, json("{spec: {state: Commit}}"));
        namespace.awaitCommitted(both);

        assertThat(rows()).containsExactly("line 1 lines", "order 1 orders");
        assertThat(both.require().getStatus().upserted()).isEqualTo(2);
        namespace.awaitCondition(later, "Open", "Open", "");
    }
}
