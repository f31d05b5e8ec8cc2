package dev.datamart.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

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

    static ProcessBuilder clickHouse(String query, String... options) {
        Server server = Sandbox.shared().server("adqm");
        ProcessBuilder curl = new ProcessBuilder(
                "curl",
                "--silent",
                "--fail-with-body",
                "--noproxy",
                "*",
                "--user",
                server.username() + ":" + server.password(),
                "http://" + server.endpoints().get(0) + "/?query=" + URLEncoder.encode(query, UTF_8));
        curl.command().addAll(List.of(options));
        return curl;
    }

    static ProcessBuilder clickHouseInsert(String table, Path csv) {
        return clickHouse("INSERT INTO " + table + " FORMAT CSVWithNames", "--request", "POST", "--upload-file", "-")
                .redirectInput(csv.toFile());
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
