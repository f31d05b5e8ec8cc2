package dev.datamart.cli.command;

import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.output.RowFormat;
import dev.datamart.commit.TableHistory;
import dev.datamart.model.Shape;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code datamart changes}. */
@Command(
        name = "changes",
        header = "Print the rows that commits have inserted, updated and deleted.",
        description =
                "Prints the columns, _cn and _change, in the order of the commits. Fails rather than leave out a change.",
        footer = {
            "%nExamples:",
            "  datamart changes trips --from 0",
            "  datamart changes trips --from 1767225600000000 --format jsonl"
        })
public final class ChangesCommand extends Subcommand {

    @Parameters(paramLabel = "TABLE", description = "NAME or KIND/NAME of the resource.")
    String target = "";

    @Option(names = "--from", required = true, paramLabel = "CN", description = "Start after this commit; 0 for all.")
    long from;

    @Option(names = "--to", paramLabel = "CN", description = "End with this commit. Default: the last.")
    long to = Long.MAX_VALUE;

    @Option(names = "--format", paramLabel = "FORMAT", description = "csv (default), jsonl, parquet or spreadsheet.")
    RowFormat format = RowFormat.CSV;

    @Override
    public Integer call() {
        if (to < from) {
            throw new CommandException("--to " + to + " is before --from " + from);
        }
        try (ClusterTable table = new ClusterTable(datamart.cluster, target)) {
            TableHistory history = table.history();
            Shape shape = history.shape();
            ChangePrinter printer = new ChangePrinter(shape, format, datamart.terminal.bytes());
            history.feed(shape, from, to, printer::print);
            printer.finish();
        }
        return Exit.SUCCESS;
    }
}
