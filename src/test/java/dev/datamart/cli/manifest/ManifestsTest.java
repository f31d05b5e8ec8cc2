package dev.datamart.cli.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.cli.Run;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading manifests and arguments, through {@code plan --offline}. */
class ManifestsTest {
    private static final String TRIPS = """
            apiVersion: schema.datamart.dev/v1alpha1
            kind: LogicalTable
            metadata:
              name: trips
            spec:
              schema: bikes
              description: Поездки
              columns:
                - {name: id, type: BIGINT}
                - name: fare
                  type: DECIMAL(8,2)
                  default: "0"
              primaryKey: [id]
              datasources: [adp]
            """;
    private static final String JSON =
            Run.documents(TRIPS).get(0).tree().toPrettyString().replace("  ", "\t");
    private static final String OTHER = "{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\"}";

    private static Run plan(byte[] text) {
        return Run.of(text, false, "plan", "-f", "-", "--offline", "--type", "adp");
    }

    private static Run plan(String text) {
        return plan(text.getBytes(UTF_8));
    }

    static Stream<byte[]> spellings() {
        return Stream.concat(
                Stream.of(
                                "\uFEFF" + TRIPS.replace("\n", "\r\n"),
                                "---\n# nothing\n---\n" + OTHER + "\n--- # next\n" + TRIPS + "---\n",
                                "apiVersion: v1\nkind: List\nitems:\n-\n" + TRIPS.indent(2),
                                TRIPS + "  tableName:\nstatus: {anything: 1}\n",
                                TRIPS.replace(
                                        "{name: id, type: BIGINT}", "{<<: {name: other, type: BIGINT}, name: id}"),
                                JSON,
                                OTHER + JSON + OTHER,
                                OTHER + "\n---\n" + TRIPS,
                                "{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [" + OTHER + "," + JSON + "]}")
                        .map(text -> text.getBytes(UTF_8)),
                Stream.of(
                        TRIPS.getBytes(StandardCharsets.UTF_16),
                        ("\uFEFF" + TRIPS).getBytes(StandardCharsets.UTF_16LE)));
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void everySpellingGivesTheSameDdl(byte[] text) {
        assertThat(plan(text).expect(0).out())
                .contains("Поездки", "numeric(8,2)")
                .isEqualTo(plan(TRIPS).out());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            primaryKey       | primary_keys       | :13: spec.primary_keys: unknown field: did you mean primaryKey?
            default: "0"     | colour: red        | :12: spec.columns[1].colour: unknown field: use default, defaultFunction
            schema: bikes    | query: SELECT 1    | :6: spec.query: unknown field
            [id]             | [id, null]         | :13: spec.primaryKey[1]: is empty or null
            name: trips      | nmae: trips        | :4: metadata.nmae: unknown field
            "0"              | 010                | :12: spec.columns[1].default: is read as a number, but must be text
            name: fare       | name: NO           | :10: spec.columns[1].name: is read as the boolean false
            default: "0"     | nullable: "false"  | :12: spec.columns[1].nullable: is read as text
            [adp]            | adp                | :14: spec.datasources: is read as text, but must be a list
            type: BIGINT     | type: DECIMAL(8,2) | :9: spec.columns[0].2): unknown field: inside braces
            DECIMAL(8,2)     | MONEY              | :11: spec.columns[1].type: unknown type 'MONEY'
            [id]             | [ident]            | :13: spec.primaryKey[0]: column 'ident' is not declared
            schema: bikes    | adopt: true        | :5: spec.schema: is required
            v1alpha1         | v1                 | :1: apiVersion: 'schema.datamart.dev/v1' is not served
            LogicalTable     | logicaltable       | :2: kind: 'logicaltable' is not known
            kind:            | sort:              | :1: kind: is required
            [id]             | [id                | :14: not valid YAML
            [id]             | &a [*a]            | :13: an alias contains itself
            name: trips      | name: {{ .Name }}  | :4: a key must be text
            """)
    void aMistakeIsReportedWithItsLine(String right, String wrong, String message) {
        Run run = plan(TRIPS.replace(right, wrong)).expect(1);
        assertThat(run.err()).startsWith("datamart: <stdin>" + message);
        assertThat(run.out()).isEmpty();
    }

    @Test
    void linesCountAcrossDocumentsAndInJson() {
        assertThat(plan(TRIPS.replace("BIGINT", "A") + "---\n" + TRIPS.replace("BIGINT", "B"))
                        .expect(1)
                        .err())
                .contains("<stdin>:9: ", "<stdin>:24: ");
        assertThat(plan(JSON.replace("\"schema\" ", "\"shema\" ")).expect(1).err())
                .contains("<stdin>:8: spec.shema");
        assertThat(plan(JSON.replace("\"bikes\",", "\"bikes\"")).expect(1).err())
                .contains("<stdin>:9: not valid JSON");
        assertThat(plan(TRIPS.getBytes(Charset.forName("windows-1251")))
                        .expect(1)
                        .err())
                .contains("<stdin>:7: byte 0xCF is not valid UTF-8");
    }

    @Test
    void anIntegerFieldTakesAWholeNumberInAnySpelling() {
        String yaml = TRIPS + "  retention: [{datasource: adp, deleteAfter: 1d, batchSize: 5000}]\n";
        String json = Run.documents(yaml).get(0).tree().toString();
        for (String text : List.of(yaml, json)) {
            plan(text.replace("5000", "5.0e3")).expect(0);
            for (String wrong : List.of("5.5", "1e30", "\"5\"")) {
                assertThat(plan(text.replace("5000", wrong)).expect(1).err()).contains("batchSize", "a whole number");
            }
        }
    }

    @Test
    void aCauseThatTheParserMissesIsNamed() {
        assertThat(plan(TRIPS.replace("apiVersion: ", "apiVersion:\u00A0"))
                        .expect(1)
                        .err())
                .contains("line 1 has a no-break space");
        assertThat(plan("// trips\n" + JSON).expect(1).err()).contains("line 1 starts with //");
    }

    @Test
    void aFilePastALimitIsRefusedWithTheLimit() {
        String deep = "[".repeat(100_000);
        assertThat(plan(TRIPS.replace("Поездки", "x".repeat(8_000_000)))
                        .expect(1)
                        .err())
                .contains("<stdin>:7: a line of YAML may have 2000000 characters");
        assertThat(plan("# a comment\n".repeat(3_000_000)).expect(1).err()).contains("may have 32000000 characters");
        assertThat(plan("a: " + deep).expect(1).err())
                .containsIgnoringCase("nesting depth")
                .contains("200");
        assertThat(plan("{\"a\": " + deep).expect(1).err())
                .containsIgnoringCase("nesting depth")
                .endsWith("(200)\n");
    }

    @Test
    void theLargestSecretIsWithinTheLimits() {
        String secret = "apiVersion: v1\nkind: Secret\ndata:\n  key: 0" + "7".repeat(1_400_000) + "\n---\n";
        assertThat(plan(secret + TRIPS).expect(0).out()).isEqualTo(plan(TRIPS).out());
    }

    @Test
    void aJsonSyntaxErrorSaysNothingOfTheParser() {
        assertThat(plan("{\"kind\": [1}").expect(1).err()).endsWith("Unexpected close marker '}': expected ']'\n");
    }

    @Test
    void aSyntaxErrorDoesNotQuoteASecret() {
        assertThat(plan("kind: Secret\nstringData:\n  password: hunter2: x\n")
                        .expect(1)
                        .err())
                .contains(":3:")
                .doesNotContain("hunter2");
    }

    @Test
    void aDirectoryGivesItsManifestsAndWithRecursionThoseBelow(@TempDir Path directory) throws IOException {
        Files.writeString(directory.resolve("a.yml"), TRIPS);
        Files.writeString(directory.resolve("README.md"), "not: [yaml");
        Path below = Files.createDirectory(directory.resolve("more")).resolve("b.json");
        Files.writeString(below, JSON.replace("BIGINT", "BIG"));
        assertThat(Run.of("", "plan", "-f", directory.toString(), "--offline", "--type=adp")
                        .expect(0)
                        .out())
                .isEqualTo(plan(TRIPS).out());
        assertThat(Run.of("", "plan", "-Rf", directory.toString(), "--offline", "--type=adp")
                        .expect(1)
                        .err())
                .contains(below + ":12: ");
    }

    @Test
    void twoEntitiesCannotShareATable() {
        String proxy = TRIPS.replace("LogicalTable", "ProxyTable").replace("trips", "trips-actual");
        assertThat(plan(TRIPS + "---\n" + proxy).expect(1).err()).contains("also needs bikes.trips_actual");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plann                                         | Did you mean: datamart plan
            plan                                          | give the manifests with -f FILE or -k DIRECTORY
            plan -f - -o xml                              | Invalid value for option '--output'
            plan -f - --offline                           | --offline needs --type
            plan -f - --offline --type oracle             | unknown type 'oracle'
            plan -f - --type adp                          | go with --offline
            plan -f absent.yaml --offline --type adp      | cannot read absent.yaml: no such file
            plan -f - --offline --type adp                | found no manifests
            approve lt/                                   | is not KIND/NAME
            approve pod/trips                             | unknown kind 'pod'
            approve lt/trips --kubeconfig absent          | cannot read the kubeconfig absent
            """)
    void aUsageErrorExitsWithOne(String arguments, String message) {
        assertThat(Run.of("", arguments.split(" ")).expect(1).err()).contains(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--help", "plan --help", "approve -h", "import -h"})
    void helpHasExamplesAndColourOnlyOnATerminal(String arguments) {
        assertThat(Run.of("", arguments.split(" ")).expect(0).out())
                .contains("Examples:", "--kubeconfig")
                .doesNotContain("\u001b");
        assertThat(Run.of(new byte[0], true, arguments.split(" ")).out()).contains("\u001b[");
    }
}
