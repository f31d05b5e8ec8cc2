package dev.datamart.commit;

import static dev.datamart.state.Operation.Mode.ERASE;
import static dev.datamart.state.Operation.Mode.MERGE;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.Access;
import dev.datamart.model.Design;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Partitioning;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.model.ViewQuery;
import dev.datamart.model.physical.Grant;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.replica.FlowRecord;
import dev.datamart.spi.Engine;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Flows;
import dev.datamart.state.Operation;
import dev.datamart.state.Place;
import dev.datamart.state.TableState;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Search;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import dev.datamart.view.Remnants.Remnant;
import dev.datamart.view.ViewSchema;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys are marked, as is a value of each, so that any copy of either can be found. */
class ErasureTest {

    private static final List<String> MAIN = List.of("main");

    private final PostgresFixture adp = PostgresFixture.of("adp");
    private final PostgresFixture cold = PostgresFixture.of("adp-cold");
    private final Map<String, RowsFixture> fixtures =
            Map.of("main", adp, "cold", cold, "adqm", ClickHouseFixture.shared(), "adg", TarantoolFixture.SHARED);
    private final ViewSchema views = new ViewSchema(fixtures.keySet().stream()
            .collect(toMap(name -> name, name -> fixtures.get(name).engine())));
    private final Mart mart = views.mart;
    private final Spec people = Spec.logical("id VARCHAR", "note VARCHAR").approval(Policy.Approval.NEVER);

    @AfterEach
    void tidy() {
        fixtures.values().forEach(RowsFixture::tidy);
    }

    private static String mark(int person) {
        return "MARK" + person + "x";
    }

    private static List<TextRow> rows(int count, String edition) {
        return IntStream.range(0, count)
                .mapToObj(i -> new TextRow(List.of(mark(i), edition + mark(i)), false))
                .toList();
    }

    private static List<TextRow> keys(int... persons) {
        return IntStream.of(persons)
                .mapToObj(person -> new TextRow(Arrays.asList(mark(person), null), true))
                .toList();
    }

    private List<String> found(Spec spec, int person, Collection<String> datasources) {
        return datasources.stream()
                .flatMap(name -> Search.tablesWith(mark(person), spec.schema(), fixtures.get(name)).stream()
                        .map(table -> name + " " + table))
                .toList();
    }

    private void coolAll(Spec spec) {
        mart.retain(spec, Instant.now().plus(Duration.ofDays(91)), soFar -> true);
    }

