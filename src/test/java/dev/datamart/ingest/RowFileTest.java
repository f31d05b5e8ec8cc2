package dev.datamart.ingest;

import static dev.datamart.ingest.Reading.row;
import static dev.datamart.ingest.Reading.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.model.Shape;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whole files, as people and programs save them. */
class RowFileTest {
    private static final Shape SHAPE = Reading.shape("id BIGINT", "full_name VARCHAR", "fare DECIMAL(8,2) required =9");
    private static final String CLEAN = "id,full_name,fare\n1,Иван,1.5\n2,,2\n3,\"\",3\n";
    private static final List<List<String>> ROWS =
            List.of(row("1", "Иван", "1.50"), row("2", null, "2.00"), row("3", "", "3.00"));

    static Stream<Arguments> files() throws IOException {
        String lines =
                "{\"id\":1,\"full_name\":\"Иван\",\"fare\":1.5}\r\n\r\n{\"ID\":\"2\",\"fare\":2}\n{\"fare\":3e0,\"fullName\":\"\",\"id\":3.0}";
        return Stream.of(
                file(CLEAN, ""),
                file("\uFEFF" + CLEAN.replace("\n", "\r\n"), "--encoding windows-1251"),
                file(CLEAN.replace("\n", "\r").strip(), ""),
                file(CLEAN.replace(",", ";").replace(".", ","), ""),
                file(CLEAN.replace(",", "\t"), ""),
                file(CLEAN.replace(",", "^"), "--delimiter ^"),
                file(CLEAN.replace(",", ", "), ""),
                file(CLEAN.replace("\n", ",\n"), ""),
                file(CLEAN.replace("\n2", "\n\n,,\n \n2") + "\n\n", ""),
                file("sep=,\n\"Fare\" report, by id\r\nFare,,\n\n" + CLEAN, ""),
                file("9,Old,9\n" + CLEAN, "--header-line 2"),
                file("FARE, Full Name ,\"Id\"\n1.5,Иван,1\n2,,2\n3,\"\",3\n", ""),
                file("id,full_name,fare\n1,Иван,1.5\n2,NULL,2\n3,,3\n", "--null NULL"),
                file("id\tfull_name\tfare\n1\tИван\t1.5\n2\t\\N\t2\n3\t\t3\n", "--escapes"),
                file(lines, ""),
                file("[\n" + lines.replaceAll("}\\s+", "},\n") + "\n]", ""),
                Arguments.of(CLEAN.getBytes(StandardCharsets.UTF_16), ""),
                Arguments.of(("\uFEFF" + lines).getBytes(StandardCharsets.UTF_16LE), ""),
                Arguments.of(CLEAN.getBytes(Charset.forName("windows-1251")), "--encoding windows-1251"),
                Arguments.of(gzip(CLEAN.substring(0, 29), CLEAN.substring(29)), ""));
    }

    private static Arguments file(String text, String flags) {
        return Arguments.of(text.getBytes(UTF_8), flags);
    }

