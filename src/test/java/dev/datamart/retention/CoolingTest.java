package dev.datamart.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.engine.postgres.RowsRead;
import dev.datamart.error.BlockedException;
import dev.datamart.model.EntityKind;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Old closed versions move to the cold table, whole and once, in every pairing of servers. */
class CoolingTest {
    static List<String> pairings() {
        return Pairing.all();
    }

    @ParameterizedTest
    @MethodSource("pairings")
    void valuesOfEveryTypeArriveAndThePastIsAnsweredInFullOrNotAtAll(String servers) {
        Pairing pair = new Pairing(servers);
        Spec spec = pair.cooling(
                Batches.everyType(EntityKind.LOGICAL_TABLE, type -> true).key("id"), 7, null);
        pair.mart.ready(spec);
        Random random = new Random(1);
        List<TextVersion> original = Pairing.history(
                12,
                i -> Stream.generate(() -> Batches.random(random, spec.shape(), List.of()))
                        .flatMap(List::stream)
                        .filter(row -> !row.deletes())
                        .map(row -> row.values().subList(1, row.values().size()))
                        .findFirst()
                        .orElseThrow());
        pair.source.insertVersions(spec, original);
        long old = Pairing.daysAgo(150);
        long recent = Pairing.daysAgo(50);
        List<List<String>> then = pair.source.asOf(spec, old).orElseThrow();
        List<List<String>> lately = pair.source.asOf(spec, recent).orElseThrow();

        assertThat(pair.mart.retain(spec)).isEqualTo(new RetentionCounts(24, 0, 0));

        pair.assertCooled(spec, original);
        assertThat(pair.source.asOf(spec, recent).orElseThrow())
                .hasSize(12)
                .containsExactlyInAnyOrderElementsOf(lately);
        if (pair.isLocal()) {
            assertThat(pair.source.asOf(spec, old).orElseThrow()).hasSize(12).containsExactlyInAnyOrderElementsOf(then);
        } else {
            assertThatThrownBy(() -> pair.source.asOf(spec, old))
                    .hasMessageContainingAll("was cooled to cold", "datamart export");
        }
        assertThat(pair.mart.retain(spec)).isEqualTo(RetentionCounts.NONE);
    }

