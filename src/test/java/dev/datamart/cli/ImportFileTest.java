package dev.datamart.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code datamart import FILE}, which succeeds only once it has read the file as a load into its table would. */
class ImportFileTest {
    private static final String PARQUET = "src/test/resources/dev/datamart/ingest/parquet/";

    private static Run run(String text, String file, String options) {
        return Run.of(
                text,
                ("import " + file + " --name big_sales --schema shop --datasource adp,adqm " + options)
                        .strip()
                        .split(" "));
    }

    private static String columns(Run run) {
        return Run.entities(run.expect(0).out()).get(0).shape().columns().stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1 -2 0 NULL | | BIGINT |
            1 01234 | | VARCHAR |
            1 2 Total | | VARCHAR | 'Total' at line 4 is unlike most
            +4912345 | | VARCHAR |
            12E3 5E7 | | VARCHAR |
            9223372036854775807 -9223372036854775808 | | BIGINT |
            9223372036854775808 | | DECIMAL(38,0) |
            123456789012345678901234567890123456789 | | VARCHAR |
            12.50 3 -0.5 .5 | | DECIMAL(18,2) |
            1.234 | | DECIMAL(18,3) |
            12,5 1.234,56 | | DECIMAL(18,2) |
            0.30000000000000004 1.5 | | DOUBLE |
            1.5e-7 2E+3 1.0E7 | | DOUBLE |
            0.12345678901234567891 | | DECIMAL(38,20) |
            1e-7 9007199254740993 | | DECIMAL(38,7) |
            1e+999999999 | | VARCHAR |
            1,234 | | VARCHAR | give --decimal-separator
            1,234 | --decimal-separator point | BIGINT |
            192.168.100.200 | | VARCHAR | may be a number
            7 N/A | | VARCHAR | give --null 'N/A'
            7 N/A | --null N/A | BIGINT |
            N/A word | | VARCHAR |
            TRUE false t | | BOOLEAN |
            NO F | | VARCHAR |
            2026-01-31 31.01.2026 | | DATE |
            2026-01-31 2026-02-30 | | VARCHAR |
            03/04/2026 | | VARCHAR | give --date-order
            03/04/2026 | --date-order mdy | DATE |
            2026-01-31 2026-01-31T10:00:00.123456 | | TIMESTAMP |
            2026-01-31T10:00:00.1234567 | | VARCHAR |
            2026-01-31T10:00:00+03:00 | | TIMESTAMPTZ |
            9:05 23:59:59 | | TIME |
            123e4567-e89b-12d3-a456-426614174000 | | UUID |
            123e4567e89b12d3a456426614174000 | | VARCHAR |
            NULL | --null NULL | VARCHAR | no value to go by
            """)
    void columnGetsTheTypeThatLosesNothing(String values, String options, String type, String note) {
        String[] cells = values.split(" ");
        String file = IntStream.range(0, cells.length)
                .mapToObj(i -> i + "\t" + cells[i] + "\n")
                .collect(joining("", "id\tv\n", ""));

        Run run = run(file, "-", "--key id " + (options == null ? "" : options));

        assertThat(columns(run)).isEqualTo("id BIGINT, v " + type);
        assertThat(run.err().isEmpty()).as(run.err()).isEqualTo(note == null);
        assertThat(run.err()).contains(note == null ? "" : note);
    }

    @Test
    void lastRowOfALongFileCounts() {
        String file =
                IntStream.range(0, 50_000).mapToObj(i -> i + ",1\n").collect(joining("", "id,zip\n", "-1,01234\n"));
        assertThat(columns(run(file, "-", "--key id"))).isEqualTo("id BIGINT, zip VARCHAR");
    }

    @Test
    void headersBecomeNamesThatALoadFindsOrIsToldOf() {
        String file = """
                Sales of 2026;draft;;;;;

                Store ID;Day;Price (EUR);Café;Цена;sign;2nd's
                1;31.01.2026;1,5;a;2;+;b
                """;

        Run run = run(file, "-", "--key store_id,Day --as snapshottable");

        assertThat(columns(run))
                .isEqualTo(
                        "store_id BIGINT, day DATE, price_eur DECIMAL(18,1), cafe VARCHAR, column_5 BIGINT, sign_ VARCHAR, n2nd_s VARCHAR");
        assertThat(run.err()).contains("--rename 'Café=cafe' --rename 'Цена=column_5' --rename '2nd'\\''s=n2nd_s'");
        assertThat(run.out()).contains("name: big-sales", "Цена").doesNotContain("namespace", "management");
        Entity table = Run.entities(run.out()).get(0);
        assertThat(List.of(table.kind(), table.table(), table.shape().primaryKey(), table.datasources()))
                .containsExactly(
                        EntityKind.SNAPSHOT_TABLE, "big_sales", List.of("store_id", "day"), List.of("adp", "adqm"));
        assertThat(columns(run("Код,Цена\n1,2\n", "-", "--key code --rename Код=code --rename Цена=price")))
                .isEqualTo("code BIGINT, price BIGINT");
    }

    @Test
    void jsonSaysWhatIsTextAndMayBringFieldsLate() {
        String file = """
                {"id": 1, "zip": "12345", "ok": true, "at": "2026-01-31T10:00:00Z", "mixed": 1, "doc": "x", "_cn": 5}
                {"ID": 2, "ok": null, "mixed": "a", "doc": {"a": [1]}, "late": 0.25}
                """;
        assertThat(columns(run(file, "-", "--key id")))
                .isEqualTo(
                        "id BIGINT, zip VARCHAR, ok BOOLEAN, at TIMESTAMPTZ, mixed VARCHAR, doc JSON, late DECIMAL(18,2)");
    }

    @Test
    void parquetKeepsItsOwnTypes() {
        assertThat(columns(run("", PARQUET + "duckdb-types.parquet", "--key id")))
                .isEqualTo(
                        "id INT32, u UUID, t TIME, z TIMESTAMPTZ, small DECIMAL(4,1), medium DECIMAL(15,2), f FLOAT, j JSON, big BIGINT, list INT32[]");
        assertThat(columns(run("", PARQUET + "spark", "--key id")))
                .isEqualTo(
                        "id INT32, name VARCHAR, price DECIMAL(22,2), at TIMESTAMPTZ, units SMALLINT, ok BOOLEAN, raw BYTES, day DATE");

        String lists = PARQUET + "pyarrow-lists.parquet";
        assertThat(run("", lists, "--key id").expect(1).err()).contains("column nested is a map, a struct or a list");
        assertThat(run("", lists, "--key id --ignore-extra-columns").expect(0).err())
                .contains("left out: column 'nested'");
    }

    @Test
    void historyMayRepeatItsKeysAndDoesNotDeclareItsDates() {
        String file = "id,Valid From,city,Valid To\n1,2020-01-01,Oslo,2021-01-01\n1,2021-01-01,Rome,\n";

        assertThat(columns(run(file, "-", "--key id --history valid_from,valid_to --time-zone UTC")))
                .isEqualTo("id BIGINT, city VARCHAR");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            id,v/1,a/2,b/1,c | --key id | <stdin>:4: the row has the same key (id=1) as <stdin>:2
            id,since/1,2020-01-01 | --key id --history since,until | --history: <stdin> has no column until
            id,since,until/1,2020-01-01, | --key id --history since,until | give --time-zone
            id,since/1,2020-01-01 | --key id --history since | --history takes two columns
            id,since/1,2020-01-01 | --key id --history since,since | --history takes two columns
            id,since/1,2020-01-01 | --key id --history since, | --history takes two columns
            id,v/1,a/,b | --key id | <stdin>:3: column id: it is required
            id,v/1,a,b | --key id | <stdin>:2: the row has 3 values
            id,v/1,a/2,NULL | --key id | give --null 'NULL' if it is NULL
            id,v,V/1,a,b | --key id | column v is given twice
            id,v/1,a | --key no | found no header that names
            id,v/1,a | --key id,no | has no column no; it has id, v
            {"id": {"a": 1}} | --key id | cannot be in a key
            id/1 | --key id --rename x=y | --rename: <stdin> has no x
            id/1 | --key id --as MaterializedView | --as takes LogicalTable
            id/1 | --key id --as ProxyTable | spec.datasources
            id/1 | --key id --from adp | either a FILE or --from
            id/1 | --as LogicalTable | as --key the columns
            """)
    void fileThatWouldNotLoadGetsNoTable(String lines, String options, String problem) {
        Run run = run(lines.replace('/', '\n') + "\n", "-", options).expect(1);
        assertThat(run.err()).contains(problem);
        assertThat(run.out()).isEmpty();
    }
}
