package dev.datamart.engine.contract;

import static dev.datamart.state.Operation.Mode.MERGE;
import static dev.datamart.state.Operation.Mode.REPLACE;
import static dev.datamart.testing.Batches.upserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.datamart.commit.Writes;
import dev.datamart.data.Checksum;
import dev.datamart.data.CnRange;
import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.data.VersionSums;
import dev.datamart.error.BlockedException;
import dev.datamart.model.Column;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.spi.data.TableStore;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.state.Terms;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import dev.datamart.testing.VersionModel;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Batches become versions exactly as the model says, once, or not at all. */
public interface WriteContract extends OnRows {
    private Spec sales(Mart mart, EntityKind kind) {
        Spec spec = Spec.of(kind, "id BIGINT", "name VARCHAR(5) required", "units INT32 required =1");
        mart.ready(spec);
        return spec;
    }

    @ParameterizedTest
    @CsvSource({
        "LOGICAL_TABLE, false, 1",
        "MATERIALIZED_VIEW, false, 2",
        "SNAPSHOT_TABLE, false, 3",
        "SNAPSHOT_TABLE, true, 4"
    })
    default void randomHistoryMatchesTheModelAtEveryTime(EntityKind kind, boolean keepDeleted, long seed) {
        Random random = new Random(seed);
        Mart mart = mart();
        Spec spec = Batches.everyType(kind, type -> true)
                .keepingDeleted(keepDeleted)
                .approval(Policy.Approval.NEVER);
        mart.ready(spec);
        VersionModel model = new VersionModel(spec.entity());
        // The cn whose rows each time must show, whenever it is asked for.
        Map<Long, Long> cnAt = new TreeMap<>();
        List<Long> cns = new ArrayList<>();
        for (int round = 0; round < 9; round++) {
            List<TextRow> batch = Batches.random(random, spec.shape(), model.current());
            if (round == 3) {
                mart.writes(spec).abort(mart.load(spec, MERGE, batch).cn(), "changed its mind");
            } else if (round == 5) {
                List<Column> columns = new ArrayList<>(
                        spec.plus("fresh INT32 required =0").shape().columns());
                columns.remove(1);
                Collections.rotate(columns.subList(1, columns.size()), 1);
                spec = spec.columns(columns);
                mart.ready(spec);
                model.reshape(values -> values.set(1, "0"));
            } else {
                Operation.Mode mode =
                        List.of(MERGE, Operation.Mode.CHANGES, REPLACE).get(random.nextInt(3));
                long cn = mart.load(spec, mode, batch).cn();
                long whileOpen = Cutoff.micros(Instant.now());
                assertAsOf(spec, whileOpen, model.current());
                Operation done = mart.writes(spec).commit(cn, null);
                assertThat(done.counts()).as(done.message()).isEqualTo(model.commit(cn, mode, batch));
                cnAt.putAll(Map.of(
                        whileOpen,
                        cn - 1,
                        done.info().time() - 1,
                        cn - 1,
                        done.info().time(),
                        cn));
                cns.add(cn);
                assertAsOf(spec, whileOpen, model.asOf(cn - 1));
            }
            assertMatches(spec, model);
        }
        for (Map.Entry<Long, Long> at : cnAt.entrySet()) {
            assertAsOf(spec, at.getKey(), model.asOf(at.getValue()));
        }
        for (long cn : kind == EntityKind.LOGICAL_TABLE ? cns : List.<Long>of()) {
            fixture()
                    .asOfCn(spec, cn)
                    .ifPresent(rows -> assertThat(rows).containsExactlyInAnyOrderElementsOf(model.asOf(cn)));
        }
        mart.assertQuiet(spec);
    }

    private void assertAsOf(Spec spec, long micros, List<List<String>> expected) {
        if (spec.entity().exposesHistory()) {
            fixture()
                    .asOf(spec, micros)
                    .ifPresent(
                            rows -> assertThat(rows).as("at %d", micros).containsExactlyInAnyOrderElementsOf(expected));
        }
    }

