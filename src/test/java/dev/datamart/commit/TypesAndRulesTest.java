package dev.datamart.commit;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.engine.greenplum.GreenplumFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.Design;
import dev.datamart.model.Partitioning;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.plan.Plan;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.state.Operation;
import dev.datamart.state.Terms;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Arrays, native types and rules on one table in every DBMS. Greenplum joins where there is one. */
class TypesAndRulesTest {
    private static final String ONE = "123e4567-e89b-12d3-a456-426614174000";
    private static final String TWO = "ffffffff-ffff-ffff-bfff-ffffffffffff";

    private final Map<String, RowsFixture> fixtures = new LinkedHashMap<>();
    private final Mart mart;

    TypesAndRulesTest() {
        fixtures.put("adp", PostgresFixture.of("adp"));
        fixtures.put("adqm", ClickHouseFixture.shared());
        fixtures.put("adg", TarantoolFixture.SHARED);
        if (System.getenv(GreenplumFixture.URL) != null) {
            fixtures.put("adb", GreenplumFixture.shared());
        }
        mart = new Mart(
                "test",
                fixtures.keySet().stream()
                        .collect(toMap(name -> name, name -> fixtures.get(name).engine())));
    }

    static Stream<String> datasources() {
        return Stream.concat(
                Stream.of("adp", "adqm", "adg"),
                Stream.ofNullable(System.getenv(GreenplumFixture.URL)).map(url -> "adb"));
    }

    @AfterEach
    void tidy() {
        fixtures.values().forEach(RowsFixture::tidy);
    }

    @Test
    void arraysOfEveryTypeAreTheSameThroughEveryIntake() {
        Map<String, String> samples = new LinkedHashMap<>();
        samples.put("BOOLEAN", "[true,null,false]");
        samples.put("SMALLINT", "[-32768,32767]");
        samples.put("BIGINT", "[-9223372036854775808,9223372036854775807]");
        samples.put("FLOAT", "[0.1,-3.4028235E38,1.0]");
        samples.put("DOUBLE", "[0.1,-2.2250738585072014E-308]");
        samples.put("DECIMAL(38,10)", "[\"9999999999999999999999999999.9999999999\",\"-1.5000000000\"]");
        samples.put("VARCHAR(9)", "[\"\",\"NULL\",null,\" {a,'b'} \",\"\\\"\\\\\\n\",\"🙂\"]");
        samples.put("UUID", "[\"" + ONE + "\"]");
        samples.put("DATE", "[\"1900-01-01\",null]");
        samples.put("TIME", "[\"23:59:59.999999\"]");
        samples.put("TIMESTAMP", "[\"2200-12-31 23:59:59.000001\"]");
        samples.put("TIMESTAMPTZ", "[\"1969-12-31 23:59:59.000001+00\"]");
        samples.put("BYTES", "[\"\\\\x\",\"\\\\x415c22\"]");
        Spec first = Spec.logical("id BIGINT").on("adp");
        for (String type : samples.keySet()) {
            first = first.plus("c" + first.shape().columns().size() + " " + type + "[]");
        }
        List<TextRow> rows = List.of(
                row("1", samples.values()),
                row("2", Collections.nCopies(samples.size(), "[]")),
                row("3", Collections.nCopies(samples.size(), null)));
        Spec spec = filledEverywhere(first, rows);

        assertNoChangeThroughAnyIntake(spec, rows);

        assertThat(fixtures.get("adp").rows(spec))
                .containsExactlyInAnyOrderElementsOf(
                        rows.stream().map(TextRow::values).toList());
        assertThat(ClickHouseFixture.shared().everywhere(spec.schema(), """
                SELECT toString((c1, c2, c3[2], c4, c6, c7[4], c9, c11, c12, c13)), toTypeName(c9) FROM $S.sales WHERE id = 1"""))
                .containsExactly(
                        "([1,NULL,0],[-32768,32767],9223372036854775807,[0.1,-3.4028235e38,1],"
                                + "[9999999999999999999999999999.9999999999,-1.5],' {a,\\'b\\'} ',['1900-01-01',NULL],"
                                + "['2200-12-31 23:59:59.000001'],['1969-12-31 23:59:59.000001'],['','A\\\\\"']) Array(Nullable(Date32))");
        assertThat(TarantoolFixture.SHARED.lua(
                        "local row = box.space[...].index[0]:min() return {row.c2[1], row.c7[6], row.c9[1]}",
                        TarantoolFixture.space(spec)))
                .containsExactly("-32768", "🙂", "-25567");
        for (String intake : fixtures.keySet()) {
            String id = "1" + intake.hashCode();
            commit(spec, intake, Operation.Mode.MERGE, List.of(row(id, samples.values())));
        }
        assertRevertedThroughAnyIntake(spec, rows);
        assertEqualEverywhere(spec, 3 + fixtures.size());
    }

