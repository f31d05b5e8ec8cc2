package dev.datamart.engine.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.clickhouse.client.api.ServerException;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.engine.clickhouse.catalog.Siblings;
import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.contract.OnEngine;
import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.error.EngineException;
import dev.datamart.model.Access;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import dev.datamart.plan.Observed;
import dev.datamart.plan.Statement;
import dev.datamart.plan.StructureDiff;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.spi.Engine;
import dev.datamart.spi.Node;
import dev.datamart.spi.connect.Endpoint;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.spi.connect.ServerInfo;
import dev.datamart.spi.connect.Tls;
import dev.datamart.spi.connect.TlsContexts;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.spi.schema.Dialect;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.Operation;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TcpRelay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What only several nodes, and the settings of a ClickHouse Datasource, bring about. */
class ClickHouseClusterTest implements OnEngine {
    private static final List<List<String>> ROWS = SchemaCases.rows("1|5;2|6;3|7;4|8;5|9;6|10");

    private final ClickHouseFixture cluster = ClickHouseFixture.shared();

    @Override
    public ClickHouseFixture fixture() {
        return cluster;
    }

    @Test
    void nodeThatWasDownDuringTwoEditsIsNamedAndCatchesUp() {
        assumeTrue(ClickHouseFixture.usesSandbox());
        Mart mart = mart();
        Spec first = filled(mart, Spec.logical("id BIGINT", "a BIGINT"), ROWS);
        Spec second = first.plus("b INT32 =1");
        Spec third = second.plus("c VARCHAR").indexes("by_a a");
        try {
            Sandbox.shared().kill("adqm-1");
            mart.probeAgain();
            for (Spec edit : List.of(second, third)) {
                assertThat(Mart.expect(Reason.DATASOURCE_UNAVAILABLE, mart.converge(edit))
                                .message())
                        .contains("node " + cluster.settings().endpoints().get(1));
            }
            assertThat(cluster.sql(0, first.schema(), "SELECT b, c FROM $S.sales_actual_shard"))
                    .isNotEmpty();
            mart.converge(third.columns("id BIGINT", "a BIGINT").dropping("b", "c"));
            assertThat(mart.statements()).as("a drop waits for every node").isEmpty();
        } finally {
            Sandbox.shared().start("adqm-1");
        }
        mart.probeAgain();
        // After a quick restart, a pooled connection fails once.
        await().atMost(Duration.ofMinutes(1)).pollDelay(Duration.ZERO).untilAsserted(() -> mart.ready(third));
        assertRows(third, SchemaCases.rows("1|5|1|NULL;2|6|1|NULL;3|7|1|NULL;4|8|1|NULL;5|9|1|NULL;6|10|1|NULL"));
        assertLikeFresh(third);
    }

    @Test
    void prostoresKeyOrderAndSummedShardingAreKeptAlsoOnAnAddedNode() {
        assumeTrue(cluster.settings().endpoints().size() > 1);
        Spec spec = Spec.logical("id BIGINT", "k BIGINT").key("k", "id").adopting();
        cluster.createAsProstore(spec.schema(), "id Int64, k Int64", "id, k", "id + k");
        List<String> theirs = cluster.describe(spec.schema());
        mart().assertQuiet(spec.management(Policy.Management.OBSERVE));
        mart().ready(spec);

        cluster.sql(1, spec.schema(), "DROP DATABASE $S SYNC");
        Mart.expect(
                Reason.CONVERGED,
                mart().converge(spec.approval(Policy.Approval.NEVER), new Requests(List.of(), null, "main")));

        assertThat(cluster.describe(spec.schema())).containsAll(theirs);
        cluster.insert(spec, ROWS);
        assertRows(spec, ROWS);
    }

