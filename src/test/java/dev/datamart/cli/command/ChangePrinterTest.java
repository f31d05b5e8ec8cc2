package dev.datamart.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.datamart.cli.console.Input;
import dev.datamart.cli.output.RowFormat;
import dev.datamart.cli.output.WholeFile;
import dev.datamart.data.RowChange;
import dev.datamart.data.Sink;
import dev.datamart.ingest.FileOptions;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import dev.datamart.parquet.ParquetInput;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What {@code datamart changes} prints loads back equal, without any option. */
class ChangePrinterTest {
    private static final List<String> TYPES = Stream.of(
                    "BOOLEAN SMALLINT INT32 BIGINT FLOAT DOUBLE DECIMAL(6,3) DECIMAL(38,0) DECIMAL(38,37) VARCHAR UUID DATE TIME TIMESTAMP TIMESTAMPTZ BYTES"
                            .split(" "))
            .flatMap(type -> Stream.of(type, type + "[]"))
            .toList();
    private static final List<String> PIECES = List.of(
            "NULL",
            "null",
            "\\N",
            "None",
            "N/A",
            " ",
            "\t",
            "\n",
            "\r",
            "\r\n",
            "\"",
            "'",
            ",",
            ";",
            "|",
            "\\",
            "\\t",
            "#",
            "{",
            "]",
            "=1",
            "1,234",
            "\nid;id;id;id\n",
            "ё",
            "😀",
            "\uFEFF",
            "\uFFFF",
            "\u00A0",
            "\u2028",
            "\1");

    private final Random random = new Random(30);