    @Test
    default void timeIsAnsweredOnceAndForAllWhereverACommitStopsAndWhateverTheOperatorsClockSays() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        assumeTrue(fixture().asOfCn(spec, 0).isPresent());
        Writes slow = new Writes(
                List.of(mart.context(spec, Requests.NONE)), Clock.offset(Clock.systemUTC(), Duration.ofHours(-1)));
        AtomicInteger refusals = new AtomicInteger();
        fixture().crashPoints().each(point -> {
            String uid = Spec.newSchema();
            long cn = mart.load(
                            spec,
                            slow.open(new Writes.Request(uid, "slow", MERGE, null))
                                    .operation(),
                            upserts("1|" + uid))
                    .cn();
            List<List<String>> before = fixture().rows(spec);
            long whileOpen = Cutoff.micros(Instant.now());
            mart.crashesAt(point, () -> slow.commit(cn, null));
            long stopped = Cutoff.micros(Instant.now());
            List<List<List<String>>> answers = new ArrayList<>();
            Throwable refusal = catchThrowable(
                    () -> answers.add(fixture().asOf(spec, stopped).orElseThrow()));
            if (refusal != null) {
                assertThat(refusal).hasMessageContaining("not known until");
                refusals.incrementAndGet();
            }
            slow.commit(cn, null);
            assertAsOf(spec, whileOpen, before);
            answers.forEach(answer -> assertAsOf(spec, stopped, answer));
        });
        assertThat(refusals).hasPositiveValue();
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGICAL_TABLE", "SNAPSHOT_TABLE"})
    default void writerLoadsWithItsOwnClientAndALateOneGetsAnError(EntityKind kind) {
        Mart mart = mart();
        Spec spec = sales(mart, kind);
        mart.write(spec, MERGE, upserts("1|old|5;2|gone|5"));
        Writes.Opened late = mart.open(spec, MERGE);
        fixture().loadByHand(late.loadTable(), 9L, "late", null);
        mart.writes(spec).abort(late.operation().cn(), "timed out");

        Writes.Opened retry = mart.open(spec, MERGE);
        assertThatThrownBy(() -> fixture().loadByHand(late.loadTable(), 8L, "late", null))
                .isInstanceOf(RuntimeException.class);
        fixture().loadByHand(retry.loadTable(), 1L, "new", null);
        fixture().loadByHand(retry.loadTable(), 2L, null, 1);
        fixture().loadByHand(retry.loadTable(), 3L, null, 1);
        assertThat(fixture().rows(spec)).hasSize(2);
        assertThat(mart.writes(spec).commit(retry.operation().cn(), 3L).counts())
                .isEqualTo(new Operation.Counts(3, 1, 1));

        assertThatThrownBy(() -> fixture().loadByHand(retry.loadTable(), 7L, "late", null))
                .isInstanceOf(RuntimeException.class);
        assertThat(fixture().rows(spec)).isEqualTo(SchemaCases.rows("1|new|1"));
    }

    @Test
    default void badBatchFailsNamingTheKeyAndLeavesNothing() {
        Mart mart = mart();
        Spec spec = sales(mart, EntityKind.LOGICAL_TABLE);
        Map<String, Consumer<String>> bad = Map.of(
                "two different rows for key (id=1)", table -> fixture().loadByHand(table, 1L, "b", 0),
                "key (id=1)", table -> fixture().loadByHand(table, 1L, null, 1),
                "key (id=2), required column name", table -> fixture().loadByHand(table, 2L, null, null),
                "required column id", table -> fixture().loadByHand(table, null, "b", null),
                "sys_op", table -> fixture().loadByHand(table, 2L, "b", 7),
                "expectedRows is 2", table -> {});
        bad.forEach((words, spoil) -> {
            Writes.Opened opened = mart.open(spec, MERGE);
            fixture().loadByHand(opened.loadTable(), 1L, "a", null);
            spoil.accept(opened.loadTable());
            Operation failed = mart.writes(spec).commit(opened.operation().cn(), 2L);
            assertThat(failed.phase()).as(words).isEqualTo(Operation.Phase.FAILED);
            assertThat(failed.message()).contains(words);
            assertThat(mart.writes(spec).commit(opened.operation().cn(), 2L)).isEqualTo(failed);
        });
        assertMatches(spec, new VersionModel(spec.entity()));
    }

