package dev.datamart.cli.command;

import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Terminal;
import dev.datamart.cli.manifest.Manifests;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.model.Policy;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.plan.Observed;
import dev.datamart.plan.Statement;
import dev.datamart.plan.StructureDiff;
import dev.datamart.spi.Backend;
import dev.datamart.spi.Driver;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.Endpoint;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.spi.connect.Tls;
import dev.datamart.spi.schema.Dialect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Help.Ansi;

/**
 * The statements that lay entities out in one empty database. Its components are the fields of {@code -o json}.
 *
 * @param start what the statements need before them; empty except on Tarantool
 * @param parts each schema's bookkeeping, before the first entity in that schema
 */
record OfflineDdl(String type, String start, List<Part> parts) {
    /** The statements of one schema or entity. */
    record Part(String name, List<String> statements) {}

    static OfflineDdl of(List<Manifests.Declared> entities, Driver driver, String prefix, Map<String, String> options) {
        // Opening an engine reaches no server, so the address is never used.
        EngineSettings settings = new EngineSettings(
                List.of(new Endpoint("127.0.0.1", driver.defaultPort())),
                "offline",
                prefix,
                new Login("offline", "offline"),
                Tls.PLAIN,
                Duration.ofSeconds(1),
                2,
                options);
        try (Backend backend = driver.open(settings)) {
            if (!(backend instanceof Engine engine)) {
                throw new CommandException("--type: " + driver.label() + " holds no tables");
            }
            return new OfflineDdl(driver.label(), engine.dialect().scriptStart(), parts(entities, engine.dialect()));
        }
    }

    private static List<Part> parts(List<Manifests.Declared> entities, Dialect dialect) {
        List<Part> parts = new ArrayList<>();
        Set<String> schemas = new HashSet<>();
        Map<String, EntityId> owners = new HashMap<>();
        for (Manifests.Declared declared : entities) {
            Entity entity = declared.entity();
            if (schemas.add(entity.schema())) {
                parts.add(new Part(
                        "schema " + entity.schema(),
                        dialect.prepareSchema(entity.schema()).stream()
                                .map(dialect::inScript)
                                .toList()));
            }
            boolean retains = entity.policy().management() == Policy.Management.FULL
                    && !entity.retention().isEmpty();
            Placement placement = new Placement(true, List.of(), retains, entity.access(), "");
            Structure desired = declared.document().checked(() -> dialect.layout(entity, placement, Structure.EMPTY));
            for (String name : desired.names()) {
                EntityId other = owners.putIfAbsent(entity.schema() + "." + name, entity.id());
                if (other != null) {
                    throw declared.document()
                            .mistake(
                                    "spec.tableName",
                                    other + " also needs " + entity.schema() + "." + name
                                            + ", and one database cannot hold both");
                }
            }
            List<Statement> steps = declared.document()
                    .checked(() -> dialect.steps(StructureDiff.of(entity, desired, Observed.NOTHING, dialect)));
            parts.add(new Part(
                    entity.id().toString(),
                    Stream.concat(
                                    steps.stream(),
                                    dialect.helpers(entity, placement, desired, desired.grants()).stream()
                                            .filter(helper -> entities.stream()
                                                    .noneMatch(other -> other.entity()
                                                                    .schema()
                                                                    .equals(entity.schema())
                                                            && other.entity()
                                                                    .table()
                                                                    .equals(helper.name())))
                                            .flatMap(helper -> helper.statements().stream())
                                            .map(Statement::of))
                            .map(dialect::inScript)
                            .toList()));
        }
        return parts;
    }

    /** {@code --} starts a comment in both SQL and Lua. */
    void print(Terminal terminal) {
        if (!start.isEmpty()) {
            terminal.out().println(start);
        }
        for (Part part : parts) {
            terminal.out().println(terminal.styled(Ansi.Style.bold, "-- " + part.name()));
            part.statements().forEach(terminal.out()::println);
            terminal.out().println();
        }
    }
}
