package dev.datamart.cli.command;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.datamart.api.validation.Choices;
import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Output;
import dev.datamart.cli.console.Terminal;
import dev.datamart.state.CommitInfo;
import dev.datamart.state.Cursor;
import dev.datamart.state.Operation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code datamart log}. */
@Command(
        name = "log",
        header = "List a table's commits, newest first.",
        description = "The author and the comment are what the writer gave.",
        footer = {
            "%nExamples:",
            "  datamart log trips",
            "  datamart log trips --limit 1 -o json",
            "%nJSON: the columns of t_commits, with otherTables and cursor."
        })
public final class LogCommand extends Subcommand {

    /** These columns are shown only if a commit has a value there. */
    private static final Set<String> RARE = Set.of("ID", "CURSOR");

    /** A commit, with the columns of the view {@code t_commits}. */
    record Entry(
            long cn,
            String time,
            @Nullable String author,
            @Nullable String comment,
            String operation,
            String mode,
            long upserted,
            long deleted,
            List<String> otherTables,
            @Nullable String id,
            @Nullable Cursor cursor) {

        static Entry of(Operation commit) {
            CommitInfo info = commit.info();
            return new Entry(
                    commit.cn(),
                    Instant.EPOCH
                            .plus(info.time() == 0 ? commit.cn() : info.time(), ChronoUnit.MICROS)
                            .toString(),
                    StringUtils.defaultIfEmpty(info.author(), null),
                    StringUtils.defaultIfEmpty(info.comment(), null),
                    commit.name(),
                    commit.mode() == Operation.Mode.CHANGES ? "Patch" : Choices.label(commit.mode()),
                    commit.counts().upserted(),
                    commit.counts().deleted(),
                    info.others().stream().map(CommitInfo.Member::table).toList(),
                    commit.terms().id(),
                    commit.terms().cursor());
        }

        List<String> cells() {
            return Stream.of(
                            cn,
                            Instant.parse(time).truncatedTo(ChronoUnit.SECONDS),
                            requireNonNullElse(author, ""),
                            mode,
                            upserted,
                            deleted,
                            String.join(",", otherTables),
                            requireNonNullElse(id, ""),
                            cursor == null ? "" : requireNonNullElse(cursor.value(), "none"),
                            requireNonNullElse(comment, ""))
                    // A writer's text must not move the reader's cursor, or pass for a line of its own.
                    .map(cell ->
                            StringUtils.defaultIfEmpty(cell.toString().replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " "), "-"))
                    .toList();
        }
    }

    @Parameters(paramLabel = "TABLE", description = "NAME or KIND/NAME of the resource.")
    String target = "";

    @Option(names = "--limit", paramLabel = "N", description = "At most this many. Default: all.")
    long limit = Long.MAX_VALUE;

    @Mixin
    final Output output = new Output();

    @Override
    public Integer call() {
        if (limit < 1) {
            throw new CommandException("--limit must be at least 1");
        }
        try (ClusterTable table = new ClusterTable(datamart.cluster, target)) {
            List<Entry> entries =
                    table.history().commits().limit(limit).map(Entry::of).toList();
            output.print(datamart.terminal, entries, terminal -> print(terminal, entries));
        }
        return Exit.SUCCESS;
    }

    private static void print(Terminal terminal, List<Entry> entries) {
        List<String> header =
                List.of("CN", "TIME", "AUTHOR", "MODE", "UPSERTED", "DELETED", "WITH", "ID", "CURSOR", "COMMENT");
        List<List<String>> lines = Stream.concat(
                        Stream.of(header), entries.stream().map(Entry::cells))
                .toList();
        String layout = IntStream.range(0, header.size() - 1)
                .filter(i -> !RARE.contains(header.get(i))
                        || lines.stream().skip(1).anyMatch(line -> !line.get(i).equals("-")))
                .mapToObj(i -> "%" + (i + 1) + "$-"
                        + lines.stream()
                                .mapToInt(line -> line.get(i).length())
                                .max()
                                .orElseThrow() + "s  ")
                .collect(joining("", "", "%" + header.size() + "$s%n"));
        lines.forEach(line -> terminal.out().printf(layout, line.toArray()));
    }
}
