package dev.datamart.cli.command;

import dev.datamart.api.EntityResource;
import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.console.CommandException;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that make a commit. */
final class WriteOptions {

    @Option(
            names = "--comment",
            paramLabel = "TEXT",
            description = "What the commit is for. It goes into the log, which readers see.")
    @Nullable
    String comment;

    @Option(
            names = "--intake",
            paramLabel = "DATASOURCE",
            description = "The datasource that this machine sends the rows to. Default: each table's first.")
    @Nullable
    String intake;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "For the whole command, queueing included, such as 90s or 4h. Default: 1h.")
    String timeout = "1h";

    WriteRequest.Target target(
            ClusterTable table, @Nullable String mode, WriteRequest.Opening opening, WriteRequest.Rows rows) {
        check(table.resource());
        return new WriteRequest.Target(table, mode, intake, opening, rows);
    }

    /** Refuses a table that could never take the commit. */
    void check(EntityResource<?> resource) {
        if (resource.id().kind() == EntityKind.MATERIALIZED_VIEW) {
            throw new CommandException(resource.id() + " is filled by its query; write to the tables that it reads");
        }
        if (resource.policy().management() != Policy.Management.FULL) {
            throw new CommandException(resource.id() + " takes rows only under management: Full");
        }
        checkIntake(resource);
    }

    void checkIntake(EntityResource<?> resource) {
        List<String> datasources = resource.toEntity().datasources();
        if (intake != null && !datasources.contains(intake)) {
            throw new CommandException("--intake: " + resource.id() + " is not on " + intake + "; name one of "
                    + String.join(", ", datasources));
        }
    }
}
