package dev.datamart.cli;

import dev.datamart.api.EntityResource;
import dev.datamart.converge.Obstacle;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.write.Comparison;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code datamart check}. */
@Command(
        name = "check",
        header = "Compare a table's rows across its datasources.",
        description = "Prints row counts and checksums of the current rows, and of the history as far back as every"
                + " datasource keeps it. Writes nothing. Exits with 2 on a difference.",
        sortOptions = false,
        footer = {"%nExamples:", "  datamart check trips", "  datamart check snapshottable/stations -o json"})
final class CheckCommand implements Callable<Integer> {
    private static final int ATTEMPTS = 4;

    @ParentCommand
    @SuppressWarnings("NullAway.Init") // picocli sets it.
    Datamart datamart;

    @Parameters(paramLabel = "TABLE", description = "NAME or KIND/NAME of the resource.")
    String target = "";

    @Mixin
    final Output output = new Output();

    @Override
    public Integer call() {
        CheckReport report;
        try (LiveTable table = LiveTable.find(datamart.kube, target)) {
            EntityResource<?> resource = table.resource();
            if (resource.id().kind() == EntityKind.PROXY_TABLE) {
                throw new CommandException(resource.id() + " is on one datasource, so there is nothing to compare");
            }
            if (resource.policy().management() == Policy.Management.OBSERVE) {
                throw new CommandException(resource.id() + " can be compared only under management: Schema or Full");
            }
            report = CheckReport.of(resource.id(), undisturbed(table));
        }
        if (output.isJson()) {
            datamart.terminal.out().println(Output.json(report));
        } else {
            report.print(datamart.terminal);
        }
        return report.differences().isEmpty() ? Exit.SUCCESS : Exit.DIFFERENCES;
    }

    private Comparison undisturbed(LiveTable table) {
        for (int attempt = 1; ; attempt++) {
            try {
                return table.compare();
            } catch (Obstacle obstacle) {
                if (obstacle.problem().reason() != Reason.WAITING_FOR_WRITE || attempt == ATTEMPTS) {
                    throw obstacle;
                }
                datamart.terminal.err().println("The table was written meanwhile; comparing again.");
                Deadline.pause(Duration.ofSeconds(attempt));
            }
        }
    }
}
