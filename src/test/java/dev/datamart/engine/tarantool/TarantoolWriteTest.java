package dev.datamart.engine.tarantool;

import static dev.datamart.state.Operation.Mode.CHANGES;
import static dev.datamart.state.Operation.Mode.MERGE;
import static dev.datamart.state.Operation.Mode.REPLACE;
import static dev.datamart.testing.Batches.upserts;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.datamart.api.spec.TarantoolSpec;
import dev.datamart.commit.ReplicaComparison;
import dev.datamart.commit.Writes;
import dev.datamart.data.Checksum;
import dev.datamart.data.Cutoff;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Requests;
import dev.datamart.model.RetentionRule;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.spi.data.StagedBatch;
import dev.datamart.spi.data.TableStore;
import dev.datamart.spi.schema.Scope;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.state.TableState;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to Tarantool in moving rows. */
class TarantoolWriteTest {
    private static final int MANY = 3500;

    private final TarantoolFixture server = TarantoolFixture.SHARED;
    private final Mart mart = new Mart(server.engine());

    @Test
    void batchesOfSeveralTransactionsAreCommittedCopiedAndExpired() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR")
                .retention(new RetentionRule("main", null, "main", Duration.ofDays(1), "0 * * * *", 2500, null));
        mart.ready(spec);
        mart.write(spec, MERGE, rows(0, MANY, "a"));
        assertThat(mart.write(spec, CHANGES, rows(0, MANY, "a")).counts()).isEqualTo(new Operation.Counts(MANY, 0, 0));
        assertThat(mart.write(spec, REPLACE, rows(2000, 2000 + MANY, "b")).counts())
                .isEqualTo(new Operation.Counts(MANY, MANY, 2000));
        assertThat(server.rows(spec)).isEqualTo(values(rows(2000, 2000 + MANY, "b")));
        assertThat(server.history(spec)).isEqualTo(values(rows(0, MANY, "a")));

        try (Engine copy = open("copy", TarantoolSpec.BUCKETS)) {
            Mart two = new Mart("test", Map.of("main", server.engine(), "copy", copy));
            Spec both = spec.on("main", "copy");
            two.ready(both);
            two.write(both, REPLACE, rows(2000, 2000 + MANY, "c"));
            assertThat(server.versions(both.in("copy__" + spec.schema())))
                    .hasSize(3 * MANY)
                    .isEqualTo(server.versions(both));
            ReplicaComparison comparison = ReplicaComparison.of(two.context(both, Requests.NONE));
            assertThat(comparison.differences()).isEmpty();
            assertThat(comparison.sides().get(0).current())
                    .isEqualTo(server.versions(both).stream()
                            .filter(TextVersion::isCurrent)
                            .map(version -> Checksum.of(spec.shape(), version.typed(spec.shape())))
                            .reduce(Checksum.EMPTY, Checksum::plus));
            assertThat(two.retain(both, Instant.now().plus(Duration.ofDays(2)), soFar -> true)
                            .deleted())
                    .isEqualTo(2 * MANY);
        }
        assertThat(server.history(spec)).isEmpty();
        assertThat(server.rows(spec)).hasSize(MANY);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void feedOfSeveralPagesIsWholeAlsoIfItsIndexIsMadeAgainMeanwhile(boolean rebuilds) {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        mart.write(spec, MERGE, rows(0, MANY, "x".repeat(1000)));
        List<Long> ids = new ArrayList<>();

        mart.history(spec).changes(spec.shape(), 0, Long.MAX_VALUE, change -> {
            if (rebuilds && ids.isEmpty()) {
                server.lua("""
                        local space = box.space[...]
                        space.index.x_sys_from:drop()
                        space:create_index('x_sys_from', {unique = false, parts = {'sys_from'}})""", TarantoolFixture.space(spec));
            }
            ids.add(requireNonNull(change.values().get(0)).asLong());
        });

        assertThat(ids).isEqualTo(LongStream.range(0, MANY).boxed().toList());
    }

