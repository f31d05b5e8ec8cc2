package dev.datamart.model.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogicalTypeTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bool              | BOOLEAN
            Int32             | INT32
            int               | BIGINT
            INTEGER           | BIGINT
            int64             | BIGINT
            float             | FLOAT
            double            | DOUBLE
            text              | VARCHAR
            LINK              | VARCHAR
            varchar ( 10 )    | VARCHAR(10)
            char(3)           | VARCHAR(3)
            VARCHAR(10485760) | VARCHAR(10485760)
            uuid              | UUID
            date              | DATE
            time(0)           | TIME
            timestamp(6)      | TIMESTAMP
            timestamptz       | TIMESTAMPTZ
            Decimal(10, 2)    | DECIMAL(10,2)
            numeric(38,38)    | DECIMAL(38,38)
            NUMERIC(5)        | DECIMAL(5,0)
            json              | JSON
            bytes             | BYTES
            int2              | SMALLINT
            int4              | INT32
            int8              | BIGINT
            real              | FLOAT
            double precision  | DOUBLE
            character varying | VARCHAR
            Character Varying(7) | VARCHAR(7)
            character(2)      | VARCHAR(2)
            bytea             | BYTES
            jsonb             | JSON
            timestamp(3) with time zone | TIMESTAMPTZ
            TIMESTAMP WITHOUT TIME ZONE | TIMESTAMP
            time without time zone      | TIME
            text[]            | VARCHAR[]
            numeric(4,1) array | DECIMAL(4,1)[]
            ARRAY<INT>        | BIGINT[]
            Array(String)     | VARCHAR[]
            """)
    void everySpellingFoldsIntoOneThatReadsBack(String spelling, String folded) {
        assertThat(LogicalType.parse(spelling)).hasToString(folded).isEqualTo(LogicalType.parse(folded));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                   | unknown type
            MONEY                | unknown type
            INT; DROP TABLE t    | unknown type
            VARCHAR(-1)          | unknown type
            VARCHAR(99999999999) | unknown type
            VARCHAR(0)           | n from 1
            VARCHAR(10485761)    | n from 1
            VARCHAR(5,2)         | n from 1
            CHAR                 | n from 1
            DECIMAL              | p from 1 to 38
            DECIMAL(39,0)        | p from 1 to 38
            DECIMAL(2,3)         | s at most p
            TIMESTAMP(7)         | at most 6
            INT[][]              | one dimension
            JSONB[]              | use JSON
            ARRAY                | unknown type
            TIME WITH TIME ZONE  | only a TIMESTAMP
            INT(4)               | takes no size
            TEXT(10)             | takes no size
            """)
    void badTypeIsRefusedWithTheFix(String spelling, String fix) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LogicalType.parse(spelling))
                .withMessageContaining(fix);
    }
}
