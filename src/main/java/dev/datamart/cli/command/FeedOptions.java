package dev.datamart.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.api.validation.Limits;
import dev.datamart.cli.command.LoadArgument.Mode;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Progress;
import dev.datamart.ingest.OpColumn;
import dev.datamart.ingest.RowMeaning;
import dev.datamart.ingest.RowMeaning.Purpose;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a load that say what its rows mean, and what to do with those that are repeated or bad. */
final class FeedOptions {
    private static final String LAST = "last";
    private static final String MAX = "max:";

    @Option(
            names = "--where",
            paramLabel = "CONDITION",
            description =
                    "Replace only the rows that meet it, such as day=2026-01-31. It takes = < <= > or >=, and can be repeated.")
    List<String> where = new ArrayList<>();

    @Option(
            names = "--id",
            paramLabel = "KEY",
            description = "Write nothing, and report that commit, if the log has one with this id.")
    @Nullable
    String id;

    @Option(
            names = "--op-column",
            paramLabel = "COLUMN",
            description = "It says of each row whether it is an upsert or a delete.")
    @Nullable
    String opColumn;

    @Option(
            names = "--on-duplicate",
            paramLabel = "last|max:COLUMN",
            description = "Which row of a repeated key to keep. Default: the load fails if they differ.")
    @Nullable
    String onDuplicate;

    @Option(
            names = "--history",
            paramLabel = "FROM,TO",
            description = "The rows are versions for an empty table, and these two columns say when each was valid.")
    @Nullable
    String history;

    @Option(
            names = "--max-errors",
            paramLabel = "N",
            description = "Commit without up to this many bad rows. Needs --rejects.")
    @Nullable
    Long maxErrors;

    @Option(
            names = "--rejects",
            paramLabel = "FILE",
            description = "Gets each bad row with its place and cause, as JSON Lines.")
    @Nullable
    Path rejects;

    @Option(names = "--dry-run", description = "List every fault and the counts, and write nothing.")
    boolean dryRun;

    /** Throws for options that do not go with each other, or with these tables. */
    void check(List<LoadArgument> arguments) {
        Set<Mode> modes = arguments.stream().map(LoadArgument::mode).collect(Collectors.toSet());
        refuse(!where.isEmpty() && !modes.contains(Mode.REPLACE), "--where goes only with --replace");
        refuse(where.size() > Limits.CONDITIONS, "give --where at most " + Limits.CONDITIONS + " times");
        refuse(
                id != null && (id.isBlank() || id.length() > Limits.RESOURCE_NAME),
                "--id must have from 1 to " + Limits.RESOURCE_NAME + " characters");
        refuse(opColumn != null && !modes.contains(Mode.MERGE), "--op-column goes only with a merge");
        refuse(
                onDuplicate != null && !onDuplicate.matches(LAST + "|" + MAX + ".+"),
                "--on-duplicate: give last, or max: and a column");
        refuse(maxErrors != null && maxErrors < 0, "--max-errors must not be negative");
        refuse(
                !dryRun && (maxErrors == null) != (rejects == null),
                "give --max-errors and --rejects together, so that no row is dropped without a trace");
        if (history != null) {
            period(history);
            refuse(arguments.size() > 1, "--history goes only with a single table");
            refuse(
                    onDuplicate != null || (maxErrors != null && maxErrors > 0),
                    "--history takes every row or none, since a table gets its history only once; remove --on-duplicate and --max-errors");
        }
        for (LoadArgument argument : arguments) {
            refuse(isRejectsFile(argument.file()), "--rejects names the file that is being loaded");
        }
    }

    /** Returns the flag of an option that only a table with commits can take. */
    Optional<String> needingCommits() {
        return id != null
                ? Optional.of("--id")
                : dryRun
                        ? Optional.of("--dry-run")
                        : Optional.ofNullable(opColumn).map(given -> "--op-column");
    }

    /** Throws if a condition does not suit the table. */
    RowScope scope(Mode mode, Shape shape) {
        try {
            RowScope scope = mode == Mode.REPLACE ? RowScope.parse(where) : RowScope.ALL;
            scope.bind(shape);
            return scope;
        } catch (IllegalArgumentException e) {
            throw new CommandException("--where: " + e.getMessage(), e);
        }
    }

    RowMeaning meaning(Mode mode, Purpose purpose, RowScope scope, @Nullable String cursorColumn) {
        return new RowMeaning(
                purpose,
                mode == Mode.MERGE ? opColumn : null,
                onDuplicate != null && onDuplicate.startsWith(MAX) ? onDuplicate.substring(MAX.length()) : null,
                cursorColumn,
                scope,
                period(history));
    }

    /** A text file of changes has them in the order in which they happened, so its last word on a key counts. */
    boolean keepsLast(Mode mode, RowSource source) {
        return onDuplicate != null
                || (mode == Mode.MERGE && opColumn != null && source.isInOrder() && new OpColumn(opColumn).isInOrder());
    }

    /** A Replace would take the key of a rejected row for one that is gone. */
    boolean sparesKeys(Mode mode) {
        return mode == Mode.REPLACE && (dryRun || maxErrors != null);
    }

    Rejects rejects(Progress progress) {
        return new Rejects(requireNonNullElse(maxErrors, 0L), rejects, dryRun ? progress : null);
    }

    /** Returns the two columns that {@code --history} names, or none without it. Throws for any other value. */
    static List<String> period(@Nullable String history) {
        if (history == null) {
            return List.of();
        }
        List<String> names =
                Stream.of(history.split(",", -1)).map(String::strip).toList();
        refuse(
                names.size() != 2 || names.contains("") || names.get(0).equals(names.get(1)),
                "--history takes two columns, such as valid_from,valid_to");
        return names;
    }

    private boolean isRejectsFile(@Nullable String input) {
        try {
            return rejects != null && input != null && Files.isSameFile(rejects, Path.of(input));
        } catch (IOException | InvalidPathException oneIsMissing) {
            return false;
        }
    }

    private static void refuse(boolean wrong, String message) {
        if (wrong) {
            throw new CommandException(message);
        }
    }
}
