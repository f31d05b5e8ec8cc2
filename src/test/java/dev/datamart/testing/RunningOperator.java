package dev.datamart.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.stream.Collectors;

/** The operator's log, metrics and probes: those of the sandbox's process, or under {@code -Pkind} those of its pods. */
public final class RunningOperator {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private RunningOperator() {}

    public static String log() {
        return Sandbox.OUTSIDE
                ? Release.SHARED.pods().stream()
                        .map(pod -> Namespace.client().pods().resource(pod).getLog())
                        .collect(Collectors.joining())
                : log("operator");
    }

    public static String log(String operator) {
        try {
            return Files.readString(Sandbox.shared().stateDir().resolve(operator + ".log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String metrics() {
        return metrics("operator");
    }

    public static String metrics(String operator) {
        if (!Sandbox.OUTSIDE) {
            HttpResponse<String> answer = get(operator, "/q/metrics");
            assertThat(answer.statusCode())
                    .as(() -> answer.body() + "\n" + log(operator))
                    .isEqualTo(200);
            return answer.body();
        }
        ObjectMeta pod = Release.SHARED.pods().get(0).getMetadata();
        return Namespace.client()
                .raw("/api/v1/namespaces/%s/pods/%s:8080/proxy/q/metrics".formatted(pod.getNamespace(), pod.getName()));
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
        return metrics(operator)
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
