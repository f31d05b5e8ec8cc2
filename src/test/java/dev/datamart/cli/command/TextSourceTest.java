package dev.datamart.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.cli.console.Input;
import dev.datamart.ingest.FileOptions;
import dev.datamart.testing.Spec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextSourceTest {
    private static final String UNFINISHED = "id,amount\n1,250000\n2,99";

    /** Reads both rows, and returns whether their end was verified. */
    private static boolean read(Input input, boolean counted) throws IOException {
        FileOptions options = new FileOptions();
        try (TextSource source = new TextSource(input, options, counted)) {
            List<List<String>> rows = Sources.rows(source, Spec.logical("id BIGINT", "amount BIGINT"), options);
            assertThat(rows).containsExactly(List.of("1", "250000"), List.of("2", "99"));
            return source.hasVerifiedEnd();
        }
    }

    private static Input pipe(String text) {
        return Input.open("-", new ByteArrayInputStream(text.getBytes(UTF_8)));
    }

    @Test
    void plainPipeThatEndsInsideALineIsRefusedAlsoAfterItWasStored() throws IOException {
        assertThatThrownBy(() -> read(pipe(UNFINISHED), false))
                .hasMessageStartingWith("line 3: the pipe ends in the middle");
        Input stored = pipe(UNFINISHED);
        stored.store();
        assertThatThrownBy(() -> read(stored, false)).hasMessageContaining("in the middle");
    }

    @Test
    void plainPipeWithWholeOrCountedRowsIsReadButHasNoVerifiedEnd() throws IOException {
        assertThat(read(pipe(UNFINISHED + "\n"), false)).isFalse();
        assertThat(read(pipe(UNFINISHED), true)).isFalse();
        assertThat(read(pipe("{\"id\":1,\"amount\":250000}\n{\"id\":2,\"amount\":99}"), false))
                .isFalse();
    }

    @Test
    void fileAndGzipNeedNoLastLineBreak(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("rows.csv"), UNFINISHED);
        assertThat(read(Input.open(file.toString(), InputStream.nullInputStream()), false))
                .isTrue();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(packed)) {
            gzip.write(UNFINISHED.getBytes(UTF_8));
        }
        assertThat(read(Input.open("-", new ByteArrayInputStream(packed.toByteArray())), false))
                .isTrue();
    }
}
