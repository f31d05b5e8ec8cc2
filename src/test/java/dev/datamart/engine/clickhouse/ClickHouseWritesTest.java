package dev.datamart.engine.clickhouse;

import static dev.datamart.state.Operation.Mode.MERGE;
import static dev.datamart.state.Operation.Mode.REPLACE;
import static dev.datamart.testing.Batches.upserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.datamart.commit.ReplicaComparison;
import dev.datamart.commit.Writes;
import dev.datamart.data.Cutoff;
import dev.datamart.engine.clickhouse.ddl.ClickHouseDialect;
import dev.datamart.engine.contract.OnRows;
import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.error.BlockedException;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.spi.Engine;
import dev.datamart.state.Operation;
import dev.datamart.state.TableState;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.VersionModel;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the lack of transactions, the queues and the unmerged parts of ClickHouse ask of a write. */
class ClickHouseWritesTest implements OnRows {
    private static final List<TextRow> FIRST = upserts("1|a;2|a;3|a;4|a;5|a;6|a");
    private static final List<TextRow> SECOND = upserts("1|b;2|b;3|b;4|a;7|b;8|b");

    private final ClickHouseFixture cluster = ClickHouseFixture.shared();
    private final int last = cluster.settings().endpoints().size() - 1;
    private final Mart mart = mart();

    @Override
    public ClickHouseFixture fixture() {
        return cluster;
    }

