package dev.datamart.schema.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.model.RetentionRule;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyFromTest {
    private static final Map<String, RowsFixture> FIXTURES = Map.of(
            "main",
            PostgresFixture.of("adp"),
            "cold",
            PostgresFixture.of("adp-cold"),
            "adqm",
            ClickHouseFixture.shared(),
            "adg",
            TarantoolFixture.SHARED);

    private final Mart mart = new Mart(
            "test",
            FIXTURES.keySet().stream()
                    .collect(Collectors.toMap(
                            name -> name, name -> FIXTURES.get(name).engine())));

    @AfterEach
    void tidy() {
        FIXTURES.values().forEach(RowsFixture::tidy);
    }

    /** Key 1 changes its code, key 2 is deleted, and key 3 then takes the code that 1 had. */
    private Spec filled(Spec spec) {
        mart.ready(spec);
        mart.write(spec, Operation.Mode.MERGE, List.of(row("1", "a", "1.25"), row("2", "b", null)));
        mart.write(
                spec,
                Operation.Mode.MERGE,
                List.of(row("1", "c", "2.50"), new TextRow(Arrays.asList("2", null, null), true)));
        mart.write(spec, Operation.Mode.MERGE, List.of(row("3", "a", "3.00")));
        return spec;
    }

    private static Spec source() {
        return Spec.logical("id INT32", "code VARCHAR(8)", "amount DECIMAL(6,2)");
    }

    private static TextRow row(String... values) {
        return new TextRow(Arrays.asList(values), false);
    }

    private Spec copy(Spec source, String... columns) {
        return mart.copying(
                source,
                Spec.logical(columns)
                        .declaredBy(EntityKind.LOGICAL_TABLE, "default", "orders")
                        .table("orders"));
    }

    @Test
    void copyGoesItsOwnWay() {
        Spec source = filled(source());
        Spec copy = copy(source, "id INT32", "code VARCHAR(8)", "amount DECIMAL(6,2)");
        assertThat(mart.preview(copy).standing().rowWork())
                .containsExactly("fill main with the rows and history of the table in copyFrom");
        mart.ready(copy);
        mart.write(source, Operation.Mode.MERGE, List.of(row("4", "d", "4.00")));
        mart.assertQuiet(copy);
        mart.write(copy, Operation.Mode.MERGE, List.of(row("1", "e", "5.00")));

        Spec wider = copy.on("main", "adg");
        assertThat(mart.ready(wider).standing().copied()).isPresent();
        assertThat(FIXTURES.get("adg").rows(wider))
                .containsExactlyInAnyOrder(List.of("1", "e", "5.00"), List.of("3", "a", "3.00"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id INT32; code VARCHAR(8)                  | code   |         | code=b
            id INT32; code VARCHAR(8)                  | id     | u! code | unique
            id INT32; amount DECIMAL(6,2)              | amount |         | id=2
            id INT32; amount DECIMAL(2,2)              | id     |         | column amount
            id INT32; amount DECIMAL(6,2) max:2.75     | id     |         | id=3
            id INT32; code DATE                        | id     |         | no safe cast
            """)
    void whatTheNewTableCannotHoldIsRefusedBeforeItIsMade(
            String columns, String key, @Nullable String index, String words) {
        Spec source = filled(source());
        if (columns.endsWith("(8)")) {
            mart.write(source, Operation.Mode.MERGE, List.of(row("4", "b", "1.00"), row("5", "b", "1.00")));
        }
        Spec copy = copy(
                        source,
                        Stream.of(columns.split("; "))
                                .map(column -> column.startsWith(key + " ") ? column + " required" : column)
                                .toArray(String[]::new))
                .key(key)
                .indexes(Stream.ofNullable(index).toArray(String[]::new));

        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(copy)).message())
                .contains("spec.copyFrom", words);
        assertThat(mart.preview(copy).reason()).isEqualTo(Reason.UNSUPPORTED_CHANGE);
        assertThat(FIXTURES.get("main").tables(copy.schema())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"main, 91, 4, false", "cold, 91, 4, false", "cold, 901, 2, true"})
    void cooledHistoryComesAlongAndDeletedHistoryIsSaidToBeMissing(
            String coldIn, int days, int versions, boolean missing) {
        Spec source = filled(source().retention(new RetentionRule(
                "main", Duration.ofDays(90), coldIn, Duration.ofDays(900), "0 * * * *", 1000, null)));
        mart.retain(source, Instant.now().plus(Duration.ofDays(days)), soFar -> true);
        Spec copy = copy(source, "id INT32", "code VARCHAR(8)");

        assertThat(mart.ready(copy).standing().copied().orElseThrow().historyFrom() > 0)
                .isEqualTo(missing);
        assertThat(FIXTURES.get("main").versions(copy)).hasSize(versions);
    }

    @Test
    void snapshotTakesOnlyCurrentRows() {
        Spec copy = mart.copying(
                filled(source()),
                Spec.of(EntityKind.SNAPSHOT_TABLE, "id INT32", "code VARCHAR(8)")
                        .on("main", "adqm", "adg"));

        mart.ready(copy);

        assertThat(copy.entity().datasources())
                .allSatisfy(name -> assertThat(FIXTURES.get(name).rows(copy))
                        .containsExactlyInAnyOrder(List.of("1", "c"), List.of("3", "a")));
    }
}
