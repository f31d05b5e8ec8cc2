package dev.datamart.cli.command;

import dev.datamart.api.spec.WriteOperationSpec.Missing;
import dev.datamart.cli.command.LoadArgument.Mode;
import dev.datamart.cli.console.CommandException;
import dev.datamart.ingest.RowMeaning.Purpose;
import dev.datamart.model.DeleteLimit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a load that keep a wrong file from destroying rows. */
final class LoadGuards {

    @Option(
            names = "--missing",
            paramLabel = "keep|reset",
            description =
                    "What a column that the file lacks does in an existing row. Default: the load fails if it would change.")
    @Nullable
    Missing missing;

    @Option(
            names = "--max-deleted",
            paramLabel = "N|N%",
            description =
                    "Write nothing if more rows would be deleted. By default --replace must leave a row, and may delete half of the table or ten rows.")
    @Nullable
    String maxDeleted;

    @Option(names = "--allow-empty", description = "Let --replace take a file without rows, and so delete every row.")
    boolean allowEmpty;

    @Option(
            names = "--expected-rows",
            paramLabel = "N",
            description = "Write nothing unless the file has this many rows. Guards against one that was cut short.")
    @Nullable
    Long expectedRows;

    /** Throws for options that do not go with these tables. */
    void check(List<LoadArgument> arguments) {
        if (allowEmpty && arguments.stream().noneMatch(argument -> argument.mode() == Mode.REPLACE)) {
            throw new CommandException("--allow-empty goes only with --replace");
        }
        if (missing != null
                && arguments.stream()
                        .noneMatch(argument -> Set.of(Mode.MERGE, Mode.REPLACE).contains(argument.mode()))) {
            throw new CommandException("--missing goes only with a merge or --replace");
        }
        if (expectedRows != null && arguments.size() > 1) {
            throw new CommandException("--expected-rows goes only with a single table");
        }
        try {
            Optional.ofNullable(maxDeleted).ifPresent(DeleteLimit::parse);
        } catch (IllegalArgumentException e) {
            throw new CommandException("--max-deleted: " + e.getMessage(), e);
        }
    }

    Purpose purpose(Mode mode) {
        return mode.purpose == Purpose.UPSERT && missing == Missing.KEEP ? Purpose.UPSERT_KEEPING : mode.purpose;
    }

    void checkCount(Mode mode, String file, long rows) {
        if (expectedRows != null && rows != expectedRows) {
            throw CommandException.plain("the file has " + rows + " rows, but --expected-rows is " + expectedRows);
        }
        if (mode == Mode.REPLACE && rows == 0 && !allowEmpty) {
            throw CommandException.plain(
                    file + " has no rows, so --replace would delete every row; give --allow-empty if that is meant");
        }
    }

    /** Returns what to tell the operator of a source that has been read to its end. */
    WriteRequest.Batch batch(Mode mode, RowSource source, Loader.Loaded loaded) {
        boolean lacksColumns =
                mode.purpose == Purpose.UPSERT && !loaded.columns().isEmpty();
        String limit = maxDeleted;
        String reason = null;
        if (loaded.lostKey()) {
            limit = "0";
            reason = "the key of a rejected row could not be read, so any absent key may be that row's; mend the row";
        } else if (limit == null && mode == Mode.REPLACE && loaded.read() == 0) {
            limit = "100%";
        } else if (limit == null && mode == Mode.REPLACE && expectedRows == null && !source.hasVerifiedEnd()) {
            limit = "0";
            reason = source.name()
                    + " is a pipe that may have been cut short, so it may delete nothing unless --expected-rows or gzip verifies its end";
        }
        return new WriteRequest.Batch(
                loaded,
                lacksColumns ? missing : null,
                limit,
                reason,
                source.watermark().map(Watermark::reached).orElse(null));
    }
}
