package dev.datamart.operator;

import dev.datamart.api.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.eclipse.microprofile.config.Config;

/**
 * The operator's settings, each an environment variable such as {@code DATAMART_SWEEP_INTERVAL}.
 *
 * @param namespace where the operator keeps its lease and its installation id
 * @param instance the name of both, which tells apart installations in one namespace
 * @param watchNamespaces empty for all
 */
record OperatorSettings(
        String namespace,
        String instance,
        Optional<String> installationId,
        Set<String> watchNamespaces,
        Optional<String> labelSelector,
        boolean leaderElection,
        Duration sweepInterval) {

    static OperatorSettings from(Config config) {
        Function<String, Optional<String>> setting = name ->
                config.getOptionalValue("datamart." + name, String.class).map(String::strip);
        return new OperatorSettings(
                setting.apply("namespace")
                        .orElseThrow(() -> invalid("DATAMART_NAMESPACE", "set it to the operator's own namespace")),
                setting.apply("instance").orElse("datamart-operator"),
                setting.apply("installation-id"),
                setting.apply("watch-namespaces")
                        .map(list -> Set.copyOf(List.of(list.split("[\\s,]+"))))
                        .orElse(Set.of()),
                setting.apply("label-selector"),
                setting.apply("leader-election")
                        .map(OperatorSettings::leaderElection)
                        .orElse(false),
                setting.apply("sweep-interval")
                        .map(OperatorSettings::sweepInterval)
                        .orElse(Duration.ofSeconds(30)));
    }

    private static boolean leaderElection(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw invalid("DATAMART_LEADER_ELECTION", "write true or false");
        }
        return Boolean.parseBoolean(text);
    }

    private static Duration sweepInterval(String text) {
        try {
            Duration interval = Durations.parse(text);
            if (interval.compareTo(Duration.ofSeconds(1)) < 0) {
                throw new IllegalArgumentException("write 1s or more");
            }
            return interval;
        } catch (IllegalArgumentException e) {
            throw invalid("DATAMART_SWEEP_INTERVAL", String.valueOf(e.getMessage()));
        }
    }

    private static IllegalArgumentException invalid(String variable, String fix) {
        return new IllegalArgumentException(variable + ": " + fix);
    }
}
