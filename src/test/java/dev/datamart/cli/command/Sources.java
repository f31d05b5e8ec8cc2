package dev.datamart.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.ingest.BadInputException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.Reading;
import dev.datamart.ingest.RowLayout;
import dev.datamart.ingest.RowMeaning;
import dev.datamart.testing.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;

/** Reads whole sources. */
final class Sources {
    private Sources() {}

    static List<List<String>> rows(RowSource source, Spec spec, FileOptions options) throws IOException {
        List<List<String>> rows = new ArrayList<>();
        source.read(
                new RowLayout(spec.shape(), RowMeaning.of(RowMeaning.Purpose.UPSERT), Set.of(), options),
                row -> rows.add(Reading.texts(spec.shape(), row)));
        return rows;
    }

    static List<List<String>> parquet(Path path, Spec spec) throws IOException {
        return rows(new ParquetSource(path, new FileOptions()), spec, new FileOptions());
    }

    /** Checks the column v of the only row. After {@code !}, the expectation is a part of that value's refusal. */
    static void assertValue(Callable<List<List<String>>> reading, String expected) throws Exception {
        if (expected != null && expected.startsWith("!")) {
            assertThatThrownBy(reading::call)
                    .isInstanceOf(BadInputException.class)
                    .hasMessageStartingWith("line 1: column v: ")
                    .hasMessageContaining(expected.substring(1));
        } else {
            assertThat(reading.call()).extracting(row -> row.get(1)).containsExactly(expected);
        }
    }
}
