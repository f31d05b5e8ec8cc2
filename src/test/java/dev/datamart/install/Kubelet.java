package dev.datamart.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.testing.Namespace;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretKeySelector;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;

/** The sandbox runs no pod, so this does the part of the kubelet and the Job controller. */
final class Kubelet {
    private Kubelet() {}

    /** Starts the Job's own command with nothing but its own environment, in the directory that the image holds. */
    static Process start(Job job) throws IOException {
        return start(job, Path.of("."));
    }

    /** The same with the image of the build in that checkout. */
    static Process start(Job job, Path checkout) throws IOException {
        Container container =
                job.getSpec().getTemplate().getSpec().getContainers().get(0);
        // The variables go in as UTF-8 whatever this JVM's locale is, and the process has no locale, like a bare image.
        ProcessBuilder command = new ProcessBuilder(
                "bash",
                "-c",
                "mapfile -d '' -t variables && exec env -i \"${variables[@]}\" \"$0\" \"$@\"",
                Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.command().addAll(container.getArgs());
        Process pod = command.directory(checkout.resolve("target/quarkus-app").toFile())
                .redirectErrorStream(true)
                .start();
        try (OutputStream in = pod.getOutputStream()) {
            for (EnvVar variable : container.getEnv()) {
                in.write((variable.getName() + "=" + value(job, variable) + "\0").getBytes(UTF_8));
            }
        }
        return pod;
    }

    /** Does the part of a CPU quota, for at most five minutes. Ending it may leave the pod frozen. */
    static Process limitCpu(ProcessHandle pod, long millicores) throws IOException {
        // The process's times are in ticks of 10 ms.
        String script = """
                used() { read -ra stat </proc/$pid/stat && used=$((stat[13] + stat[14])); }
                pid=$1 start=${EPOCHREALTIME/[.,]}
                used && before=$used
                while ((SECONDS < 300)) && used; do
                  earned=$(((${EPOCHREALTIME/[.,]} - start) * $2 / 10000000))
                  if ((used - before > earned)); then kill -STOP $pid; else kill -CONT $pid; fi
                  read -t 0.01
                done
                """;
        return new ProcessBuilder("bash", "-c", script, "quota", String.valueOf(pod.pid()), String.valueOf(millicores))
                .start();
    }

    static String log(Process pod) throws IOException {
        return new String(pod.getInputStream().readAllBytes(), UTF_8);
    }

    static void reportFailed(Job job) {
        String condition =
                "{\"type\": \"%s\", \"status\": \"True\", \"reason\": \"BackoffLimitExceeded\", \"lastTransitionTime\": \"%s\"}";
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Namespace.client()
                .resource(job)
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        "{\"status\": {\"startTime\": \"%s\", \"failed\": 1, \"conditions\": [%s, %s]}}"
                                .formatted(
                                        now,
                                        condition.formatted("FailureTarget", now),
                                        condition.formatted("Failed", now)));
    }

    private static String value(Job job, EnvVar variable) {
        if (variable.getValueFrom() == null) {
            return variable.getValue();
        }
        SecretKeySelector reference = variable.getValueFrom().getSecretKeyRef();
        Secret secret = Namespace.client()
                .secrets()
                .inNamespace(job.getMetadata().getNamespace())
                .withName(reference.getName())
                .require();
        return new String(Base64.getDecoder().decode(secret.getData().get(reference.getKey())), UTF_8);
    }
}
