package dev.datamart.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The sandbox's audit log, which records the requests of ServiceAccounts. An outside cluster's is out of reach. */
public final class Audit {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static long position;

    private Audit() {}

    /** Servers that are kept between runs still have the denials of earlier ones, and one that starts denies all for a moment. */
    public static synchronized void skipEarlierRequests() {
        position = log().toFile().length();
    }

    /** The requests denied since the last call, each as {@code user verb uri}. */
    public static synchronized List<String> newDenials() {
        if (Sandbox.OUTSIDE) {
            return List.of();
        }
        try (InputStream in = Files.newInputStream(log())) {
            in.skipNBytes(position);
            String text = new String(in.readAllBytes(), UTF_8);
            String wholeLines = text.substring(0, text.lastIndexOf('\n') + 1);
            position += wholeLines.getBytes(UTF_8).length;
            return wholeLines
                    .lines()
                    .filter(line -> line.contains("\"authorization.k8s.io/decision\":\"forbid\""))
                    .map(line -> JSON.unmarshal(line, JsonNode.class))
                    .map(event -> String.join(
                            " ",
                            event.at("/user/username").asText(),
                            event.path("verb").asText(),
                            event.path("requestURI").asText()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException("No audit log; take down servers that were started without one", e);
        }
    }

    /** How many requests have asked for a change. */
    public static long writes() {
        try (Stream<String> lines = Files.lines(log())) {
            return lines.filter(Pattern.compile("\"verb\":\"(create|update|patch|delete)")
                            .asPredicate())
                    .count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path log() {
        return Sandbox.shared().stateDir().resolve("kube/audit.log");
    }
}