    @Test
    void nativeTypesHoldEachValueAsItIsOrRefuseTheBatch() {
        Spec first = Spec.logical(
                        "id UUID {postgresql:uuid} {clickhouse:UUID} {tarantool:uuid}",
                        "mood VARCHAR {postgresql:mood} {clickhouse:Enum8('ok' = 1, 'sad' = 2)}",
                        "country VARCHAR(2) required {postgresql:char(2)} {clickhouse:LowCardinality(String)}",
                        "host VARCHAR {postgresql:inet} {clickhouse:IPv4}",
                        "at TIMESTAMP {postgresql:timestamp(3)}",
                        "year INT32 {postgresql:year} {clickhouse:UInt16} {tarantool:unsigned}",
                        "cost DECIMAL(9,2) {postgresql:numeric}",
                        "doc JSON {postgresql:json}",
                        "spot VARCHAR {postgresql:point}",
                        "words VARCHAR {postgresql:tsvector} {clickhouse:LowCardinality(String)}",
                        "moods VARCHAR[] {postgresql:mood[]}")
                .indexes("by_host! host")
                .on("adp");
        fixtures.values().stream()
                .filter(PostgresFixture.class::isInstance)
                .forEach(
                        server -> ((PostgresFixture) server)
                                .sql(
                                        first.schema(),
                                        "CREATE SCHEMA $S; CREATE TYPE $S.mood AS ENUM ('ok', 'sad'); CREATE DOMAIN $S.year AS integer CHECK (VALUE <> 13)"));
        List<String> values = List.of(
                "ok",
                "a",
                "10.0.0.1",
                "2026-01-31 10:00:00.123000",
                "2026",
                "1.50",
                "{\"a\": 1}",
                "(1,2)",
                "'cat' 'fat'",
                "[\"sad\",null]");
        List<String> nulls = new ArrayList<>(Collections.nCopies(values.size(), null));
        nulls.set(1, "zz");
        List<TextRow> rows = List.of(row(ONE, values), row(ONE, values), row(TWO, nulls));
        Spec spec = filledEverywhere(first, rows);

        assertNoChangeThroughAnyIntake(spec, rows);

        assertThat(PostgresFixture.of("adp")
                        .lines(
                                spec.schema(),
                                "SELECT pg_typeof(id), host, cost, moods FROM $S.sales WHERE mood = 'ok'"))
                .containsExactly("uuid 10.0.0.1 1.5 {sad,NULL}");
        assertThat(ClickHouseFixture.shared()
                        .everywhere(
                                spec.schema(),
                                "SELECT toTypeName(id), toTypeName(words), host FROM $S.sales WHERE mood = 'ok'"))
                .containsExactly("UUID LowCardinality(Nullable(String)) 10.0.0.1");
        Map<String, String> refusals = Map.of(
                "at=2026-01-31 10:00:00.123400", "would change the value",
                "mood=glad", "key (id=" + ONE + "), column mood: its type",
                "year=70000", "UInt16 cannot hold the value",
                "year=13", "key (id=" + ONE + "), column year: its type",
                "host=::1", "IPv4 cannot hold the value",
                "words=fat cat", "tsvector would change the value");
        refusals.forEach((change, words) -> {
            List<String> bad = new ArrayList<>(values);
            bad.set(spec.shape().columnNames().indexOf(change.split("=")[0]) - 1, change.split("=")[1]);
            assertRefused(write(spec, "adg", Operation.Mode.MERGE, List.of(row(ONE, bad))), words);
        });
        for (String intake : fixtures.keySet()) {
            nulls.set(1, intake.substring(1, 3));
            List<String> unused = Collections.nCopies(values.size(), null);
            long cn = load(
                            spec,
                            intake,
                            Operation.Mode.CHANGES,
                            List.of(
                                    row(ONE, nulls),
                                    new TextRow(row(TWO, unused).values(), true)))
                    .cn();
            Operation patch = mart.commit(spec, cn, Terms.of(null, List.of("id", "country")));
            assertThat(patch.counts().upserted()).as(patch.message()).isOne();
        }
        assertEqualEverywhere(spec, 1);
        String cooled = fixtures.containsKey("adb") ? "adb" : "adp";
        mart.ready(spec.cooling(cooled, "adp").approval(Policy.Approval.NEVER));
        mart.retain(spec.cooling(cooled, "adp"), Instant.now().plus(Duration.ofDays(100)), soFar -> true);
        assertThat(PostgresFixture.of("adp").lines(spec.schema(), "SELECT id FROM $S.sales_history_" + cooled))
                .hasSize(fixtures.size() + 1)
                .contains(TWO);

        assertRevertedThroughAnyIntake(spec, rows);
        assertEqualEverywhere(spec, 1);
    }

