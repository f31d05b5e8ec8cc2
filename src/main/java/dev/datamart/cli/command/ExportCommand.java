package dev.datamart.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.cluster.S3Location;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.output.RowFormat;
import dev.datamart.cli.output.WholeFile;
import dev.datamart.commit.TableHistory;
import dev.datamart.data.Cutoff;
import dev.datamart.data.RowValues;
import dev.datamart.data.Sink;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.support.TemporaryFiles;
import dev.datamart.support.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code datamart export}. */
@Command(
        name = "export",
        header = "Write a table's rows, as they are or as they were, to a file.",
        description =
                "Reads one whole commit, from hot and cold versions together. Fails rather than leave out a row, and then leaves no file.",
        footer = {
            "%nExamples:",
            "  datamart export trips",
            "  datamart export trips trips.parquet --as-of 2026-01-31T00:00:00Z",
            "  datamart export trips monday.csv --where day=2026-01-05 --format spreadsheet",
            "  datamart export trips s3://marts/out/trips.jsonl.gz --cn 1767225600000000"
        })
public final class ExportCommand extends Subcommand {
    private static final String STANDARD_OUTPUT = "-";

    /** The names under which the operator keeps history in a bucket. */
    private static final Pattern OPERATORS_KEY = Pattern.compile("(?s)(.*/)?(_datamart/.*|\\w+_history_\\w+/[^/]*)");

    @Parameters(index = "0", paramLabel = "TABLE", description = "NAME or KIND/NAME of the resource.")
    String target = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "FILE",
            description = "A file, or an s3:// address. One that ends in .gz is compressed. Default: standard output.")
    String file = STANDARD_OUTPUT;

    @Option(
            names = "--as-of",
            paramLabel = "TIME",
            description = "The rows at this time, such as 2026-01-31T00:00:00Z.")
    @Nullable
    String asOf;

    @Option(names = "--cn", paramLabel = "CN", description = "The rows after this commit. Default: the last.")
    @Nullable
    Long cn;

    @Option(
            names = "--where",
            paramLabel = "CONDITION",
            description = "Only the rows that meet it, such as day>=2026-01-05. May be repeated.")
    List<String> where = List.of();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, jsonl, parquet or spreadsheet. Default: by the file's name, or else csv.")
    @Nullable
    RowFormat format;

    @Override
    public Integer call() {
        if (asOf != null && cn != null) {
            throw new CommandException("give only one of --as-of and --cn");
        }
        OptionalLong time = asOf == null ? OptionalLong.empty() : OptionalLong.of(micros(asOf));
        if (time.orElse(requireNonNullElse(cn, 0L)) > Cutoff.micros(Instant.now())) {
            throw new CommandException(
                    (asOf == null ? "--cn" : "--as-of") + " is in the future; leave it out for the rows of now");
        }
        RowFormat chosen = requireNonNullElse(format, RowFormat.of(file));
        if (chosen == RowFormat.PARQUET && file.equals(STANDARD_OUTPUT) && datamart.terminal.interactive()) {
            throw new CommandException("Parquet is not text; name a file, or redirect the output");
        }
        try (ClusterTable table = new ClusterTable(datamart.cluster, target)) {
            TableHistory history = table.history();
            Shape shape = history.shape();
            Predicate<RowValues> wanted = filter(shape);
            long upTo = time.isPresent() ? history.cnAt(time.getAsLong()) : cn != null ? cn : history.lastCn();
            LongAdder rows = new LongAdder();
            write(out -> {
                Sink<List<@Nullable Datum>> sink = chosen.open(shape.columns(), out);
                history.rows(shape, upTo, row -> {
                    if (wanted.test(row)) {
                        sink.accept(row.values());
                        rows.increment();
                    }
                });
                sink.finish();
            });
            if (!file.equals(STANDARD_OUTPUT)) {
                datamart.terminal
                        .err()
                        .println(table.resource().id() + ": " + Words.count(rows.sum(), "row") + " as of cn " + upTo
                                + " written to " + file);
            }
        }
        return Exit.SUCCESS;
    }

    private static long micros(String time) {
        LogicalType type = LogicalType.of(LogicalType.Kind.TIMESTAMPTZ);
        try {
            return Values.toEpoch(type, Values.canonical(type, time));
        } catch (IllegalArgumentException unfit) {
            throw new CommandException("--as-of: " + unfit.getMessage(), unfit);
        }
    }

    private Predicate<RowValues> filter(Shape shape) {
        try {
            Predicate<RowValues> all = row -> true;
            for (RowScope.Bound bound : RowScope.parse(where).bind(shape)) {
                int position = shape.columns().indexOf(bound.column());
                all = all.and(row -> {
                    Datum value = row.values().get(position);
                    return value != null
                            && bound.admits(value.text(bound.column().type()));
                });
            }
            return all;
        } catch (IllegalArgumentException unfit) {
            throw new CommandException("--where: " + unfit.getMessage(), unfit);
        }
    }

    private void write(WholeFile.Content rows) {
        WholeFile.Content content = !file.endsWith(".gz")
                ? rows
                : out -> {
                    GZIPOutputStream packed = new GZIPOutputStream(out, 64 << 10);
                    rows.writeTo(packed);
                    packed.finish();
                };
        try {
            if (file.equals(STANDARD_OUTPUT)) {
                content.writeTo(datamart.terminal.bytes());
            } else if (S3Location.isOne(file)) {
                upload(content);
            } else {
                WholeFile.write(Path.of(file), content);
            }
        } catch (UncheckedIOException e) {
            throw unwritable(requireNonNull(e.getCause()));
        } catch (IOException | InvalidPathException e) {
            throw unwritable(e);
        }
    }

    private void upload(WholeFile.Content content) throws IOException {
        try (S3Location location = new S3Location(datamart.cluster, file);
                FileChannel draft = TemporaryFiles.open()) {
            if (location.key().isEmpty() || location.key().endsWith("/")) {
                throw new CommandException(file + " is a directory; add the name of a file");
            }
            if (OPERATORS_KEY.matcher(location.key()).matches()) {
                throw new CommandException(
                        file + " is named like the files of cooled history; choose another directory");
            }
            ObjectStore store = location.store();
            content.writeTo(Channels.newOutputStream(draft));
            store.upload(location.key(), draft);
        }
    }

    private CommandException unwritable(Exception cause) {
        return new CommandException(
                "cannot write " + (file.equals(STANDARD_OUTPUT) ? "the output" : file) + ": "
                        + CommandException.why(cause),
                cause);
    }
}