    @ParameterizedTest
    @MethodSource("pairings")
    void columnsChangeDuringAndBetweenRuns(String servers) {
        Pairing pair = new Pairing(servers);
        Spec first = pair.cooling(Spec.logical("id BIGINT", "a INT32", "b VARCHAR"), 5, null);
        pair.mart.ready(first);
        List<TextVersion> original = Pairing.history(20, i -> List.of("" + i, "gone"));
        pair.source.insertVersions(first, original);
        List<Spec> during = new ArrayList<>(List.of(
                first.plus("c INT32 =7"),
                first.columns("k BIGINT from:id", "z INT32 from:a", "b VARCHAR", "c INT32 =7")
                        .key("k"),
                // This one rewrites the table, which moves every row.
                first.columns("k BIGINT", "z BIGINT", "c INT32 =7").key("k")));

        RetentionCounts before = pair.mart.retain(first, Instant.now(), soFar -> {
            if (!during.isEmpty()) {
                pair.mart.ready(during.remove(0));
            }
            return soFar.cooled() < 30;
        });
        Spec last =
                first.columns("k BIGINT", "y BIGINT from:z", "d VARCHAR =new").key("k");
        pair.mart.ready(last);
        RetentionCounts after = pair.mart.retain(last);

        assertThat(before.cooled()).isBetween(30L, 35L);
        assertThat(before.cooled() + after.cooled()).isEqualTo(40);
        pair.assertCooled(
                last,
                original.stream()
                        .map(v -> new TextVersion(
                                List.of(v.values().get(0), v.values().get(1), "new"), v.from(), v.to(), v.deleted()))
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("pairings")
    void versionThatIsThereAlreadyMustBeEqual(String servers) {
        Pairing pair = new Pairing(servers);
        Spec spec = pair.sales(100);
        List<TextVersion> original = pair.fill(spec, 10);
        pair.destination.insertVersions(
                spec, Pairing.COLD_TABLE, Pairing.due(original).subList(0, 5));
        String rename = "UPDATE $S." + Pairing.COLD_TABLE + " SET name = %s WHERE id = 2";
        pair.destination.sql(spec.schema(), rename.formatted("NULL"));

        assertThatThrownBy(() -> pair.mart.retain(spec)).hasMessageContainingAll("other content", "key (id=2)");
        Pairing.assertSame(pair.source.versions(spec), original);
        assertThat(pair.cold(spec)).hasSize(5);

        pair.destination.sql(spec.schema(), rename.formatted("'v0'"));
        assertThat(pair.mart.retain(spec).cooled()).isEqualTo(20);
        pair.assertCooled(spec, original);
        assertThat(pair.destination.tables(spec.schema())).noneMatch(table -> table.startsWith("_"));
    }

    @ParameterizedTest
    @MethodSource("pairings")
    void coldTableOfTheWrongShapeTakesNothing(String servers) {
        Pairing pair = new Pairing(servers);
        Spec spec = pair.sales(100);
        List<TextVersion> original = pair.fill(spec, 3);
        Consumer<String> alter =
                action -> pair.destination.sql(spec.schema(), "ALTER TABLE $S." + Pairing.COLD_TABLE + " " + action);
        Consumer<String> refused = words -> {
            assertThatThrownBy(() -> pair.mart.retain(spec))
                    .isInstanceOf(BlockedException.class)
                    .hasMessageContainingAll("cold table", words);
            Pairing.assertSame(pair.source.versions(spec), original);
        };

        pair.source.sql(spec.schema(), "ALTER TABLE $S.sales_actual ADD note numeric DEFAULT 1.5");
        refused.accept("lacks the source's column note");
        alter.accept("ADD note integer");
        refused.accept("column note as integer");
        alter.accept("ALTER note TYPE numeric");
        alter.accept("DROP CONSTRAINT pk_$S_" + Pairing.COLD_TABLE);
        refused.accept("primary key");
        alter.accept("ADD PRIMARY KEY (id, sys_from)");
        pair.mart.retain(spec);

        pair.assertCooled(spec, original);
        assertThat(pair.destination.lines(spec.schema(), "SELECT DISTINCT note FROM $S." + Pairing.COLD_TABLE))
                .containsExactly("1.5");
    }

    @ParameterizedTest
    @MethodSource("pairings")
    void cooledVersionsAreDeletedInTheirTurn(String servers) {
        Pairing pair = new Pairing(servers);
        Spec spec = pair.cooling(pair.sales(4), 4, Duration.ofDays(250));
        List<TextVersion> original = pair.fill(spec, 10);
        pair.mart.retain(spec);

        assertThat(pair.mart.retain(spec, Instant.now().plus(Duration.ofDays(60)), soFar -> true))
                .isEqualTo(new RetentionCounts(0, 10, 0));

        pair.assertCooled(
                spec,
                original.stream()
                        .filter(version -> !version.values().contains("v0"))
                        .toList());
        assertThatThrownBy(() -> pair.source.asOf(spec, Pairing.daysAgo(250))).hasMessageContaining("history");
    }

    @Test
    void runReadsOnlyWhatItMovesAndAnIdleOneNothing() {
        Pairing pair = new Pairing("adp>adp");
        Spec spec = pair.cooling(pair.sales(200), 200, Duration.ofDays(1000));
        RowsRead rows = new RowsRead(pair.source, spec.schema());
        rows.by(engine -> pair.through(engine).ready(spec));
        pair.source.sql(spec.schema(), """
                INSERT INTO $S.sales_actual SELECT i, 'a', %s, CASE WHEN i <= 2000 THEN %s END, 0 FROM generate_series(1, 20000) i;
                ANALYZE $S.sales_actual""".formatted(Pairing.daysAgo(300), Pairing.daysAgo(200)));

        assertThat(rows.by(engine -> pair.through(engine).retain(spec))).isBetween(2000L, 7000L);
        assertThat(pair.cold(spec)).hasSize(2000);
        assertThat(rows.by(engine -> pair.through(engine).retain(spec))).isLessThan(20);
    }
}
