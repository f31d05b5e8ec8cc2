package dev.datamart.engine.contract;

import static dev.datamart.state.Operation.Mode.HISTORY;
import static dev.datamart.state.Operation.Mode.MERGE;
import static dev.datamart.state.Operation.Mode.REPLACE;
import static dev.datamart.testing.Batches.upserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.data.RowVersion;
import dev.datamart.model.DeleteLimit;
import dev.datamart.model.EntityKind;
import dev.datamart.model.RowScope;
import dev.datamart.state.Cursor;
import dev.datamart.state.Operation;
import dev.datamart.state.Terms;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.TextVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a write can ask for beyond its rows: a scope, spared keys, an id, a cursor, and times of its own. */
public interface ScopeContract extends OnRows {
    private static Operation replace(
            Mart mart, Spec spec, List<TextRow> batch, String limit, boolean spares, String... where) {
        return mart.commit(
                spec,
                mart.load(spec, REPLACE, batch).cn(),
                new Terms(null, List.of(), Terms.Missing.REFUSE, DeleteLimit.parse(limit))
                        .within(RowScope.parse(List.of(where)), spares));
    }

    private static TextRow key(String id) {
        return new TextRow(Arrays.asList(id, null, null, null), true);
    }

    private static long micros(String day) {
        return Instant.parse(day + "T00:00:00Z").toEpochMilli() * 1000;
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGICAL_TABLE", "SNAPSHOT_TABLE"})
    default void replaceKeepsToItsScopeAndSparesKeys(EntityKind kind) {
        Mart mart = mart();
        Spec spec = Spec.of(kind, "id BIGINT", "day DATE", "shop VARCHAR", "price DECIMAL(6,2)")
                .indexes("by_day day");
        mart.ready(spec);
        String others = "1|2026-01-30|a|1.00;5|2026-02-01|a|1.00;6|NULL|a|1.00";
        mart.write(spec, MERGE, upserts(others + ";2|2026-01-31|a|1.00;3|2026-01-31|it's|1.00;4|2026-01-31|Z|10.00"));
        String day = "day=2026-01-31";

        for (List<TextRow> outside :
                List.of(upserts("2|2026-01-30|a|1.00"), upserts("2|NULL|a|1.00"), List.of(key("2")))) {
            assertThat(replace(mart, spec, outside, "100%", false, day).message())
                    .contains("key (id=2) is outside spec.where");
        }
        assertThat(replace(mart, spec, upserts("2|2026-01-31|a|1.00"), "50%", false, day)
                        .message())
                .contains("delete 2 of the scope's 3 rows");

        // By its bytes Z comes before a, and by its value 10 after 9.
        assertThat(replace(mart, spec, List.of(), "1", false, "day>2026-01-30", "day<=2026-01-31", "shop<a", "price>=9")
                        .counts())
                .isEqualTo(new Operation.Counts(0, 0, 1));
        List<TextRow> batch = new ArrayList<>(List.of(key("7"), key("3"), key("3"), key("99")));
        batch.addAll(upserts("7|2026-01-31|b|2.00"));
        Operation done = replace(mart, spec, batch, "1", true, day);
        assertThat(done.counts()).as(done.message()).isEqualTo(new Operation.Counts(5, 1, 1));
        assertThat(fixture().rows(spec))
                .containsExactlyInAnyOrderElementsOf(
                        SchemaCases.rows(others + ";3|2026-01-31|it's|1.00;7|2026-01-31|b|2.00"));
        assertThat(replace(mart, spec, List.of(), "1", false, "shop=it's")
                        .counts()
                        .deleted())
                .isOne();
        assertThat(mart.history(spec).commits())
                .allMatch(commit -> commit.terms().scope().isAll());
    }

    @Test
    default void logIsSearchedForIdsAndCursors() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        String id = "it's \"night\" \\ ё%";
        Cursor cursor = new Cursor("shop.at", "7");
        long cn = mart.commit(spec, mart.load(spec, MERGE, upserts("1|a")).cn(), Terms.NONE.marked(id, cursor))
                .cn();
        mart.writes(spec)
                .commitAll(mart.load(spec, MERGE, List.of()).cn(), List.of(Terms.NONE), "", "\"id\":\"other\"");

        assertThat(mart.writes(spec).committedAs(id).orElseThrow().whole().cn()).isEqualTo(cn);
        assertThat(mart.writes(spec).committedAs("other")).isEmpty();
        assertThat(mart.writes(spec).committedAs("it's")).isEmpty();
        assertThat(mart.history(spec).cursor("shop.at", Long.MAX_VALUE)).isEqualTo(cursor);
        assertThat(mart.history(spec).cursor("shop.at", cn - 1).value()).isNull();
        assertThat(mart.history(spec).cursor("shop", Long.MAX_VALUE).value()).isNull();
    }

    @Test
    default void historyKeepsItsOwnTimes() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        assertThat(mart.writes(spec)
                        .commit(mart.loadHistory(spec, "1|a|2019-01-01|2020-01-02;1|b|2020-01-01|NULL"), null)
                        .message())
                .contains("key (id=1), two periods overlap");

        Operation done = mart.writes(spec)
                .commit(
                        mart.loadHistory(
                                spec,
                                "1|b|2020-01-01|9999-12-31;2|gone|1900-01-01|2021-01-01;1|a|2019-01-01|2020-01-01;2|back|2022-01-01|NULL"),
                        4L);
        assertThat(done.counts()).as(done.message()).isEqualTo(new Operation.Counts(4, 2, 0));
        assertThat(fixture().versions(spec))
                .containsExactlyInAnyOrder(
                        new TextVersion(List.of("1", "a"), micros("2019-01-01"), micros("2020-01-01") - 1, false),
                        new TextVersion(List.of("1", "b"), micros("2020-01-01"), RowVersion.CURRENT, false),
                        new TextVersion(List.of("2", "gone"), 1, micros("2021-01-01") - 1, true),
                        new TextVersion(List.of("2", "back"), micros("2022-01-01"), RowVersion.CURRENT, false));
        assertThat(fixture().rows(spec)).containsExactlyInAnyOrderElementsOf(SchemaCases.rows("1|b;2|back"));

        mart.ready(spec);
        assertThatThrownBy(() -> mart.open(spec, HISTORY)).hasMessageContaining("never had a row");
        assertThat(mart.write(spec, MERGE, upserts("1|b;2|new")).counts().upserted())
                .isOne();
        assertThat(fixture().rows(spec)).containsExactlyInAnyOrderElementsOf(SchemaCases.rows("1|b;2|new"));
    }
}