    @Test
    void nativeKeysAndRulesOutlastANewDesignAndAnErasure() {
        Spec plain = Spec.logical(
                        "id UUID {postgresql:uuid} {clickhouse:UUID} {tarantool:uuid}",
                        "day DATE required min:2026-01-01",
                        "code VARCHAR required {postgresql:char(2)} {clickhouse:LowCardinality(String)}",
                        "sizes SMALLINT[]")
                .indexes("by_code! code")
                .approval(Policy.Approval.NEVER)
                .on("adp");
        Spec spec = filledEverywhere(
                        plain,
                        List.of(
                                row(ONE, List.of("2026-01-31", "a", "[1]")),
                                row(TWO, List.of("2026-02-01", "b", "[]"))))
                .designed(new Design(
                        new Partitioning("day", Partitioning.Period.MONTH),
                        List.of("code", "day"),
                        Map.of(),
                        new Design.Storage(true, "zlib", 1)));
        mart.ready(spec);
        mart.assertQuiet(spec);

        assertRefused(
                write(spec, "adqm", Operation.Mode.MERGE, List.of(row(ONE, List.of("2026-03-01", "b", "[]")))),
                "by_code is unique");
        commit(
                spec,
                "adqm",
                Operation.Mode.REPLACE,
                List.of(row(ONE, List.of("2026-03-01", "b", "[2]")), row(TWO, List.of("2026-02-01", "a", "[]"))));
        assertThat(
                        ClickHouseFixture.shared()
                                .everywhere(
                                        spec.schema(),
                                        "SELECT _change, toString(sizes) FROM $S.sales_changes(from_cn = 0, to_cn = 9223372036854775807) WHERE day > '2026-02-28'"))
                .containsExactly("update_postimage [2]");
        commit(spec, "adg", Operation.Mode.ERASE, List.of(new TextRow(Arrays.asList(TWO, null, null, null), true)));

        assertEqualEverywhere(spec, 1);
        assertThat(fixtures.values()).allSatisfy(fixture -> {
            assertThat(fixture.rows(spec)).containsExactly(List.of(ONE, "2026-03-01", "b", "[2]"));
            assertThat(fixture.versions(spec)).hasSize(2);
        });
    }