    @Test
    void patchOfOneRowFetchesOnlyThatRow() {
        Spec table = Spec.logical("id BIGINT", "name VARCHAR", "j JSON");
        mart.ready(table);
        String large = "\"" + "x".repeat(1000) + "\"";
        mart.write(
                table,
                MERGE,
                IntStream.range(0, MANY)
                        .mapToObj(id -> new TextRow(List.of("" + id, "a", large), false))
                        .toList());
        LongSupplier sent = () -> Long.parseLong(server.lua("return {tostring(tonumber(box.stat.net().SENT.total))}")
                .get(0));
        long before = sent.getAsLong();

        mart.patchOneRow(table);

        assertThat(sent.getAsLong() - before).isBetween(1000L, MANY * 1000L / 10);
    }

    @Test
    void applyThatAServerCrashEndsIsFinishedOnce() throws Exception {
        Spec spec = names();
        mart.write(spec, MERGE, rows(0, MANY, "old"));
        long cn = mart.load(spec, REPLACE, rows(500, MANY, "new")).cn();
        server.lua("crash_during_apply(...)", TarantoolFixture.space(spec), cn, 1200);
        try {
            assertThatThrownBy(() -> mart.writes(spec).commit(cn, null)).isInstanceOf(BlockedException.class);
        } finally {
            Sandbox.shared().kill("adg-0");
            Sandbox.shared().start("adg-0");
            server.reconnect();
        }
        assertThat(server.rows(spec)).isEqualTo(values(rows(0, MANY, "old")));

        assertThat(mart.writes(spec).commit(cn, null).counts())
                .isEqualTo(new Operation.Counts(MANY - 500, MANY - 500, 500));
        assertThat(server.rows(spec)).isEqualTo(values(rows(500, MANY, "new")));
        assertThat(server.history(spec)).isEqualTo(values(rows(0, MANY, "old")));
        assertThat(server.tables(spec.schema())).hasSize(3);
    }

    @Test
    void commitIsOneTransactionAcrossItsTables() {
        Spec first = names();
        Spec second = first.table("sales2").declaredBy(EntityKind.LOGICAL_TABLE, "default", "sales2");
        mart.ready(second);
        List<Spec> both = List.of(first, second);
        long cn = mart.loadAll(MERGE, both, List.of(rows(0, MANY, "a"), rows(0, MANY, "b")));
        server.lua(
                "box.space[...]:on_replace(function(_, new) if new.id == 1500 then error('not now') end end)",
                TarantoolFixture.space(second));

        assertThatThrownBy(() -> mart.commitAll(cn, both)).hasMessageContaining("not now");
        both.forEach(spec -> assertThat(server.rows(spec)).isEmpty());

        server.lua(
                "local space = box.space[...] space:on_replace(nil, space:on_replace()[1])",
                TarantoolFixture.space(second));
        mart.commitAll(cn, both);
        both.forEach(spec -> assertThat(server.rows(spec)).hasSize(MANY));
    }

    @Test
    void applyBeyondOneTransactionStopsWhenTheStateChangesGoesOnFromThereAndFailsWithoutItsRows() {
        Spec spec = names();
        Operation open = mart.load(spec, MERGE, rows(0, 100_001, "a"));
        Fence fence = mart.replica(spec, "main").fence();
        TableStore store = server.engine().table(fence);
        Operation operation = open.applying(store.staging().prepare(open));
        server.lua("""
                local actual, entities = ...
                box.space[actual]:on_replace(function(_, new)
                    if new.id == 1500 then box.space[entities]:update('sales', {{'+', 'history_from', 1}}) end
                end)""", TarantoolFixture.space(spec), spec.schema() + "___datamart_entities");
        assertThatThrownBy(() -> store.versions().apply(List.of(new StagedBatch(fence, operation))))
                .hasMessageContaining("changed meanwhile");
        assertThat(server.rows(spec)).hasSize(2000);

        server.lua(
                "local space = box.space[...] space:on_replace(nil, space:on_replace()[1])",
                TarantoolFixture.space(spec));
        Fence fresh = mart.replica(spec, "main").fence();
        server.engine().table(fresh).versions().apply(List.of(new StagedBatch(fresh, operation)));
        assertThat(server.engine().table(fresh).versions().currentRows()).isEqualTo(100_001);
        assertThat(server.history(spec)).isEmpty();
        server.engine().table(fresh).staging().discard(operation);
        assertThatThrownBy(
                        () -> server.engine().table(fresh).versions().apply(List.of(new StagedBatch(fresh, operation))))
                .hasMessageContaining("staged rows are gone");
    }

