package dev.datamart.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Real servers for tests, run by {@code hack/sandbox} in a state directory of their own. Names are those of
 * docs/sandbox.md. Every method throws with the script's output when the script fails.
 */
public final class Sandbox {

    /** Long enough for a first download on a slow line. */
    private static final Duration TIMEOUT = Duration.ofMinutes(30);

    private static final Sandbox SHARED = create();

    private final Path stateDir;
    private final Set<String> started = ConcurrentHashMap.newKeySet();

    private Sandbox(Path stateDir) {
        this.stateDir = stateDir;
    }

    /**
     * The sandbox of this JVM. It is taken down when the JVM exits, unless {@code DATAMART_TEST_SERVERS} names a state
     * directory to keep running.
     */
    public static Sandbox shared() {
        return SHARED;
    }

    private static Sandbox create() {
        String kept = System.getenv("DATAMART_TEST_SERVERS");
        if (kept != null && !kept.isBlank()) {
            return new Sandbox(Path.of(kept).toAbsolutePath());
        }
        try {
            Sandbox sandbox = new Sandbox(Files.createTempDirectory("datamart-test-servers"));
            Runtime.getRuntime().addShutdownHook(new Thread(() -> sandbox.run("", "down"), "sandbox-down"));
            return sandbox;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts the server on first use only: one that a test has stopped since stays stopped. */
    public Server server(String name) {
        startOnce(name);
        Map<String, String> values = read(propertiesFile(name));
        String endpoints = take(values, "endpoints");
        return new Server(
                name,
                take(values, "type"),
                endpoints.isEmpty() ? List.of() : List.of(endpoints.split(",")),
                take(values, "username"),
                take(values, "password"),
                values);
    }

    /** Returns when the server answers, on the port and with the data that it had before. */
    public void start(String name) {
        run("", "start", name);
        started.add(name);
    }

    public void stop(String name) {
        run("", "stop", name);
    }

    /** Ends the server with SIGKILL. */
    public void kill(String name) {
        run("", "kill", name);
    }

    /**
     * Runs SQL, or Lua on Tarantool, and returns tab-separated rows without the last line break. A server that has
     * never run is started first.
     */
    public String sql(String name, String text) {
        if (!Files.exists(propertiesFile(name))) {
            start(name);
        }
        return run(text, "sql", name, "-");
    }

    /** The administrator's kubeconfig of the API server, which starts on first use. */
    public Path kubeconfig() {
        startOnce("kube");
        return stateDir.resolve("kubeconfig");
    }

    public Path tool(String name) {
        return Path.of(run("", "tool", name));
    }

    public Path stateDir() {
        return stateDir;
    }

    // Two threads may both get past the check; the script lets one start the server and the other wait for it.
    private void startOnce(String name) {
        if (!started.contains(name)) {
            start(name);
        }
    }

    private Path propertiesFile(String name) {
        return stateDir.resolve(name + ".properties");
    }

    private static Map<String, String> read(Path file) {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(file)) {
            properties.load(reader);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, String> values = new HashMap<>();
        properties.stringPropertyNames().forEach(key -> values.put(key, properties.getProperty(key)));
        return values;
    }

    private static String take(Map<String, String> values, String key) {
        return Objects.requireNonNullElse(values.remove(key), "");
    }

    private String run(String input, String... arguments) {
        try {
            // Files, not pipes: neither side can block the other, and the timeout holds.
            Path streams = Files.createTempDirectory("datamart-sandbox-call");
            Path in = streams.resolve("in");
            Path out = streams.resolve("out");
            Path err = streams.resolve("err");
            try {
                Files.writeString(in, input);
                Process process = command(arguments)
                        .redirectInput(in.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
                boolean ended = endsInTime(process);
                if (!ended || process.exitValue() != 0) {
                    throw new IllegalStateException("hack/sandbox %s %s:%n%s%s"
                            .formatted(
                                    String.join(" ", arguments), ended ? "failed" : "timed out", text(out), text(err)));
                }
                String output = text(out);
                return output.endsWith("\n") ? output.substring(0, output.length() - 1) : output;
            } finally {
                for (Path path : List.of(in, out, err, streams)) {
                    Files.deleteIfExists(path);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ProcessBuilder command(String... arguments) {
        // Maven runs tests in the project's directory.
        List<String> command =
                new ArrayList<>(List.of(Path.of("hack/sandbox").toAbsolutePath().toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("DATAMART_SANDBOX", stateDir.toString());
        builder.environment().put("DATAMART_SWEEP_INTERVAL", "1s");
        return builder;
    }

    private static boolean endsInTime(Process process) {
        try {
            return process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for hack/sandbox", e);
        } finally {
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroy);
                process.destroy();
            }
        }
    }

    // Unlike Files.readString, this accepts binary column values.
    private static String text(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8);
    }
}