    @Test
    void storedTablesAreSyncedWithoutAPlanAndByACommitThatComesFirst() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        String synced = """
    SELECT name FROM system.tables WHERE database = '$S' AND engine_full LIKE '%fsync_after_insert = 1%'
      AND NOT startsWith(name, '_datamart_rows_') AND engine_full LIKE '%fsync_part_directory = 1%' AND engine_full LIKE '%min_rows_to_fsync_after_merge = 1%'""";
        List<String> tables = List.of("_datamart_entities", "_datamart_operations", "sales_actual_shard");
        List<Runnable> firstUses =
                List.of(() -> mart.ready(spec.approval(Policy.Approval.ALWAYS)), () -> mart.write(spec, MERGE, FIRST));
        for (Runnable firstUse : firstUses) {
            assertThat(cluster.everywhere(spec.schema(), synced)).containsExactlyInAnyOrderElementsOf(tables);
            tables.forEach(table -> cluster.everywhere(
                    spec.schema(),
                    "ALTER TABLE $S." + table + " RESET SETTING fsync_after_insert, fsync_part_directory"));
            firstUse.run();
        }
        assertThat(cluster.everywhere(spec.schema(), synced)).containsExactlyInAnyOrderElementsOf(tables);
        mart.assertQuiet(spec);
    }

    @Test
    void readerOfATableThatIsBeingFilledGetsAnErrorAlsoFromAStoredView() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        cluster.insert(spec, SchemaCases.rows("1|a"));
        String query = cluster.everywhere(
                        spec.schema(),
                        "SELECT replaceRegexpOne(as_select, '[(](multiIf.*?) - throwIf.*try again..', '\\\\1') FROM system.tables WHERE database = '$S' AND name = 'sales'")
                .get(0);
        assertThat(query).doesNotContain("throwIf");
        cluster.everywhere(
                spec.schema(),
                "CREATE OR REPLACE VIEW $S.sales DEFINER = CURRENT_USER SQL SECURITY DEFINER AS " + query);
        mart.ready(spec.approval(Policy.Approval.ALWAYS));
        mart.assertQuiet(spec);
        assertThat(cluster.rows(spec)).hasSize(1);
        mart.replica(spec, "main").update(state -> state.with(TableState.Progress.UNFILLED));

        assertThatThrownBy(() -> cluster.rows(spec)).hasMessageContaining("being filled");
    }

    private Spec unmerged(EntityKind kind) {
        Spec spec = Spec.of(kind, "id BIGINT", "name VARCHAR");
        mart.ready(spec);
        cluster.everywhere(spec.schema(), "SYSTEM STOP MERGES $S.sales_actual_shard");
        return spec;
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGICAL_TABLE", "SNAPSHOT_TABLE"})
    void readerSeesNothingOfAHalfAppliedCommitAndARepeatAddsNoRowTwice(EntityKind kind) {
        Spec spec = unmerged(kind);
        VersionModel model = new VersionModel(spec.entity());
        // The last node refuses the new versions of the first commit, and the closing rows of the second.
        for (List<TextRow> batch : List.of(FIRST, SECOND)) {
            String alter = "ALTER TABLE $S.sales_actual_shard ";
            mart.interruptions()
                    .after(
                            "main",
                            "validate",
                            () -> cluster.sql(last, spec.schema(), alter + "ADD CONSTRAINT stop CHECK name = 'b'"));
            long cn = mart.load(spec, REPLACE, batch).cn();
            assertThatThrownBy(() -> mart.writes(spec).commit(cn, null)).hasMessageContaining("VIOLATED_CONSTRAINT");

            assertThat(last == 0 || cluster.versions(spec).stream().anyMatch(version -> version.from() == cn))
                    .isTrue();
            assertThat(cluster.rows(spec)).containsExactlyInAnyOrderElementsOf(model.current());
            if (kind == EntityKind.LOGICAL_TABLE) {
                assertThat(cluster.asOf(spec, cn).orElseThrow()).containsExactlyInAnyOrderElementsOf(model.current());
                assertThatThrownBy(() -> cluster.asOf(spec, Cutoff.micros(Instant.now())))
                        .hasMessageContaining("not known until");
            }
            if (batch.equals(SECOND)) {
                assertThat(cluster.everywhere(spec.schema(), "SELECT id FROM $S.sales_buffer"))
                        .containsExactly("5", "6");
            }

            cluster.sql(last, spec.schema(), alter + "DROP CONSTRAINT stop");
            assertThat(mart.writes(spec).commit(cn, null).counts()).isEqualTo(model.commit(cn, REPLACE, batch));
            assertMatches(spec, model);
            assertThat(cluster.everywhere(spec.schema(), "SELECT sum(sign) FROM $S.sales_actual"))
                    .containsExactly(Integer.toString(model.versions().size()));
        }
        cluster.everywhere(spec.schema(), "SYSTEM START MERGES $S.sales_actual_shard");
        cluster.everywhere(spec.schema(), "OPTIMIZE TABLE $S.sales_actual_shard FINAL");
        assertMatches(spec, model);
    }

    @Test
    void commitEndsOnceAfterANodeIsKilledInItsInsert() {
        assumeTrue(ClickHouseFixture.usesSandbox());
        Spec spec = unmerged(EntityKind.LOGICAL_TABLE);
        VersionModel model = new VersionModel(spec.entity());
        commit(mart, spec, model, MERGE, FIRST);
        long cn = mart.load(spec, REPLACE, SECOND).cn();
        cluster.sql(1, spec.schema(), """
                CREATE MATERIALIZED VIEW $S.slow ENGINE = Null
                AS SELECT sleepEachRow(0.5) AS s FROM $S.sales_actual_shard WHERE sign = -1""");
        CompletableFuture<Operation> commit =
                CompletableFuture.supplyAsync(() -> mart.writes(spec).commit(cn, null));
        try {
            awaitInsert(1, spec, "arrayJoin");
            Sandbox.shared().kill("adqm-1");
            assertThatThrownBy(commit::join).hasCauseInstanceOf(BlockedException.class);
        } finally {
            Sandbox.shared().start("adqm-1");
        }
        cluster.sql(1, spec.schema(), "DROP VIEW $S.slow");
        assertThat(cluster.rows(spec)).containsExactlyInAnyOrderElementsOf(model.current());

        assertThat(mart.writes(spec).commit(cn, null).counts()).isEqualTo(model.commit(cn, REPLACE, SECOND));
        assertMatches(spec, model);
    }

    @Test
    void rowsOfAnInsertInFlightAndOfAStoppedQueueAreCommitted() {
        Spec spec = unmerged(EntityKind.LOGICAL_TABLE);
        Writes.Opened opened = mart.open(spec, MERGE);
        cluster.everywhere("", "SYSTEM STOP DISTRIBUTED SENDS " + opened.loadTable());
        CompletableFuture<?> writer =
                CompletableFuture.runAsync(() -> cluster.sql(last, "", """
                INSERT INTO %s (id) SELECT number + sleepEachRow(0.05) FROM numbers(40)
                SETTINGS distributed_foreground_insert = 0""".formatted(opened.loadTable())));
        awaitInsert(last, spec, "sleepEachRow");

        await().ignoreException(BlockedException.class)
                .until(() -> mart.writes(spec)
                        .commit(opened.operation().cn(), null)
                        .phase()
                        .isFinal());

        writer.join();
        assertThat(cluster.rows(spec)).hasSize(40);
    }

    private void awaitInsert(int node, Spec spec, String word) {
        String running =
                "SELECT 1 FROM system.processes WHERE query_kind = 'Insert' AND query LIKE '%$S%" + word + "%'";
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !cluster.sql(node, spec.schema(), running).isEmpty());
    }

    @Test
    void versionsAreClosedOnTheShardThatHoldsThemAndAnothersBufferIsLeftAlone() {
        Spec spec = unmerged(EntityKind.LOGICAL_TABLE);
        // All on one shard, as they lie when the others were added later.
        cluster.sql(0, spec.schema(), """
                INSERT INTO $S.sales_actual_shard
                SELECT number + 1, 'a', 5, 9223372036854775807, 0, 4294967295, 1 FROM numbers(6)""");
        cluster.everywhere(spec.schema(), "CREATE TABLE $S.sales_buffer_shard ENGINE = Log AS SELECT 1 AS id");
        VersionModel model = new VersionModel(spec.entity());
        model.commit(5, MERGE, FIRST);

        long cn = commit(mart, spec, model, REPLACE, SECOND);

        assertThat(cluster.versions(spec)).containsExactlyInAnyOrderElementsOf(model.versions());
        assertThat(cluster.everywhere(spec.schema(), "SELECT id FROM $S.sales_buffer_shard"))
                .containsExactly("1");
        assertThat(cluster.asOfCn(spec, cn).orElseThrow()).containsExactlyInAnyOrderElementsOf(model.current());
        // The current second counts as the present, which is always known.
        await().untilAsserted(() -> assertThatThrownBy(() -> cluster.asOf(spec, cn - 1))
                .hasMessageContaining("history of this table has no known"));
    }

    @Test
    void valuesThatTheServerLetsThroughAreRefusedAndDefaultsApply() {
        Spec spec = Spec.logical(
                "id BIGINT",
                "day DATE =1969-12-31",
                "at TIMESTAMPTZ =2026-01-31 23:59:00+03:00",
                "t TIME =01:02:03.5",
                "n INT32",
                "u UUID",
                "j JSON",
                "f DOUBLE",
                "b BOOLEAN =true");
        mart.ready(spec);
        Map.of("day", "'2026-01-31 12:00:00'", "t", "'25:00:00'", "n", "2147483648", "u", "'x'", "j", "'{'", "f", "nan")
                .forEach((column, value) -> assertThat(
                                writeByHand(spec, column, value).message())
                        .contains("key (id=1), column " + column));
        writeByHand(spec, "u", "'FFFFFFFF-0000-0000-0000-000000000000'");
        assertThat(cluster.rows(spec))
                .isEqualTo(SchemaCases.rows("1|1969-12-31|2026-01-31 20:59:00.000000+00|01:02:03.500000|NULL"
                        + "|ffffffff-0000-0000-0000-000000000000|NULL|NULL|true"));
    }

    @Test
    void endsOfTheCalendarAreWrittenOnlyWhereAFilterFindsThem() {
        Spec spec = Spec.logical("id BIGINT", "until DATE =2299-12-31", "at TIMESTAMP =0001-01-01");
        mart.ready(spec);
        assertThat(writeByHand(spec, "sys_op", "0").phase()).isEqualTo(Operation.Phase.COMMITTED);
        mart.write(spec, MERGE, upserts("2|1900-01-01|9999-12-31 23:59:59.999999"));
        assertThat(cluster.everywhere(spec.schema(), "SELECT toString(until), toString(at) FROM $S.sales"))
                .containsExactlyInAnyOrder(
                        "2299-12-31 0001-01-01 00:00:00.000000", "1900-01-01 9999-12-31 23:59:59.999999");
        assertThat(cluster.everywhere(spec.schema(), """
        SELECT id FROM $S.sales
        WHERE (until = '2299-12-31' AND at = '0001-01-01 00:00:00') OR (until = '1900-01-01' AND at = '9999-12-31 23:59:59.999999')""")).containsExactly("1", "2");
        for (String day : List.of("9999-12-31", "1899-12-31")) {
            assertThat(writeByHand(spec, "until", "'" + day + "'").message())
                    .contains("key (id=1), column until", "1900 to 2299");
        }
        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(spec.plus("late DATE =9999-12-31")))
                        .message())
                .contains("the default of late", "1900 to 2299");

        ClickHouseDialect older =
                new ClickHouseDialect(new Topology("", "", false, ""), Abilities.OLDEST, Optional.empty());
        assertThatThrownBy(() -> older.layout(spec.entity(), Placement.HOT, Structure.EMPTY))
                .isInstanceOf(InvalidSpecException.class)
                .hasMessageContainingAll("the default of at", "1900 to 2299");
    }

    @Test
    void arraysOfTimesReadTheSameUnderAnySettingsAlsoThroughAStoredView() {
        Spec spec = Spec.logical("id BIGINT", "days DATE[]", "times TIMESTAMPTZ[]");
        mart.ready(spec);
        for (List<String> view : cluster.sql(
                0,
                spec.schema(),
                "SELECT create_table_query FROM system.tables WHERE database = '$S' AND name = 'sales_as_of'")) {
            String former = view.get(0)
                    .replaceFirst("CREATE", "CREATE OR REPLACE")
                    .replaceFirst(
                            "arrayMap\\(\\(?_text -> toDateTime64.* AS times",
                            Matcher.quoteReplacement(
                                    "JSONExtract(ifNull(times, '[]'), 'Array(Nullable(DateTime64(6, \\'UTC\\')))') AS times"));
            assertThat(former).doesNotContain("toDateTime64OrNull");
            cluster.everywhere(spec.schema(), former);
        }
        mart.ready(spec.approval(Policy.Approval.ALWAYS));
        mart.write(spec, MERGE, upserts("1|[\"1900-01-01\",null]|[\"2026-01-31 23:59:00.000001+00\",null]"));
        for (String from : List.of("sales", "sales_as_of(ts = '2200-01-01')")) {
            assertThat(cluster.everywhere(
                            spec.schema(),
                            "SELECT toString(days), toString(times) FROM $S." + from
                                    + " SETTINGS compatibility = '24.3'"))
                    .containsExactly("['1900-01-01',NULL] ['2026-01-31 23:59:00.000001',NULL]");
        }
    }

    private Operation writeByHand(Spec spec, String column, String value) {
        Writes.Opened opened = mart.open(spec, MERGE);
        cluster.sql(0, "", "INSERT INTO %s (id, %s) VALUES (1, %s)".formatted(opened.loadTable(), column, value));
        return mart.writes(spec).commit(opened.operation().cn(), null);
    }

    @Test
    void nodeWithoutAClusterIsFilledFromOneAndThenFeedsItSeveralBlocks() {
        ClickHouseFixture single = new ClickHouseFixture(cluster.settings(1, "one", "", false));
        try (Engine engine = single.engine()) {
            Mart both = new Mart("test", Map.of("main", cluster.engine(), "single", engine));
            Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
            VersionModel model = new VersionModel(spec.entity());
            both.ready(spec);
            commit(both, spec, model, MERGE, FIRST);
            commit(both, spec, model, REPLACE, SECOND);
            Spec wider = spec.on("single", "main");
            both.ready(wider);
            commit(both, wider, model, REPLACE, FIRST);
            assertThat(single.versions(spec)).containsExactlyInAnyOrderElementsOf(model.versions());
            assertThat(single.rows(spec)).containsExactlyInAnyOrderElementsOf(model.current());
            assertMatches(spec, model);

            List<TextRow> large = IntStream.range(0, 20_000)
                    .mapToObj(id -> new TextRow(List.of(Integer.toString(id), "x".repeat(1000)), false))
                    .toList();
            assertThat(both.write(wider, MERGE, large).counts()).isEqualTo(new Operation.Counts(20_000, 20_000, 0));
            ReplicaComparison sums = ReplicaComparison.of(both.context(wider, Requests.NONE));
            assertThat(sums.differences()).isEmpty();
            assertThat(sums.sides().get(0).current().rows()).isEqualTo(20_000);
        }
    }

    @Test
    void searchForOldVersionsReadsNoRowWhenThereAreNone() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR")
                .retention(new RetentionRule("main", null, "main", Duration.ofDays(1), "0 * * * *", 7, null));
        mart.ready(spec);
        mart.write(spec, MERGE, FIRST);
        mart.write(spec, MERGE, SECOND);

        String old = "SELECT 1 FROM $S.sales_actual_shard WHERE sys_to < "
                + Cutoff.micros(Instant.now().minusSeconds(3600));
        assertThat(cluster.everywhere(spec.schema(), old + " SETTINGS max_rows_to_read = 1"))
                .isEmpty();
        mart.assertQuiet(spec);
    }

    @Test
    void tooManyPartsNamesTheNodeAndTheRemedyAndPassesByItself() {
        ClickHouseFixture servers = ClickHouseFixture.shared();
        Mart writer = new Mart(servers.engine());
        Spec table = Spec.logical("id BIGINT", "name VARCHAR");
        writer.ready(table);
        List<TextRow> batch = Batches.upserts("1|a;2|a;3|a;4|a;5|a;6|a;7|a;8|a");
        writer.write(table, Operation.Mode.MERGE, batch);
        servers.everywhere(
                table.schema(), "ALTER TABLE $S.sales_actual_shard MODIFY SETTING parts_to_throw_insert = 1");
        long cn = writer.load(table, Operation.Mode.MERGE, batch).cn();

        assertThatThrownBy(() -> writer.writes(table).commit(cn, null))
                .hasMessageContainingAll(servers.settings().endpoints().get(0).toString(), "TOO_MANY_PARTS", "merges");
        servers.everywhere(table.schema(), "ALTER TABLE $S.sales_actual_shard RESET SETTING parts_to_throw_insert");
        assertThat(writer.writes(table).commit(cn, null).phase()).isEqualTo(Operation.Phase.COMMITTED);
    }
}
