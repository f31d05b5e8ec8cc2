package dev.datamart.install;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.api.Api;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.WriteOperation;
import dev.datamart.api.validation.Limits;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.User;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users with narrow rights before the real API server, with the chart's policy and roles. */
class RightsIT extends InstallTestBase {
    private static final String KEYED = "primaryKey: [id], columns: [{name: id, type: BIGINT}]";

    private final PostgresFixture adp = PostgresFixture.of("adp");

    @TempDir
    Path directory;

    private User user(String name) {
        return new User(namespace, name, directory);
    }

    private static String manifest(String kind, String name, String spec) {
        return "apiVersion: %s/%s\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n"
                .formatted(Api.GROUP, Api.VERSION, kind, name, spec);
    }

    private static String table(String name, String fields) {
        return manifest("LogicalTable", name, "schema: $S, datasources: [adp], %s, %s".formatted(KEYED, fields));
    }

    private static String view(String name, String fields) {
        return manifest(
                "MaterializedView",
                name,
                "schema: $S, datasources: [adp], sourceDatasource: adp, %s, %s".formatted(KEYED, fields));
    }

    private static String write(String name, String table, String fields) {
        return manifest("WriteOperation", name, "table: {kind: LogicalTable, name: %s}, %s".formatted(table, fields));
    }

    private static void assertNeeds(String verb, String on, ThrowingCallable request) {
        assertThatThrownBy(request)
                .hasMessageContaining("needs the verb \"%s\" on %s in namespace".formatted(verb, on));
    }

    @Test
    void loaderWritesOnlyTheTablesThatItsRoleNamesAndUnderItsOwnName() {
        namespace.datasources("adp");
        namespace.apply(table("trips", "allowErase: true, allowCopyTo: [twin]"));
        readyTable(namespace, "salaries", "", "");
        User loader = user("loader").bind("datamart-loader").may("get", "secrets/adp");

        assertThat(loader.datamart("id\n1\n", "load trips - --format csv")
                        .expect(1)
                        .err())
                .contains(loader.name() + " needs the verb \"write\" on logicaltables/trips");
        loader.may("write", "logicaltables/trips");
        loader.datamart("id\n1\n2\n", "load trips - --format csv").expect(0);
        String cn =
                adp.lines(namespace.name(), "SELECT cn FROM $S.trips_commits").get(0);
        loader.datamart("", "revert trips --yes --cn " + cn).expect(0);
        assertThat(loader.datamart("id\n1\n", "erase trips - --format csv --yes")
                        .expect(1)
                        .err())
                .contains("needs the verb \"erase\" on logicaltables/trips");
        loader.may("erase", "logicaltables/trips");
        loader.datamart("id\n3\n", "load trips - --format csv").expect(0);
        namespace.apply(table("twin", "allowErase: true, copyFrom: {kind: LogicalTable, name: trips}"));
        namespace.awaitReason(namespace.table("twin"), Reason.CONVERGED);
        assertThat(loader.datamart("id\n3\n", "erase trips - --format csv --yes")
                        .expect(1)
                        .err())
                .contains("needs the verb \"erase\" on logicaltables/twin", "twin is a copy that had some of the keys");
        assertThat(adp.lines(namespace.name(), "SELECT id FROM $S.twin")).containsExactly("3");
        loader.may("erase", "logicaltables/twin");
        loader.datamart("id\n3\n", "erase trips - --format csv --yes").expect(0);
        assertThat(adp.lines(namespace.name(), "SELECT DISTINCT author FROM $S.trips_commits"))
                .containsExactly(loader.name());

        assertNeeds("write", "logicaltables/salaries", () -> loader.create(write("w", "salaries", "")));
        assertThatThrownBy(() -> loader.create(write("w", "trips", "author: cfo")))
                .hasMessageContaining("spec.author must be " + loader.name());
        namespace.open("theirs", "salaries");
        for (String change : List.of("spec: {state: Commit}", "metadata: {finalizers: null}")) {
            assertNeeds("write", "logicaltables/salaries", () -> loader.patch("writeoperations/theirs", change));
        }
    }

    @Test
    void nobodyCommitsUnderTheNameOfTheUserWhoOpened() {
        User ann = user("ann").bind("datamart-author");
        User bob = user("bob").bind("datamart-author");
        for (String name : List.of("kept", "dropped")) {
            ann.create(write(name, "trips", "author: '%s'".formatted(ann.name())));
        }

        for (String change : List.of("spec: {state: Commit}", "spec: {comment: mine}")) {
            assertThatThrownBy(() -> bob.patch("writeoperations/kept", change))
                    .hasMessageContaining("spec.author must be " + bob.name());
        }
        bob.patch("writeoperations/dropped", "spec: {state: Abort}");
        ann.patch("writeoperations/kept", "spec: {state: Commit}");
        assertThatThrownBy(() -> bob.patch("writeoperations/kept", "spec: {author: null}"))
                .hasMessageContaining("cannot change once the commit");
        // The operator may write no table, and yet it removes its finalizer.
        namespace.resource(WriteOperation.class, "dropped").delete();
        namespace.awaitGone(namespace.resource(WriteOperation.class, "dropped"));
    }

