package dev.datamart.engine.contract;

import static dev.datamart.state.Operation.Mode.MERGE;
import static dev.datamart.state.Operation.Mode.REPLACE;
import static dev.datamart.testing.Batches.upserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import dev.datamart.state.Operation;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.testing.VersionModel;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What analysts and their tools find on a DBMS with SQL: descriptions, {@code t_versions}, and room for their own views. */
public interface ReadingContract extends OnRows {
    @Test
    default void versionsAgreeWithThePastAtEachInstantAroundACommit() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR");
        mart.ready(spec);
        assertThat(query(spec, "SELECT id FROM $S.sales_versions")).isEmpty();
        mart.writes(spec)
                .commit(
                        mart.loadHistory(
                                spec,
                                "1|a|2019-01-01|2020-01-01;1|b|2020-01-01|NULL;2|gone|1900-01-01|2021-01-01;2|back|2022-01-01|NULL"),
                        null);
        assertThat(query(
                        spec,
                        "SELECT id, name, %s, %s FROM $S.sales_versions WHERE NOT is_current"
                                .formatted(day("valid_from"), day("valid_to"))))
                .containsExactlyInAnyOrder("1 a 2019-01-01 2020-01-01", "2 gone 1970-01-01 2021-01-01");

        List<Long> instants = new ArrayList<>();
        for (int year = 2019; year <= 2022; year++) {
            instants.add(Instant.parse(year + "-01-01T00:00:00Z").toEpochMilli() * 1000 + (year == 2019 ? 1 : 0));
        }
        for (Operation commit :
                List.of(mart.write(spec, MERGE, upserts("1|c;3|new")), mart.write(spec, REPLACE, upserts("3|last")))) {
            assertThat(commit.info().time()).isGreaterThan(commit.cn());
            instants.addAll(List.of(commit.cn(), commit.info().time()));
        }
        mart.load(spec, MERGE, upserts("4|uncommitted"));
        for (long instant : instants) {
            for (long micros : List.of(instant - 1, instant)) {
                assertThat(query(
                                spec,
                                "SELECT id, name FROM $S.sales_versions WHERE valid_from <= %1$s AND (valid_to IS NULL OR valid_to > %1$s)"
                                        .formatted(literal(micros))))
                        .as("at %d", micros)
                        .containsExactlyInAnyOrderElementsOf(fixture().asOf(spec, micros).orElseThrow().stream()
                                .map(row -> String.join(" ", row))
                                .toList());
            }
        }
        assertThat(query(spec, "SELECT id, name FROM $S.sales_versions WHERE is_current AND valid_to IS NULL"))
                .containsExactly("3 last");
    }

    @Test
    default void versionsGiveAFactItsDimensionAsOfItsOwnDate() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT", "city VARCHAR");
        Spec orders = spec.columns("id BIGINT", "buyer BIGINT", "placed DATE")
                .table("orders")
                .declaredBy(EntityKind.SNAPSHOT_TABLE, "default", "orders");
        List.of(spec, orders).forEach(mart::ready);
        mart.writes(spec)
                .commit(
                        mart.loadHistory(
                                spec, "1|Oslo|1900-01-01|2020-01-01;1|Rome|2020-01-01|NULL;2|Bern|2019-01-01|NULL"),
                        null);
        mart.write(orders, MERGE, upserts("1|1|2019-06-01;2|1|2021-06-01;3|2|2021-06-01;4|2|2018-06-01"));

        assertThat(query(spec, """
                        SELECT o.id, c.city FROM $S.orders o JOIN $S.sales_versions c ON c.id = o.buyer
                        WHERE c.valid_from <= o.placed AND (c.valid_to IS NULL OR o.placed < c.valid_to)""")).containsExactlyInAnyOrder("1 Oslo", "2 Rome", "3 Bern");
    }

    @Test
    default void versionsShowEveryTypeAsTheTableDoes() {
        Mart mart = mart();
        Spec spec = Batches.everyType(EntityKind.LOGICAL_TABLE, type -> true);
        mart.ready(spec);
        mart.write(spec, MERGE, Batches.random(new Random(7), spec.shape(), new VersionModel(spec.entity()).current()));
        String columns = String.join(", ", spec.shape().columnNames());
        assertThat(query(spec, "SELECT " + columns + " FROM $S.sales_versions"))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(query(spec, "SELECT " + columns + " FROM $S.sales"));
    }

    @Test
    default void versionsForgetAnErasedKeyAndFailOnceSomeWereDeleted() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT", "name VARCHAR")
                .retention(new RetentionRule("main", null, "main", Duration.ofDays(50), "0 * * * *", 1000, null));
        mart.ready(spec);
        mart.write(spec, MERGE, upserts("1|a;2|a"));
        mart.write(spec, MERGE, upserts("1|b;2|b"));
        mart.write(spec, Operation.Mode.ERASE, List.of(new TextRow(Arrays.asList("2", null), true)));
        assertThat(mart.retain(spec).deleted()).isZero();
        assertThat(query(spec, "SELECT id, name FROM $S.sales_versions")).containsExactlyInAnyOrder("1 a", "1 b");

        mart.retain(spec, Instant.now().plus(Duration.ofDays(51)), soFar -> true);
        for (String condition : List.of("true", "id = 7", "is_current")) {
            assertThatThrownBy(() -> query(spec, "SELECT id FROM $S.sales_versions WHERE " + condition))
                    .hasMessageContaining("were deleted");
        }
    }

    @Test
    default void versionsFollowTheColumnsUnderSomeonesViewAndGiveWayToDeclaredNames() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT", "a INT32", "b VARCHAR").approval(Policy.Approval.NEVER);
        mart.ready(spec);
        mart.write(spec, MERGE, upserts("1|5|x"));
        run(spec, "CREATE VIEW $S.report AS SELECT id, b FROM $S.sales_versions");

        Spec wider = spec.columns("id BIGINT", "valid_to INT32 =7", "c INT32 from:a", "b VARCHAR #a letter");
        assertThat(mart.ready(wider).work().refusedHelpers()).isEmpty();
        assertThat(query(spec, "SELECT valid_to, c FROM $S.sales_versions WHERE _is_current AND _valid_to IS NULL"))
                .containsExactly("7 5");
        assertThat(query(spec, "SELECT * FROM $S.report")).containsExactly("1 x");
        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(spec.columns("id BIGINT", "c INT32")))
                        .message())
                .contains(".report");
        mart.assertQuiet(wider);

        run(spec, "DROP VIEW $S.report");
        mart.ready(spec.columns("id BIGINT", "c INT32"));
        Spec retyped = spec.columns("id BIGINT", "c BIGINT");
        mart.ready(retyped);
        mart.write(retyped, MERGE, upserts("2|9000000000"));
        assertThat(query(spec, "SELECT id, c FROM $S.sales_versions WHERE is_current"))
                .containsExactlyInAnyOrder("1 5", "2 9000000000");
    }

    @Test
    default void someonesOwnViewKeepsTheNameOfTheVersions() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT").deleting();
        mart.ready(spec);
        run(spec, "DROP VIEW $S.sales_versions");
        run(spec, "CREATE VIEW $S.sales_versions AS SELECT now() AS valid_from");

        assertThat(mart.ready(spec).work().refusedHelpers())
                .isNotEmpty()
                .allMatch(refusal -> refusal.contains("sales_versions"));
        Mart.expect(Reason.CONVERGED, mart.delete(spec));
        assertThat(query(spec, "SELECT count(*) FROM $S.sales_versions")).containsExactly("1");
    }

    @Test
    default void descriptionsReachTheReadViewsAndLeaveWithTheirDeclarations() {
        Mart mart = mart();
        String text = "it's \\ {column} ё";
        Spec plain = Spec.logical("id BIGINT", "a INT32", "b VARCHAR").approval(Policy.Approval.NEVER);
        Spec spec = plain.columns("id BIGINT #the key", "a INT32 #" + text, "b VARCHAR")
                .described(text);
        List<String> expected = List.of(
                "sales " + text,
                "sales id the key",
                "sales a " + text,
                "sales_versions id the key",
                "sales_versions a " + text);
        mart.ready(spec);
        assertThat(descriptions(spec)).containsExactlyInAnyOrderElementsOf(expected);
        for (String rows : List.of("1|1|x", "2|2|y")) {
            mart.write(spec, MERGE, upserts(rows));
            assertThat(descriptions(spec)).containsExactlyInAnyOrderElementsOf(expected);
        }
        mart.assertQuiet(spec);

        // A view of an earlier release has none, and needs no plan to get them.
        run(
                spec,
                isClickHouse()
                        ? "ALTER TABLE $S.sales MODIFY COMMENT '', COMMENT COLUMN a ''"
                        : "COMMENT ON VIEW $S.sales IS NULL; COMMENT ON COLUMN $S.sales.a IS NULL");
        mart.ready(spec.approval(Policy.Approval.ALWAYS));
        assertThat(descriptions(spec)).containsExactlyInAnyOrderElementsOf(expected);

        mart.ready(spec.columns("id BIGINT", "c BIGINT from:a #new", "d DATE #a day")
                .described("other"));
        assertThat(descriptions(spec))
                .containsExactlyInAnyOrder(
                        "sales other",
                        "sales c new",
                        "sales d a day",
                        "sales_versions c new",
                        "sales_versions d a day");
        Spec bare = plain.columns("id BIGINT", "c BIGINT");
        mart.ready(bare);
        mart.write(bare, MERGE, upserts("3|3"));
        assertThat(descriptions(spec)).isEmpty();
        assertThat(fixture().rows(bare)).hasSize(3);

        Spec disguised = bare.described("datamart helper of sales 0");
        mart.ready(disguised);
        mart.assertQuiet(disguised);
        assertThat(fixture().rows(disguised)).hasSize(3);
    }

    @Test
    default void someonesViewBlocksOnlyTheColumnsThatItUses() {
        Mart mart = mart();
        Spec spec = Spec.logical("id BIGINT", "a INT32", "b VARCHAR(9)", "c DATE", "d INT32")
                .approval(Policy.Approval.NEVER)
                .deleting();
        mart.ready(spec);
        mart.write(spec, MERGE, upserts("1|5|x|2026-01-31|0"));
        run(spec, "CREATE VIEW $S.report AS SELECT id, b FROM $S.sales");
        run(spec, "CREATE VIEW $S.other AS SELECT d FROM $S.sales");

        Spec narrow = spec.columns("d INT32", "id BIGINT", "b VARCHAR(9)", "a BIGINT");
        mart.ready(narrow);
        mart.write(narrow, MERGE, upserts("0|2|y|6"));
        assertThat(query(spec, "SELECT * FROM $S.report")).containsExactlyInAnyOrder("1 x", "2 y");
        assertThat(query(spec, "SELECT * FROM $S.sales WHERE id = 1"))
                .singleElement()
                .satisfies(row -> assertThat(row.split(" ")).containsExactlyInAnyOrder("0", "1", "x", "5"));
        mart.assertQuiet(narrow);

        Spec least = spec.columns("id BIGINT", "b VARCHAR(9)");
        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(least)).message())
                .contains(".other")
                .doesNotContain(".report");
        run(spec, "DROP VIEW $S.other");
        mart.ready(least);
        assertThat(query(spec, "SELECT * FROM $S.report")).containsExactlyInAnyOrder("1 x", "2 y");
        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(spec.columns("id BIGINT")))
                        .message())
                .contains(".report");
        assertThat(Mart.expect(Reason.DELETION_BLOCKED, mart.delete(least)).message())
                .contains(".report");

        run(spec, "DROP VIEW $S.report");
        Mart.expect(Reason.CONVERGED, mart.delete(least));
        assertThat(fixture().describe(spec.schema())).isEmpty();
    }

    private List<String> descriptions(Spec spec) {
        return fixture() instanceof ClickHouseFixture clickHouse
                ? clickHouse.everywhere(spec.schema(), """
                        SELECT concat(name, ' ', comment) FROM system.tables WHERE database = '$S' AND name = 'sales' AND comment != ''
                        UNION ALL SELECT concat(table, ' ', name, ' ', comment) FROM system.columns
                        WHERE database = '$S' AND table IN ('sales', 'sales_versions') AND comment != ''""")
                : query(spec, """
                        SELECT concat_ws(' ', relname, attname, description)
                        FROM pg_description JOIN pg_class c ON c.oid = objoid LEFT JOIN pg_attribute ON attrelid = objoid AND attnum = objsubid
                        WHERE objoid = '$S.sales'::regclass OR (objoid = '$S.sales_versions'::regclass AND objsubid > 0)""");
    }

    private String day(String instant) {
        return isClickHouse() ? "toDate32(" + instant + ")" : "(" + instant + " AT TIME ZONE 'UTC')::date";
    }

    private String literal(long micros) {
        return isClickHouse()
                ? "fromUnixTimestamp64Micro(" + micros + ")"
                : "'" + Values.ofEpoch(LogicalType.parse("TIMESTAMPTZ"), micros) + "'";
    }

    private boolean isClickHouse() {
        return fixture() instanceof ClickHouseFixture;
    }

    private void run(Spec spec, String statement) {
        if (fixture() instanceof ClickHouseFixture clickHouse) {
            clickHouse.everywhere(spec.schema(), statement);
        } else {
            query(spec, statement);
        }
    }

    private List<String> query(Spec spec, String sql) {
        return (fixture() instanceof ClickHouseFixture clickHouse
                        ? clickHouse.sql(0, spec.schema(), sql)
                        : ((PostgresFixture) fixture()).sql(spec.schema(), sql))
                .stream().map(row -> String.join(" ", row)).toList();
    }
}