    /** A member for each part. */
    private static byte[] gzip(String... parts) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (String part : parts) {
            try (OutputStream out = new GZIPOutputStream(packed)) {
                out.write(part.getBytes(UTF_8));
            }
        }
        return packed.toByteArray();
    }

    /** Like a slow pipe: a byte at a time, and never any said to be available. */
    private static InputStream trickle(byte[] bytes) {
        return new FilterInputStream(new ByteArrayInputStream(bytes)) {
            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                return super.read(target, offset, Math.min(length, 1));
            }

            @Override
            public int available() {
                return 0;
            }
        };
    }

    @ParameterizedTest
    @MethodSource("files")
    void everyFormGivesTheSameRows(byte[] file, String flags) throws IOException {
        assertThat(rows(SHAPE, trickle(file), flags, false)).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                   | line 1: the file is empty
            1,a,1/2,b,2                          | line 1: found no header
            id,full_name,price/1,a,1             | line 1: the table has no column 'price'
            Title/id,fare,FARE/1,1,1             | line 2: column fare is given twice
            full_name,fare/a,1                   | line 1: column id is missing
            1,a,1/id,full_name,fare/2,b,2        | line 1: this looks like a row
            id,full_name/1,a/id,full_name        | line 3: the header is repeated
            id,full_name/1,Smith, John           | line 2: the row has 3 values and the header 2
            id,full_name/1,a/2                   | line 3: the row has 1 value and
            id,/1,a                              | line 2: value 2 has no name
            id,fare/1,                           | line 2: column fare: it is required
            Title//id,full_name/1,"a/b"/x,c      | line 6: column id: 'x' is not a BIGINT
            id,full_name/1,"a/2,b/3,c            | line 2: a quote is never closed
            id, full_name/1, "a/2, b/3, c        | line 2: a quote is
            id,full_name/1,"a/2,"b"/3,c          | line 2: a quote is misplaced
            id, full_name/1, "a/2, "b"/3, c      | line 2: a quote is misplaced
            id,full_name/"1",""                  | line 2: column full_name: where every value is quoted
            id,full_name/1,NULL                  | line 2: column full_name: 'NULL' could be NULL or text; give --null
            id\tfull_name/1\tC:\\new             | line 2: column full_name: \\n in 'C:\\new' could be an escape
            {"id":1}/{"id":2,"price":1}          | line 2: the table has no column 'price'
            {"id":1}/{"id":2,"id":3}             | line 2: column id is given twice
            {"id":1}/{"fare":1}                  | line 2: column id is missing
            {"id":1}/{"id":2,"fare":null}        | line 2: column fare: it is required
            {"id":1}/{"id":2,"full_name":[]}     | line 2: column full_name: an array fits only
            {"id":1}/{"id":2/{"id":3}            | line 2: not valid JSON
            {"id":1}/{"id":2                     | line 2: not valid JSON
            [{"id":1},/{"id":2}                  | line 2: not valid JSON
            {"id":1,"full_name":NaN}             | line 1: column full_name: NaN is not a JSON value; if it means NULL
            Report/{"id":1}                      | line 1: the file looks like JSON
            {"id":1}/7                           | line 2: a row must be a JSON object
            """)
    void aMistakeNamesItsLine(String lines, String message) {
        assertThatThrownBy(() -> rows(SHAPE, lines.replace('/', '\n'), ""))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void aJsonSyntaxErrorSaysNothingOfTheParser() {
        for (String rest : List.of("None}", "+1}", "1 /* c */}", "1]", "1", "1}]", "1}\036")) {
            assertThatThrownBy(() -> rows(SHAPE, "{\"id\":" + rest, ""))
                    .hasMessageStartingWith("line 1: not valid JSON: ")
                    .message()
                    .doesNotContain("`", "Feature", "Source");
        }
    }

    @Test
    void inputPastALimitNamesItsLineAndTheLimit() {
        String huge = "x".repeat(RowFile.MAX_VALUE + 1);
        Shape shape = Reading.shape("id BIGINT", "doc JSON");
        for (String file : List.of(
                "id,doc\n1," + huge + "\n",
                "\n{\"id\":1,\"doc\":\"" + huge + "\"}",
                "\n{\"id\":1,\"doc\":[" + ("\"" + "x".repeat(997) + "\",").repeat(37_000) + "1]}")) {
            assertThatThrownBy(() -> rows(shape, file, ""))
                    .hasMessageStartingWith("line 2: a value is longer than the limit of 36 million characters");
        }
        assertThatThrownBy(() -> rows(SHAPE, "id,fare\n1," + "7".repeat(3_000_000), ""))
                .hasMessageContainingAll("line 2: column fare", "at most 2000 digits");
        for (String value : List.of("1".repeat(200_000), "[".repeat(1001), "[".repeat(2000))) {
            assertThatThrownBy(() -> rows(shape, "\n{\"id\":1,\"doc\":" + value + "}", ""))
                    .hasMessageStartingWith("line 2: the row is past a limit: ")
                    .message()
                    .doesNotContain("`");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "28b52ffd04, zstd",
        "425a6839314159265359, bzip2",
        "fd377a585a00, xz",
        "4f52430a06, ORC",
        "4f626a0104, Avro",
        "4152524f573100, Arrow",
        "5041523115, Parquet",
        "7f454c46020101009c, not text"
    })
    void aBinaryFormatIsNamedAlsoInsideGzip(String start, String name) throws IOException {
        byte[] plain = HexFormat.of().parseHex(start + "9c");
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        for (byte[] file : List.of(plain, packed.toByteArray())) {
            assertThatThrownBy(() -> rows(SHAPE, trickle(file), "", false))
                    .hasMessageContaining(name)
                    .hasMessageNotContaining("--encoding");
        }
    }

    @Test
    void noRefusalAdvisesAnOptionThatWouldMisreadTheFile() throws IOException {
        byte[] spoilt = "id,full_name\n1,Иван\n2,x\n".getBytes(UTF_8);
        spoilt[spoilt.length - 2] = (byte) 0xE9;
        assertThatThrownBy(() -> rows(SHAPE, trickle(spoilt), "", false))
                .hasMessageStartingWith("line 3: byte 0xE9")
                .hasMessageNotContaining("--encoding");
        assertThatThrownBy(() -> rows(SHAPE, "id,full_name\n1,\"a\"b\n", "")).hasMessageNotContaining("--escapes");
        assertThatThrownBy(() -> rows(SHAPE, "id\tfull_name\n1\ta\\0\n", "--escapes"))
                .hasMessageContaining("NUL");

        Shape shape = Reading.shape("id BIGINT", "days DATE[]", "tags VARCHAR[]");
        assertThat(rows(SHAPE, "{\"id\":1,\"full_name\":NaN}", "--null NaN")).containsExactly(row("1", null, "9.00"));
        assertThatThrownBy(() -> rows(shape, "id,days\n1,[N/A]\n", "")).hasMessageNotContaining("--null");
        assertThat(rows(shape, "{\"id\":1,\"days\":\"N/A\"}", "--null N/A")).containsExactly(row("1", null, null));
        assertThat(rows(shape, "id\ttags\n1\t['C:\\\\new']\n2\t{\"C:\\\\\\\\new\"}\n", "--escapes"))
                .extracting(row -> row.get(2))
                .containsExactly("[\"C:\\\\new\"]", "[\"C:\\\\new\"]");
    }

    @Test
    void textStaysAsItIsWritten() throws IOException {
        assertThat(rows(SHAPE, "id,full_name\n1,\"a,\"\"b\"\"\r\n😀\"\n2, 5\" \\n\n3,\"NULL\"\n4,x", ""))
                .extracting(row -> row.get(1))
                .containsExactly("a,\"b\"\r\n😀", " 5\" \\n", "NULL", "x");
        assertThat(rows(SHAPE, "id\tfull_name\n1\t\"a\\tb\\\\n", "--escapes")
                        .get(0)
                        .get(1))
                .isEqualTo("\"a\tb\\n");
        assertThat(rows(SHAPE, "id\tfull_name\n1\tC:\\new\n2\tNULL", "--no-escapes --null="))
                .extracting(row -> row.get(1))
                .containsExactly("C:\\new", "NULL");
    }

    @Test
    void aFlagSaysWhatAnEmptyValueMeansWhereAllAreQuoted() throws IOException {
        String file = "id,full_name\n\"1\",\"\"";
        assertThat(rows(SHAPE, file, "--quoted-empty null")).containsExactly(row("1", null, "9.00"));
        assertThat(rows(SHAPE, file, "--quoted-empty text")).containsExactly(row("1", "", "9.00"));
    }

    @Test
    void jsonKeepsEveryDigit() throws IOException {
        Shape shape = Reading.shape("id BIGINT", "sum DECIMAL(38,20)", "doc JSON");
        assertThat(rows(shape, """
                {"id": 9007199254740993, "sum": 1.00000000000000000001, "doc": {"a": [1.10, 1e400, null]}}
                {"id": 2, "sum": 1.234, "doc": "text"}
                {"id": 3.0E7, "doc": null}""", "--decimal-separator comma"))
                .containsExactly(
                        row("9007199254740993", "1.00000000000000000001", "{\"a\":[1.10,1e400,null]}"),
                        row("2", "1.23400000000000000000", "\"text\""),
                        row("30000000", null, null));
    }

    @Test
    void aColumnThatTheFileLacksGetsItsDefault() throws IOException {
        assertThat(rows(SHAPE, "id\n1\n", "")).containsExactly(row("1", null, "9.00"));
        assertThat(rows(SHAPE, "{\"id\": 1}", "")).containsExactly(row("1", null, "9.00"));
        assertThat(rows(SHAPE, "id,fare\n", "")).isEmpty();
    }

    @Test
    void keysAreReadAloneAndNeverMadeUp() throws IOException {
        assertThat(rows(SHAPE, trickle("fare,id\nbad,1\n".getBytes(UTF_8)), "", true))
                .containsExactly(row("1"));
        assertThat(rows(SHAPE, trickle("{\"fare\": {}, \"id\": 1}".getBytes(UTF_8)), "", true))
                .containsExactly(row("1"));
        assertThatThrownBy(() -> rows(Reading.shape("id INT =0", "a INT"), trickle("a\n1".getBytes(UTF_8)), "", true))
                .hasMessageContaining("it is part of the key");
    }

    @Test
    void badBytesAreNeverReplaced() {
        byte[] late = ("id,full_name\r\n" + "1,a\r\n".repeat(60_000) + "2,Иван\r\n")
                .getBytes(Charset.forName("windows-1251"));
        assertThatThrownBy(() -> rows(SHAPE, new ByteArrayInputStream(late), "", false))
                .isInstanceOf(BadInputException.class)
                .hasCauseInstanceOf(CharacterCodingException.class)
                .hasMessageContainingAll("line 60002: byte 0xC8 is not valid UTF-8", "--encoding");
        byte[] cut = "id,full_name\n1,И".getBytes(UTF_8);
        assertThatThrownBy(() -> rows(SHAPE, trickle(Arrays.copyOf(cut, cut.length - 1)), "", false))
                .hasMessageContaining("line 2: byte 0xD0");
        assertThatThrownBy(() ->
                        rows(SHAPE, trickle(new byte[] {'i', 'd', '\n', (byte) 0x98}), "--encoding cp1251", false))
                .hasMessageContaining("line 2: byte 0x98");
        assertThatThrownBy(() -> rows(SHAPE, trickle("id\n1".getBytes(StandardCharsets.UTF_16LE)), "", false))
                .hasMessageContaining("--encoding utf-16le");
        assertThatThrownBy(() -> rows(SHAPE, "PK\3\4", "")).hasMessageContaining("workbook");
    }

    @Test
    void aGzipFileThatIsCutShortIsAnError() throws IOException {
        byte[] whole = gzip("id\n" + "1234567\n".repeat(40_000), "2\n");
        for (int missing : new int[] {1, 10, 20}) {
            assertThatThrownBy(() -> rows(SHAPE, new ByteArrayInputStream(whole, 0, whole.length - missing), "", false))
                    .isInstanceOf(IOException.class);
        }
    }

    @Test
    void rowsComeBeforeTheFileIsReadAndBytesAreCounted() throws IOException {
        byte[] large = ("id,full_name\n" + ("1," + "x".repeat(997) + "\n").repeat(4000)).getBytes(UTF_8);
        try (RowFile file = new RowFile(
                new ByteArrayInputStream(large),
                new RowLayout(SHAPE, RowMeaning.of(RowMeaning.Purpose.UPSERT), Set.of(), new FileOptions()),
                new FileOptions())) {
            while (file.next().isPresent()) {
                assertThat(file.bytesRead()).isBetween((file.line() - 1) * 1000, file.line() * 1000 + 500_000);
            }
            assertThat(file.bytesRead()).isEqualTo(large.length);
        }
    }
}
