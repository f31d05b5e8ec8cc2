package dev.datamart.soak;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.datamart.api.Annotations;
import dev.datamart.api.Datasource;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.SnapshotTable;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.spi.Node;
import dev.datamart.support.Threads;
import dev.datamart.testing.Audit;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Edits, writes, syncs and cooling on all engines, while servers are killed. {@code hack/soak} runs it for longer. */
@NeedsSandbox
class SoakIT {
    private static final long SEED = Long.getLong("soak.seed", 1);
    private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("soak.seconds", 30));
    private static final String NOTE = "{name: note, type: TEXT, renamedFrom: remark}";
    private static final String VIEW = """
        kind: MaterializedView
        metadata: {name: %s}
        spec: {schema: $S, columns: [{name: id, type: BIGINT}, {name: units, type: BIGINT}], primaryKey: [id],
               sourceDatasource: adp, query: '%s', syncInterval: 1s, datasources: %s}
        """;

    private final Namespace namespace = new Namespace();
    private final String schema = namespace.name();
    private final PostgresFixture adp = PostgresFixture.of("adp");
    private final PostgresFixture cold = PostgresFixture.of("adp-cold");
    private final ClickHouseFixture adqm = ClickHouseFixture.shared();
    private final TarantoolFixture adg = TarantoolFixture.SHARED;
    private final Spec sales =
            Spec.logical("id BIGINT", "units BIGINT", "note TEXT").in(schema);
    private final Spec stock =
            sales.declaredBy(EntityKind.SNAPSHOT_TABLE, schema, "stock").table("stock");
    private final Writer salesWriter = new Writer(namespace, sales, SEED + 1, new Writer.Listing() {});
    private final Writer stockWriter = new Writer(namespace, stock, SEED + 2, new StockListing());
    private final JoinedTables joined = new JoinedTables(namespace);
    private final ChangingTable changing = new ChangingTable(namespace, SEED + 4);
    private final CoolingTable cooling = new CoolingTable(namespace, SEED + 5);
    private final Random random = new Random(SEED + 3);
    private String stockDatasources = "[adg, adp]";
    private Runnable declareAgain = () -> {};

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    @Test
    void faultsLoseNothingAndLeaveNothing() throws Exception {
        namespace.datasources("adp", "adp-cold", "adqm", "adg", "lake");
        cooling.restore();
        cooling.changeOnce();
        declare(NOTE, "");
        joined.declare();
        joined.writeOnce();
        changing.declare("month");
        changing.changeOnce();
        namespace.apply(VIEW.formatted(
                "big", "SELECT id, units FROM sales WHERE units > 4", "[adp, adqm], requiredDatasources: [adp]"));
        namespace.apply(
                VIEW.formatted("total", "SELECT id % 2 AS id, sum(units) AS units FROM sales GROUP BY 1", "[adg]"));
        for (Writer.Upset upset : Writer.Upset.values()) {
            salesWriter.write(upset);
            stockWriter.write(upset);
        }
        settle();
        Footprint start = Footprint.now();
        int logged = RunningOperator.log().length();

        Faults faults = new Faults(SEED, LENGTH);
        ExecutorService threads = Executors.newFixedThreadPool(8, Threads.named("soak"));
        CompletableFuture<Void> striking = CompletableFuture.runAsync(faults, threads);
        List<CompletableFuture<Void>> work = new ArrayList<>(List.of(striking));
        for (Runnable step : List.<Runnable>of(
                salesWriter::writeOnce,
                stockWriter::writeOnce,
                joined::writeOnce,
                joined::readOnce,
                changing::changeOnce,
                cooling::changeOnce,
                this::edit)) {
            work.add(CompletableFuture.runAsync(
                    () -> {
                        while (!striking.isDone()) {
                            step.run();
                        }
                    },
                    threads));
        }
        assertAll(work.stream().map(each -> each::join));

        Audit.skipEarlierRequests();
        adg.reconnect();
        Writer.persistently().untilAsserted(() -> declare(NOTE, ""));
        settle();
        Footprint end = Namespace.eventually()
                .pollInterval(Duration.ofSeconds(2))
                .until(Footprint::now, now -> now.isNear(start));
        System.out.printf(
                "soak: %d kills, %d operations, upset by %s and %s; %s; %s; %s; from %s to %s%n",
                faults.killed().size(),
                salesWriter.operations() + stockWriter.operations(),
                salesWriter.upsets(),
                stockWriter.upsets(),
                joined,
                changing,
                cooling,
                start,
                end);
        assertThat(RunningOperator.log().substring(logged))
                .as("failures that no code expects")
                .doesNotContain(" failed, and is retried");
    }

    /** Nothing waits for an edit, so the next may find it half done. */
    private void edit() {
        String columns = (random.nextBoolean() ? NOTE : "{name: remark, type: TEXT, renamedFrom: note}")
                + (random.nextBoolean() ? "" : ", {name: extra, type: DATE}");
        String indexes = random.nextBoolean() ? "" : "{name: by_units, columns: [units]}";
        Writer.persistently().untilAsserted(() -> declare(columns, indexes));
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(10_000)).toNanos());
    }

    private final class StockListing implements Writer.Listing {
        @Override
        public void unlist() {
            list("[adp]");
        }

        @Override
        public void listAgain() {
            synchronized (SoakIT.this) {
                list("[adg, adp]");
                Writer.persistently()
                        .untilAsserted(() -> namespace.awaitReason(
                                namespace.resource(SnapshotTable.class, "stock"), Reason.CONVERGED));
            }
        }

        private void list(String datasources) {
            synchronized (SoakIT.this) {
                stockDatasources = datasources;
                Writer.persistently().untilAsserted(declareAgain::run);
            }
        }
    }

    private synchronized void declare(String columns, String indexes) {
        declareAgain = () -> declare(columns, indexes);
        namespace.apply(
                """
        kind: LogicalTable
        metadata: {name: sales, annotations: {%3$s: "%4$d"}}
        spec: {schema: $S, primaryKey: [id], requireApproval: Never, datasources: [adp, adqm, adg], requiredDatasources: [adp], indexes: [%2$s],
               columns: [{name: id, type: BIGINT}, {name: units, type: BIGINT}, %1$s],
               retention: [{datasource: adp, coolAfter: 1s, coolTo: adp-cold, batchSize: 5}]}
        ---
        kind: SnapshotTable
        metadata: {name: stock}
        spec: {schema: $S, primaryKey: [id], requireApproval: Never, datasources: %5$s, requiredDatasources: [adp], indexes: [%2$s],
               columns: [{name: id, type: BIGINT}, {name: units, type: BIGINT}, %1$s]}
        """.formatted(columns, indexes, Annotations.RUN_RETENTION, System.nanoTime(), stockDatasources));
    }

    private void settle() {
        cooling.restore();
        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
        namespace.awaitReason(namespace.resource(SnapshotTable.class, "stock"), Reason.CONVERGED);
        for (String view : List.of("big", "total")) {
            namespace.awaitReason(namespace.resource(MaterializedView.class, view), Reason.CONVERGED);
        }
        for (String name : List.of("adp", "adp-cold", "adqm", "adg", "lake")) {
            namespace.awaitReason(namespace.resource(Datasource.class, name), Reason.CONVERGED);
        }
        // ClickHouse replays what it missed more slowly than PostgreSQL alone took it.
        Namespace.eventually()
                .atMost(LENGTH.plusMinutes(3))
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> {
                    assertRows();
                    joined.assertWhole();
                    changing.assertWhole();
                    cooling.assertWhole();
                    assertThat(Stream.of(adp, cold, adqm, adg).flatMap(server -> server.tables(schema).stream()))
                            .noneMatch(table -> table.matches("_.*|.*_buffer.*|.*_staging_.*"));
                    for (PostgresFixture server : List.of(adp, cold)) {
                        assertThat(server.lines(schema, "SELECT pid FROM pg_locks WHERE locktype = 'advisory'"))
                                .isEmpty();
                    }
                });
    }

    private void assertRows() {
        List<TextVersion> versions = salesWriter.model().versions();
        List<TextVersion> hotAndCold = new ArrayList<>(adp.versions(sales));
        cold.sql(schema, "SELECT id, units, note, sys_from, sys_to, sys_op FROM $S.sales_history_adp")
                .forEach(row -> hotAndCold.add(new TextVersion(
                        row.subList(0, 3),
                        Long.parseLong(row.get(3)),
                        Long.parseLong(row.get(4)),
                        row.get(5).equals("1"))));
        assertThat(hotAndCold).containsExactlyInAnyOrderElementsOf(versions);
        // A datasource that was filled anew lacks the history that had been cooled by then.
        Map.of("adqm", adqm, "adg", adg).forEach((name, server) -> {
            List<TextVersion> found = server.versions(sales);
            long from = historyFrom(name);
            assertThat(found)
                    .doesNotHaveDuplicates()
                    .isSubsetOf(versions)
                    .containsAll(versions.stream()
                            .filter(version -> version.to() >= from)
                            .toList());
        });
        assertThat(List.of(adp.versions(stock), adg.versions(stock)))
                .allSatisfy(found -> assertThat(found)
                        .containsExactlyInAnyOrderElementsOf(stockWriter.model().versions()));

        List<List<String>> current = salesWriter.model().current();
        List<List<String>> big = current.stream()
                .filter(row -> Long.parseLong(row.get(1)) > 4)
                .map(row -> row.subList(0, 2))
                .toList();
        assertThat(List.of(adp.rows(view("big")), adqm.rows(view("big"))))
                .allSatisfy(found -> assertThat(found).containsExactlyInAnyOrderElementsOf(big));
        Map<Long, Long> totals = current.stream()
                .collect(toMap(row -> Long.parseLong(row.get(0)) % 2, row -> Long.parseLong(row.get(1)), Long::sum));
        assertThat(adg.rows(view("total")))
                .containsExactlyInAnyOrderElementsOf(totals.entrySet().stream()
                        .map(sum -> List.of("" + sum.getKey(), "" + sum.getValue()))
                        .toList());
    }

    private long historyFrom(String datasource) {
        Node node = (datasource.equals("adg") ? adg : adqm).engine().nodes().get(0);
        return node.state(schema, "sales").orElseThrow().progress().historyFrom();
    }

    private Spec view(String name) {
        return Spec.of(EntityKind.MATERIALIZED_VIEW, "id BIGINT", "units BIGINT")
                .in(schema)
                .table(name);
    }
}