    @Test
    void everyTableOfALargeCommitIsChecked() {
        IntFunction<String> commit = tables -> manifest(
                "WriteOperation",
                "w" + tables,
                IntStream.rangeClosed(1, tables)
                        .mapToObj("{kind: LogicalTable, name: t%d}"::formatted)
                        .collect(joining(", ", "tables: [", "]")));
        User loader = user("loader").bind("datamart-loader");
        IntStream.rangeClosed(1, 23).forEach(table -> loader.may("write", "logicaltables/t" + table));

        assertNeeds("write", "logicaltables/t24", () -> loader.create(commit.apply(24)));
        loader.may("write", "logicaltables/t24").create(commit.apply(24));
        assertNeeds("write", "all logicaltables", () -> loader.create(commit.apply(Limits.WRITE_TABLES)));
        loader.may("write", "logicaltables").create(commit.apply(Limits.WRITE_TABLES));
    }

    @Test
    void datasourceNamesOnlySecretsThatItsAuthorMayRead() {
        User user = user("user").may("create,patch", "datasources").may("get", "secrets/mine");
        String datasource = manifest(
                "Datasource",
                "db",
                "type: PostgreSQL, database: d, endpoints: ['127.0.0.1'], credentials: {secretName: %s}, %s");

        assertNeeds("get", "secrets/theirs", () -> user.create(datasource.formatted("theirs", "")));
        for (String field : List.of("caSecretName", "clientSecretName")) {
            assertNeeds(
                    "get",
                    "secrets/theirs",
                    () -> user.create(datasource.formatted("mine", "tls: {" + field + ": theirs}")));
        }
        user.create(datasource.formatted("mine", ""));

        namespace.apply(datasource.formatted("theirs", ""));
        for (String change : List.of(
                "endpoints: [localhost]",
                "tls: {mode: Disable}",
                "access: {readers: [me]}",
                "credentials: {secretName: mine}")) {
            assertNeeds("get", "secrets/theirs", () -> user.patch("datasources/db", "spec: {" + change + "}"));
        }
        user.patch("datasources/db", "metadata: {annotations: {schema.datamart.dev/paused: 'true'}}");
    }

    /** Each is paused, so that the operator never looks for an identity. */
    @Test
    void operatorsIdentityIsLentOnlyByWhoMayUseIt() {
        User user = user("user").may("create,patch", "datasources").may("get", "secrets/mine");
        String lake = """
                kind: Datasource
                metadata: {name: %s, annotations: {schema.datamart.dev/paused: 'true'}}
                spec: {type: S3, endpoints: ['127.0.0.1:1'], s3: {bucket: b}, %s}
                """;
        String head = "apiVersion: schema.datamart.dev/v1alpha1\n";

        assertNeeds("use-identity", "datasources/bare", () -> user.create(head + lake.formatted("bare", "")));
        user.create(head + lake.formatted("keyed", "credentials: {secretName: mine}"));
        assertNeeds(
                "use-identity",
                "datasources/keyed",
                () -> user.patch("datasources/keyed", "spec: {credentials: null}"));

        user.may("use-identity", "datasources/bare").create(head + lake.formatted("bare", ""));
    }

    @Test
    void viewReadsOnlyWhatItsAuthorMay() {
        namespace.datasources("adp");
        readyTable(namespace, "salaries", "", "");
        readyTable(namespace, "trips", "", "");
        User user = user("user").may("create,patch", "materializedviews").may("read", "logicaltables/trips");
        String reading = "query: SELECT id FROM salaries, sources: [{kind: LogicalTable, name: %s}]";
        var view = namespace.resource(MaterializedView.class, "v");

        assertNeeds("read", "all logicaltables", () -> user.create(view("v", "query: SELECT id FROM salaries")));
        assertNeeds("read", "logicaltables/salaries", () -> user.create(view("v", reading.formatted("salaries"))));
        user.create(view("v", reading.formatted("trips")));
        assertThat(namespace.awaitReason(view, Reason.INVALID_SPEC)).contains("salaries; add that to spec.sources");
        assertThat(view.require().getStatus().sync()).isNull();

        user.patch("materializedviews/v", "spec: {query: SELECT id FROM trips}");
        namespace.awaitReason(view, Reason.CONVERGED);
        assertNeeds("read", "all logicaltables", () -> user.patch("materializedviews/v", "spec: {sources: null}"));
    }