    @Test
    default void textTooLongIsRefusedWhenLoadedOrCommitted() {
        Mart mart = mart();
        Spec spec = sales(mart, EntityKind.LOGICAL_TABLE);
        Writes.Opened opened = mart.open(spec, MERGE);
        Throwable atLoad = catchThrowable(() -> fixture().loadByHand(opened.loadTable(), 1L, "too long", null));
        Operation ended = mart.writes(spec).commit(opened.operation().cn(), null);
        assertThat(atLoad != null || ended.message().contains("column name"))
                .as(ended.toString())
                .isTrue();
        assertThat(fixture().versions(spec)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGICAL_TABLE", "SNAPSHOT_TABLE"})
    default void commitIsFinishedOnceAfterACrashBehindAnyStep(EntityKind kind) {
        Mart mart = mart();
        Spec spec = sales(mart, kind);
        VersionModel model = new VersionModel(spec.entity());
        commit(mart, spec, model, MERGE, upserts("1|same|1;2|a|1;3|a|1"));
        AtomicInteger rounds = new AtomicInteger(3);
        fixture().crashPoints().each(point -> {
            int round = rounds.incrementAndGet();
            List<TextRow> batch = upserts("1|same|1;2|a|" + round + ";" + round + "|new|1");
            long cn = mart.load(spec, REPLACE, batch).cn();
            List<List<String>> before = model.current();
            Operation.Counts counts = model.commit(cn, REPLACE, batch);

            mart.crashesAt(point, () -> mart.writes(spec).commit(cn, null));

            assertThat(Set.copyOf(fixture().rows(spec))).isIn(Set.copyOf(before), Set.copyOf(model.current()));
            assertThat(mart.writes(spec).commit(cn, null).counts()).isEqualTo(counts);
            assertMatches(spec, model);
        });
    }

    @Test
    default void logicalTableQueuesWhileSnapshotLoadsSeveralAndCommitsInOrder() {
        Mart mart = mart();
        Spec logical = sales(mart, EntityKind.LOGICAL_TABLE);
        mart.open(logical, MERGE);
        assertThatThrownBy(() -> mart.open(logical, MERGE))
                .isInstanceOf(BlockedException.class)
                .hasMessageContaining("waiting for operation");

        Spec snapshot = sales(mart, EntityKind.SNAPSHOT_TABLE);
        long first = mart.load(snapshot, MERGE, upserts("1|first|1;2|first|1")).cn();
        long second = mart.load(snapshot, MERGE, upserts("1|later|1")).cn();
        assertThatThrownBy(() -> mart.writes(snapshot).commit(second, null)).isInstanceOf(BlockedException.class);
        mart.writes(snapshot).commit(first, null);
        assertThat(mart.writes(snapshot).abort(second, "too late").phase()).isEqualTo(Operation.Phase.COMMITTED);
        assertThat(fixture().rows(snapshot))
                .containsExactlyInAnyOrderElementsOf(SchemaCases.rows("1|later|1;2|first|1"));
    }

    @Test
    default void columnChangeWaitsForTheOpenWriteAndDeletionTakesItsTables() {
        Mart mart = mart();
        Spec spec = sales(mart, EntityKind.LOGICAL_TABLE).deleting();
        long cn = mart.load(spec, MERGE, upserts("1|a|1")).cn();
        Spec wider = spec.plus("more DATE");
        assertThat(Mart.expect(Reason.WAITING_FOR_WRITE, mart.converge(wider)).message())
                .contains("operation test", "commit or abort");
        mart.writes(wider).commit(cn, null);
        mart.ready(wider);
        assertThat(fixture().rows(wider)).isEqualTo(SchemaCases.rows("1|a|1|NULL"));

        mart.open(wider, MERGE);
        Mart.expect(Reason.CONVERGED, mart.delete(wider));
        assertThat(fixture().tables(spec.schema())).isEmpty();
    }

    @Test
    default void missingRoleIsNamedAndHoldsUpNoWrite() {
        Mart mart = mart();
        Spec plain = Spec.logical("id BIGINT", "name VARCHAR");
        Spec spec = plain.access(List.of(plain.schema() + "_reader"), List.of(plain.schema() + "_writer"));
        Outcome outcome = mart.converge(spec);
        assertThat(outcome.reason().state()).isEqualTo(Reason.State.STALLED);
        assertThat(outcome.message()).contains(plain.schema() + "_reader", plain.schema() + "_writer", "writes go on");

        VersionModel model = new VersionModel(spec.entity());
        commit(mart, spec, model, MERGE, upserts("1|a"));
        assertMatches(spec, model);
        mart.ready(plain);
    }

    @Test
    default void strayStagingRowsAreNeitherCommittedNorRemoved() {
        Mart mart = mart();
        Spec spec = sales(mart, EntityKind.LOGICAL_TABLE);
        long cn = mart.load(spec, MERGE, upserts("1|a|1")).cn();
        assertThat(mart.writes(spec).withStrayRows()).isEmpty();
        boolean stray = fixture().insertStray(spec, 2);
        mart.writes(spec).commit(cn, 1L);
        assertThat(fixture().rows(spec)).isEqualTo(SchemaCases.rows("1|a|1"));
        assertThat(mart.writes(spec).withStrayRows()).hasSize(stray ? 1 : 0);

        mart.write(spec, REPLACE, upserts("2|b|1;3|c|1"));
        assertThat(fixture().rows(spec)).containsExactlyInAnyOrderElementsOf(SchemaCases.rows("2|b|1;3|c|1"));
        fixture()
                .stagedIds(spec, "sales_staging")
                .ifPresent(ids -> assertThat(ids).containsExactly("2"));
    }

    @ParameterizedTest
    @CsvSource({"LOGICAL_TABLE, MERGE", "LOGICAL_TABLE, REPLACE", "SNAPSHOT_TABLE, MERGE", "SNAPSHOT_TABLE, REPLACE"})
    default void stagingTableShowsTheBatchUntilItEndsAndTakesNoLateRow(EntityKind kind, Operation.Mode mode) {
        Mart mart = mart();
        Spec spec = sales(mart, kind);
        boolean stray = kind.keepsHistory() && fixture().insertStray(spec, 7);
        Writes.Opened opened = mart.open(spec, mode);
        long cn = mart.load(spec, opened.operation(), upserts("1|a|1;2|b|1")).cn();
        String table = "sales_staging" + (kind.keepsHistory() ? "" : "_" + cn);
        mart.interruptions().after("main", "validate", () -> {
            fixture()
                    .stagedIds(spec, table)
                    .ifPresent(ids -> assertThat(ids).isEqualTo(stray ? List.of("1", "2", "7") : List.of("1", "2")));
            assertThatThrownBy(() -> fixture().loadByHand(opened.loadTable(), 9L, "late", null))
                    .isInstanceOf(RuntimeException.class);
        });

        mart.writes(spec).commit(cn, 2L);

        assertThat(mart.interruptions().haveHappened()).isTrue();
        assertThat(fixture().rows(spec)).hasSize(2);
        assertThat(fixture().tables(spec.schema()))
                .containsExactlyInAnyOrderElementsOf(fixture().expectedTables(kind));
        if (stray) {
            assertThat(fixture().stagedIds(spec, table)).hasValue(List.of("7"));
        }
        mart.assertQuiet(spec);
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGICAL_TABLE", "SNAPSHOT_TABLE"})
    default void patchKeepsTheOtherColumnsAndNeedsEveryKey(EntityKind kind) {
        Mart mart = mart();
        Spec spec = sales(mart, kind).plus("raw BYTES").plus("j JSON");
        mart.ready(spec);
        VersionModel model = new VersionModel(spec.entity());
        commit(mart, spec, model, MERGE, upserts("1|a|5|\\x00ff|[1];2|b|6|NULL|NULL;3|c|7|NULL|NULL"));
        BiFunction<String, String, Operation> patch = (column, rows) -> mart.commit(
                spec, mart.load(spec, Operation.Mode.CHANGES, upserts(rows)).cn(), Terms.of(null, List.of(column)));

        assertThat(patch.apply("units", "1|NULL|8|NULL|NULL;4|NULL|8|NULL|NULL").message())
                .contains("key (id=4)", "no current row");
        assertThat(patch.apply("name", "1|NULL|8|NULL|NULL").message()).contains("required column name");
        assertThat(patch.apply("nope", "1|NULL|8|NULL|NULL").message()).contains("no column nope");
        Operation done = patch.apply("units", "1|NULL|8|NULL|NULL;1|other|8|NULL|NULL;2|NULL|6|NULL|NULL");

        assertThat(done.counts()).as(done.message()).isEqualTo(new Operation.Counts(3, 1, 0));
        model.commit(done.cn(), MERGE, upserts("1|a|8|\\x00ff|[1]"));
        assertMatches(spec, model);
    }

    @Test
    default void keywordsAndCompoundKeysAreWrittenOverRowsThatOthersLeft() {
        Mart mart = mart();
        Spec spec = Spec.logical("desc VARCHAR", "end DATE", "user BIGINT")
                .key("user", "end")
                .distributedBy("end")
                .table("order");
        mart.ready(spec);
        fixture()
                .insertVersions(
                        spec,
                        List.of(new TextVersion(List.of("old", "2026-01-01", "1"), 0, RowVersion.CURRENT, false)));
        mart.write(
                spec,
                MERGE,
                List.of(
                        new TextRow(List.of("new", "2026-01-01", "1"), false),
                        new TextRow(List.of("other", "2026-01-02", "1"), false)));
        assertThat(fixture().rows(spec)).extracting(row -> row.get(0)).containsExactlyInAnyOrder("new", "other");
        assertThat(fixture().history(spec)).extracting(row -> row.get(0)).containsExactly("old");
    }

    @Test
    default void stagedScannedRefilledAndSummedRowsAreTheSameRows() {
        Mart mart = mart();
        Spec spec = Batches.everyType(
                EntityKind.LOGICAL_TABLE,
                type -> !Set.of("FLOAT", "DOUBLE", "JSON").contains(type));
        mart.ready(spec);
        VersionModel model = new VersionModel(spec.entity());
        Random random = new Random(5);
        long middle = 0;
        for (int round = 0; round < 4; round++) {
            long cn = commit(mart, spec, model, MERGE, Batches.random(random, spec.shape(), model.current()));
            middle = round == 2 ? cn : middle;
        }
        Fence fence = mart.replica(spec, "main").fence();
        TableStore store = fixture().engine().table(fence);
        List<RowVersion> scanned = new ArrayList<>();
        Transfer.<RowVersion>run(store.versions()::scan, () -> Sink.of(scanned::add));
        assertThat(scanned)
                .containsExactlyInAnyOrderElementsOf(model.versions().stream()
                        .map(version -> version.typed(spec.shape()))
                        .toList());

        long from = middle;
        Function<Predicate<RowVersion>, Checksum> expected = filter -> scanned.stream()
                .filter(filter)
                .map(version -> Checksum.of(spec.shape(), version))
                .reduce(Checksum.EMPTY, Checksum::plus);
        VersionSums sums = store.versions().sums(spec.shape(), from);
        assertThat(sums.current()).isEqualTo(expected.apply(RowVersion::isCurrent));
        assertThat(sums.closed())
                .isEqualTo(expected.apply(version -> !version.isCurrent() && version.to() >= from))
                .isNotEqualTo(Checksum.EMPTY);

        CnRange later = CnRange.after(middle);
        List<RowVersion> touched = new ArrayList<>();
        store.versions().scan(later, 0, Receiver.of(touched::add));
        assertThat(touched)
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(
                        scanned.stream().filter(later::touches).toList());
        assertThat(touched).map(version -> version.from() > from).isSorted();
        List<RowVersion> ordered = new ArrayList<>();
        List<RowVersion> rest = new ArrayList<>();
        store.versions().scan(CnRange.ALL, 0, Receiver.of(ordered::add));
        store.versions().scan(CnRange.ALL, 3, Receiver.of(rest::add));
        assertThat(ordered).containsExactlyInAnyOrderElementsOf(scanned);
        assertThat(rest).isEqualTo(ordered.subList(3, ordered.size()));

        // The table goes back to the middle, and catches up. Repeats, also of the earlier versions, change nothing.
        List<RowVersion> earlier = scanned.stream()
                .filter(CnRange.upTo(middle)::touches)
                .map(version -> version.to() < from
                        ? version
                        : new RowVersion(version.values(), version.from(), RowVersion.CURRENT, false))
                .toList();
        store.versions().clear();
        for (List<RowVersion> versions : List.of(earlier, touched, touched, earlier)) {
            try (Sink<RowVersion> sink = store.versions().merge()) {
                versions.forEach(sink::accept);
                sink.finish();
            }
        }
        assertThat(fixture().versions(spec))
                .map(version -> version.typed(spec.shape()))
                .containsExactlyInAnyOrderElementsOf(scanned);

        store.versions().clear();
        try (Sink<RowVersion> sink = store.versions().append()) {
            scanned.stream().skip(1).forEach(sink::accept);
            sink.finish();
        }
        assertThat(fixture().versions(spec))
                .map(version -> version.typed(spec.shape()))
                .containsExactlyInAnyOrderElementsOf(scanned.subList(1, scanned.size()));
    }

    @Test
    default void ownerThatWasTakenOverCannotApply() {
        Mart old = mart();
        Spec spec = sales(old, EntityKind.LOGICAL_TABLE);
        long cn = old.load(spec, MERGE, upserts("1|a|1")).cn();
        Mart heir = new Mart("heir", Map.of("main", fixture().engine()));
        Mart.expect(Reason.CONVERGED, heir.takeOver(spec, "1"));

        assertThatThrownBy(() -> old.writes(spec).commit(cn, null))
                .isInstanceOf(BlockedException.class)
                .hasMessageContaining("belongs to");
        assertThat(fixture().rows(spec)).isEmpty();
        heir.writes(spec).commit(cn, null);
        assertThat(fixture().rows(spec)).hasSize(1);
    }

    @Test
    default void proxyTableTakesRowsOfEveryType() {
        Mart mart = mart();
        Spec spec = Batches.everyType(EntityKind.PROXY_TABLE, type -> true);
        mart.ready(spec);
        List<TextRow> rows = Batches.random(new Random(6), spec.shape(), List.of()).stream()
                .filter(row -> !row.deletes())
                .distinct()
                .toList();
        try (Sink<Row> sink = mart.proxySink(spec, "main", ProxyWriter::insert)) {
            rows.forEach(row -> sink.accept(row.typed(spec.shape())));
            sink.finish();
        }
        assertThat(fixture().rows(spec))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(
                        rows.stream().map(TextRow::values).toList());
    }
}
