package dev.datamart.datasource;

import static java.util.Objects.requireNonNull;

import dev.datamart.api.Annotations;
import dev.datamart.api.Datasource;
import dev.datamart.api.mapping.DatasourceConfig;
import dev.datamart.datasource.Secrets.LoginSecret;
import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.error.Problem;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Reason;
import dev.datamart.replica.CircuitBreaker;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.LeaderGuard;
import dev.datamart.spi.Backend;
import dev.datamart.spi.Driver;
import dev.datamart.spi.Engine;
import dev.datamart.spi.Server;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.ServerInfo;
import dev.datamart.support.Parallel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the engine of one Datasource, and replaces it whenever the spec or a Secret changes. */
public final class Connector implements AutoCloseable {

    private static final String PROCESS = LeaderGuard.newActor();

    private record Opened(Driver driver, EngineSettings settings, Backend backend) {}

    private record Answer(
            Server node,
            @Nullable ServerInfo server,
            @Nullable EngineException failure) {}

    private final SecretStore secrets;
    private final Optional<String> role;
    private final Function<Datasource, Optional<LoginSecret>> otherLogin;
    private final Set<Server> succeeded = ConcurrentHashMap.newKeySet();
    private final CircuitBreaker breaker = new CircuitBreaker();
    private final Set<String> replicas = new HashSet<>();
    private @Nullable Opened opened;

    /** With a role, it ends the transactions that any other process has open in that role, once for each server. */
    public Connector(SecretStore secrets, Optional<String> role) {
        this(secrets, role, resource -> Optional.empty());
    }

    private Connector(
            SecretStore secrets, Optional<String> role, Function<Datasource, Optional<LoginSecret>> otherLogin) {
        this.secrets = secrets;
        this.role = role;
        this.otherLogin = otherLogin;
    }

    /** Logs in with the Secret that the user chose for a Datasource's name, or else with the one that it has for commands. */
    public static Connector forCommand(SecretStore secrets, Function<String, Optional<String>> chosen) {
        return new Connector(
                secrets,
                Optional.empty(),
                resource -> chosen.apply(resource.getMetadata().getName())
                        .map(name -> new LoginSecret("--secret", name))
                        .or(() -> Optional.ofNullable(resource.toConfig().commandSecretName())
                                .map(name -> new LoginSecret("spec.credentials.commandSecretName", name))));
    }

    /** Reads the Secrets again and logs in to every node. Only a failure of the API server is thrown. */
    public Health check(Datasource resource) {
        return check(resource, resource::toConfig);
    }

    synchronized Health check(Datasource resource, Supplier<DatasourceConfig> mapping) {
        String name = resource.getMetadata().getName();
        try {
            DatasourceConfig config = mapping.get();
            Driver driver = config.driver();
            Optional<LoginSecret> login = otherLogin
                    .apply(resource)
                    .or(() -> Optional.ofNullable(config.secretName())
                            .map(secret -> new LoginSecret("spec.credentials.secretName", secret)));
            EngineSettings settings =
                    new Secrets(secrets, resource.getMetadata().getNamespace()).settings(config, login);
            if (opened == null
                    || !opened.driver().equals(driver)
                    || !opened.settings().equals(settings)) {
                close();
                opened = new Opened(driver, settings, driver.open(settings));
            }
            Backend backend = opened.backend();
            if (Annotations.paused(resource)) {
                List<Problem> paused = List.of(new Problem(
                        name, Reason.PAUSED, "the Datasource is paused; remove its annotation " + Annotations.PAUSED));
                return new Health(forTables(name, config, backend, Map.of(), paused), paused, null);
            }
            return probe(
                    name,
                    config,
                    backend,
                    login.map(secret -> !secret.name().equals(config.secretName()))
                            .orElse(role.isEmpty()));
        } catch (InvalidSpecException | EngineException invalid) {
            return withoutEngine(Problem.of(Reason.INVALID_SPEC, String.valueOf(invalid.getMessage())));
        } catch (BlockedException blocked) {
            return withoutEngine(blocked.problem());
        }
    }

    private Health withoutEngine(Problem problem) {
        close();
        return new Health(null, List.of(problem), null);
    }

    private Health probe(String name, DatasourceConfig config, Backend backend, boolean asClient) {
        List<Answer> answers = Parallel.map(backend.nodes(), node -> ask(node, asClient));
        Map<Server, String> members = new HashMap<>();
        ServerInfo shown = null;
        for (Answer answer : answers) {
            ServerInfo server = answer.server();
            if (server != null && server.writable()) {
                replicas.remove(answer.node().name());
                members.put(answer.node(), server.identity());
                shown = shown == null ? server : shown;
            } else if (server != null) {
                replicas.add(answer.node().name());
            }
        }
        List<Problem> forEntities = new ArrayList<>();
        List<Problem> own = new ArrayList<>();
        for (Answer answer : answers) {
            EngineException failure = answer.failure();
            // A replica that is down misses nothing that it will not get from its source.
            if (failure != null
                    && (members.isEmpty() || !replicas.contains(answer.node().name()))) {
                Problem problem =
                        Problem.of(name, answers.size() > 1 ? answer.node().name() : "", failure);
                forEntities.add(problem);
                own.add(
                        failure.kind() == EngineException.Kind.MISCONFIGURED
                                ? new Problem(name, Reason.INVALID_SPEC, problem.message())
                                : problem);
            }
        }
        if (members.isEmpty() && own.isEmpty()) {
            own.add(new Problem(
                    name,
                    Reason.DATASOURCE_UNAVAILABLE,
                    "every endpoint is read-only; add a writable one to spec.endpoints"));
            forEntities.addAll(own);
        }
        if (forEntities.isEmpty()) {
            breaker.reset();
        }
        return new Health(forTables(name, config, backend, members, forEntities), own, shown);
    }

    /** Returns null for a backend that holds no tables. Takes the identity of each writable server. */
    private @Nullable ConnectedDatasource forTables(
            String name,
            DatasourceConfig config,
            Backend backend,
            Map<Server, String> writable,
            List<Problem> problems) {
        if (!(backend instanceof Engine engine)) {
            return null;
        }
        List<ConnectedDatasource.Member> members = engine.nodes().stream()
                .filter(writable::containsKey)
                .map(node -> new ConnectedDatasource.Member(node, requireNonNull(writable.get(node))))
                .toList();
        return new ConnectedDatasource(name, config.alias(), config.access(), engine, members, problems, breaker);
    }

    private Answer ask(Server node, boolean asClient) {
        try {
            ServerInfo server = asClient ? node.probeAsClient() : node.probe();
            if (role.isPresent() && !succeeded.contains(node)) {
                node.succeed(role.get(), PROCESS);
                succeeded.add(node);
            }
            return new Answer(node, server, null);
        } catch (EngineException failure) {
            return new Answer(node, null, failure);
        }
    }

    @Override
    public synchronized void close() {
        if (opened != null) {
            opened.backend().close();
            opened = null;
            succeeded.clear();
        }
    }
}
