package dev.datamart.operator;

import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** Fails while an informer is not watching, since the operator would then ignore a whole kind without a word. */
@Liveness
@Readiness
@Singleton
final class WatchCheck implements HealthCheck {
    private final Application application;

    WatchCheck(Application application) {
        this.application = application;
    }

    @Override
    public HealthCheckResponse call() {
        List<String> kinds = application.notWatching();
        return HealthCheckResponse.named("informers")
                .status(kinds.isEmpty())
                .withData("notWatching", String.join(",", kinds))
                .build();
    }
}
