package dev.datamart.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.model.Shape;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArraysTest {
    private static String cell(String type, String text) throws IOException {
        return Reading.rows(
                        Reading.shape("id BIGINT", "a " + type), "id,a\n1,\"" + text.replace("\"", "\"\"") + "\"\n", "")
                .get(0)
                .get(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            VARCHAR[]      | {a, b c ,"d,\\"e",NULL,"NULL",None} | ["a","b c","d,\\"e",null,"NULL","None"]
            VARCHAR[]      | ['it\\'s', "b", None, '']           | ["it's","b",null,""]
            VARCHAR[]      | ["\\u0451\\n", null]                | ["ё\\n",null]
            VARCHAR[]      | ` [ ] `                             | []
            INT32[]        | [1,234, "5", 6.0]                   | [1,234,5,6]
            DECIMAL(4,2)[] | {1.5,-2}                            | ["1.50","-2.00"]
            BOOLEAN[]      | {t,f,True,0}                        | [true,false,true,false]
            DATE[]         | [31.01.2026, "2026-02-01"]          | ["2026-01-31","2026-02-01"]
            """)
    void everyUsualSpellingGivesTheSameValue(String type, String text, String canonical) throws IOException {
        assertThat(cell(type, text)).isEqualTo(canonical);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            VARCHAR[]    | a,b         | in brackets
            VARCHAR[]    | ['a' 'b']   | put commas
            VARCHAR[]    | [a,]        | an element is missing
            VARCHAR[]    | ["a]        | not closed
            VARCHAR(1)[] | [a,bc]      | in element 2, 'bc'
            INT32[]      | [1 234]     | in element 1, '1 234'
            INT32[]      | {{1},{2}}   | one dimension
            SMALLINT[]   | [1,32768]   | -32768 to 32767
            """)
    void anyOtherIsRefusedWithItsPlace(String type, String text, String words) {
        assertThatThrownBy(() -> cell(type, text)).hasMessageContainingAll("line 2", "column a", words);
    }

    @Test
    void jsonLinesHoldThemAsTheyAreOrAsText() throws IOException {
        Shape shape = Reading.shape("id BIGINT", "a DECIMAL(20,1)[]");

        assertThat(Reading.rows(
                        shape,
                        "{\"id\":1,\"a\":[1234567890123456789.5,null]}\n{\"id\":2,\"a\":\"{1}\"}\n{\"id\":3,\"a\":null}",
                        ""))
                .isEqualTo(SchemaCases.rows("1|[\"1234567890123456789.5\",null];2|[\"1.0\"];3|NULL"));
        assertThatThrownBy(() -> Reading.rows(shape, "{\"id\":1,\"a\":{}}", ""))
                .hasMessageContaining("an object fits only");
    }
}
