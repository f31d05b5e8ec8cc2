package dev.datamart.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.model.Shape;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Single values, as people write them. */
class SpellingsTest {
    private static String read(String type, String text, String flags) throws IOException {
        return Reading.rows(Reading.shape("id INT", "v " + type), "id,v\n1,\"" + text + "\"\n", flags)
                .get(0)
                .get(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            BOOLEAN      | Yes                       |                           | true
            BOOLEAN      | 0                         |                           | false
            BOOLEAN      | ЛОЖЬ                      |                           | false
            BIGINT       | -9223372036854775808      |                           | -9223372036854775808
            BIGINT       | 1,234,567                 |                           | 1234567
            BIGINT       | \u22121\u00A0234          |                           | -1234
            INT32        | 12.0                      |                           | 12
            BIGINT       | 1.0E7                     |                           | 10000000
            BIGINT       | -1.234E7                  |                           | -12340000
            BIGINT       | 1,5E+07                   |                           | 15000000
            INT32        | 1e+05                     |                           | 100000
            BIGINT       | 1.0E14                    |                           | 100000000000000
            BIGINT       | 1.234567890123E+12        |                           | 1234567890123
            TIME         | 10:00:00.123456000000     |                           | 10:00:00.123456
            INT32        | 1.000                     | --decimal-separator comma | 1000
            DECIMAL(9,2) | 1.234,5                   |                           | 1234.50
            DECIMAL(9,2) | 1,234.5                   |                           | 1234.50
            DECIMAL(9,2) | 1'234.50                  |                           | 1234.50
            DECIMAL(9,3) | 0,125                     |                           | 0.125
            DECIMAL(9,3) | 1.234                     |                           | 1.234
            DECIMAL(9,3) | 1,234                     | --decimal-separator ,     | 1.234
            DECIMAL(9,3) | 1,234                     | --decimal-separator point | 1234.000
            DOUBLE       | 1,5E+10                   |                           | 1.5E10
            DATE         | 2026/1/31                 |                           | 2026-01-31
            DATE         | 20260131                  |                           | 2026-01-31
            DATE         | 03.04.2026                |                           | 2026-04-03
            DATE         | 31/01/2026                |                           | 2026-01-31
            DATE         | 1/31/2026                 |                           | 2026-01-31
            DATE         | 03/04/2026                | --date-order dmy          | 2026-04-03
            DATE         | 03/04/2026                | --date-order mdy          | 2026-03-04
            DATE         | 31-JAN-2026               |                           | 2026-01-31
            DATE         | September 3rd, 2026       |                           | 2026-09-03
            DATE         | 2026-01-31 00:00:00       |                           | 2026-01-31
            TIME         | 9:05                      |                           | 09:05:00.000000
            TIME         | 12:05:01,5 AM             |                           | 00:05:01.500000
            TIMESTAMP    | Jan 31, 2026, 1:05 pm     |                           | 2026-01-31 13:05:00.000000
            TIMESTAMP    | 31.01.2026                |                           | 2026-01-31 00:00:00.000000
            TIMESTAMP    | 2026-01-31T22:00:00Z      | --time-zone Europe/Moscow | 2026-02-01 01:00:00.000000
            TIMESTAMPTZ  | 2026-01-31 01:00:00 +0300 |                           | 2026-01-30 22:00:00.000000+00
            TIMESTAMPTZ  | 2026-01-31 01:00          | --time-zone Europe/Moscow | 2026-01-30 22:00:00.000000+00
            UUID         | {0123456789ABCDEF0123456789ABCDEF} |                  | 01234567-89ab-cdef-0123-456789abcdef
            BYTES        | 0x00FF                    |                           | \\x00ff
            VARCHAR      | ` 007 `                   |                           | ` 007 `
            """)
    void aUsualSpellingGivesTheCanonicalText(String type, String text, String flags, String canonical)
            throws IOException {
        assertThat(read(type, text, flags)).isEqualTo(canonical);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            DATE         | 03/04/2026           |                           | give --date-order dmy or mdy
            DATE         | 31/01/2026           | --date-order mdy          | is no date with the month first
            DATE         | 01.30.2026           |                           | is no date with the day first
            DATE         | 31.01.26             |                           | year of two digits
            DATE         | 2026-02-30           |                           | the calendar does not have
            TIMESTAMP    | 31/04/2026 10:00     |                           | the calendar does not have
            DATE         | 1 Jan 0000           |                           | '1 Jan 0000' is not a DATE literal: write a year
            TIMESTAMP    | 2026-01-02 03:04:05.1234567 |                    | the seventh
            TIMESTAMPTZ  | 31.01.2026 3:04:05,1234560001 | --time-zone UTC  | the seventh
            DATE         | 46053                |                           | is not a DATE literal
            DATE         | 2026-01-31 10:00     |                           | which a DATE would lose
            TIME         | 13:00 PM             |                           | is not a TIME literal
            TIME         | 10:00:00.1234567     |                           | at most 6 fractional digits
            TIMESTAMP    | 2026-01-31T22:00:00Z |                           | give --time-zone
            TIMESTAMPTZ  | 2026-01-31 22:00     |                           | give --time-zone
            TIMESTAMPTZ  | 2026-10-25 02:30     | --time-zone Europe/Berlin | change of the clocks
            DOUBLE       | 1,234                |                           | give --decimal-separator
            BIGINT       | 1.000                |                           | give --decimal-separator
            DECIMAL(9,2) | 1.500                |                           | give --decimal-separator
            DOUBLE       | 1.5                  | --decimal-separator comma | not a number with --decimal-separator comma
            DOUBLE       | 1,23,4               |                           | is not a DOUBLE literal
            DOUBLE       | N/A                  |                           | give --null 'N/A'
            BIGINT       | 1.23457E+15          |                           | may have been rounded
            BIGINT       | 1.2345678901234568E17 |                          | may have been rounded
            BIGINT       | 1.25E1               |                           | '1.25E1' is not a BIGINT literal
            INT32        | 1.0E10               |                           | to 2147483647
            BIGINT       | 1.234E7              | --decimal-separator comma | not a number with --decimal-separator comma
            DECIMAL(9,2) | 1.234,567            |                           | '1.234,567' is not a DECIMAL
            BIGINT       | 1.5                  |                           | is not a BIGINT literal
            DECIMAL(9,2) | 0.125                |                           | 2 after it
            BOOLEAN      | 2                    |                           | write true or false
            VARCHAR(2)   | abc                  |                           | at most 2 characters
            """)
    void aDoubtfulOrBadValueIsRefusedWithItsPlace(String type, String text, String flags, String message) {
        assertThatThrownBy(() -> read(type, text, flags))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith("line 2: column v: ")
                .hasMessageContaining(message);
    }

    @Test
    void aFileKeepsToOneDecimalSeparator() throws IOException {
        Shape shape = Reading.shape("id INT", "v DOUBLE");
        assertThat(Reading.rows(shape, "id;v\n1;0,5\n2;1,234\n3;1.234", ""))
                .extracting(row -> row.get(1))
                .containsExactly("0.5", "1.234", "1234.0");
        assertThatThrownBy(() -> Reading.rows(shape, "id;v\n1;1.234", "")).hasMessageContaining("--decimal-separator");
        assertThatThrownBy(() -> Reading.rows(shape, "id\tv\n1\t1.234\n2\t0,5", ""))
                .hasMessageContainingAll("line 3", "'1.234' on line 2 was read with a decimal point");
    }

    @Test
    void aFileKeepsToOneDateOrder() throws IOException {
        Shape shape = Reading.shape("id INT", "d DATE", "t TIMESTAMP");
        for (String file : List.of(
                "id,d\n1,31/01/2026\n2,01/30/2026",
                "id,d\n1,03.04.2026\n2,01-30-2026",
                "id,d,t\n1,31/01/2026,\n2,,01/30/2026 10:00",
                "\n{\"id\":1,\"d\":\"31/01/2026\"}\n{\"id\":2,\"d\":\"01/30/2026\"}")) {
            assertThatThrownBy(() -> Reading.rows(shape, file, ""))
                    .hasMessageStartingWith("line 3")
                    .hasMessageContainingAll("has the month first", "on line 2 was read with the day first");
        }
        assertThat(Reading.rows(shape, "id,d\n1,02/02/2026\n2,01/30/2026\n3,31-JAN-2026\n4,03.03.2026", ""))
                .extracting(row -> row.get(1))
                .containsExactly("2026-02-02", "2026-01-30", "2026-01-31", "2026-03-03");
    }
}
