package dev.datamart.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.cli.console.Deadline;
import dev.datamart.cli.console.Input;
import dev.datamart.cli.console.Progress;
import dev.datamart.cli.console.Terminal;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.engine.greenplum.GreenplumFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.RowMeaning;
import dev.datamart.model.EntityKind;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine.Help.Ansi;

/** A column that a file leaves out gets what a plain INSERT would give it. */
class OmittedColumnsTest {
    static Stream<PostgresFixture> postgres() {
        return Stream.concat(
                Stream.of(PostgresFixture.of("adp")),
                Stream.ofNullable(System.getenv(GreenplumFixture.URL)).map(url -> GreenplumFixture.shared()));
    }

    @ParameterizedTest
    @MethodSource("postgres")
    void postgresFillsAProxyTableInEveryWayItHas(PostgresFixture server) {
        Mart mart = new Mart(server.engine());
        Spec spec = Spec.of(
                        EntityKind.PROXY_TABLE,
                        "id BIGINT",
                        "n INT32 required",
                        "made DATE",
                        "twice BIGINT",
                        "note VARCHAR")
                .adopting();
        server.sql(spec.schema(), """
                CREATE SCHEMA $S;
                CREATE TABLE $S.sales (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n serial,
                  made date DEFAULT make_date(2026, 1, 31), twice bigint GENERATED ALWAYS AS (n * 2) STORED, note text)""");
        mart.ready(spec);

        load(mart, spec, "note\na\n");
        load(mart, spec, "{\"made\": null, \"note\": \"b\"}\n{\"n\": -7, \"note\": \"c\"}\n{}\n");
        // Greenplum's segments draw numbers in blocks.
        assertThat(server.lines(spec.schema(), "SELECT note, id > 0 AND twice = 2 * n, n > 0, made FROM $S.sales"))
                .containsExactlyInAnyOrder("a t t 2026-01-31", "b t t null", "c t f 2026-01-31", "null t t 2026-01-31");

        server.sql(spec.schema(), """
                CREATE FUNCTION $S.fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note = ''filled''; RETURN NEW; END';
                CREATE TRIGGER fill BEFORE INSERT ON $S.sales FOR EACH ROW EXECUTE FUNCTION $S.fill();
                TRUNCATE $S.sales""");
        Spec required =
                spec.columns("id BIGINT", "n INT32 required", "made DATE", "twice BIGINT", "note VARCHAR required");
        mart.ready(required);
        load(mart, required, "n\n1\n");
        load(mart, required, "{}\n");
        assertThat(server.lines(spec.schema(), "SELECT note FROM $S.sales")).containsExactly("filled", "filled");
    }

    @ParameterizedTest
    @MethodSource("postgres")
    void postgresLoadTableHasTheDefaultsOfTheVersions(PostgresFixture server) {
        Mart mart = new Mart(server.engine());
        Spec spec = Spec.logical("id BIGINT", "made DATE required", "note VARCHAR");
        mart.ready(spec);
        assertThatThrownBy(() -> load(mart, spec, "id\n1\n")).hasMessageContaining("column made is missing");
        mart.writes(spec).unfinished().forEach(open -> mart.writes(spec).abort(open.cn(), "refused"));
        server.sql(spec.schema(), """
                ALTER TABLE $S.sales_actual ALTER made SET DEFAULT make_date(2026, 1, 31),
                  ALTER id ADD GENERATED ALWAYS AS IDENTITY""");

        load(mart, spec, "note\na\n");
        load(mart, spec, "{\"id\": 99, \"made\": \"2000-01-01\"}\n");

        assertThat(server.rows(spec))
                .containsExactlyInAnyOrderElementsOf(SchemaCases.rows("1|2026-01-31|a;99|2000-01-01|NULL"));
    }

    @Test
    void clickHouseEvaluatesItsExpressions() {
        ClickHouseFixture cluster = ClickHouseFixture.shared();
        Mart mart = new Mart(cluster.engine());
        String[] columns = {"id BIGINT", "at TIMESTAMP", "day DATE", "note VARCHAR required"};
        Spec proxy = Spec.of(EntityKind.PROXY_TABLE, columns);
        Spec versioned = Spec.logical(columns);
        mart.ready(proxy);
        mart.ready(versioned);
        String note = " MODIFY COLUMN note DEFAULT concat('n', toString(id)), MODIFY COLUMN day DEFAULT ";
        for (String table : List.of("", "_shard")) {
            cluster.everywhere(proxy.schema(), "ALTER TABLE $S.sales" + table + note + "toDate32(at, 'UTC')");
            cluster.everywhere(
                    versioned.schema(), "ALTER TABLE $S.sales_actual" + table + note + "intDiv(at, 86400000000)");
        }

        for (Spec spec : List.of(proxy, versioned)) {
            mart.assertQuiet(spec);
            load(mart, spec, """
                    {"id": 1, "at": "2026-01-31 12:00:00"}
                    {"id": 2, "at": "2026-01-31 12:00:00", "day": null, "note": "own"}
                    {"id": 3}""");
            assertThat(cluster.rows(spec))
                    .containsExactlyInAnyOrderElementsOf(
                            SchemaCases.rows(
                                    "1|2026-01-31 12:00:00.000000|2026-01-31|n1;2|2026-01-31 12:00:00.000000|NULL|own;3|NULL|NULL|n3"));
        }
        cluster.tidy();
    }

    @Test
    void tarantoolDrawsFromItsSequenceAndPlacesTheRowByThatKey() {
        TarantoolFixture server = TarantoolFixture.SHARED;
        Mart mart = new Mart(server.engine());
        Spec numbered = Spec.of(EntityKind.PROXY_TABLE, "id BIGINT", "note VARCHAR");
        Spec plain = numbered.in(Spec.newSchema());
        mart.ready(numbered);
        mart.ready(plain);
        server.lua("box.space[...].index[0]:alter({sequence = true})", TarantoolFixture.space(numbered));

        load(mart, numbered, "note\na\nb\n");
        load(mart, plain, "id,note\n1,a\n2,b\n");

        String tuples = "return box.space[...]:pairs():map(tostring):totable()";
        assertThat(server.lua(tuples, TarantoolFixture.space(numbered)))
                .hasSize(2)
                .isEqualTo(server.lua(tuples, TarantoolFixture.space(plain)));
    }

    static void load(Mart mart, Spec spec, String file) {
        PrintWriter silent = new PrintWriter(Writer.nullWriter());
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(file.getBytes(UTF_8)),
                silent,
                OutputStream.nullOutputStream(),
                silent,
                false,
                false,
                Ansi.OFF);
        try (Input input = Input.open("-", terminal.in());
                Progress progress = new Progress(terminal)) {
            Loader loader = new Loader(
                    new TextSource(input, new FileOptions(), false),
                    new FileOptions(),
                    RowMeaning.of(RowMeaning.Purpose.UPSERT),
                    Screening.Policy.strict(),
                    rows -> {},
                    Deadline.after("5m"),
                    progress);
            if (spec.entity().kind() == EntityKind.PROXY_TABLE) {
                loader.intoProxy(mart.replica(spec, "main"));
                return;
            }
            long cn = mart.open(spec, Operation.Mode.MERGE).operation().cn();
            loader.intoOperation(mart.replica(spec, "main"), cn, () -> {});
            Operation done = mart.writes(spec).commit(cn, null);
            assertThat(done.phase()).as(done.message()).isEqualTo(Operation.Phase.COMMITTED);
        }
    }
}
