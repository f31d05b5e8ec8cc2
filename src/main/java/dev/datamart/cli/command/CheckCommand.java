package dev.datamart.cli.command;

import dev.datamart.api.EntityResource;
import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Deadline;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Output;
import dev.datamart.commit.ReplicaComparison;
import dev.datamart.error.BlockedException;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code datamart check}. */
@Command(
        name = "check",
        header = "Compare a table's rows across its datasources.",
        description =
                "Prints row counts and checksums of the current rows, and of the history as far back as every"
                        + " datasource keeps it. Writes nothing. Exits with 2 on a difference."
                        + " The rows stream to this machine from Tarantool, and if there is a float, JSON, array or native column."
                        + " It gives up if commits or retention cross four readings, and takes no table under management: Observe.",
        footer = {
            "%nExamples:",
            "  datamart check trips",
            "  datamart check snapshottable/stations -o json",
            "%nJSON: kind, namespace, name, historyFrom, datasources (name, lastCn, and current and history with rows and checksum), and differences (part, groups)."
        })
public final class CheckCommand extends Subcommand {
    private static final int ATTEMPTS = 4;

    @Parameters(paramLabel = "TABLE", description = "NAME or KIND/NAME of the resource.")
    String target = "";

    @Mixin
    final Output output = new Output();

    @Override
    public Integer call() {
        CheckReport report;
        try (ClusterTable table = new ClusterTable(datamart.cluster, target)) {
            EntityResource<?> resource = table.resource();
            if (resource.id().kind() == EntityKind.PROXY_TABLE) {
                throw new CommandException(resource.id() + " is on one datasource, so there is nothing to compare");
            }
            if (resource.policy().management() == Policy.Management.OBSERVE) {
                throw new CommandException(resource.id() + " can be compared only under management: Schema or Full");
            }
            report = CheckReport.of(resource.id(), compareWithRetries(table));
        }
        output.print(datamart.terminal, report, report::print);
        return report.differences().isEmpty() ? Exit.SUCCESS : Exit.DIFFERENCES;
    }

    private ReplicaComparison compareWithRetries(ClusterTable table) {
        for (int attempt = 1; ; attempt++) {
            try {
                return table.compare();
            } catch (BlockedException blocked) {
                if (blocked.problem().reason() != Reason.WAITING_FOR_WRITE || attempt == ATTEMPTS) {
                    throw blocked;
                }
                datamart.terminal.err().println("The table was written meanwhile; comparing again.");
                Deadline.pause(Duration.ofSeconds(attempt));
            }
        }
    }
}
