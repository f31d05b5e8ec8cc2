package dev.datamart.crash;

import static dev.datamart.state.Operation.Mode.MERGE;
import static dev.datamart.state.Operation.Mode.REPLACE;
import static dev.datamart.testing.Batches.upserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.commit.Revert;
import dev.datamart.commit.Writes;
import dev.datamart.model.EntityKind;
import dev.datamart.model.RowScope;
import dev.datamart.state.Cursor;
import dev.datamart.state.Operation;
import dev.datamart.state.Operation.Phase;
import dev.datamart.state.Terms;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.VersionModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A load that is killed anywhere and tried again under its id is committed once, within its scope and with its cursor. */
class FeedCrashTest extends CrashTestBase {
    private List<Spec> twoTables() {
        String schema = Spec.newSchema();
        List<Spec> specs = List.of(
                sales("main", "adqm").in(schema).table("t0").declaredBy(EntityKind.LOGICAL_TABLE, "default", "t0"),
                sales("adg", "main").in(schema).table("t1").declaredBy(EntityKind.SNAPSHOT_TABLE, "default", "t1"));
        specs.forEach(mart::ready);
        return specs;
    }

    private Writes.Ending attempt(List<Spec> specs, Operation.Mode mode, List<TextRow> batch, Terms terms) {
        long cn = mart.loadAll(mode, specs, Collections.nCopies(specs.size(), batch));
        return mart.writes(specs.toArray(Spec[]::new)).commitAll(cn, Collections.nCopies(specs.size(), terms), "", "");
    }

    @Test
    void reloadsOfRandomScopesAreCommittedOnceEach() {
        List<Spec> specs = twoTables();
        List<VersionModel> models =
                specs.stream().map(spec -> new VersionModel(spec.entity())).toList();
        Random random = new Random(37);
        List<String> ids = new ArrayList<>();
        datasources.crashPoints(3).each(point -> {
            int from = random.nextInt(8);
            int to = from + 1 + random.nextInt(4);
            List<TextRow> batch = upserts(IntStream.range(from, to)
                    .filter(key -> key == from || random.nextBoolean())
                    .mapToObj(key -> key + "|" + random.nextInt())
                    .collect(Collectors.joining(";")));
            String id = "run " + ids.size();
            ids.add(id);
            Cursor cursor = new Cursor("source", Integer.toString(ids.size()));
            Terms terms = Terms.NONE
                    .within(RowScope.parse(List.of("id>=" + from, "id<" + to)), false)
                    .marked(id, cursor);

            mart.crashesAt(point, () -> attempt(specs, REPLACE, batch, terms));
            specs.forEach(this::abandonAll);
            boolean committed =
                    mart.writes(specs.toArray(Spec[]::new)).committedAs(id).isPresent();
            assertThat(mart.history(specs.get(0))
                            .cursor("source", Long.MAX_VALUE)
                            .equals(cursor))
                    .isEqualTo(committed);
            // The second try has other rows, which must not arrive if the first was committed.
            assertThat(attempt(specs, REPLACE, committed ? List.of() : batch, terms)
                            .whole()
                            .phase())
                    .isEqualTo(committed ? Phase.ABORTED : Phase.COMMITTED);

            long cn = mart.writes(specs.toArray(Spec[]::new))
                    .committedAs(id)
                    .orElseThrow()
                    .whole()
                    .cn();
            for (int i = 0; i < specs.size(); i++) {
                Stream<TextRow> outside = models.get(i).current().stream()
                        .filter(row -> Long.parseLong(row.get(0)) < from || Long.parseLong(row.get(0)) >= to)
                        .map(row -> new TextRow(row, false));
                models.get(i)
                        .commit(
                                cn,
                                REPLACE,
                                Stream.concat(outside, batch.stream()).toList());
                for (String name : specs.get(i).entity().datasources()) {
                    assertThat(datasources.get(name).versions(specs.get(i)))
                            .containsExactlyInAnyOrderElementsOf(models.get(i).versions());
                }
                assertThat(mart.history(specs.get(i)).cursor("source", Long.MAX_VALUE))
                        .isEqualTo(cursor);
            }
        });
        assertThat(log(specs.get(0), "adqm"))
                .extracting(commit -> commit.terms().id())
                .containsExactlyInAnyOrderElementsOf(ids);
    }