    @ParameterizedTest
    @MethodSource("datasources")
    void paddingOfACharIsNoPartOfItsValueThroughAnyIntake(String intake) {
        List<TextRow> bare = List.of(row("a", List.of("AIR", "[\"x\"]")));
        Spec spec = filledEverywhere(
                Spec.logical(
                                "id VARCHAR(3) {postgresql:char(3)}",
                                "mode VARCHAR(6) {postgresql:character(6)} in:AIR/MAIL",
                                "tags VARCHAR(2)[] {postgresql:char(2)[]}")
                        .on("adp"),
                bare);
        Writes.Opened opened =
                mart.writes(spec).open(new Writes.Request(Spec.newSchema(), "test", Operation.Mode.MERGE, intake));
        String tags = fixtures.get(intake) instanceof PostgresFixture ? "'{\"x \"}'" : "'[\"x \"]'";
        for (String values : List.of("'a  ', 'AIR   ', ", "' b ', 'MAIL  ', ")) {
            fixtures.get(intake).loadByPosition(opened.loadTable(), values + tags);
        }

        Operation done = mart.writes(spec).commit(opened.operation().cn(), null);

        assertThat(done.counts()).as(done.message()).isEqualTo(new Operation.Counts(2, 1, 0));
        assertEqualEverywhere(spec, 2);
        assertThat(fixtures.get("adqm").rows(spec)).contains(List.of(" b", "MAIL", "[\"x\"]"));
    }

    @ParameterizedTest
    @MethodSource("datasources")
    void rulesRefuseABatchInTheSameWordsAndSpareClosedVersions(String datasource) {
        Spec loose = Spec.logical("id BIGINT", "cost DECIMAL(5,2)", "day DATE", "state VARCHAR", "mail VARCHAR")
                .on(datasource);
        mart.ready(loose);
        commit(loose, datasource, Operation.Mode.MERGE, Batches.upserts("1|-1.00|1999-01-01|old|b;2|NULL|NULL|NULL|b"));
        commit(loose, datasource, Operation.Mode.MERGE, Batches.upserts("1|0.00|2026-12-31|new|a"));
        Spec spec = loose.columns(
                        "id BIGINT",
                        "cost DECIMAL(5,2) min:0",
                        "day DATE min:2026-01-01 max:2026-12-31",
                        "state VARCHAR in:new/paid",
                        "mail VARCHAR")
                .indexes("by_mail! mail");

        assertThat(mart.preview(spec).plan().steps())
                .extracting(entry -> entry.step().text())
                .contains("-- from now on, cost takes at least 0.00", "-- from now on, index by_mail is unique");
        Mart.expect(
                Reason.CONVERGED, mart.approve(spec, mart.preview(spec).plan().id()));

        String repeated = "index by_mail is unique, but another row has the same mail";
        Map.of(
                        "3|-0.01|NULL|NULL|NULL", "column cost: the value is not allowed: write at least 0.00",
                        "3|NULL|2027-01-01|NULL|NULL",
                                "column day: the value is not allowed: write at least 2026-01-01 and at most 2026-12-31",
                        "3|NULL|NULL|New|NULL", "column state: the value is not allowed: write one of 'new', 'paid'",
                        "3|NULL|NULL|NULL|a", repeated,
                        "3|NULL|NULL|NULL|c;4|NULL|NULL|NULL|c", repeated)
                .forEach((batch, words) -> assertRefused(
                        write(spec, datasource, Operation.Mode.MERGE, Batches.upserts(batch)),
                        "in the row with key (id=3), " + words));
        assertThat(fixtures.get(datasource).versions(spec)).hasSize(3);
        String swapped = "1|NULL|NULL|paid|b;2|NULL|NULL|NULL|a;3|NULL|NULL|NULL|NULL;4|NULL|NULL|NULL|NULL";
        commit(spec, datasource, Operation.Mode.MERGE, Batches.upserts(swapped));
        commit(spec, datasource, Operation.Mode.REPLACE, Batches.upserts("5|NULL|NULL|NULL|a"));
        assertThat(fixtures.get(datasource).rows(spec)).isEqualTo(SchemaCases.rows("5|NULL|NULL|NULL|a"));
    }

