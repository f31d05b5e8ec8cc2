package dev.datamart.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Real servers for tests, run by {@code hack/sandbox} in a state directory of their own. Names are those of
 * docs/testing.md. Every method throws with the script's output when the script fails.
 *
 * <p>Under {@code -Pkind} nothing is started: {@code KUBECONFIG} names a cluster where the operator runs, and
 * {@code DATAMART_TEST_SERVERS} a directory that describes the servers.
 */
public final class Sandbox {

    /** Long enough for a first download on a slow line. */
    private static final Duration TIMEOUT = Duration.ofMinutes(30);

    public static final boolean OUTSIDE = Boolean.getBoolean("datamart.outside");

    /** Keeps the lock from being collected, which would release it. */
    private static final List<FileLock> TURNS = new ArrayList<>();

    private static final Sandbox SHARED = create();

    private final Path stateDir;
    private final Set<String> started = ConcurrentHashMap.newKeySet();
    private boolean chartInstalled;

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
        if (OUTSIDE) {
            return new Sandbox(outsidePath("DATAMART_TEST_SERVERS"));
        }
        String kept = System.getenv("DATAMART_TEST_SERVERS");
        if (kept != null && !kept.isBlank()) {
            takeTurn(Path.of(kept + ".lock"));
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

    /** Tests stop and kill servers, so JVMs that share them run one after the other. The lock ends with the JVM. */
    private static void takeTurn(Path file) {
        try {
            TURNS.add(FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)
                    .lock());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    // No default: the tests must never find their way to whichever cluster the user last worked with.
    private static Path outsidePath(String variable) {
        String value = System.getenv(variable);
        if (value == null || value.isBlank() || !Files.exists(Path.of(value))) {
            throw new IllegalStateException(
                    "-Pkind needs " + variable + " to name an existing path; see docs/testing.md");
        }
        return Path.of(value).toAbsolutePath();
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
        if (name.equals("operator")) {
            installChart();
            start(name, Release.SHARED);
        } else {
            control("", "start", name);
            started.add(name);
        }
    }

    /** Starts one of the sandbox's operator processes as a pod of this release. */
    public void start(String operator, Release release) {
        start(operator, release, "");
    }

    /** The same with the build of an earlier commit, or with this checkout's if the commit is empty. */
    public void start(String operator, Release release, String commit) {
        ProcessBuilder command = script("start", operator);
        command.environment().put("DATAMART_SANDBOX_RELEASE", commit);
        command.environment().put("DATAMART_SANDBOX_DEPLOYMENT", release.namespace() + "/" + release.name());
        execute(command, "");
        started.add(operator);
    }

    private synchronized void installChart() {
        requireOwnServers();
        if (!chartInstalled) {
            Release.installShared();
            chartInstalled = true;
        }
    }

    public void stop(String name) {
        control("", "stop", name);
    }

    /** Ends the server with SIGKILL. */
    public void kill(String name) {
        control("", "kill", name);
    }

    /** Throws away all that the API server has stored, and starts it again at the same address. */
    public void replaceCluster() {
        kill("kube");
        try {
            FileUtils.deleteDirectory(stateDir.resolve("kube/etcd").toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start("kube");
    }

    /** With SIGSTOP. */
    public void freeze(String name) {
        control("", "freeze", name);
    }

    public void resume(String name) {
        control("", "resume", name);
    }

    /**
     * Runs SQL, or Lua on Tarantool, and returns tab-separated rows without the last line break. A server that has
     * never run is started first.
     */
    public String sql(String name, String text) {
        if (!Files.exists(propertiesFile(name))) {
            start(name);
        }
        return control(text, "sql", name, "-");
    }

    /** The administrator's kubeconfig of the API server, which starts on first use. */
    public Path kubeconfig() {
        startOnce("kube");
        return kubeconfigPath();
    }

    private Path kubeconfigPath() {
        return OUTSIDE ? outsidePath("KUBECONFIG") : stateDir.resolve("kubeconfig");
    }

    /** Gets a path of Argo CD's API, or posts a body to it. */
    public String argoCdApi(String path, String... body) {
        return control(
                "",
                Stream.concat(Stream.of("argocd-api", path), Stream.of(body)).toArray(String[]::new));
    }

    public Path tool(String name) {
        return Path.of(run("", "tool", name));
    }

    /** Runs a tool and returns its standard output. The only cluster that it knows is that of the tests. */
    public String runTool(String name, String input, List<String> arguments) {
        return runProgram(tool(name), input, arguments);
    }

    /** The same for any program. */
    public String runProgram(Path program, String input, List<String> arguments) {
        ProcessBuilder command = new ProcessBuilder(program.toString());
        command.command().addAll(arguments);
        command.environment().keySet().removeIf(key -> key.startsWith("HELM_") || key.startsWith("KUBERNETES_"));
        command.environment().put("KUBECONFIG", kubeconfigPath().toString());
        command.environment().put("KUBECACHEDIR", stateDir.resolve("kube/cache").toString());
        // The datamart command would otherwise leave a class archive in the user's home.
        command.environment().put("DATAMART_CACHE", "off");
        return execute(command, input);
    }

    /** The files and the build of an earlier commit. The first call on a machine builds it. */
    public Path built(String commit) {
        return Path.of(run("", "release", commit));
    }

    public Path stateDir() {
        return stateDir;
    }

    // Two threads may both get past the check; the script lets one start the server and the other wait for it.
    private void startOnce(String name) {
        if (!OUTSIDE && !started.contains(name)) {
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

    private static void requireOwnServers() {
        if (OUTSIDE) {
            throw new IllegalStateException("hack/sandbox does not run these servers; mark the test @NeedsSandbox");
        }
    }

    private String control(String input, String... arguments) {
        requireOwnServers();
        return run(input, arguments);
    }

    private String run(String input, String... arguments) {
        return execute(script(arguments), input);
    }

    private static String execute(ProcessBuilder command, String input) {
        try {
            // Files, not pipes: neither side can block the other, and the timeout holds.
            Path streams = Files.createTempDirectory("datamart-sandbox-call");
            Path in = streams.resolve("in");
            Path out = streams.resolve("out");
            Path err = streams.resolve("err");
            try {
                Files.writeString(in, input);
                Process process = command.redirectInput(in.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start();
                boolean ended = endsInTime(process);
                if (!ended || process.exitValue() != 0) {
                    throw new IllegalStateException("%s %s:%n%s%s"
                            .formatted(
                                    String.join(" ", command.command()),
                                    ended ? "failed" : "timed out",
                                    text(out),
                                    text(err)));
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

    private ProcessBuilder script(String... arguments) {
        // Maven runs tests in the project's directory.
        List<String> command =
                new ArrayList<>(List.of(Path.of("hack/sandbox").toAbsolutePath().toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("DATAMART_SANDBOX", stateDir.toString());
        builder.environment().putIfAbsent("DATAMART_SANDBOX_FSYNC", "off");
        builder.environment().putIfAbsent("DATAMART_SANDBOX_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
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