    private static List<List<String>> loaded(Spec spec, RowFormat format, RowChange.Kind kind, List<List<String>> rows)
            throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ChangePrinter printer = new ChangePrinter(spec.shape(), format, out);
        for (List<String> row : rows) {
            List<Datum> values = new ArrayList<>();
            spec.shape().columns().forEach(column -> {
                String text = row.get(values.size());
                values.add(text == null ? null : Datum.parse(column.type(), text));
            });
            printer.print(new RowChange(values, 7, kind));
        }
        printer.finish();
        Input pipe = Input.open("-", new ByteArrayInputStream(out.toByteArray()));
        return Sources.rows(new TextSource(pipe, new FileOptions(), false), spec, new FileOptions());
    }

    @ParameterizedTest
    @EnumSource(names = {"CSV", "JSONL"})
    void everyTypeLoadsBackEqual(RowFormat format) throws IOException {
        for (String name : Stream.concat(TYPES.stream(), Stream.of("JSON")).toList()) {
            // The second column's name differs from one of the feed's own only by an underscore.
            Spec spec = Spec.logical("id BIGINT", "change " + name);
            LogicalType type = LogicalType.parse(name);
            List<List<String>> rows = IntStream.range(0, 1000)
                    .mapToObj(id -> Arrays.asList(Integer.toString(id), valueOrNull(type)))
                    .toList();
            assertThat(loaded(spec, format, RowChange.Kind.INSERT, rows))
                    .as(name)
                    .containsExactlyElementsOf(rows);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"CSV", "JSONL"})
    void longestAndDeepestValuesLoadBack(RowFormat format) throws IOException {
        Spec spec = Spec.logical("id BIGINT", "photo BYTES", "doc JSON");
        List<List<String>> rows = List.of(List.of(
                "1", Values.ofBytes(new byte[16 << 20]), "[".repeat(1000) + "9".repeat(131_072) + "]".repeat(1000)));
        // A failure would print both lists.
        assertThat(loaded(spec, format, RowChange.Kind.UPDATE_POSTIMAGE, rows).equals(rows))
                .isTrue();
    }

    @ParameterizedTest
    @EnumSource(names = {"CSV", "JSONL"})
    void rowThatWasDeletedOrReplacedIsNeverLoadedAsALiveOne(RowFormat format) {
        for (RowChange.Kind kind : List.of(RowChange.Kind.DELETE, RowChange.Kind.UPDATE_PREIMAGE)) {
            assertThatThrownBy(() -> loaded(Spec.logical("id BIGINT"), format, kind, List.of(List.of("1"))))
                    .hasMessageContaining("_change is '" + kind.label() + "'");
        }
    }

    @Test
    void everyTypeLoadsBackEqualFromParquet(@TempDir Path directory) throws IOException {
        for (String name : Stream.concat(TYPES.stream(), Stream.of("JSON")).toList()) {
            Spec spec = Spec.logical("id BIGINT", "value " + name);
            List<List<String>> rows = IntStream.range(0, 300)
                    .mapToObj(id -> Arrays.asList(Integer.toString(id), valueOrNull(LogicalType.parse(name))))
                    .toList();
            Path file = directory.resolve("rows.parquet");
            WholeFile.write(file, out -> {
                Sink<List<Datum>> sink = RowFormat.PARQUET.open(spec.shape().columns(), out);
                rows.forEach(row -> sink.accept(TextRow.typed(spec.shape(), row)));
                sink.finish();
            });
            List<List<Datum>> own = new ArrayList<>();
            try (FileChannel channel = FileChannel.open(file)) {
                ParquetInput.read(channel, spec.shape().columns(), own::add);
            }

            assertThat(Sources.rows(new ParquetSource(file, new FileOptions()), spec, new FileOptions()))
                    .as(name)
                    .containsExactlyElementsOf(rows);
            assertThat(own)
                    .as(name)
                    .isEqualTo(rows.stream()
                            .map(row -> TextRow.typed(spec.shape(), row))
                            .toList());
        }
    }

    @Test
    void noCellOfASpreadsheetBeginsAFormulaUnderAnySeparator() {
        List<String> pieces =
                List.of("=", "+", "-", "@", "＝", " ", "\t", "\r", "\n", "\"", ";", ",", "'", "a", "😀", "\u00A0");
        Spec spec = Spec.logical("id BIGINT", "note VARCHAR");
        for (int i = 0; i < 3000; i++) {
            String text = random.ints(1 + random.nextInt(6), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(joining());
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            Sink<List<Datum>> sink = RowFormat.SPREADSHEET.open(spec.shape().columns(), out);
            sink.accept(TextRow.typed(spec.shape(), List.of("-1", text)));
            sink.finish();

            String line = out.toString(UTF_8).substring("\uFEFFid,note\n-1,".length());
            assertThat(line).as(text).doesNotContainPattern("(^|[;\t\r\n])[\\s\"\u00A0]*[-=+@＝]");
            assertThat(line.replaceAll("['\"]", "")).isEqualTo(text.replaceAll("['\"]", "") + "\n");
            assertThat(line.startsWith("\"") || !text.contains(",")).as(text).isTrue();
        }
    }

    private String valueOrNull(LogicalType type) {
        return random.nextInt(10) == 0 ? null : Values.canonical(type, value(type));
    }

    private String value(LogicalType type) {
        long day = random.nextLong(
                LocalDate.of(1, 1, 1).toEpochDay(), LocalDate.of(10_000, 1, 1).toEpochDay());
        long time = random.nextBoolean() ? 0 : random.nextLong(Values.MICROS_PER_DAY);
        return switch (type.kind()) {
            case BOOLEAN -> Boolean.toString(random.nextBoolean());
            case SMALLINT -> Short.toString((short) random.nextInt());
            case INT32 -> Integer.toString(random.nextInt());
            case BIGINT -> Long.toString(random.nextLong() >> random.nextInt(64));
            case FLOAT -> Float.toString(Math.scalb(random.nextFloat(-1, 1), random.nextInt(-150, 128)));
            case DOUBLE ->
                Double.toString(
                        random.nextBoolean()
                                ? random.nextInt(9999) / 1000.0
                                : Math.scalb(random.nextDouble(-1, 1), random.nextInt(-1075, 1024)));
            case DECIMAL ->
                new BigDecimal(new BigInteger(random.nextInt(type.size() * 3), random), type.scale())
                        .multiply(BigDecimal.valueOf(random.nextInt(-1, 2)))
                        .toPlainString();
            case VARCHAR -> text();
            case UUID -> new UUID(random.nextLong(), random.nextLong()).toString();
            case DATE -> Values.ofEpoch(type, day);
            case TIME -> Values.ofEpoch(type, time);
            case TIMESTAMP, TIMESTAMPTZ -> Values.ofEpoch(type, day * Values.MICROS_PER_DAY + time);
            case BYTES -> Values.ofBytes(text().getBytes(UTF_8));
            case JSON ->
                List.of("null", "true", "1.10", "1e400", "[null]", "{}", "%s", "{%1$s:[%1$s]}")
                        .get(random.nextInt(8))
                        .formatted(new TextNode(text()));
            case ARRAY ->
                ArrayText.join(
                        type,
                        Stream.generate(() -> valueOrNull(type.element()))
                                .limit(random.nextInt(4))
                                .toList(),
                        element -> element);
        };
    }

    private String text() {
        return random.ints(random.nextInt(4), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }
}