    @Test
    void functionsAreEvaluatedOnceWhicheverDatasourceTakesTheRows() {
        Spec spec = Spec.logical(
                        "id BIGINT",
                        "name VARCHAR",
                        "ref UUID required function",
                        "other UUID function",
                        "at TIMESTAMPTZ function",
                        "local TIMESTAMP {postgresql:timestamp(0)} function",
                        "day DATE function",
                        "clock TIME function")
                .on(fixtures.keySet().toArray(String[]::new));
        mart.ready(spec);
        Instant start = Instant.now().minusSeconds(1);
        long id = 0;
        for (String intake : fixtures.keySet()) {
            Writes.Opened opened =
                    mart.writes(spec).open(new Writes.Request(Spec.newSchema(), "test", Operation.Mode.MERGE, intake));
            fixtures.get(intake).loadByHand(opened.loadTable(), id++, "a", 0);
            fixtures.get(intake).loadByHand(opened.loadTable(), id++, "b", 0);
            Operation done = mart.writes(spec).commit(opened.operation().cn(), null);
            assertThat(done.phase()).as(done.message()).isEqualTo(Operation.Phase.COMMITTED);
        }

        assertEqualEverywhere(spec, id);
        List<List<String>> rows = fixtures.get("adp").rows(spec);
        assertThat(rows.stream().flatMap(row -> row.subList(2, 4).stream()))
                .doesNotHaveDuplicates()
                .allMatch(uuid -> UUID.fromString(uuid).version() == 4);
        assertThat(rows).allSatisfy(row -> {
            assertThat(List.of(row.get(4).replace("+00", ""), row.get(5), row.get(6) + " " + row.get(7)))
                    .map(text -> Instant.parse(text.replace(' ', 'T') + "Z"))
                    .allSatisfy(time ->
                            assertThat(time).isBetween(start, Instant.now().plusSeconds(1)));
        });
    }