    @Test
    void shardThatJoinsKnowsWhenEachCommitHappened() {
        assumeTrue(cluster.settings().endpoints().size() > 1);
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        Mart mart = mart();
        mart.ready(spec);
        long cn = mart.write(spec, Operation.Mode.MERGE, Batches.upserts("1|a;2|a;3|a;4|a;5|a;6|a"))
                .cn();
        String first = cluster.settings().endpoints().get(0).toString();
        mart.replica(spec, "main").update(state -> {
            AppliedSchema was = state.applied();
            return state.with(
                    state.ownedObjects(),
                    new AppliedSchema(
                            was.shape(),
                            was.layout(),
                            was.datasources(),
                            List.of(first),
                            was.coldIn(),
                            was.deleteAfter(),
                            was.coolAfter(),
                            false),
                    false);
        });
        cluster.sql(1, spec.schema(), "DROP DATABASE $S SYNC");

        mart.ready(spec);

        String past = "SELECT count() FROM $S.sales_as_of(ts = '%s')"
                .formatted(Values.ofEpoch(LogicalType.parse("TIMESTAMP"), cn));
        assertThat(cluster.rows(spec)).isNotEmpty();
        assertThat(cluster.everywhere(spec.schema(), past)).containsOnly("0");
    }

    @Test
    void adoptedProxyKeepsItsNumbersForDates() {
        Spec numbers = filled(mart(), Spec.of(EntityKind.PROXY_TABLE, "id BIGINT", "day BIGINT"), ROWS);
        cluster.forgetOwners(numbers.schema());
        Spec dates = numbers.columns("id BIGINT", "day DATE").adopting();
        mart().assertQuiet(dates);

        mart().ready(dates.columns("id BIGINT", "day DATE =1970-01-03", "fresh DATE =1970-01-03"));

        assertThat(cluster.describe(dates.schema()))
                .contains("sales_shard day Nullable(Int64) 2 ", "sales_shard fresh Nullable(Date32) '1970-01-03' ");
    }

    @Test
    void oneNodeWithoutAClusterHasTheSameNamesUnderItsPrefix() {
        ClickHouseFixture single = new ClickHouseFixture(cluster.settings(1, "test", "", false));
        try (Engine engine = single.engine()) {
            Mart mart = new Mart(engine);
            Spec before = Spec.logical("id BIGINT", "a INT32", "gone DATE");
            mart.ready(before);
            single.insert(before, SchemaCases.rows("1|5|9999-12-31"));
            assertThat(single.rows(before)).isEqualTo(SchemaCases.rows("1|5|9999-12-31"));

            Spec after = before.columns("id BIGINT", "b BIGINT from:a", "c VARCHAR =x")
                    .approval(Policy.Approval.NEVER);
            mart.ready(after);
            mart.assertQuiet(after);

            assertThat(single.rows(after)).isEqualTo(SchemaCases.rows("1|5|x"));
            assertThat(cluster.sql(0, after.schema(), "SHOW TABLES FROM test__$S LIKE 'sales%'"))
                    .containsExactly(
                            List.of("sales"),
                            List.of("sales_actual"),
                            List.of("sales_actual_shard"),
                            List.of("sales_as_of"),
                            List.of("sales_as_of_cn"),
                            List.of("sales_changes"),
                            List.of("sales_commits"),
                            List.of("sales_versions"));
            assertThat(Stream.concat(engine.nodes().stream(), cluster.engine().nodes().stream())
                            .map(node -> node.probe().identity()))
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void rowsThatWaitInAQueueAreDeliveredBeforeTheirColumnIsRenamed() {
        assumeTrue(cluster.settings().endpoints().size() > 1);
        Spec before = queued("(1, 5), (2, 6), (3, 7), (4, 8), (5, 9), (6, 10)");

        Spec after = before.columns("id BIGINT", "b BIGINT from:a");
        mart().ready(after);

        assertRows(after, ROWS);
    }

    @Test
    void queuedNullIsNotOverwrittenWhenItsColumnBecomesRequired() {
        assumeTrue(cluster.settings().endpoints().size() > 1);
        // Key 1 belongs to the first shard, so the row waits on the second node.
        Spec before = queued("(1, NULL)");
        assertThat(cluster.rows(before)).isEmpty();

        Outcome outcome =
                mart().converge(before.columns("id BIGINT", "a BIGINT required").approval(Policy.Approval.NEVER));

        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, outcome).message()).contains("holds NULLs");
        mart().ready(before.approval(Policy.Approval.NEVER));
        assertRows(before, SchemaCases.rows("1|NULL"));
    }