    @Test
    void keyIsErasedFromEveryKindOfTableAndViewDespiteCrashes() {
        List<String> hot = List.of("main", "adqm", "adg");
        List<String> all = Stream.concat(hot.stream(), Stream.of("cold")).toList();
        int count = 8;
        Spec spec = views.table("people", people.cooling("main", "cold"));
        List<Spec> derived = List.of(
                views.view(
                        "copied",
                        "SELECT id, note FROM people",
                        hot.stream().filter(name -> !name.equals("adqm")).toList(),
                        "id VARCHAR",
                        "note VARCHAR"),
                views.view(
                        "lists",
                        "SELECT 1 AS id, string_agg(note, ',' ORDER BY id) AS notes FROM people",
                        MAIN,
                        "id INT32",
                        "notes VARCHAR"),
                views.view("further", "SELECT id, note FROM copied", MAIN, "id VARCHAR", "note VARCHAR"));
        Consumer<List<TextRow>> write = batch -> {
            mart.write(spec, MERGE, batch);
            derived.forEach(views::sync);
        };
        List.of(rows(count, "a"), rows(count, "b")).forEach(write);
        coolAll(spec);
        List.of(
                        rows(count, "c"),
                        keys(IntStream.range(0, count)
                                .filter(person -> person % 2 == 0)
                                .toArray()))
                .forEach(write);
        // The rule is gone and its cold table stays; the other datasources are filled, also with the cooled versions.
        Spec table = views.table("people", people.on(hot.toArray(String[]::new)));
        assertThat(mart.write(
                                table,
                                MERGE,
                                Stream.concat(rows(1, "x").stream(), rows(1, "y").stream())
                                        .toList())
                        .message())
                .contains(mark(0));
        assertThat(found(table, 0, all))
                .contains(
                        "cold people_history_main",
                        "main copied_actual",
                        "main lists_actual",
                        "main further_actual",
                        "main _datamart_operations");
        assertThat(hot).allMatch(name -> !found(table, 1, List.of(name)).isEmpty());

        List<TextVersion> own = new ArrayList<>(adp.versions(table));
        List<TextVersion> cooled = new ArrayList<>(cold.versions(table, "people_history_main"));
        List<TextVersion> copied = new ArrayList<>(adp.versions(derived.get(0)));

        for (int person = 0; person < 3; person++) {
            int writes = 10 + 15 * person;
            Writes.Request request = new Writes.Request(Spec.newSchema(), "test", ERASE, hot.get(person % hot.size()));
            long cn = mart.load(table, mart.writes(table).open(request).operation(), keys(person, person, 1000))
                    .cn();
            assertThat(mart.crashesAfter(writes, () -> mart.writes(table).commit(cn, 3L)))
                    .isTrue();
            Operation ended = mart.writes(table).commit(cn, 3L);
            assertThat(ended.counts()).isEqualTo(new Operation.Counts(3, 0, 2));
            assertThat(ended.info().erasure()).isEqualTo(new ErasureResult(1, List.of()));
            assertThat(views.remnants(table, cn)).isNotEmpty();
            for (Spec view : derived) {
                mart.crashesAfter(writes, () -> views.sync(view));
                views.sync(view);
            }

            assertThat(views.remnants(table, cn)).isEmpty();
            assertThat(found(table, person, all)).as("after write " + writes).isEmpty();
            String key = mark(person);
            Stream.of(own, cooled, copied)
                    .forEach(versions ->
                            versions.removeIf(version -> version.values().get(0).equals(key)));
            for (String name : hot) {
                assertThat(fixtures.get(name).versions(table))
                        .as(name)
                        .containsExactlyInAnyOrderElementsOf(
                                name.equals("main")
                                        ? own
                                        : Stream.concat(own.stream(), cooled.stream())
                                                .toList());
            }
            assertThat(cold.versions(table, "people_history_main")).containsExactlyInAnyOrderElementsOf(cooled);
            assertThat(adp.versions(derived.get(0))).containsExactlyInAnyOrderElementsOf(copied);
            assertThat(adp.rows(derived.get(2))).containsExactlyInAnyOrderElementsOf(adp.rows(table));
        }

        assertThat(ReplicaComparison.of(mart.context(table, Requests.NONE)).differences())
                .isEmpty();
        mart.assertQuiet(table);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cold", "adqm adg"})
    void unlistedDatasourcesLoseTheKeysThoughTheColumnsHaveChangedSince(String list) {
        List<String> unlisted = List.of(list.split(" "));
        List<String> all = Stream.concat(unlisted.stream(), Stream.of("main")).toList();
        Spec wide = views.table("people", people.on(all.toArray(String[]::new)));
        mart.write(wide, MERGE, rows(3, "a"));
        assertThat(mart.write(wide, ERASE, keys(2, 7)).info().erasure()).isEqualTo(new ErasureResult(1, List.of()));
        mart.write(
                wide,
                MERGE,
                Stream.concat(rows(1, "x").stream(), rows(1, "y").stream()).toList());
        views.table("people", people);
        Spec table = views.table("people", people.plus("age INT32"));
        // Only the unlisted datasources have this key now.
        adp.sql(table.schema(), "DELETE FROM $S.people_actual WHERE id = '" + mark(0) + "'");
        assertThat(unlisted).allMatch(name -> !found(table, 0, List.of(name)).isEmpty());

        Operation erasure = mart.write(table, ERASE, List.of(new TextRow(Arrays.asList(mark(0), null, null), true)));

        assertThat(erasure.info().erasure()).isEqualTo(new ErasureResult(1, List.of()));
        assertThat(found(table, 0, all)).isEmpty();
        assertThat(all).allMatch(name -> !found(table, 1, List.of(name)).isEmpty());
        assertThat(views.remnants(table, erasure.cn())).isEmpty();
    }

    @Test
    void datasourceThatCouldNotBeReachedIsNamedUntilItsTablesAreDropped() {
        mart.write(views.table("people", people.on("main", "cold")), MERGE, rows(2, "a"));
        Spec table = views.table("people", people);

        long cn = new Mart(adp.engine()).write(table, ERASE, keys(0)).cn();

        assertThat(views.remnants(table, cn))
                .containsExactly(new Remnant.Stuck(
                        Place.of("cold", table.entity()), "it could not be searched: DatasourceNotFound"));
        cold.sql(table.schema(), "DROP TABLE $S.people_actual, $S.people_staging CASCADE");
        assertThat(views.remnants(table, cn)).isEmpty();
        adp.sql(table.schema(), "INSERT INTO $S.people_staging (id) VALUES ('" + mark(0) + "')");
        assertThat(views.remnants(table, cn).toString()).contains("rows that belong to no operation");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void copiesAndDeletedViewsAreNamedAlsoWhereNoFlowWasRecorded(boolean recorded) {
        Spec table = views.table("people", people);
        mart.write(table, MERGE, rows(3, "a"));
        Spec copy = copy(table, "twin", people);
        Spec rekeyed = copy(copy, "rekeyed", people.key("note"));
        Spec deleted = views.view("deleted", "SELECT id, note FROM people", MAIN, "id VARCHAR", "note VARCHAR");
        views.sync(deleted);
        if (!recorded) {
            Stream.of(table, copy, rekeyed, deleted)
                    .forEach(spec -> mart.replica(spec, "main").update(state -> state.with(Flows.NONE)));
            new FlowRecord(mart.context(table, Requests.NONE))
                    .recover(List.of("main", "missing"), List.of(table.schema()));
        }

        long first = mart.write(table, ERASE, keys(0)).cn();

        assertThat(views.remnants(table, first, deleted))
                .extracting(remnant -> remnant.place().table())
                .containsExactlyInAnyOrder("twin", "rekeyed", "deleted");
        assertThat(adp.rows(copy)).hasSize(3);

        mart.write(copy, ERASE, keys(0));
        mart.write(rekeyed, ERASE, List.of(new TextRow(Arrays.asList(null, "a" + mark(0)), true)));
        adp.sql(table.schema(), "DROP TABLE $S.deleted_actual CASCADE; DROP TABLE IF EXISTS $S.deleted_staging");
        assertThat(views.remnants(table, mart.write(table, ERASE, keys(0)).cn(), deleted))
                .isEmpty();
        assertThat(found(table, 0, MAIN)).isEmpty();
    }

    @Test
    void recordOutlivesATableBetweenAndForgetsOneThatLedNowhere() {
        Spec table = views.table("people", people);
        mart.write(table, MERGE, rows(2, "a"));
        Spec between = copy(table, "between_them", people.deleting());
        copy(between, "last", people);
        Spec idle = copy(table, "idle", people.deleting());
        Stream.of(between, idle)
                .forEach(spec -> assertThat(mart.delete(spec).problems()).isEmpty());

        assertThat(mart.replica(table, "main")
                        .states()
                        .iterator()
                        .next()
                        .flows()
                        .destinations())
                .extracting(Place::table)
                .containsExactly("between_them", "last");
        assertThat(views.remnants(table, mart.write(table, ERASE, keys(0)).cn()))
                .extracting(remnant -> remnant.place().table())
                .containsExactly("last");
    }

    @Test
    void viewThatNoLongerReadsTheTableLosesOnlyWhatItHadFromIt() {
        Spec table = views.table("people", people);
        Spec others = views.table("others", people);
        mart.write(table, MERGE, rows(1, "a"));
        views.sync(views.view("copied", "SELECT id, note FROM people", MAIN, "id VARCHAR", "note VARCHAR"));
        Spec further = views.view("further", "SELECT id, note FROM copied", MAIN, "id VARCHAR", "note VARCHAR");
        views.sync(further);
        Spec edited = views.view("copied", "SELECT id, note FROM others", MAIN, "id VARCHAR", "note VARCHAR");
        for (String note : List.of("old", "new")) {
            mart.write(others, MERGE, List.of(new TextRow(List.of("other", note), false)));
            Stream.of(edited, further).forEach(views::sync);
        }

        long cn = mart.write(table, ERASE, keys(0)).cn();

        assertThat(views.remnants(table, cn))
                .extracting(remnant -> remnant.place().table())
                .contains("copied");
        assertThat(views.remnants(table, cn))
                .extracting(remnant -> remnant.place().table())
                .containsExactly("further");
        Stream.of(edited, further).forEach(views::sync);
        assertThat(views.remnants(table, cn)).isEmpty();
        assertThat(found(table, 0, MAIN)).isEmpty();
        assertThat(adp.versions(edited))
                .extracting(version -> version.values().get(1))
                .containsExactlyInAnyOrder("old", "new");
    }

    @Test
    void statisticsLoseTheKeysAlsoOfATableThatIsLeftEmpty() {
        Spec table = views.table("people", people.cooling("main", "cold"));
        List.of("a", "b", "c").forEach(edition -> mart.write(table, MERGE, rows(2, edition)));
        coolAll(table);
        mart.write(table, MERGE, rows(2, "d"));
        mart.write(
                table,
                MERGE,
                Stream.concat(rows(1, "x").stream(), rows(1, "y").stream()).toList());
        adp.sql(table.schema(), "ANALYZE $S.people_actual; ANALYZE $S._datamart_operations");
        cold.sql(table.schema(), "ANALYZE $S.people_history_main");
        assertThat(found(table, 0, List.of("main", "cold")))
                .contains(
                        "main pg_stats of people_actual",
                        "main pg_stats of _datamart_operations",
                        "cold pg_stats of people_history_main");

        for (int person : List.of(0, 1)) {
            mart.write(table, ERASE, keys(person));
            assertThat(found(table, person, List.of("main", "cold"))).isEmpty();
        }
    }

    @Test
    void statisticsOfPartitionsAndOfTheirParentLoseTheKeys() {
        Design byMonth = new Design(new Partitioning("day", Partitioning.Period.MONTH), List.of(), Map.of(), null);
        Spec table =
                views.table("people", people.plus("day DATE").key("id", "day").designed(byMonth));
        BiFunction<Integer, String, TextRow> row = (person, note) ->
                new TextRow(Arrays.asList(mark(person), note, "2026-0" + (person + 1) + "-15"), note == null);
        for (String note : List.of("a", "b")) {
            mart.write(table, MERGE, List.of(row.apply(0, note), row.apply(1, note)));
        }
        adp.sql(table.schema(), "ANALYZE $S.people_actual");
        assertThat(found(table, 1, MAIN))
                .filteredOn(place -> place.contains("pg_stats"))
                .hasSize(2);

        for (int person : List.of(0, 1)) {
            assertThat(mart.write(table, ERASE, List.of(row.apply(person, null)))
                            .info()
                            .erasure())
                    .isEqualTo(new ErasureResult(1, List.of()));
            assertThat(found(table, person, MAIN)).isEmpty();
            assertThat(adp.versions(table)).hasSize(2 - 2 * person);
        }
    }

    /** Left alone, this vacuum sleeps for a tenth of a second on each page. */
    @Test
    void autovacuumGivesWayToAnErasure() {
        Spec table = views.table("people", people);
        mart.write(table, MERGE, rows(2, "a"));
        adp.sql(table.schema(), """
                ALTER TABLE $S.people_actual SET (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1);
                INSERT INTO $S.people_actual (id, note, sys_from, sys_to, sys_op)
                SELECT i, repeat('x', 1000), 1, 2, 0 FROM generate_series(1, 10000) i;
                DELETE FROM $S.people_actual WHERE sys_from = 1""");
        try {
            List.of("ALTER SYSTEM SET autovacuum_naptime = 1", "SELECT pg_reload_conf()")
                    .forEach(statement -> adp.sql(table.schema(), statement));
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> !adp.lines(
                                    table.schema(),
                                    "SELECT pid FROM pg_stat_progress_vacuum WHERE relid = '$S.people_actual'::regclass")
                            .isEmpty());
        } finally {
            List.of("ALTER SYSTEM RESET autovacuum_naptime", "SELECT pg_reload_conf()")
                    .forEach(statement -> adp.sql(table.schema(), statement));
        }

        try (Engine engine = (Engine) adp.driver().open(Settings.withDefaultLockTimeout(adp.settings()))) {
            new Mart("test", Map.of("main", engine)).write(table, ERASE, keys(0));
        }
        assertThat(found(table, 0, MAIN)).isEmpty();
    }

    private Spec copy(Spec source, String name, Spec spec) {
        mart.copying(source, spec.in(source.schema()).declaredBy(EntityKind.LOGICAL_TABLE, "default", name));
        return views.table(name, spec);
    }

    @Test
    void snapshotLosesWhatItKeptAndFeedsAndRevertsDoNotPassAnErasure() {
        Spec snapshot = views.table(
                "latest",
                Spec.of(EntityKind.SNAPSHOT_TABLE, "id VARCHAR", "note VARCHAR")
                        .keepingDeleted(true)
                        .on("adg", "adqm", "main"));
        Spec spec = views.table("people", people.on("main", "adqm"));
        List<Spec> both = List.of(spec, snapshot);
        long first = mart.commitAll(mart.loadAll(MERGE, both, Collections.nCopies(2, rows(2, "a"))), both)
                .whole()
                .cn();
        mart.write(snapshot, MERGE, keys(0));
        long second = mart.write(spec, MERGE, rows(1, "b")).cn();
        assertThat(mart.write(spec, ERASE, List.of(new TextRow(List.of(mark(0), "a"), false), keys(0).get(0)))
                        .message())
                .contains("quote no key")
                .doesNotContain(mark(0));
        assertThat(mart.write(spec, ERASE, rows(1, "c")).message()).contains("only keys to delete");

        long cn = mart.commitAll(mart.loadAll(ERASE, both, Collections.nCopies(2, keys(0))), both)
                .whole()
                .cn();

        assertThat(found(spec, 0, fixtures.keySet())).isEmpty();
        assertThat(found(spec, 1, fixtures.keySet()))
                .filteredOn(table -> !table.contains("pg_stats") && !table.contains("_datamart_rows_"))
                .hasSize(5);
        assertThat(adp.lines(spec.schema(), "SELECT mode, deleted FROM $S.people_commits WHERE cn = " + cn))
                .containsExactly("Erase 1");
        for (LongFunction<List<List<String>>> feed : List.<LongFunction<List<List<String>>>>of(
                from -> adp.sql(spec.schema(), "SELECT id FROM $S.people_changes(" + from + ")"),
                from -> ClickHouseFixture.shared()
                        .sql(
                                0,
                                spec.schema(),
                                "SELECT id FROM $S.people_changes(from_cn = " + from + ", to_cn = " + cn + ")"))) {
            assertThatThrownBy(() -> feed.apply(first)).hasMessageContaining("keys were erased");
            assertThat(feed.apply(0)).containsExactly(List.of(mark(1)));
            assertThat(feed.apply(cn)).isEmpty();
        }
        assertThatThrownBy(() -> mart.history(spec).feed(spec.shape(), first, cn, change -> {}))
                .hasMessageContaining("had keys erased");
        assertThatThrownBy(() -> mart.revert(second, List.of(spec)))
                .hasMessageContaining("no longer has all the versions");
        assertThatThrownBy(() -> mart.revert(cn, List.of(spec))).hasMessageContaining("cannot get back");
    }

    @Test
    void coolingWaitsForAnErasureAndARestoredColdTableIsNoticed() {
        Spec spec = views.table("people", people.cooling("main", "cold").approval(Policy.Approval.RISKY));
        List.of("a", "b").forEach(edition -> mart.write(spec, MERGE, rows(3, edition)));
        coolAll(spec);
        mart.write(spec, MERGE, rows(3, "c"));
        cold.sql(
                spec.schema(),
                "CREATE SCHEMA $S_backup; CREATE TABLE $S_backup.versions AS TABLE $S.people_history_main");
        TableState backup = mart.replica(spec, "cold").states().iterator().next();
        mart.interruptions()
                .after(
                        "main",
                        "prepare",
                        () -> assertThatThrownBy(() -> coolAll(spec)).hasMessageContaining("keys are being erased"));
        mart.write(spec, ERASE, keys(0));
        assertThat(mart.interruptions().haveHappened()).isTrue();
        mart.ready(spec);

        cold.sql(
                spec.schema(),
                "TRUNCATE $S.people_history_main; INSERT INTO $S.people_history_main TABLE $S_backup.versions");
        mart.replica(spec, "cold").update(state -> backup);

        assertThat(Mart.expect(Reason.DIVERGED, mart.converge(spec)).message()).contains("cold", "missed the erasure");
        assertThatThrownBy(() -> coolAll(spec)).hasMessageContaining("have not had the last erasure");
        String planId = Mart.expect(
                        Reason.AWAITING_APPROVAL, mart.converge(spec, new Requests(List.of(), null, "cold")))
                .plan()
                .id();
        assertThat(found(spec, 0, List.of("cold"))).isNotEmpty();
        Mart.expect(Reason.CONVERGED, mart.converge(spec, new Requests(List.of(planId), null, "cold")));
        coolAll(spec);
        assertThat(found(spec, 0, List.of("main", "cold"))).isEmpty();
        assertThat(cold.versions(spec, "people_history_main"))
                .extracting(version -> version.values().get(1))
                .containsExactlyInAnyOrder("b" + mark(1), "b" + mark(2));
    }

    @Test
    void datasourceThatWasAwayDivergesAndItsRebuildTakesItsColdTableToo() {
        Spec both = views.table("people", people.on("main", "cold").cooling("cold", "cold"));
        List.of("a", "b").forEach(edition -> mart.write(both, MERGE, rows(2, edition)));
        coolAll(both);
        Spec alone = both.on("main").retention();
        Mart without = new Mart(adp.engine());
        without.ready(alone);
        without.write(alone, ERASE, keys(0));

        Mart.expect(Reason.DIVERGED, mart.converge(both));
        Mart.expect(Reason.CONVERGED, mart.converge(both, new Requests(List.of(), null, "cold")));

        assertThat(found(both, 0, List.of("main", "cold"))).isEmpty();
        assertThat(cold.versions(both)).hasSize(2).containsExactlyInAnyOrderElementsOf(adp.versions(both));
    }

    @Test
    void viewLosesWhatAFormerQueryMadeAndKeepsAKeyThatCameBack() {
        Spec spec = views.table("people", people);
        Spec former = views.view(
                "copied", "SELECT 'all' AS id, max(note) AS note FROM people", MAIN, "id VARCHAR", "note VARCHAR");
        mart.write(spec, MERGE, rows(2, "a"));
        views.sync(former);
        Spec view = views.view("copied", "SELECT id, note FROM people", MAIN, "id VARCHAR", "note VARCHAR");
        views.sync(view);
        mart.write(spec, MERGE, rows(2, "b"));
        views.sync(view);

        mart.write(spec, ERASE, keys(1));
        mart.write(spec, MERGE, List.of(new TextRow(List.of(mark(1), "again"), false)));
        views.sync(view);

        assertThat(adp.versions(view))
                .extracting(version -> version.values().get(1))
                .containsExactlyInAnyOrder("a" + mark(0), "b" + mark(0), "again");
    }

    @Test
    void viewShowsItsPastOnlyWhileItIsExposedAndNeverToCurrentReaders() {
        Spec spec = views.table("people", people);
        adp.sql(spec.schema(), "CREATE ROLE $S_reader; CREATE ROLE $S_current");
        Access access = new Access(List.of(spec.schema() + "_reader"), List.of(), List.of(spec.schema() + "_current"));
        Entity plain = views.view("copied", "SELECT id, note FROM people", MAIN, "id VARCHAR", "note VARCHAR")
                .entity();
        BiFunction<Boolean, Access, Spec> declared = (exposed, roles) -> new Spec(new Entity(
                plain.id(),
                plain.schema(),
                plain.table(),
                plain.shape(),
                roles.equals(access) ? MAIN : List.of("adqm", "adg"),
                roles,
                plain.policy(),
                List.of(),
                false,
                new ViewQuery(plain.query().sql(), "main", List.of(), Duration.ZERO, null, exposed),
                List.of()));
        Spec exposed = declared.apply(true, access);
        mart.ready(exposed);
        mart.write(spec, MERGE, rows(1, "a"));
        views.sync(exposed);

        List<String> past = Stream.of("copied_as_of(now())", "copied_changes(0)", "copied_commits", "copied_versions")
                .map(name -> "SELECT count(*) FROM $S." + name)
                .toList();
        for (String query : past) {
            assertThat(adp.as("$S_reader", spec.schema(), query)).containsExactly("1");
            assertThatThrownBy(() -> adp.as("$S_current", spec.schema(), query))
                    .hasMessageContaining("permission denied");
        }
        assertThat(adp.as("$S_current", spec.schema(), "SELECT count(*) FROM $S.copied"))
                .containsExactly("1");
        mart.ready(declared.apply(false, access));
        past.forEach(query -> assertThatThrownBy(() -> adp.as("$S_reader", spec.schema(), query))
                .hasMessageContaining("does not exist"));
        assertThat(adp.describe(spec.schema())).noneMatch(line -> line.contains("copied_as_of"));

        Entity elsewhere = declared.apply(true, Access.NONE).entity();
        Placement placement =
                new Placement(true, List.of(), false, new Access(List.of(), List.of(), List.of("current")), "");
        assertThat(
                        elsewhere.datasources().stream()
                                .flatMap(name -> fixtures
                                        .get(name)
                                        .engine()
                                        .dialect()
                                        .layout(elsewhere, placement, Structure.EMPTY)
                                        .grants()
                                        .stream()))
                .extracting(Grant::object)
                .containsExactly("copied", "copied_actual");
        Spec onCluster = new Spec(elsewhere).in(Spec.newSchema()).on("adqm");
        Supplier<List<String>> shown = () -> ClickHouseFixture.shared()
                .everywhere(
                        onCluster.schema(), "SELECT name FROM system.tables WHERE database = '$S' AND engine = 'View'");
        mart.ready(onCluster);
        assertThat(shown.get())
                .containsExactlyInAnyOrder(
                        "copied",
                        "copied_as_of",
                        "copied_as_of_cn",
                        "copied_changes",
                        "copied_commits",
                        "copied_versions");
        mart.ready(onCluster.querying("SELECT id, note FROM people"));
        assertThat(shown.get()).hasSize(1);
    }
}
