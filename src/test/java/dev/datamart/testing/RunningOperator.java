package dev.datamart.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;

/** What can be seen of the sandbox's operator from outside the API server. */
public final class RunningOperator {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private RunningOperator() {}

    public static String log() {
        return log("operator");
    }

    public static String log(String operator) {
        try {
            return Files.readString(Sandbox.shared().stateDir().resolve(operator + ".log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static HttpResponse<String> get(String path) {
        return get("operator", path);
    }

    private static HttpResponse<String> get(String operator, String path) {
        URI uri = URI.create(
                "http://" + Sandbox.shared().server(operator).endpoints().get(0) + path);
        try {
            return HTTP.send(
                    HttpRequest.newBuilder(uri).timeout(Duration.ofSeconds(20)).build(),
                    HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** The sum of all series whose name and labels start so. */
    public static double metric(String start) {
        return metric("operator", start);
    }

    public static double metric(String operator, String start) {
        return get(operator, "/q/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(start))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    /** Returns once sweeps have ended this many more times, on any nodes. */
    public static void awaitSweeps(int count) {
        awaitSweeps("operator", count);
    }

    public static void awaitSweeps(String operator, int count) {
        double before = metric(operator, "datamart_sweep_seconds_count");
        Namespace.eventually().until(() -> metric(operator, "datamart_sweep_seconds_count") >= before + count);
    }
}