    private Spec queued(String values) {
        Spec spec = Spec.of(EntityKind.PROXY_TABLE, "id BIGINT", "a BIGINT");
        mart().ready(spec);
        cluster.sql(1, spec.schema(), "SYSTEM STOP DISTRIBUTED SENDS $S.sales");
        cluster.sql(
                1, spec.schema(), "INSERT INTO $S.sales SETTINGS distributed_foreground_insert = 0 VALUES " + values);
        return spec;
    }

    @Test
    void laterDefaultsLeaveRowsFromBeforeTheColumnAsTheyWere() {
        Mart mart = mart();
        Spec spec = filled(mart, Spec.logical("id BIGINT"), SchemaCases.rows("1"));
        mart.ready(spec.plus("a BIGINT =1").plus("b BIGINT").plus("c BIGINT =1"));

        Spec after = spec.plus("a BIGINT =2").plus("b BIGINT =2").plus("c BIGINT");
        mart.ready(after);

        assertRows(after, SchemaCases.rows("1|1|NULL|1"));
    }

    @Test
    void changeWaitsForAMutationThatOutlivedItsClient() {
        Mart mart = mart();
        Spec spec = filled(mart, Spec.logical("id BIGINT", "a BIGINT"), ROWS);
        cluster.everywhere(spec.schema(), "SYSTEM STOP MERGES $S.sales_actual_shard");
        cluster.everywhere(
                spec.schema(), "ALTER TABLE $S.sales_actual_shard UPDATE a = a WHERE 1 SETTINGS mutations_sync = 0");
        Spec wider = spec.plus("b DATE");

        assertThat(Mart.expect(Reason.LOCK_TIMEOUT, mart.converge(wider)).message())
                .contains("still running");

        cluster.everywhere(spec.schema(), "SYSTEM START MERGES $S.sales_actual_shard");
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> mart.ready(wider));
    }

    @Test
    void viewStaysReadableWhileAPlanKeepsCrashing() {
        Mart mart = mart();
        Spec before =
                filled(mart, Spec.logical("id BIGINT", "a INT32", "gone DATE"), SchemaCases.rows("1|5|NULL;2|6|NULL"));
        Spec after = before.columns("id BIGINT", "b BIGINT from:a", "c VARCHAR").approval(Policy.Approval.NEVER);
        int crashes = 0;
        for (int writes = 2; mart.crashesAfter(writes, () -> mart.ready(after)); writes++) {
            crashes++;
            assertThat(cluster.everywhere(before.schema(), "SELECT id FROM $S.sales"))
                    .containsExactly("1", "2");
        }
        assertThat(crashes).isGreaterThan(2);
    }

    @Test
    void othersViewIsNamedAndLeftAlone() {
        Mart mart = mart();
        Spec spec = filled(mart, Spec.logical("id BIGINT", "a INT32"), ROWS).deleting();
        cluster.everywhere(spec.schema(), "CREATE VIEW $S.report AS SELECT a FROM $S.sales");

        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(spec.columns("id BIGINT", "a BIGINT")))
                        .message())
                .contains(spec.schema() + ".report");
        Mart.expect(Reason.DELETION_BLOCKED, mart.delete(spec));
        mart.ready(spec.plus("b DATE"));
    }

    @Test
    void replicatedTablesAndGrantsArePlannedWithoutAServer() {
        Entity entity = Spec.logical("id BIGINT").in("mart").entity();
        Placement placement = new Placement(true, List.of(), false, new Access(List.of("bi"), List.of()), "");
        try (Engine engine = cluster.open(cluster.settings(1, "test", "marts", true))) {
            Dialect dialect = engine.dialect();
            Structure desired = dialect.layout(entity, placement, Structure.EMPTY);

            assertThat(dialect.steps(StructureDiff.of(entity, desired, Observed.NOTHING, dialect)))
                    .extracting(Statement::text)
                    .anyMatch(sql -> sql.contains("ENGINE = ReplicatedCollapsingMergeTree("
                            + "'/clickhouse/tables/{shard}/test__mart/sales_actual_shard', '{replica}', sign)"
                            + " ORDER BY (`id`, `sys_from`) SETTINGS fsync_after_insert = 1"))
                    .contains("GRANT SELECT ON `test__mart`.`sales` TO `bi`")
                    .noneMatch(sql -> sql.contains("ON CLUSTER"));
        }
    }

    @Test
    void probeNamesBothSidesOfAMismatch() {
        assumeTrue(ClickHouseFixture.usesSandbox());
        assertMisconfigured(cluster.settings(2, "", "nope", false), "is nope, but the server has only marts, mirrored");
        assertMisconfigured(cluster.settings(1, "", "marts", false), "has 2 nodes, but spec.endpoints lists 1");
        assertMisconfigured(cluster.settings(2, "", "", false), "lists 2 nodes, but without spec.clickhouse.cluster");
        assertThatThrownBy(() -> ClickHouseNode.release("23.8.1.1")).hasMessageContainingAll("23.8.1.1", "24.3");

        String nativePort = cluster.sql(0, "", "SELECT tcpPort()").get(0).get(0);
        assertMisconfigured(at("127.0.0.1:" + nativePort, Tls.PLAIN), "native port");
        assertMisconfigured(at(Sandbox.shared().server("adp").endpoints().get(0), Tls.PLAIN), "is PostgreSQL");
        assertMisconfigured(at(Sandbox.shared().server("adg").endpoints().get(0), Tls.PLAIN), "is Tarantool");
    }

    @Test
    void datasourceThatDisagreesWithItsClusterIsRefused() {
        assumeTrue(ClickHouseFixture.usesSandbox());
        assertMisconfigured(
                cluster.settings(2, "", "mirrored", false),
                "2 replicas of shard 1, but spec.clickhouse.replicated is false");
        assertMisconfigured(cluster.settings(2, "", "mirrored", true), "set internal_replication");

        EngineSettings both = cluster.settings();
        Endpoint first = both.endpoints().get(0);
        assertMisconfigured(
                Settings.with(
                        both, List.of(first, Endpoint.parse("localhost:" + first.port(), 0)), both.login(), both.tls()),
                "has 2 nodes, but spec.endpoints lists 1");

        assertThat(probe(replicatedUnder("/marts/{shard}")).writable()).isTrue();
        assertMisconfigured(replicatedUnder("/marts/all"), "in different shards, but their macros make");
    }

    @Test
    void replicasOfOneShardMustShareTheirPathAndEveryEndpointMustBeAMember() {
        Membership.Replica own = new Membership.Replica(1, true, true);
        Membership.Replica other = new Membership.Replica(1, false, true);
        ClusterCheck check = new ClusterCheck(new Topology("", "marts", true, "/{shard}"), 2);
        check.require("a:1", new Membership("a", List.of(own, other), "/1"));

        assertThatThrownBy(() -> check.require("b:1", new Membership("b", List.of(other, own), "/2")))
                .hasMessageContaining("this node and a:1 in one shard");
        assertThatThrownBy(() -> check.require("b:1", new Membership("b", List.of(other, other), "/1")))
                .hasMessageContaining("one of them is not in it");
        check.require("b:1", new Membership("b", List.of(other, own), "/1"));
        assertThat(List.of(check.areReplicas("a:1", "b:1"), check.areReplicas("a:1", "c:1")))
                .containsExactly(true, false);
    }

    @Test
    void readersReadWhereTheClusterHasASecret() {
        assumeTrue(ClickHouseFixture.usesSandbox());
        Spec spec = Spec.logical("id BIGINT", "a BIGINT").in("shown").access(List.of("reader"), List.of());
        cluster.everywhere("shown", "DROP DATABASE IF EXISTS $S SYNC");
        EngineSettings sealed = cluster.settings(2, "", "sealed", false);
        Login reader = new Login("reader", sealed.login().password());
        try (Engine engine = cluster.open(sealed);
                ConnectionPool asReader = new ConnectionPool(
                        sealed.endpoints().get(0), Settings.with(sealed, sealed.endpoints(), reader, sealed.tls()))) {
            Mart mart = new Mart(engine);
            mart.ready(spec.access(List.of(), List.of()));
            mart.write(spec, Operation.Mode.MERGE, Batches.upserts("1|5;2|6;3|7;4|8"));
            mart.assertQuiet(spec);

            assertThat(asReader.query("SELECT id FROM shown.sales")).hasSize(4);
            assertThat(asReader.query("SELECT id FROM shown.sales_as_of(ts = '2200-01-01 00:00:00')"))
                    .hasSize(4);
            assertThatThrownBy(() -> asReader.query("SELECT id FROM shown.sales_changes(from_cn = 0, to_cn = 1)"))
                    .hasMessageContaining("sales_changes");
            assertThat(grantsTo("bi", mart, spec))
                    .containsExactlyInAnyOrder("sales", "sales_as_of", "sales_actual_shard");
        }
        assertThat(grantsTo("bi", mart(), spec.in(Spec.newSchema()))).containsExactlyInAnyOrder("sales", "sales_as_of");
    }

    @Test
    void readersOfAViewGetItsRowsAndNotItsPastWhereTheClusterHasASecret() {
        assumeTrue(ClickHouseFixture.usesSandbox());
        Spec plain = Spec.of(EntityKind.MATERIALIZED_VIEW, "id BIGINT", "day DATE")
                .in("shown")
                .table("recent")
                .approval(Policy.Approval.NEVER);
        Spec spec = plain.access(List.of("reader"), List.of());
        cluster.everywhere("shown", "DROP DATABASE IF EXISTS $S SYNC");
        EngineSettings sealed = cluster.settings(2, "", "sealed", false);
        Login reader = new Login("reader", sealed.login().password());
        try (Engine engine = cluster.open(sealed);
                ConnectionPool asReader = new ConnectionPool(
                        sealed.endpoints().get(0), Settings.with(sealed, sealed.endpoints(), reader, sealed.tls()))) {
            Mart mart = new Mart(engine);
            mart.ready(plain);
            mart.write(plain, Operation.Mode.MERGE, Batches.upserts("1|2026-01-01;2|NULL;3|NULL;4|NULL"));
            mart.write(plain, Operation.Mode.MERGE, Batches.upserts("1|2026-01-31"));
            // The sandbox takes no grants. The reader has them from the start, which shows once the views exist.
            mart.converge(spec);
            mart.ready(spec);
            mart.assertQuiet(spec);

            assertThat(asReader.query("SELECT count(), toString(min(day)) FROM shown.recent"))
                    .containsExactly(List.of("4", "2026-01-31"));
            assertThat(grantsTo("bi", mart, spec)).containsExactlyInAnyOrder("recent", "recent_shard");

            Spec changed = spec.columns("id BIGINT", "n INT32 required =7");
            mart.ready(changed);
            mart.assertQuiet(changed);
            assertThat(asReader.query("SELECT sum(n) FROM shown.recent")).containsExactly(List.of("28"));
        }
    }

    private static Stream<String> grantsTo(String role, Mart mart, Spec spec) {
        return mart.preview(spec.access(List.of(role), List.of())).plan().steps().stream()
                .map(entry -> entry.step().text())
                .filter(sql -> sql.startsWith("GRANT SELECT"))
                .map(sql -> sql.split("`")[3]);
    }

    @Test
    void blockThatEqualsAnEarlierOneIsNotTakenForARetry() {
        Mart mart = mart();
        Spec spec = Spec.of(EntityKind.PROXY_TABLE, "id BIGINT");
        mart.ready(spec);
        cluster.everywhere(
                spec.schema(), "ALTER TABLE $S.sales_shard MODIFY SETTING non_replicated_deduplication_window = 100");

        for (int i = 0; i < 2; i++) {
            try (Sink<Row> sink = mart.proxySink(spec, "main", ProxyWriter::insert)) {
                sink.accept(Batches.upserts("1").get(0).typed(spec.shape()));
                sink.finish();
            }
        }
        assertThat(cluster.rows(spec)).hasSize(2);
    }

    @Test
    void addedNodeGetsTheTableExactlyAsTheOthersHaveIt() {
        assumeTrue(cluster.settings().endpoints().size() > 1);
        Spec spec = Spec.logical("id BIGINT", "a BIGINT", "b BIGINT");
        mart().ready(spec.indexes("second b"));
        Spec later = spec.indexes("first a", "second b");
        mart().ready(later);
        cluster.everywhere(spec.schema(), "ALTER TABLE $S.sales_actual_shard MODIFY COLUMN a CODEC(ZSTD(5))");

        cluster.sql(1, spec.schema(), "DROP DATABASE $S SYNC");
        mart().ready(later);

        assertThat(cluster.everywhere(spec.schema(), "SHOW CREATE $S.sales_actual_shard")
                        .get(0))
                .containsSubsequence("ZSTD(5)", "INDEX second", "INDEX first");
    }

    @Test
    void addedReplicaKeepsThePathOfItsSiblingsAndNewTablesTakeTheSetting() {
        String adopted = "CREATE TABLE m.t (id Int64) ENGINE = ReplicatedMergeTree('%s', '{replica}') ORDER BY id";
        assertThat(Siblings.forAnotherNode("t", adopted.formatted("/old/{shard}/t"), "u"))
                .isEqualTo(adopted.formatted("/old/{shard}/t"));
        assertThat(Siblings.forAnotherNode("t", adopted.formatted("/{uuid}/{shard}"), "u"))
                .startsWith("CREATE TABLE m.t UUID 'u' (");
        assertThatThrownBy(() -> Siblings.forAnotherNode("t", adopted.formatted("/old/1/t"), "u"))
                .hasMessageContaining("no macro");

        try (Engine engine = cluster.open(replicatedUnder("/marts/{shard}"))) {
            assertThat(new Mart(engine)
                            .preview(Spec.logical("id BIGINT").in("mart"))
                            .plan()
                            .steps())
                    .anyMatch(entry ->
                            entry.step().text().matches("(?s).*'/marts/\\{shard}/mart/sales_actual_shard_\\w{12}'.*"));
        }
    }

    @Test
    void viewsFollowANewUserInTheSecret() {
        assumeTrue(ClickHouseFixture.usesSandbox());
        Spec spec = Spec.logical("id BIGINT");
        EngineSettings own = cluster.settings();
        try (Engine former =
                cluster.open(Settings.with(own, own.endpoints(), cluster.loginWith("p@ s:/?#%+=&'"), own.tls()))) {
            new Mart(former).ready(spec);
        }
        Mart mart = mart();
        mart.ready(spec);

        assertThat(cluster.everywhere(
                        spec.schema(),
                        "SELECT create_table_query FROM system.tables WHERE database = '$S' AND engine = 'View'"))
                .hasSize(6)
                .allMatch(definition ->
                        definition.contains("DEFINER = " + own.login().username() + " "));
        mart.assertQuiet(spec);
        assertThat(ClickHouseNode.warnings(2409)).singleElement().asString().contains("t_as_of");
        assertThat(probe(own).warnings()).isEmpty();
    }

    private EngineSettings replicatedUnder(String path) {
        EngineSettings s = cluster.settings();
        return new EngineSettings(
                s.endpoints(),
                "",
                "",
                s.login(),
                s.tls(),
                s.lockTimeout(),
                2,
                Map.of("cluster", Topology.of(s).cluster(), "replicated", "true", "keeperPath", path));
    }

    @Test
    void databaseOfAnotherEngineIsRefusedBeforeAnythingIsMade() {
        Spec spec = Spec.logical("id BIGINT");
        cluster.everywhere(spec.schema(), "CREATE DATABASE $S ENGINE = Memory");
        assertThat(mart().converge(spec).message()).contains("has the engine Memory", "needs Atomic");
        assertThat(cluster.everywhere(spec.schema(), "SHOW TABLES FROM $S")).isEmpty();
    }

    @Test
    void emptyUserNameIsRefused() {
        EngineSettings settings = cluster.settings();
        assertMisconfigured(
                Settings.with(settings, settings.endpoints(), new Login("", ""), settings.tls()), "spec.credentials");
    }

    @Test
    void textStaysTextAndOnlyTheServersFailuresAreTranslated() {
        String text = "{fn now()} {d '2020-01-01'} ? \t\n\\N é";
        RuntimeException bug = new IllegalStateException();
        try (ConnectionPool pool =
                new ConnectionPool(cluster.settings().endpoints().get(0), cluster.settings())) {
            assertThat(pool.query("SELECT " + Sql.literal(text))).containsExactly(List.of(text));
            assertThat(pool.queryShards("SELECT startsWith(queryID(), 'datamart-'), getSetting('max_query_size')"))
                    .containsExactly(List.of("1", "16777216"));
            assertThatThrownBy(() -> pool.execute("DROP TABLE no_such_table"))
                    .isInstanceOf(EngineException.class)
                    .hasCauseInstanceOf(ServerException.class);
            assertThatThrownBy(() -> pool.stream("SELECT 1", row -> {
                        throw bug;
                    }))
                    .isSameAs(bug);
        }
    }

    @Test
    void tlsModesAreHonouredAndNeverDowngraded() throws IOException {
        assumeTrue(ClickHouseFixture.usesSandbox());
        Path authority = Path.of(Sandbox.shared().server("adp").extra("caFile"));
        String ca = Files.readString(authority);
        Tls require = new Tls(Tls.Mode.REQUIRE, null, null, null);
        Tls verify = new Tls(Tls.Mode.VERIFY_FULL, ca, null, null);
        Tls identity = new Tls(
                Tls.Mode.REQUIRE,
                null,
                Files.readString(authority.resolveSibling("server.crt")),
                Files.readString(authority.resolveSibling("server.key")));
        Endpoint plain = cluster.settings().endpoints().get(0);
        ServerSocket listener = TlsContexts.of(identity)
                .getServerSocketFactory()
                .createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        try (TcpRelay relay = new TcpRelay(listener, plain)) {
            int port = relay.endpoint().port();
            assertThat(probe(at("localhost:" + port, verify)).tls()).isEqualTo("VerifyFull");
            assertThat(probe(at("127.0.0.1:" + port, require)).tls()).isEqualTo("Require");
            assertMisconfigured(at("127.0.0.1:" + port, verify), "not for the host name");
            assertMisconfigured(at("localhost:" + port, new Tls(Tls.Mode.VERIFY_FULL, null, null, null)), "trusted CA");
        }
        assertMisconfigured(at(plain.toString(), require), "does not offer TLS");
    }

    private void assertMisconfigured(EngineSettings settings, String words) {
        assertThatThrownBy(() -> probe(settings))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        EngineException.class,
                        failure -> assertThat(failure.kind()).isEqualTo(EngineException.Kind.MISCONFIGURED));
    }

    private ServerInfo probe(EngineSettings settings) {
        try (Engine engine = cluster.open(settings)) {
            return engine.nodes().stream().map(Node::probe).toList().get(0);
        }
    }

    private EngineSettings at(String endpoint, Tls tls) {
        return Settings.with(
                cluster.settings(1, "", "", false),
                List.of(Endpoint.parse(endpoint, 0)),
                cluster.settings().login(),
                tls);
    }
}