    @Test
    void twoThatAreOpenAtOnceCommitOnceAndAnIdOfOtherTablesIsRefused() {
        List<Spec> specs = twoTables();
        Spec snapshot = specs.get(1);
        long first = mart.load(snapshot, MERGE, upserts("1|first")).cn();
        long second = mart.load(snapshot, MERGE, upserts("1|second")).cn();
        Terms terms = Terms.NONE.marked("night", null);

        assertThat(mart.commit(snapshot, first, terms).phase()).isEqualTo(Phase.COMMITTED);
        assertThat(mart.commit(snapshot, second, terms).phase()).isEqualTo(Phase.ABORTED);
        assertThat(datasources.get("main").rows(snapshot)).containsExactly(List.of("1", "first"));
        assertThatThrownBy(() -> mart.writes(specs.get(0), snapshot).committedAs("night"))
                .hasMessageContaining("did not write t0");
    }

    @Test
    void idAndCursorReachANewDatasourceAndARevertTakesTheCursorBack() {
        Spec spec = sales("main");
        mart.ready(spec);
        attempt(List.of(spec), MERGE, upserts("1|a"), Terms.NONE.marked("one", new Cursor("source", "9")));
        long second = attempt(
                        List.of(spec), MERGE, upserts("2|a"), Terms.NONE.marked("two", new Cursor("source", "10")))
                .whole()
                .cn();
        attempt(List.of(spec), MERGE, upserts("3|a"), Terms.NONE.marked("three", new Cursor("source", "11")));
        mart.ready(spec.on("main", "adqm"));
        Spec moved = spec.on("adqm");
        mart.ready(moved);

        assertThat(mart.writes(moved).committedAs("two").orElseThrow().whole().cn())
                .isEqualTo(second);
        assertThat(new Revert(mart.history(moved), second).cursor()).contains(new Cursor("source", "9"));
    }

    @Test
    void dryRunCountsAndWritesNothing() {
        List<Spec> specs = twoTables();
        attempt(specs, MERGE, upserts("1|a;2|a"), Terms.NONE);
        datasources.crashPoints(2).each(point -> {
            long cn = mart.loadAll(REPLACE, specs, Collections.nCopies(2, upserts("2|a;3|a;4|a")));
            Writes writes = mart.writes(specs.toArray(Spec[]::new));
            List<Terms> terms = Collections.nCopies(2, Terms.NONE.asDryRun(true));
            mart.crashesAt(point, () -> writes.commitAll(cn, terms, "", ""));

            assertThat(writes.commitAll(cn, terms, "", "").tables().values())
                    .hasSize(2)
                    .allSatisfy(ended -> {
                        assertThat(ended.message()).isEqualTo(Writes.DRY_RUN);
                        assertThat(ended.counts()).isEqualTo(new Operation.Counts(3, 2, 1));
                    });
            specs.forEach(spec -> assertThat(log(spec, "main")).hasSize(1));
            specs.forEach(spec -> assertThat(datasources.get("main").rows(spec)).hasSize(2));
        });
    }

    @Test
    void historyReachesEveryDatasourceOnce() {
        atEachPoint(2, point -> {
            Spec spec = sales(ALL);
            mart.ready(spec);
            long cn = mart.loadHistory(spec, "1|a|2019-01-01|2020-01-01;1|b|2020-01-01|NULL;2|c|2018-01-01|2021-01-01");
            mart.crashesAt(point, () -> mart.writes(spec).commit(cn, 3L));

            assertThat(mart.writes(spec).commit(cn, 3L).phase()).isEqualTo(Phase.COMMITTED);
            for (String name : ALL) {
                assertThat(datasources.get(name).versions(spec))
                        .extracting(version -> version.values().get(1))
                        .containsExactlyInAnyOrder("a", "b", "c");
                assertThat(datasources.get(name).rows(spec)).containsExactly(List.of("1", "b"));
                assertThat(mart.replica(spec, name).fence().lastRewritten()).isEqualTo(cn);
            }
            mart.assertQuiet(spec);
        });
    }
}