    @Test
    void rowTooLargeForATupleFailsBeforeAnyIsApplied() {
        Spec spec = names();
        TextRow large = new TextRow(List.of("1", "x".repeat(1024 * 1024 - 500)), false);
        mart.write(spec, MERGE, List.of(large));
        assertThat(mart.write(spec, MERGE, upserts("1|small")).phase()).isEqualTo(Operation.Phase.COMMITTED);
        assertThat(server.history(spec)).containsExactly(large.values());

        // This one fits the load space, and would not fit the history.
        Writes.Opened opened = mart.open(spec, MERGE);
        server.loadByHand(opened.loadTable(), 1L, "changed", null);
        server.loadByHand(opened.loadTable(), 2L, "x".repeat(1024 * 1024 - 40), null);
        Operation failed = mart.writes(spec).commit(opened.operation().cn(), null);
        assertThat(failed.phase()).isEqualTo(Operation.Phase.FAILED);
        assertThat(failed.message()).contains("key (id=2)", "memtx_max_tuple_size");
        assertThat(server.rows(spec)).isEqualTo(SchemaCases.rows("1|small"));

        assertThatThrownBy(() ->
                        mart.load(spec, MERGE, List.of(new TextRow(List.of("3", "x".repeat(2_000_000)), false))))
                .isInstanceOf(BadBatchException.class)
                .hasMessageContainingAll("key (id=3)", "memtx_max_tuple_size");
    }

    @Test
    void bucketIsTheChecksumOfTheDistributionColumns() {
        Spec spec = Spec.logical("id BIGINT", "shop VARCHAR", "day DATE")
                .key("id", "shop", "day")
                .distributedBy("shop", "id");
        try (Engine engine = open("", 30_000)) {
            Mart buckets = new Mart(engine);
            buckets.ready(spec);
            buckets.write(spec, MERGE, upserts("-1|ёж|2026-01-01;300|a|2026-01-01;9007199254740993|a|2026-01-02"));
        }
        assertThat(server.lua(
                        "return box.space[...]:pairs():map(function(t) return t.bucket_id end):totable()",
                        TarantoolFixture.space(spec)))
                .containsExactly(bucket("ёж", "ff"), bucket("a", "cd012c"), bucket("a", "cf0020000000000001"));
    }

    @Test
    void onlyAWriterCanLoadAndNotOnceItIsSealed() {
        Login writer = server.user("secret", "");
        Login reader = server.user("secret", "");
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR")
                .access(List.of(reader.username()), List.of(writer.username()));
        EngineSettings settings = server.settings();
        try (Engine engine = server.open(Settings.with(
                settings, settings.endpoints().subList(0, 1), server.loginWith("secret"), settings.tls()))) {
            Mart limited = new Mart(engine);
            limited.ready(spec);
            Writes.Opened opened = limited.open(spec, MERGE);
            String insert =
                    "local user, name = ... box.session.su(user, box.space[name].insert, box.space[name], {box.NULL, 0, 2, 'b'})";
            assertThatThrownBy(() -> server.lua(insert, reader.username(), opened.loadTable()))
                    .hasMessageContaining("denied");
            server.lua("""
                    local user, name = ...
                    rawset(_G, 'test_load', connect(user, 'secret').space[name])
                    test_load:insert({box.NULL, 0, 1, 'a'})""", writer.username(), opened.loadTable());

            engine.table(limited.replica(spec, "main").fence()).staging().prepare(opened.operation());
            for (String row : List.of("box.NULL", "77")) {
                assertThatThrownBy(() -> server.lua("test_load:insert({" + row + ", 0, 3, 'late'})"))
                        .hasMessageMatching("(?s).*(no longer open|expected unsigned).*");
            }
            limited.writes(spec).commit(opened.operation().cn(), 1L);
        }
        assertThat(server.rows(spec)).isEqualTo(SchemaCases.rows("1|a"));
    }

