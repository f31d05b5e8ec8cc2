package dev.datamart.engine.tarantool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.datamart.api.spec.TarantoolSpec;
import dev.datamart.commit.ReplicaComparison;
import dev.datamart.data.Row;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.model.RetentionRule;
import dev.datamart.spi.Engine;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.state.Operation;
import dev.datamart.testing.Batches;
import dev.datamart.testing.CrashPoints;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import dev.datamart.testing.VersionModel;
import dev.datamart.view.ViewSchema;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Two replica sets, read through a router. What moves buckets needs the real vshard. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShardedTest {
    private static final int BUCKETS = TarantoolSpec.BUCKETS;
    private static final int IDS = 12;

    private final ShardedCluster cluster = new ShardedCluster();
    private final PostgresFixture adp = PostgresFixture.of("adp");
    private final Random random = new Random(Long.getLong("seed", 1));
    private final List<Integer> ids = IntStream.range(0, IDS).boxed().toList();
    private ViewSchema views;
    private Mart mart;
    private Engine engine;

    @BeforeAll
    void start(@TempDir Path directory) throws IOException {
        cluster.start(directory);
        engine = cluster.open(BUCKETS);
    }

    @BeforeEach
    void newSchema() {
        views = new ViewSchema(Map.of("main", adp.engine(), "adg", engine));
        mart = views.mart;
    }

    @AfterAll
    void stop() {
        cluster.close();
        adp.tidy();
    }

    private Spec table(String name, String... datasources) {
        return views.table(name, Spec.logical("id BIGINT", "name VARCHAR").on(datasources));
    }

    private List<TextVersion> versions(Spec spec) {
        return Stream.of("_actual", "_history")
                .filter(suffix ->
                        suffix.equals("_actual") || spec.entity().kind().keepsHistory())
                .flatMap(suffix ->
                        cluster.tuples(spec.schema() + "__" + spec.entity().table() + suffix, IDS).stream())
                .map(tuple -> new TextVersion(
                        Arrays.asList(
                                tuple.path("id").asText(), tuple.path("name").textValue()),
                        tuple.path("sys_from").asLong(),
                        tuple.path("sys_to").asLong(RowVersion.CURRENT),
                        tuple.path("sys_op").asInt() == 1))
                .toList();
    }

    private List<TextRow> all(String name) {
        return ids.stream()
                .map(id -> new TextRow(List.of(id.toString(), name), false))
                .toList();
    }

    /** Commits to a logical and a snapshot table at once, cut off behind some of the steps. */
    private void commitsThrough(int crashes, Runnable meanwhile) {
        List<Spec> specs = List.of(
                table("sales", "adg"),
                views.table(
                        "stock",
                        Spec.of(EntityKind.SNAPSHOT_TABLE, "id BIGINT", "name VARCHAR")
                                .on("adg")));
        List<VersionModel> models =
                specs.stream().map(spec -> new VersionModel(spec.entity())).toList();
        AtomicInteger rounds = new AtomicInteger();
        CrashPoints.sample(crashes).each(point -> {
            int round = rounds.getAndIncrement();
            Operation.Mode mode = List.of(Operation.Mode.MERGE, Operation.Mode.REPLACE, Operation.Mode.CHANGES)
                    .get(round % 3);
            List<TextRow> batch = Batches.random(
                            random, specs.get(0).shape(), models.get(0).current())
                    .stream()
                    .filter(row -> mode != Operation.Mode.REPLACE || !row.deletes())
                    .toList();
            long cn = mart.loadAll(mode, specs, List.of(batch, batch));
            mart.crashesAt(point, () -> mart.commitAll(cn, specs));
            meanwhile.run();

            assertThat(mart.commitAll(cn, specs).whole().phase()).isEqualTo(Operation.Phase.COMMITTED);
            for (int i = 0; i < specs.size(); i++) {
                models.get(i).commit(cn, mode, batch);
                assertThat(versions(specs.get(i)))
                        .as("round " + round)
                        .containsExactlyInAnyOrderElementsOf(models.get(i).versions());
            }
            assertThat(cluster.tuples(specs.get(0).schema() + "__sales_staging", IDS))
                    .isEmpty();
        });
        specs.forEach(mart::assertQuiet);
    }

    @Test
    void routerFindsEachVersionOnceAfterACrashBehindAnyStep() {
        commitsThrough(8, () -> {});
    }

    @Test
    @EnabledIfEnvironmentVariable(named = ShardedCluster.VSHARD, matches = ".+")
    void bucketsMayMoveAfterAnyStep() {
        AtomicInteger moved = new AtomicInteger();
        commitsThrough(
                8,
                () -> moved.addAndGet(cluster.move(
                        random.nextBoolean(),
                        ids.stream().filter(id -> random.nextBoolean()).toList(),
                        5)));
        assertThat(moved).hasValueGreaterThan(IDS);
    }

    @Test
    @EnabledIfEnvironmentVariable(named = ShardedCluster.VSHARD, matches = ".+")
    void masterMayChangeAfterAnyStep() {
        commitsThrough(6, () -> {
            cluster.switchMaster();
            mart.probeAgain();
        });
    }

    @Test
    @EnabledIfEnvironmentVariable(named = ShardedCluster.VSHARD, matches = ".+")
    void noBucketMovesUnderOurWork() {
        Spec spec = table("sales", "adg");
        try (Sink<RowVersion> unused =
                mart.replica(spec, "adg").sink(store -> store.versions().merge())) {
            assertThat(cluster.move(true, ids, 0.05) + cluster.move(false, ids, 0.05))
                    .isZero();
        }
        assertThat(cluster.move(true, ids.subList(0, 6), 5) + cluster.move(false, ids.subList(6, IDS), 5))
                .isPositive();
    }

    @Test
    @EnabledIfEnvironmentVariable(named = ShardedCluster.VSHARD, matches = ".+")
    void commitsGoOnWhileBucketsKeepMoving() {
        Spec spec = table("sales", "adg");
        VersionModel model = new VersionModel(spec.entity());
        AtomicInteger moved = new AtomicInteger();
        CompletableFuture<Void> moving = CompletableFuture.runAsync(() -> IntStream.range(0, 5 * IDS)
                .forEach(i -> moved.addAndGet(cluster.move(i / IDS % 2 == 0, List.of(i % IDS), 5))));
        int commits = 0;
        for (; !moving.isDone(); commits++) {
            List<TextRow> batch = all("v" + commits);
            model.commit(mart.write(spec, Operation.Mode.MERGE, batch).cn(), Operation.Mode.MERGE, batch);
        }
        moving.join();

        assertThat(commits).isGreaterThan(1);
        assertThat(moved).hasValueGreaterThan(IDS);
        assertThat(versions(spec)).containsExactlyInAnyOrderElementsOf(model.versions());
    }

    private List<String> pinned() {
        return cluster.masters()
                .boxed()
                .flatMap(at -> cluster.lua(at, "return pinned()").stream())
                .toList();
    }

    @Test
    void noBucketMovesWhileTheSetsDifferInTheirFields() {
        String theirs = cluster.lua(ShardedCluster.SECOND, "return {pin_last('pinned')}")
                .get(0);
        CrashPoints.sample(6).each(point -> {
            newSchema();
            Spec before = views.table(
                    "sales",
                    Spec.logical("id BIGINT", "gone VARCHAR", "name VARCHAR").on("adg"));
            mart.write(
                    before,
                    Operation.Mode.MERGE,
                    ids.stream()
                            .map(id -> new TextRow(List.of(id.toString(), "x", "a"), false))
                            .toList());
            Spec after =
                    before.columns("id BIGINT", "name VARCHAR", "more VARCHAR").approval(Policy.Approval.NEVER);

            mart.crashesAt(point, () -> mart.converge(after));
            if (formats(after).size() > 1) {
                assertThat(pinned()).hasSize(BUCKETS);
            }
            if (System.getenv(ShardedCluster.VSHARD) != null) {
                cluster.move(random.nextBoolean(), ids.subList(0, 6), 5);
            }
            mart.ready(after);

            assertThat(versions(after).stream().map(TextVersion::values))
                    .containsExactlyInAnyOrderElementsOf(
                            all("a").stream().map(TextRow::values).toList());
            assertThat(pinned()).containsExactly(theirs);
            mart.assertQuiet(after);
        });
        cluster.lua(ShardedCluster.SECOND, "pin_last('active')");
    }

    @Test
    void changeThatOneSetRefusesKeepsTheBucketsPinnedUntilTheTableGoes() {
        Spec spec = table("sales", "adg").deleting().approval(Policy.Approval.NEVER);
        mart.write(spec, Operation.Mode.MERGE, all("a"));
        cluster.lua(
                ShardedCluster.SECOND,
                "box.space[...]:before_replace(function() error('halfway') end)",
                spec.schema() + "__sales_actual");
        Spec wider = spec.plus("more BIGINT =1");

        assertThat(mart.converge(wider).message()).contains("halfway");
        assertThat(pinned()).hasSize(BUCKETS);
        Mart.expect(Reason.CONVERGED, mart.delete(wider));
        assertThat(pinned()).isEmpty();
    }

    @Test
    void newReplicaSetGetsTheOthersOrderOfFields() {
        Spec wider = table("sales", "adg")
                .columns("id BIGINT", "first VARCHAR", "name VARCHAR")
                .indexes("by_name name");
        mart.ready(wider);
        Set<List<String>> before = formats(wider);
        cluster.lua(ShardedCluster.SECOND, "forget(...)", wider.schema() + "__");

        mart.ready(wider);
        assertThat(formats(wider)).isEqualTo(before).hasSize(1);
        assertThat(pinned()).isEmpty();
        mart.assertQuiet(wider);
    }

    /** The different orders that the replica sets have for the fields of the table's spaces. */
    private Set<List<String>> formats(Spec spec) {
        return cluster.masters()
                .mapToObj(at -> cluster.lua(at, "return fields(...)", spec.schema() + "__sales_"))
                .collect(Collectors.toSet());
    }

    @Test
    void spacesAreSynchronousWhereLeadersAreElected() {
        assumeTrue(cluster.lua(ShardedCluster.ROUTER, "return {box.cfg.election_mode}")
                .equals(List.of("off")));
        Mart alone = new Mart(cluster.open(BUCKETS, ShardedCluster.ROUTER));
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        alone.ready(spec);
        cluster.lua(
                ShardedCluster.ROUTER, "box.cfg({election_mode = 'candidate'}) box.ctl.promote() box.ctl.wait_rw(30)");

        alone.ready(spec);
        long cn = alone.loadAll(Operation.Mode.MERGE, List.of(spec), List.of(all("a")));
        assertThat(cluster.lua(ShardedCluster.ROUTER, "return synchronous(...)", spec.schema() + "__"))
                .hasSize(6)
                .containsOnly("true");
        assertThat(alone.writes(spec).commit(cn, null).counts().upserted()).isEqualTo(IDS);
        alone.ready(spec.columns("id BIGINT").approval(Policy.Approval.NEVER));
        alone.assertQuiet(spec.columns("id BIGINT"));
    }

    @Test
    void backfillRevertViewErasureRetentionAndCheckReachEverySet() {
        Spec first = table("sales", "main");
        List.of("a", "b").forEach(name -> mart.write(first, Operation.Mode.MERGE, all(name)));
        Spec spec = table("sales", "adg", "main");
        Spec view = views.view(
                "names", "SELECT id, upper(name) AS name FROM sales", List.of("adg"), "id BIGINT", "name VARCHAR");
        views.sync(view);
        long cn = mart.write(spec, Operation.Mode.MERGE, all("c").subList(0, 6)).cn();
        mart.revert(cn, List.of(spec));
        mart.write(
                spec,
                Operation.Mode.ERASE,
                ids.subList(0, 4).stream()
                        .map(id -> new TextRow(Arrays.asList(id.toString(), null), true))
                        .toList());
        views.sync(view);

        assertThat(versions(spec)).hasSize(20).containsExactlyInAnyOrderElementsOf(adp.versions(spec));
        assertThat(versions(view).stream().map(TextVersion::values))
                .containsExactlyInAnyOrderElementsOf(
                        all("B").subList(4, IDS).stream().map(TextRow::values).toList());
        assertThat(ReplicaComparison.of(mart.context(spec, Requests.NONE)).differences())
                .isEmpty();

        Spec expiring = spec.retention(new RetentionRule("adg", null, "adg", Duration.ofDays(1), "0 * * * *", 5, null));
        mart.ready(expiring);
        mart.retain(expiring, Instant.now().plus(Duration.ofDays(2)), soFar -> true);
        assertThat(versions(spec)).hasSize(8).allMatch(TextVersion::isCurrent);
    }

    @Test
    void proxyRowsGoToTheirBuckets() {
        Spec spec = views.table(
                "plain",
                Spec.of(EntityKind.PROXY_TABLE, "id BIGINT", "name VARCHAR").on("adg"));
        Consumer<Function<ProxyWriter, Sink<Row>>> load = open -> {
            try (Sink<Row> sink = mart.proxySink(spec, "adg", open)) {
                all("a").forEach(row -> sink.accept(row.typed(spec.shape())));
                sink.finish();
            }
        };
        load.accept(ProxyWriter::check);
        load.accept(ProxyWriter::insert);

        assertThat(cluster.tuples(spec.schema() + "__plain", IDS)).hasSize(IDS);
        assertThatThrownBy(() -> load.accept(ProxyWriter::check)).hasMessageContaining("already has that key");
    }

    @Test
    void keyThatAnotherHashFunctionPlacedIsNotDoubled() {
        Spec spec = table("sales", "adg");
        String actual = spec.schema() + "__sales_actual";
        mart.write(spec, Operation.Mode.MERGE, all("a").subList(1, IDS));
        cluster.lua(
                ShardedCluster.SECOND,
                "local space = box.space[...] space:insert(space:frommap({id = 0, bucket_id = 3000, sys_from = 1, sys_op = 0}))",
                actual);

        assertThat(mart.write(spec, Operation.Mode.MERGE, all("b")).message())
                .contains("id=0", "in bucket 3000", "copyFrom");
        assertThat(mart.replica(spec, "adg")
                        .get(store -> store.versions().sums(spec.shape(), 0))
                        .current()
                        .rows())
                .isEqualTo(IDS);

        Spec copy = mart.copying(
                spec,
                spec.declaredBy(EntityKind.LOGICAL_TABLE, "default", "again").table("again"));
        mart.ready(copy);
        assertThat(versions(copy)).hasSize(IDS);
    }

    @Test
    void whatDoesNotFitTheClusterIsRefusedBeforeAnyRow() {
        Spec plain = Spec.logical("id BIGINT", "name VARCHAR");
        assertRefused(
                cluster.open(BUCKETS, ShardedCluster.SECOND), plain, "spec.endpoints have", "of the 3000 buckets");
        assertRefused(cluster.open(100), plain, "bucketCount is 100", "has 3000");
        assertRefused(engine, plain.indexes("one! name"), "unique index one", "distributedBy");
    }

    private static void assertRefused(Engine engine, Spec declared, String... words) {
        Mart other = new Mart(engine);
        Spec spec = declared.in(Spec.newSchema()).deleting().approval(Policy.Approval.NEVER);
        other.ready(spec);

        assertThatThrownBy(() -> other.open(spec, Operation.Mode.MERGE))
                .isInstanceOf(BadBatchException.class)
                .hasMessageContainingAll(words);
        assertThat(other.writes(spec).unfinished()).isEmpty();

        // No bucket can move while one replica set has a space that the other lacks.
        other.delete(spec);
    }
}
