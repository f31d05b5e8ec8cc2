package dev.datamart.cli;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.cli.cluster.ClientPreload;
import dev.datamart.cli.cluster.ClusterOptions;
import dev.datamart.cli.command.ApproveCommand;
import dev.datamart.cli.command.ChangesCommand;
import dev.datamart.cli.command.CheckCommand;
import dev.datamart.cli.command.EraseCommand;
import dev.datamart.cli.command.ExportCommand;
import dev.datamart.cli.command.ImportCommand;
import dev.datamart.cli.command.LoadCommand;
import dev.datamart.cli.command.LogCommand;
import dev.datamart.cli.command.PlanCommand;
import dev.datamart.cli.command.RevertCommand;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Terminal;
import dev.datamart.datasource.Logging;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.model.InvalidSpecException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The entry point, and the one place where a failure becomes a message and an exit status. */
@Command(
        name = "datamart",
        description = "Plans, approves, imports, loads, exports and checks the tables that datamart-operator manages.",
        subcommands = {
            PlanCommand.class,
            ApproveCommand.class,
            ImportCommand.class,
            LoadCommand.class,
            ExportCommand.class,
            LogCommand.class,
            ChangesCommand.class,
            RevertCommand.class,
            EraseCommand.class,
            CheckCommand.class
        },
        synopsisSubcommandLabel = "COMMAND",
        footer = {
            "%nExamples:",
            "  datamart plan -f tables/",
            "  datamart approve trips",
            "  datamart import --datasource postgres --schema bikes",
            "  datamart load trips trips.csv",
            "  datamart export trips trips.parquet",
            "  datamart log trips",
            "  datamart check trips",
            "%nExit status: 0 success, 1 error, 2 differences found."
        })
public final class Datamart {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    @Mixin
    public final ClusterOptions cluster = new ClusterOptions();

    public final Terminal terminal;

    private Datamart(Terminal terminal) {
        this.terminal = terminal;
    }

    public static void main(String[] args) {
        Logging.silenceLibraries();
        if (!List.of(args).contains("--offline")) {
            ClientPreload.begin();
        }
        int status = run(Terminal.ofProcess(), args);
        if (System.out.checkError()) {
            System.err.println("datamart: the output could not be written in full");
            status = Exit.ERROR;
        }
        System.exit(status);
    }

    static int run(Terminal terminal, String... args) {
        Datamart datamart = new Datamart(terminal);
        CommandLine line = new CommandLine(datamart)
                .setOut(terminal.out())
                .setErr(terminal.err())
                .setColorScheme(CommandLine.Help.defaultColorScheme(terminal.ansi()))
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, given) -> datamart.usageError(mistake))
                .setExecutionExceptionHandler((failure, command, parsed) -> datamart.failed(failure));
        String built = Datamart.class.getPackage().getImplementationVersion();
        line.getCommandSpec().version("datamart " + requireNonNullElse(built, "(unpackaged build)"));
        try {
            return line.execute(args);
        } finally {
            datamart.cluster.close();
            terminal.out().flush();
            terminal.err().flush();
        }
    }

    private int usageError(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        error(String.valueOf(mistake.getMessage()));
        CommandLine.UnmatchedArgumentException.printSuggestions(mistake, terminal.err());
        terminal.err().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return Exit.ERROR;
    }

    private int failed(Exception failure) {
        if (failure instanceof KubernetesClientException refused) {
            return error(cluster.explain(refused));
        }
        if (failure instanceof BlockedException blocked) {
            return error(blocked.problem().toString());
        }
        if (failure instanceof CommandException
                || failure instanceof BadBatchException
                || failure instanceof EngineException
                || failure instanceof InvalidSpecException) {
            return error(String.valueOf(failure.getMessage()));
        }
        if (failure instanceof UncheckedIOException local) {
            return error(String.valueOf(local.getMessage()));
        }
        error("this is a bug; please report it with what follows");
        failure.printStackTrace(terminal.err());
        return Exit.ERROR;
    }

    private int error(String message) {
        terminal.out().flush();
        terminal.err().println("datamart: " + message);
        return Exit.ERROR;
    }
}
