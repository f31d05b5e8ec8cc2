package dev.datamart.cli.command;

import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Deadline;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Output;
import dev.datamart.cli.console.Progress;
import dev.datamart.commit.Revert;
import dev.datamart.state.Operation;
import dev.datamart.support.Words;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code datamart revert}. */
@Command(
        name = "revert",
        header = "Undo a commit in all of its tables, as a new commit.",
        description =
                "Shows the counts and asks. Refuses if later commits have changed the same rows, or if the history is gone. The last commit is undone inside PostgreSQL, Greenplum or ClickHouse. Otherwise the rows pass through this machine, which keeps their keys in its temporary directory.",
        footer = {
            "%nExamples:",
            "  datamart revert trips --cn 1767225600000000",
            "  datamart revert trips --cn 1767225600000000 --yes --comment 'wrong file'"
        })
public final class RevertCommand extends Subcommand {

    @Parameters(paramLabel = "TABLE", description = "NAME or KIND/NAME of any table of the commit.")
    String target = "";

    @Option(names = "--cn", required = true, paramLabel = "CN", description = "The commit, as datamart log lists it.")
    long cn;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    boolean yes;

    @Mixin
    final WriteOptions write = new WriteOptions();

    @Mixin
    final Output output = new Output();

    @Override
    public Integer call() {
        Deadline deadline = Deadline.after(write.timeout);
        List<LoadReport> reports;
        try (ClusterTable first = new ClusterTable(datamart.cluster, target);
                Progress progress = new Progress(datamart.terminal)) {
            Operation commit = first.history()
                    .commit(cn)
                    .orElseThrow(() -> new CommandException(first.resource().id() + " has no commit " + cn
                            + "; 'datamart log " + target + "' lists them"));
            List<ClusterTable> tables = Stream.concat(
                            Stream.of(first),
                            commit.info().others().stream()
                                    .map(other -> first.beside(other.kind().label() + "/" + other.name())))
                    .toList();
            List<WriteRequest.Target> targets = tables.stream()
                    .map(table -> write.target(table, null, WriteRequest.Opening.PLAIN, opened -> {
                        Revert revert = new Revert(table.history(), cn);
                        return WriteRequest.Batch.of(
                                revert.load(opened.intake().name(), opened.cn()),
                                revert.cursor().orElse(null));
                    }))
                    .toList();
            // Nothing can stand in the way of undoing the last commit, so its rows are read twice only for someone who
            // is asked.
            tables.stream()
                    .filter(table -> !yes || table.history().fullest().fence().lastCn() != cn)
                    .map(this::preview)
                    .toList()
                    .forEach(progress::say);
            if (!yes) {
                datamart.terminal.requireConsent("Revert commit " + cn + "?");
            }
            WriteRequest request = new WriteRequest(
                    "revert", targets, "Revert " + cn + (write.comment == null ? "" : ": " + write.comment));
            try (PendingWrite pending = new PendingWrite(datamart.cluster, request, deadline, progress)) {
                reports = pending.load().commit();
            }
        }
        output.print(datamart.terminal, reports, terminal -> reports.forEach(report -> report.print(terminal)));
        return Exit.SUCCESS;
    }

    private String preview(ClusterTable table) {
        Operation.Counts counts = new Revert(table.history(), cn).check();
        return table.resource().id() + ": " + Words.count(counts.upserted(), "row") + " to restore, " + counts.deleted()
                + " to delete";
    }
}