    @Test
    void nullsAreCountedAndOnceApprovedFilledEverywhereAcrossCrashes() {
        String cold = fixtures.containsKey("adb") ? "adb" : "adp";
        Spec loose = Spec.logical("id BIGINT", "note VARCHAR")
                .on("adp", "adqm", "adg")
                .cooling("adp", cold);
        mart.ready(loose);
        commit(loose, "adp", Operation.Mode.MERGE, Batches.upserts("1|NULL;2|NULL;3|NULL"));
        commit(loose, "adp", Operation.Mode.MERGE, Batches.upserts("1|a;2|b"));
        mart.retain(loose, Instant.now().plus(Duration.ofDays(100)), soFar -> true);
        Spec spec = loose.columns("id BIGINT", "note VARCHAR required =none");

        Plan plan = Mart.expect(Reason.AWAITING_APPROVAL, mart.converge(spec)).plan();
        assertThat(plan.steps())
                .extracting(entry -> entry.datasource() + " " + entry.step().text())
                .contains(
                        "adp -- rows of sales_actual whose NULL in note becomes the default: 1",
                        cold + " -- rows of sales_history_adp whose NULL in note becomes the default: 2",
                        "adg -- rows of sales_history whose NULL in note becomes the default: 2");
        int writes = 6;
        while (mart.crashesAfter(writes, () -> mart.approve(spec, plan.id()))) {
            writes += 3;
        }

        mart.assertQuiet(spec);
        assertThat(writes).isGreaterThan(9);
        for (String name : List.of("adqm", "adg")) {
            assertThat(fixtures.get(name).versions(spec))
                    .extracting(version -> version.values().get(1))
                    .containsExactlyInAnyOrder("a", "b", "none", "none", "none");
        }
        assertThat(fixtures.get("adp").rows(spec))
                .containsExactlyInAnyOrderElementsOf(SchemaCases.rows("1|a;2|b;3|none"));
        assertThat(((PostgresFixture) fixtures.get(cold)).lines(spec.schema(), "SELECT note FROM $S.sales_history_adp"))
                .containsExactly("none", "none");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            adp  | a VARCHAR {postgresql:nothing}    | nativeType.postgresql: the server has no type nothing
            adp  | a VARCHAR {postgresql:uuid(3)}    | the server has no type uuid(3)
            adp  | a DATE {postgresql:inet}          | the values of inet cannot travel as DATE; make the type VARCHAR
            adp  | k VARCHAR {postgresql:interval}   | interval does not compare values
            adqm | a VARCHAR {clickhouse:Nothings}   | nativeType.clickhouse: the server has no type Nothings
            adqm | a DATE {clickhouse:Date}          | only a ProxyTable takes one
            adp  | a VARCHAR {postgresql:char(2)} =abc | would refuse or change the default
            adqm | a INT32 {clickhouse:UInt8} =300   | would refuse or change the default
            adg  | a INT32 {tarantool:unsigned} =-1  | would refuse or change the default
            adg  | a UUID {tarantool:unsigned}       | cannot travel as UUID
            """)
    void wrongNativeTypeIsRefusedBeforeAnythingIsMade(String datasource, String column, String words) {
        Spec spec = Spec.logical("id BIGINT", column).on(datasource);

        Outcome outcome = mart.converge(column.startsWith("k") ? spec.key("k") : spec);

        assertThat(Mart.expect(Reason.INVALID_SPEC, outcome).message()).contains(words);
        assertThat(fixtures.get(datasource).tables(spec.schema())).isEmpty();
    }

    private static TextRow row(String key, Collection<String> others) {
        return new TextRow(Stream.concat(Stream.of(key), others.stream()).toList(), false);
    }

    /** Loads the rows into the one datasource, and has the others filled from it. */
    private Spec filledEverywhere(Spec first, List<TextRow> rows) {
        mart.ready(first);
        commit(first, "adp", Operation.Mode.MERGE, rows);
        Spec spec = first.on(fixtures.keySet().toArray(String[]::new));
        mart.ready(spec);
        mart.assertQuiet(spec);
        return spec;
    }

    /** Takes current rows, which each intake must get back from its own history as they were. */
    private void assertRevertedThroughAnyIntake(Spec spec, List<TextRow> rows) {
        List<List<String>> before = fixtures.get("adp").rows(spec);
        for (String intake : fixtures.keySet()) {
            long emptied = commit(
                            spec,
                            intake,
                            Operation.Mode.MERGE,
                            rows.stream()
                                    .map(row -> new TextRow(row.values(), true))
                                    .toList())
                    .cn();
            long undoing = load(spec, intake, Operation.Mode.MERGE, List.of()).cn();
            new Revert(mart.history(spec), emptied).load(intake, undoing);
            assertThat(mart.writes(spec).commit(undoing, null).phase())
                    .as(intake)
                    .isEqualTo(Operation.Phase.COMMITTED);
            assertThat(fixtures.get("adp").rows(spec)).as(intake).containsExactlyInAnyOrderElementsOf(before);
        }
    }

    private void assertNoChangeThroughAnyIntake(Spec spec, List<TextRow> rows) {
        for (String intake : fixtures.keySet()) {
            assertThat(commit(spec, intake, Operation.Mode.REPLACE, rows).counts())
                    .as(intake)
                    .isEqualTo(new Operation.Counts(rows.size(), 0, 0));
        }
    }

    private void assertEqualEverywhere(Spec spec, long currentRows) {
        ReplicaComparison comparison = ReplicaComparison.of(mart.context(spec, Requests.NONE));
        assertThat(comparison.differences()).isEmpty();
        assertThat(comparison.sides())
                .hasSameSizeAs(fixtures.keySet())
                .allMatch(side -> side.current().rows() == currentRows);
    }

    private static void assertRefused(Operation operation, String words) {
        assertThat(operation.phase()).as(words).isEqualTo(Operation.Phase.FAILED);
        assertThat(operation.message()).contains(words);
    }

    private Operation load(Spec spec, String intake, Operation.Mode mode, List<TextRow> batch) {
        Writes.Request request = new Writes.Request(Spec.newSchema(), "test", mode, intake);
        return mart.load(spec, mart.writes(spec).open(request).operation(), batch);
    }

    private Operation write(Spec spec, String intake, Operation.Mode mode, List<TextRow> batch) {
        return mart.writes(spec).commit(load(spec, intake, mode, batch).cn(), null);
    }

    private Operation commit(Spec spec, String intake, Operation.Mode mode, List<TextRow> batch) {
        Operation done = write(spec, intake, mode, batch);
        assertThat(done.phase()).as(intake + ": " + done.message()).isEqualTo(Operation.Phase.COMMITTED);
        return done;
    }
}
