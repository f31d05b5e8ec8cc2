package dev.datamart.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.command.LoadArgument.Mode;
import dev.datamart.cli.console.CommandException;
import dev.datamart.ingest.BadInputException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.StrictReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a load that reads queries, and the one snapshot of their source. */
final class Extracts implements AutoCloseable {
    private static final String FROM_FILE = "@";

    /** A semicolon ends the statement, and comments may follow it. */
    private static final Pattern END = Pattern.compile(";(?:[;\\s]|--[^\\n']*+(?:\\n|$))*+$");

    @Option(names = "--from", paramLabel = "DATASOURCE", description = "Where the queries run.")
    @Nullable
    String from;

    @Option(
            names = "--query",
            paramLabel = "SQL",
            description = "Load its result instead of a file. @FILE reads it from a file.")
    @Nullable
    String query;

    @Option(
            names = "--cursor",
            paramLabel = "COLUMN",
            description =
                    "Read only the query's rows from the highest value of this column that the last such load has seen.")
    @Nullable
    String cursor;

    @Option(
            names = "--lookback",
            paramLabel = "AMOUNT",
            description =
                    "Start this much before the cursor, such as 1h or 1000, for rows that the source commits late.")
    @Nullable
    String lookback;

    private @Nullable QuerySnapshot snapshot;

    /** Throws for options that do not go with these tables. */
    void check(List<LoadArgument> arguments) {
        boolean bare = arguments.get(0).file() == null;
        if (bare != (query != null)
                || (from != null) != arguments.stream().anyMatch(this::isQuery)
                || (bare && from == null)) {
            throw new CommandException("give either a FILE, or --from with --query or @FILE");
        }
        if (cursor != null && arguments.stream().allMatch(argument -> cursorColumn(argument) == null)) {
            throw new CommandException(
                    "--cursor goes only with a query, and not with --replace or --history, which need all of its rows");
        }
        if (lookback != null && cursor == null) {
            throw new CommandException("--lookback goes only with --cursor");
        }
        Optional.ofNullable(lookback).ifPresent(Lookback::parse);
    }

    boolean isQuery(LoadArgument argument) {
        return argument.file() == null || (from != null && argument.file().startsWith(FROM_FILE));
    }

    @Nullable
    String cursorColumn(LoadArgument argument) {
        return isQuery(argument) && argument.mode() != Mode.REPLACE && argument.mode() != Mode.HISTORY ? cursor : null;
    }

    QueryResult result(LoadArgument argument, ClusterTable table, FileOptions options) {
        String given = requireNonNull(argument.file() == null ? query : argument.file());
        String sql = sql(given);
        if (snapshot == null) {
            snapshot = new QuerySnapshot(table.datasource(requireNonNull(from)));
        } else if (!snapshot.source().hasSnapshots()) {
            throw new CommandException(
                    "--from: " + from
                            + " cannot run several queries in one snapshot, so their rows might not agree; load each by itself");
        }
        String column = cursorColumn(argument);
        return new QueryResult(
                snapshot,
                given.startsWith(FROM_FILE) ? given.substring(1) : "the query on " + from,
                sql,
                column == null
                        ? null
                        : new Watermark(
                                snapshot.name(),
                                sql,
                                column,
                                Optional.ofNullable(lookback).map(Lookback::parse)),
                options);
    }

    /** Takes a query, or {@code @FILE}. */
    static String sql(String given) {
        return END.matcher(given.startsWith(FROM_FILE) ? read(given.substring(1)) : given)
                .replaceFirst("");
    }

    /** Lets the source go on with its cleaning, which an open snapshot holds up. */
    @Override
    public void close() {
        if (snapshot != null) {
            snapshot.close();
        }
    }

    private static String read(String file) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            String sql = IOUtils.toString(StrictReader.open(in, UTF_8, "save it as UTF-8"));
            if (sql.isBlank()) {
                throw new CommandException(file + " has no query");
            }
            return sql;
        } catch (BadInputException e) {
            throw CommandException.at(file, e.line(), e.problem(), e);
        } catch (IOException | InvalidPathException e) {
            throw CommandException.unreadable(file, e);
        }
    }
}