    @Test
    void valuesLoadedFromLuaAreReadByTheirColumnsType() {
        Spec spec = Spec.logical("id DECIMAL(38,2)", "raw BYTES", "day DATE", "token UUID", "note VARCHAR =none");
        mart.ready(spec);
        Operation done = loadFromLua(spec, """
                {decimal.new('1e3'), '\\xff\\0', '2026-01-31', require('uuid').fromstr('00000000-0000-0000-0000-0000000000ab')},
                {0.5, box.NULL, 1, box.NULL, box.NULL}, {'0.50', box.NULL, '1970-01-02', box.NULL, box.NULL}""");
        assertThat(done.counts()).as(done.message()).isEqualTo(new Operation.Counts(3, 2, 0));
        assertThat(server.rows(spec))
                .containsExactly(
                        Arrays.asList("0.50", null, "1970-01-02", null, null),
                        List.of("1000.00", "\\xff00", "2026-01-31", "00000000-0000-0000-0000-0000000000ab", "none"));

        Map.of(
                        "{1.005}", "column id",
                        "{{1}}", "column id: a MessagePack array",
                        "{1, 5}", "column raw",
                        "{1, '', 18446744073709551615ULL}", "column day",
                        "{1, '', 1, box.NULL, '\\xff'}", "VARCHAR literal: the text is not UTF-8")
                .forEach((tuple, words) ->
                        assertThat(loadFromLua(spec, tuple).message()).contains(words));
    }

    @Test
    void columnsMayHaveTheNamesOfATuplesMethods() {
        Spec spec = Spec.logical("id BIGINT", "bsize BIGINT", "update VARCHAR", "next BOOLEAN");
        mart.ready(spec);
        mart.write(spec, MERGE, upserts("1|5|NULL|false"));
        assertThat(mart.write(spec, CHANGES, upserts("1|5|NULL|false")).counts().upserted())
                .isZero();
        assertThat(mart.write(spec, CHANGES, upserts("1|5|NULL|NULL")).counts().upserted())
                .isEqualTo(1);
        assertThat(server.engine()
                        .table(mart.replica(spec, "main").fence())
                        .versions()
                        .sums(spec.shape(), 0)
                        .current())
                .isEqualTo(
                        Checksum.of(spec.shape(), server.versions(spec).get(0).typed(spec.shape())));
    }

    @Test
    void fieldThatOthersRequireFailsTheBatchInsteadOfItsApply() {
        Spec spec = names();
        long cn = mart.load(spec, MERGE, upserts("1|a")).cn();
        server.lua("""
                local format = box.space[...]:format()
                table.insert(format, {name = 'theirs', type = 'string'})
                box.space[...]:format(format)""", TarantoolFixture.space(spec));
        assertThat(mart.writes(spec).commit(cn, null).message()).contains("requires field theirs");
    }

    @Test
    void proxyRowWithAKeyThatIsThereIsNamedAndItsTransactionUndone() {
        Spec spec = Spec.of(EntityKind.PROXY_TABLE, "id BIGINT", "name VARCHAR");
        mart.ready(spec);
        server.insert(spec, SchemaCases.rows("2|old"));
        try (Sink<Row> sink = mart.proxySink(spec, "main", ProxyWriter::insert)) {
            upserts("1|new;2|new").forEach(row -> sink.accept(row.typed(spec.shape())));
            assertThatThrownBy(sink::finish)
                    .isInstanceOf(BadBatchException.class)
                    .hasMessageContaining("key (id=2)");
        }
        assertThat(server.rows(spec)).isEqualTo(SchemaCases.rows("2|old"));
    }

