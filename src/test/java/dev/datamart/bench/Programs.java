package dev.datamart.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs the programs that are measured, or that prepare a measurement. */
final class Programs {
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private Programs() {}

    /** Returns its output. It must succeed. */
    static String run(ProcessBuilder program) {
        try {
            Process process = program.redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue()).as(output).isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static double seconds(ProcessBuilder program) {
        return Bench.seconds(() -> run(program));
    }

    static ProcessBuilder planOffline(Path manifests) {
        return new ProcessBuilder(
                "bin/datamart", "plan", "--offline", "--type", "postgresql", "-f", manifests.toString());
    }

    /** Under {@code target}. */
    static Path file(String name, String content) {
        try {
            return Files.writeString(
                            Files.createDirectories(Path.of("target/bench")).resolve(name), content)
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
