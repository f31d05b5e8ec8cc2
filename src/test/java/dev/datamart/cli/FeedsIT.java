package dev.datamart.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.api.WriteOperation;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The options of a daily feed, against the real API server and operator. */
class FeedsIT {
    private final Namespace namespace = new Namespace();
    private final String schema = namespace.name();
    private final PostgresFixture adp = PostgresFixture.of("adp");

    @TempDir
    Path directory;

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    private void table(String name, String... datasources) {
        namespace.datasources(datasources);
        namespace.apply("""
                kind: LogicalTable
                metadata: {name: %s}
                spec:
                  schema: $S
                  columns: [{name: id, type: BIGINT}, {name: day, type: DATE}, {name: units, type: INT32}]
                  primaryKey: [id]
                  datasources: [%s]
                """.formatted(name, String.join(", ", datasources)));
        namespace.awaitReason(namespace.table(name), Reason.CONVERGED);
    }

    private Run datamart(String arguments) {
        return Run.of(
                "", (arguments + " --kubeconfig " + Sandbox.shared().kubeconfig() + " -n " + schema).split(" ", -1));
    }

    /** A slash ends a line. */
    private Path file(String text) {
        try {
            return Files.writeString(
                    Files.createTempFile(directory, "rows", null),
                    text.replace('/', '\n').replace("$S", schema) + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<String> rows(String from) {
        return adp.lines(schema, "SELECT id, units FROM $S." + from + " ORDER BY id");
    }

    @ParameterizedTest
    @ValueSource(strings = {"adp", "adqm", "adg"})
    void scopeRejectsRepeatsAndChangesCombineThroughEachIntake(String intake) throws IOException {
        table("sales", "adp", "adqm", "adg");
        String load = "load sales --intake " + intake + " ";
        datamart(load + file("id,day,units/1,2026-01-30,1/2,2026-01-31,2/3,2026-01-31,3/4,2026-01-31,4"))
                .expect(0);
        Path rejects = directory.resolve("rejects.jsonl");
        String reload = " --replace --where day=2026-01-31 --max-errors 1 --rejects " + rejects;

        Path repeated = file("id,day,units/2,2026-01-31,20/3,2026-01-31,many/2,2026-01-31,21");
        assertThat(datamart(load + repeated + reload).expect(1).err())
                .contains(repeated + ":2 and " + repeated + ":4 are two different rows for key (id=2)");
        assertThat(datamart(load + file("id,day,units/2,2026-01-31,2/?,2026-01-31,3") + reload + " --max-deleted 9")
                        .expect(1)
                        .err())
                .contains("the key of a rejected row could not be read");
        assertThat(datamart(load + repeated + reload + " --on-duplicate last")
                        .expect(0)
                        .out())
                .contains("3 rows read, 1 rejected, 1 upserted, 1 deleted");
        assertThat(rows("sales")).containsExactly("1 1", "2 21", "3 3");
        assertThat(Files.readString(rejects))
                .hasLineCount(1)
                .contains(repeated + ":3", "column units", "\"units\":\"many\"");

        datamart(load + file("op,lsn,id,units/u,9,1,10/d,8,1,/i,5,2,5/d,6,2,/i,1,7,7")
                        + " --op-column op --on-duplicate max:lsn --missing keep")
                .expect(0);
        assertThat(adp.lines(schema, "SELECT * FROM $S.sales ORDER BY id"))
                .containsExactly("1 2026-01-30 10", "3 2026-01-31 3", "7 null 7");
        datamart("check sales").expect(0);
    }

    @Test
    void changesOfOneTableLoadIntoAnother() {
        table("sales", "adp");
        table("mirror", "adp");
        datamart("load sales " + file("id,day,units/1,,1/2,,2/3,,3")).expect(0);
        datamart("load sales --replace " + file("id,day,units/1,,10/3,,3/4,,4")).expect(0);
        datamart("load sales --replace " + file("id,day,units/1,,11/2,,20/3,,3"))
                .expect(0);
        for (String format : List.of("csv", "jsonl")) {
            Path changes = file(datamart("changes sales --from 0 --format " + format)
                    .expect(0)
                    .out());
            assertThat(datamart("load mirror " + changes).expect(1).err()).contains("give --op-column _change");
            datamart("load mirror --op-column _change " + changes).expect(0);
            assertThat(rows("mirror")).containsExactly("1 11", "2 20", "3 3");
        }
    }

    @Test
    void dryRunListsEveryFaultAndWritesNothing() {
        table("sales", "adp");
        datamart("load sales " + file("id,day,units/1,,1/2,,2")).expect(0);
        Path bad = file("id,day,units/1,,x/3,,3/3,,4/4,soon,4");
        Run found = datamart("load sales --replace --dry-run " + bad).expect(1);
        assertThat(found.err())
                .contains(bad + ":2: column units", bad + ":5: column day", bad + ":3 and " + bad + ":4", "3 faults");
        assertThat(found.out()).contains("4 rows read, 2 rejected, 1 upserted, 1 deleted (a dry run");
        assertThat(datamart("load sales --dry-run --id once -o json " + file("id,day,units/5,,5"))
                        .expect(0)
                        .json()
                        .at("/upserted")
                        .asInt())
                .isOne();
        assertThat(datamart("load sales --dry-run --replace --max-deleted 0 " + file("id,day,units/5,,5"))
                        .expect(1)
                        .err())
                .contains("--max-deleted");
        assertThat(rows("sales")).containsExactly("1 1", "2 2");
        assertThat(datamart("log sales -o json").json()).hasSize(1);
        assertThat(Namespace.client()
                        .resources(WriteOperation.class)
                        .inNamespace(schema)
                        .list()
                        .getItems())
                .extracting(write -> write.getStatus().phase())
                .containsExactlyInAnyOrder("Committed", "Aborted", "Aborted", "Aborted");
    }

    @Test
    void loadsWithOneIdAtOnceCommitOnce() {
        table("sales", "adp");
        List<JsonNode> reports = Stream.of(1, 2, 3)
                .map(id -> CompletableFuture.supplyAsync(
                        () -> datamart("load sales --id night -o json " + file("id,day,units/" + id + ",,1")),
                        work -> new Thread(work).start()))
                .toList()
                .stream()
                .map(run -> run.join().expect(0).json())
                .toList();
        assertThat(reports)
                .extracting(report -> report.at("/repeated").asBoolean())
                .containsExactlyInAnyOrder(false, true, true);
        assertThat(reports.stream().map(report -> report.at("/cn")).distinct()).hasSize(1);
        assertThat(rows("sales")).hasSize(1);
        assertThat(datamart("log sales").out()).contains(" ID ", " night ");
    }

    @Test
    void cursorLosesNoTieAndFollowsFailuresAndReverts() {
        table("sales", "adp");
        adp.sql(schema, """
                CREATE TABLE $S.source (id bigint, day date, units bigint, at timestamptz);
                INSERT INTO $S.source VALUES (1, NULL, 1, '2026-01-01 10:00+03'), (2, NULL, 2, '2026-01-02 10:00:00.5+03'),
                  (8, NULL, 8, NULL), (9, NULL, 9, now() + interval '1 hour')""");
        String extract = "load sales @" + file("\uFEFFSELECT * FROM $S.source; -- all of them")
                + " --from adp --cursor at -o json";
        assertThat(datamart(extract + " --lookback 5").expect(1).err()).contains("give a duration");
        assertThat(datamart(extract).expect(0).json().at("/rows").asInt()).isEqualTo(4);
        assertThat(datamart("log sales").out()).contains("2026-01-02 07:00:00.500000+00");

        adp.sql(
                schema,
                "INSERT INTO $S.source VALUES (3, NULL, 3, '2026-01-02 10:00:00.5+03'), (4, NULL, 1e12, '2026-01-03+00'), (5, NULL, 5, '2026-01-04+00')");
        datamart(extract).expect(1);
        adp.sql(schema, "UPDATE $S.source SET units = 4 WHERE id = 4");
        JsonNode second = datamart(extract).expect(0).json();
        assertThat(List.of(second.at("/rows").asInt(), second.at("/upserted").asInt()))
                .containsExactly(6, 3);

        datamart("revert sales --yes --cn " + second.at("/cn")).expect(0);
        assertThat(datamart(extract).expect(0).json().at("/upserted").asInt()).isEqualTo(3);
        assertThat(datamart(extract).expect(0).json().at("/rows").asInt()).isEqualTo(3);
        assertThat(datamart(extract + " --lookback 1d")
                        .expect(0)
                        .json()
                        .at("/rows")
                        .asInt())
                .isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "number",
                "toDate('2026-01-01') + number",
                "toDateTime64('2026-01-01 00:00:00', 9, 'Asia/Tokyo') + number"
            })
    void clickHouseIsReadFromACursorOfEachKind(String cursor) throws IOException {
        table("sales", "adp");
        namespace.datasources("adqm");
        Path query = Files.writeString(
                directory.resolve("q.sql"), "SELECT number AS id, " + cursor + " AS at FROM numbers(12)");
        String extract = "load sales=@" + query + " --from adqm --cursor at";
        assertThat(datamart(extract).expect(0).out()).contains("12 rows read");
        assertThat(datamart(extract).expect(0).out()).contains("1 row read");
    }

    @Test
    void queriesOfOneCommitSeeOneSnapshot() {
        table("sales", "adp");
        table("mirror", "adp");
        namespace.datasources("adqm");
        Path query = file(
                "SELECT (extract(epoch FROM now()) * 1e6)::bigint AS id, pg_backend_pid() AS units WHERE current_setting('transaction_isolation') = 'repeatable read'");
        String load = "load sales=@%1$s mirror=@%1$s --from ".formatted(query);
        datamart(load + "adp").expect(0);
        assertThat(rows("sales")).hasSize(1).isEqualTo(rows("mirror"));
        assertThat(datamart(load + "adqm").expect(1).err()).contains("one snapshot");
    }

    @Test
    void historyAnswersForItsYears() {
        table("sales", "adp", "adqm", "adg");
        String load = "load sales --history valid_from,valid_to --time-zone America/Lima ";
        assertThat(datamart(load + file("id,units,valid_from,valid_to/1,1,2019-01-01,/1,2,2020-01-01,"))
                        .expect(1)
                        .err())
                .contains("key (id=1), two periods overlap");
        datamart(
                        load
                                + file(
                                        "id,units,Valid From,Valid To/1,2,2020-01-01,9999-12-31 23:59:59/1,1,2019-01-01,2020-01-01/2,7,2019-01-01,2021-01-01"))
                .expect(0);
        assertThat(rows("sales_as_of('2019-06-01+00')")).containsExactly("1 1", "2 7");
        assertThat(rows("sales")).containsExactly("1 2");
        assertThat(ClickHouseFixture.shared()
                        .sql(0, schema, "SELECT id, units FROM $S.sales_as_of(ts = '2020-06-01 00:00:00') ORDER BY id"))
                .containsExactly(List.of("1", "2"), List.of("2", "7"));
        datamart("check sales").expect(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --where day=2026-01-31               | goes only with --replace
            --replace --where day=soon           | --where: column day
            --replace --where day~1              | write a column, one of
            --replace --op-column op             | only with a merge
            --max-errors 3                       | --rejects together
            --cursor day                         | only with a query
            --on-duplicate first                 | give last, or max
            --on-duplicate max:seen              | no such column
            --history a,b --replace              | only one of
            --rename n=nothing                   | no column nothing
            --rename m=units --ignore-extra-columns | has no column 'm'
            """)
    void optionsThatCannotWorkAreRefused(String options, String message) {
        table("sales", "adp");
        assertThat(datamart("load sales " + file("id,n/1,1") + " " + options)
                        .expect(1)
                        .err())
                .contains(message);
        assertThat(rows("sales")).isEmpty();
    }
}
