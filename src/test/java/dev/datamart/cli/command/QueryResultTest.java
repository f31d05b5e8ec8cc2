package dev.datamart.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.ingest.FileOptions;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** Each type that a query can give is read exactly, or refused by name. */
class QueryResultTest {
    private static final Mart POSTGRES = new Mart(PostgresFixture.of("adp").engine());
    private static final Mart CLICKHOUSE = new Mart(ClickHouseFixture.shared().engine());

    private static List<List<String>> read(Mart mart, String value, String type, String... flags) throws IOException {
        FileOptions options = CommandLine.populateCommand(new FileOptions(), flags);
        try (QuerySnapshot snapshot = new QuerySnapshot(mart.get("main"))) {
            return Sources.rows(
                    new QueryResult(snapshot, "the query", "SELECT 1 AS id, " + value + " AS v", null, options),
                    Spec.logical("id BIGINT", "v " + type),
                    options);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true | BOOLEAN | true
            1.50::numeric | DECIMAL(3,1) | 1.5
            1.55::numeric | DECIMAL(3,1) | !1 after it
            'NaN'::numeric | DECIMAL(3,1) | !'NaN'
            1073741824::real | DECIMAL(12,0) | 1073741824
            1073741824::real | BIGINT | !may have been rounded
            1e15::float8 | BIGINT | 1000000000000000
            0.1::real | DOUBLE | 0.10000000149011612
            19.99::float8 | DECIMAL(4,2) | 19.99
            '-infinity'::float8 | DOUBLE | !'-Infinity'
            ARRAY[0.1::real, NULL] | DOUBLE[] | [0.10000000149011612,null]
            1234.5::money | DECIMAL(9,2) | !is not a DECIMAL
            'infinity'::date | DATE | !'infinity'
            '0044-03-15 BC'::date | DATE | !BC
            '24:00'::time | TIME | !24:00
            '10:00+03'::timetz | TIME | !10:00:00+03
            '1 day'::interval | TIME | !'1 day'
            ARRAY['1850-01-01 12:00+05:53:28'::timestamptz] | TIMESTAMPTZ[] | ["1850-01-01 06:06:32.000000+00"]
            ARRAY['NULL', NULL, '', ' a,"\\'] | VARCHAR[] | ["NULL",null,""," a,\\"\\\\"]
            ARRAY['\\x00ff'::bytea] | BYTES[] | ["\\\\x00ff"]
            '[0:1]={7,8}'::int[] | INT32[] | [7,8]
            ARRAY[1::information_schema.cardinal_number] | INT32[] | [1]
            ARRAY[[1], [2]] | INT32[] | !one dimension
            ARRAY[[1], [2]] | VARCHAR | {{1},{2}}
            '{}'::int[] | JSON | !the type integer[]
            ARRAY['(1,1),(0,0)'::box] | VARCHAR[] | !the type box[]
            '[1,5]'::numrange | INT32[] | !the type numrange
            '[1, 2]'::jsonb | INT32[] | [1,2]
            '{a,b}'::text | VARCHAR[] | ["a","b"]
            'null'::jsonb | JSON | null
            '10.0.0.1/8'::inet | VARCHAR | 10.0.0.1/8
            NULL::box[] | VARCHAR[] |
            """)
    void postgres(String value, String type, String expected) throws Exception {
        Sources.assertValue(() -> read(POSTGRES, value, type), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true | BOOLEAN | true
            toUInt256('18446744073709551616') | DECIMAL(20,0) | 18446744073709551616
            toDecimal256('1.50', 40) | DECIMAL(3,1) | 1.5
            toFloat32(1073741824) | DECIMAL(12,0) | 1073741824
            toFloat32(1073741824) | BIGINT | !may have been rounded
            [toFloat32(0.1), NULL] | DOUBLE[] | [0.10000000149011612,null]
            toBFloat16(1000000) | DOUBLE | 999424.0
            nan | DOUBLE | !--null 'nan'
            toFixedString('a', 3) | BYTES | \\x610000
            toFixedString('a', 3) | VARCHAR | a
            CAST(NULL, 'Nullable(FixedString(2))') | BYTES |
            [unhex('00ff'), '', NULL, 'hi'] | BYTES[] | ["\\\\x00ff","\\\\x",null,"\\\\x6869"]
            [toFixedString('a', 2)] | BYTES[] | ["\\\\x6100"]
            [toLowCardinality('a\\\\b''\\x01'), 'NULL'] | VARCHAR[] | ["a\\\\b'\\u0001","NULL"]
            [unhex('ff')] | VARCHAR[] | !not UTF-8
            [] | DATE[] | []
            '[1, 2]' | INT32[] | [1,2]
            [toDate32('1900-01-01')] | DATE[] | ["1900-01-01"]
            [toDateTime('2026-01-01 09:00:00', 'Asia/Tokyo'), NULL] | TIMESTAMPTZ[] | ["2026-01-01 00:00:00.000000+00",null]
            anySimpleState(toDateTime64('2026-01-01 09:00:00.5', 3, 'Asia/Tokyo')) | TIMESTAMPTZ | 2026-01-01 00:00:00.500000+00
            toDateTime64('2026-01-01 00:00:00.000000001', 9, 'UTC') | TIMESTAMPTZ | !at most 6 fractional digits
            toDateTime('2026-01-01 09:00:00', 'Asia/Tokyo')::Dynamic | TIMESTAMP | !the type Dynamic
            NULL::Dynamic | TIMESTAMP |
            CAST('a', 'Enum8(''a'' = 1)') | VARCHAR | a
            toIPv6('::1') | VARCHAR | ::1
            toUUID('ffffffff-0000-0000-0000-00000000000a') | UUID | ffffffff-0000-0000-0000-00000000000a
            '{"a":9007199254740993}'::JSON | JSON | {"a":9007199254740993}
            [[1], [2]] | JSON | [[1],[2]]
            [[1], [2]] | INT32[] | !the type Array(UInt8)
            map('a', 1) | JSON | !toJSONString
            map(1, 2) | VARCHAR[] | !the type Map
            (1, 'a') | VARCHAR | (1,'a')
            INTERVAL 5 DAY | BIGINT | !the type IntervalDay
            sumState(1) | VARCHAR | !the type AggregateFunction
            """)
    void clickHouse(String value, String type, String expected) throws Exception {
        Sources.assertValue(() -> read(CLICKHOUSE, value, type), expected);
    }

    @Test
    void ignoredColumnMayHaveAnyTypeButADeletedRowIsNotLoaded() throws IOException {
        String flag = "--ignore-extra-columns";
        assertThat(read(CLICKHOUSE, "sumState(1) AS other, 0 AS sys_op, 2", "INT32", flag))
                .containsExactly(List.of("1", "2"));
        assertThatThrownBy(() -> read(POSTGRES, "1 AS sys_op, 2", "INT32", flag))
                .hasMessageContaining("sys_op is '1'");
        assertThatThrownBy(() -> read(CLICKHOUSE, "'delete' AS _change, 2", "INT32"))
                .hasMessageContaining("_change is 'delete'");
    }
}