    @Test
    void tableGivesItsAuthorNoRowsOfAnother() {
        User user = user("user").may("create", "logicaltables").may("patch", "logicaltables/mine");
        String takeOver = "metadata: {annotations: {schema.datamart.dev/take-over: '1'}}";

        assertNeeds("patch", "logicaltables/retained", () -> user.create(table("retained", "")));
        assertNeeds("adopt", "all datasources", () -> user.create(table("mine", "adopt: true")));
        assertNeeds(
                "adopt",
                "all datasources",
                () -> user.create(
                        table("mine", "").replace("metadata: {name: mine}", takeOver.replace("}}", "}, name: mine}"))));
        assertNeeds(
                "read",
                "logicaltables/salaries",
                () -> user.create(table("mine", "copyFrom: {kind: LogicalTable, name: salaries}")));
        user.create(table("mine", ""));

        for (String claim : List.of(takeOver, "spec: {adopt: true}")) {
            assertNeeds("adopt", "all datasources", () -> user.patch("logicaltables/mine", claim));
            kubectl("", "patch", "logicaltable/mine", "-n", namespace.name(), "--type=merge", "-p", claim);
            user.patch("logicaltables/mine", "spec: {description: '%d'}".formatted(claim.length()));
            for (String spread : List.of(
                    "datasources: [adp, other]", "retention: [{datasource: adp, coolAfter: 1d, coolTo: other}]")) {
                assertNeeds(
                        "adopt", "all datasources", () -> user.patch("logicaltables/mine", "spec: {" + spread + "}"));
            }
            user.patch("logicaltables/mine", "{metadata: {annotations: null}, spec: {adopt: null}}");
        }
        user.may("adopt", "datasources").patch("logicaltables/mine", takeOver);
    }

    @Test
    void authorApprovesAndDeletesWhileAViewerOnlyLooks() {
        namespace.datasources("adp");
        User author = user("author").bind("datamart-author");
        User viewer = user("viewer").bind("datamart-viewer");
        author.create(table("trips", "requireApproval: Always, deletionPolicy: Delete"));
        namespace.awaitReason(namespace.table("trips"), Reason.AWAITING_APPROVAL);

        assertThat(viewer.datamart("", "approve lt/trips --yes").expect(1).err())
                .contains("cannot patch resource \"logicaltables\"");
        viewer.expectDenial();
        author.datamart("", "approve lt/trips --yes").expect(0);
        namespace.awaitReason(namespace.table("trips"), Reason.CONVERGED);
        assertNeeds("adopt", "all datasources", () -> author.create(table("other", "adopt: true")));

        author.delete("logicaltables/trips");
        namespace.awaitGone(namespace.table("trips"));
    }

    @Test
    void planSendsASecretOnlyWhereTheClustersDatasourceDoes() throws IOException {
        namespace.datasources("adp");
        User planner = user("planner").bind("datamart-viewer").may("get", "secrets/adp");
        String spec = live("datasource/adp").get("spec").toString();
        String files = manifest("Datasource", "adp", spec.substring(1, spec.length() - 1)) + "---\n"
                + table("trips", "").replace("$S", namespace.name());
        UnaryOperator<String> renamed =
                text -> text.replace("{name: adp}", "{name: new}").replace("[adp]", "[new]");
        planner.datamart(files, "plan -f -").expect(2);

        try (ServerSocketChannel other = ServerSocketChannel.open()) {
            other.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .configureBlocking(false);
            String moved = files.replaceFirst(
                    "\"endpoints\":\\[.*?]",
                    "endpoints: ['127.0.0.1:" + other.socket().getLocalPort() + "']");
            for (String untrusted : List.of(moved, renamed.apply(moved))) {
                assertThat(planner.datamart(untrusted, "plan -f -").expect(1).out())
                        .contains("no Secret was sent", "--trust-datasources");
            }
            assertThat(other.accept()).isNull();
        }
        planner.datamart(renamed.apply(files), "plan -f - --trust-datasources").expect(2);
    }

    @Test
    void statusHasAtMostAKeyAndEventsHaveNone() {
        namespace.datasources("adp");
        readyTable(namespace, "cards", "{name: number, type: TEXT}, {name: pin, type: BIGINT, max: 10}", "");
        namespace.awaitCommitted(namespace.write("good", "cards", "(424242, 'card-4111', 1, 0)"));
        var bad = namespace.write("bad", "cards", "(424242, 'card-4111', 987654321, 0)");
        namespace.apply(view("v", "query: 'SELECT number::bigint AS id FROM cards'"));

        assertThat(namespace.awaitCondition(bad, "Finished", "Failed", ""))
                .contains("id=424242", "column pin", "at most 10");
        assertThat(namespace.awaitReason(namespace.resource(MaterializedView.class, "v"), Reason.INVALID_SPEC))
                .contains("invalid input syntax for type bigint");
        Namespace.eventually()
                .untilAsserted(() -> assertThat(namespace.events().toString()).contains("Failed: ", "InvalidSpec: "));
        assertThat(live("datamart").toString()).doesNotContain("card-4111", "987654321");
        assertThat(namespace.events().toString()).doesNotContain("card-4111", "987654321", "424242");
    }
}