    private Spec names() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        return spec;
    }

    private Operation loadFromLua(Spec spec, String tuples) {
        Writes.Opened opened = mart.open(spec, MERGE);
        server.lua(
                "for _, row in ipairs({" + tuples + "}) do box.space[...]:insert({box.NULL, 0, unpack(row)}) end",
                opened.loadTable());
        return mart.writes(spec).commit(opened.operation().cn(), null);
    }

    /** From 2.11.1 a new space's id follows the highest in use, which is what lowering max_id makes this server do. */
    @Test
    void lateWriterThatKnowsItsSpaceByIdCannotReachTheNextBatch() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        Writes.Opened late = mart.open(spec, MERGE);
        String id = server.lua("return {tostring(box.space[...].id)}", late.loadTable())
                .get(0);
        mart.writes(spec).abort(late.operation().cn(), "timed out");
        server.lua("box.space._schema:replace({'max_id', box.space._space.index.primary:max()[1]})");

        Writes.Opened next = mart.open(spec, MERGE);
        assertThatThrownBy(() -> server.lua("box.space[tonumber(...)]:insert({box.NULL, 0, 1, 'late'})", id))
                .hasMessageContaining("No index");
        assertThat(mart.writes(spec).commit(next.operation().cn(), 0L).phase()).isEqualTo(Operation.Phase.COMMITTED);
    }

    @Test
    void transactionThatTheServerAbortsIsRetriedAndFailsNoBatch() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        // The index brings the rehearsal about. Its try and that of the apply are each aborted once.
        server.lua("""
                local space, tries = box.space[...], 0
                space:create_index('by_name', {parts = {{'name', 'string', is_nullable = true}}})
                space:on_replace(function()
                    tries = tries + 1
                    if tries == 1 or tries == 3 then box.error(box.error.TRANSACTION_CONFLICT) end
                end)""", TarantoolFixture.space(spec));
        long cn = mart.load(spec, MERGE, rows(0, 1, "a")).cn();

        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> mart.writes(spec).commit(cn, null)).hasMessageContaining("this is retried");
        }
        assertThat(mart.writes(spec).commit(cn, null).phase()).isEqualTo(Operation.Phase.COMMITTED);
    }

    /** Tarantool 3 ends a fiber that runs for a second without yielding. */
    @Test
    void longReadingsYield() {
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR")
                .retention(new RetentionRule("main", null, "main", Duration.ofDays(1), "0 * * * *", 2500, null));
        mart.ready(spec);
        mart.write(spec, MERGE, rows(0, MANY, "a"));
        mart.write(spec, MERGE, rows(0, MANY, "b"));
        server.lua("for i = 1, 250 do box.schema.space.create((...) .. '__other_' .. i) end", spec.schema());
        Cutoff all = Cutoff.olderThan(Duration.ZERO, null, Instant.now().plusSeconds(60));

        assertThat(yieldsOf(() -> server.engine().nodes().get(0).read(Scope.all(spec.schema()))))
                .isGreaterThanOrEqualTo(2);
        assertThat(yieldsOf(() -> assertThat(server.engine().history().count(spec.entity(), "", all))
                        .isEqualTo(MANY)))
                .isGreaterThanOrEqualTo(3);
    }

    private int yieldsOf(Runnable work) {
        server.lua("""
                local fiber = require('fiber')
                rawset(_G, 'counted', {yield = fiber.yield, times = 0})
                fiber.yield = function() counted.times = counted.times + 1 return counted.yield() end""");
        try {
            work.run();
        } finally {
            server.lua("require('fiber').yield = counted.yield");
        }
        return Integer.parseInt(server.lua("return {tostring(counted.times)}").get(0));
    }

    @Test
    void twoInstancesOfOneSetAreReadOnce() {
        Spec spec = Spec.logical("id BIGINT");
        mart.ready(spec);
        mart.write(spec, Operation.Mode.MERGE, Batches.upserts("1"));
        Fence one = mart.replica(spec, "main").fence();
        SortedMap<String, TableState> states = new TreeMap<>(one.states());
        states.put(server.engine().nodes().get(1).name(), states.get(states.firstKey()));
        await().atMost(Duration.ofMinutes(1)).until(server::replicaHasAll);

        Fence both = new Fence(one.entity(), one.alias(), one.access(), states);
        assertThat(server.engine()
                        .table(both)
                        .versions()
                        .sums(one.entity().shape(), 0)
                        .current()
                        .rows())
                .isEqualTo(1);
    }

    private Engine open(String prefix, int buckets) {
        EngineSettings s = server.settings();
        return server.open(new EngineSettings(
                s.endpoints(),
                "",
                prefix,
                s.login(),
                s.tls(),
                s.lockTimeout(),
                1,
                Map.of("bucketCount", Integer.toString(buckets))));
    }

    /** vshard hashes a string bare and a number as MessagePack, with a CRC-32C that lacks the final inversion. */
    private static String bucket(String text, String packedNumber) {
        CRC32C crc = new CRC32C();
        crc.update(text.getBytes(StandardCharsets.UTF_8));
        crc.update(HexFormat.of().parseHex(packedNumber));
        return Long.toString((crc.getValue() ^ 0xffffffffL) % 30_000 + 1);
    }

    private static List<TextRow> rows(int from, int to, String name) {
        return IntStream.range(from, to)
                .mapToObj(id -> new TextRow(List.of(Integer.toString(id), name), false))
                .toList();
    }

    private static List<List<String>> values(List<TextRow> rows) {
        return rows.stream().map(TextRow::values).toList();
    }
}
