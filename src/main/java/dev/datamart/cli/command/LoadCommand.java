package dev.datamart.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.cluster.S3Location;
import dev.datamart.cli.command.LoadArgument.Mode;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Deadline;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Output;
import dev.datamart.cli.console.Progress;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Policy;
import dev.datamart.model.RowScope;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code datamart load}. */
@Command(
        name = "load",
        header = "Write the rows of files or a query to tables, in one commit.",
        description =
                "Opens a WriteOperation, streams the files into it and commits them to every datasource of their tables."
                        + " After a bad value or Ctrl-C, nothing is committed. A ProxyTable is written directly.",
        customSynopsis = {"datamart load TABLE [FILE] [OPTIONS]", "   or: datamart load TABLE[:MODE]=FILE... [OPTIONS]"
        },
        footer = {
            "%nExamples:",
            "  datamart load trips trips.csv",
            "  datamart load trips=trips.csv stations:replace=stations.csv --comment 'nightly 42'",
            "  datamart load trips cancelled.csv --delete",
            "  datamart load trips fares.parquet --patch",
            "  datamart load trips monday.csv --replace --where day=2026-01-05 --id monday",
            "  datamart load trips --from shop --query 'SELECT * FROM rides' --cursor updated_at",
            "  datamart load snapshottable/stations stations.jsonl.gz --replace",
            "%nJSON: kind, namespace, name, rows, operation, cn, upserted and deleted; for several tables, a list."
        })
public final class LoadCommand extends Subcommand {
    private record TableLoad(ClusterTable table, Mode mode, RowScope scope, RowSource source, Loader loader) {
        boolean isProxy() {
            return table.resource().id().kind() == EntityKind.PROXY_TABLE;
        }
    }

    @Parameters(
            arity = "1..*",
            paramLabel = "ARGUMENT",
            description = {
                "TABLE is NAME or KIND/NAME of the resource.",
                "FILE is CSV, TSV or JSON Lines, plain or gzip; Parquet, or a directory of it; - is standard input.",
                "It may be an s3:// address.",
                "With --from, @FILE is a query.",
                "MODE is merge, replace, patch or delete, in place of the option."
            })
    List<String> words = List.of();

    @Option(names = "--patch", description = "The file has the key and some columns; the others keep their values.")
    boolean patch;

    @Option(names = "--delete", description = "The file has the keys of rows to delete.")
    boolean delete;

    @Option(names = "--replace", description = "The file is the whole table: keys that it lacks are deleted.")
    boolean replace;

    @Mixin
    final Extracts extracts = new Extracts();

    @Mixin
    final FeedOptions feed = new FeedOptions();

    @Mixin
    final LoadGuards guards = new LoadGuards();

    @Mixin
    final WriteOptions write = new WriteOptions();

    @Mixin
    final Output output = new Output();

    @Mixin
    final FileOptions options = new FileOptions();

    private boolean hasOperation;

    @Override
    public Integer call() {
        if (Stream.of(delete, replace, patch, feed.history != null)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw new CommandException("give only one of --delete, --replace, --patch and --history");
        }
        List<LoadArgument> arguments = LoadArgument.parse(words, defaultMode());
        guards.check(arguments);
        feed.check(arguments);
        extracts.check(arguments);
        Deadline deadline = Deadline.after(write.timeout);
        IdentityHashMap<LoadArgument, RowSource> files = new IdentityHashMap<>();
        try (Progress progress = new Progress(datamart.terminal);
                Rejects rejects = feed.rejects(progress)) {
            // A file that is missing is reported also where there is no cluster.
            for (LoadArgument argument : arguments) {
                if (!extracts.isQuery(argument)) {
                    files.put(argument, open(requireNonNull(argument.file())));
                }
            }
            List<LoadReport> reports = load(arguments, files, rejects, deadline, progress);
            progress.close();
            output.print(
                    datamart.terminal,
                    LoadArgument.isList(words) ? reports : reports.get(0),
                    terminal -> reports.forEach(report -> report.print(terminal)));
            rejects.requireFew();
        } catch (RuntimeException failure) {
            if (!hasOperation && !feed.dryRun && !(failure instanceof KubernetesClientException)) {
                reportEarly(arguments.get(0), deadline, failure);
            }
            throw failure;
        } finally {
            files.values().forEach(RowSource::close);
        }
        return Exit.SUCCESS;
    }

    private RowSource open(String file) {
        Function<String, RowSource> local =
                name -> RowSource.open(name, datamart.terminal, options, guards.expectedRows != null);
        return S3Location.isOne(file) ? new S3Source(datamart.cluster, file, local) : local.apply(file);
    }

    private Mode defaultMode() {
        if (feed.history != null) {
            return Mode.HISTORY;
        }
        return delete ? Mode.DELETE : replace ? Mode.REPLACE : patch ? Mode.PATCH : Mode.MERGE;
    }

    /** Tells the operator of a load that never came to its operation, as when the night's export is missing. */
    private void reportEarly(LoadArgument argument, Deadline deadline, RuntimeException failure) {
        try (ClusterTable table = new ClusterTable(datamart.cluster, argument.table());
                Progress progress = new Progress(datamart.terminal)) {
            if (Set.of(EntityKind.LOGICAL_TABLE, EntityKind.SNAPSHOT_TABLE)
                    .contains(table.resource().id().kind())) {
                WriteRequest.Target target = new WriteRequest.Target(
                        table, null, null, WriteRequest.Opening.PLAIN, opened -> WriteRequest.Batch.of(0, null));
                try (PendingWrite pending = new PendingWrite(
                        datamart.cluster, new WriteRequest("load", List.of(target), null), deadline, progress)) {
                    pending.fail(failure);
                }
            }
        } catch (CommandException | KubernetesClientException | InvalidSpecException | BlockedException nobodyToTell) {
            failure.addSuppressed(nobodyToTell);
        }
    }

    private List<LoadReport> load(
            List<LoadArgument> arguments,
            IdentityHashMap<LoadArgument, RowSource> files,
            Rejects rejects,
            Deadline deadline,
            Progress progress) {
        List<TableLoad> loads = new ArrayList<>();
        try (ClusterTable first =
                        new ClusterTable(datamart.cluster, arguments.get(0).table());
                extracts) {
            for (LoadArgument argument : arguments) {
                ClusterTable table = loads.isEmpty() ? first : first.beside(argument.table());
                if (loads.stream()
                        .anyMatch(other -> other.table
                                .resource()
                                .id()
                                .equals(table.resource().id()))) {
                    throw new CommandException(
                            table.resource().id() + " is given twice; a commit takes one file for each table");
                }
                RowSource source =
                        requireNonNullElseGet(files.get(argument), () -> extracts.result(argument, table, options));
                loads.add(plan(argument, table, source, rejects, deadline, progress));
            }
            for (FileOptions.Rename rename : options.renames()) {
                if (loads.stream()
                        .allMatch(load -> load.table
                                .resource()
                                .toEntity()
                                .shape()
                                .column(rename.column())
                                .isEmpty())) {
                    throw new CommandException("--rename: there is no column " + rename.column() + " to load into");
                }
            }
            List<LoadReport> reports = loads.size() == 1 && loads.get(0).isProxy()
                    ? List.of(insert(loads.get(0)))
                    : commit(loads, rejects, deadline, progress);
            loads.stream()
                    .filter(load -> !load.loader.ignored().isEmpty())
                    .forEach(load -> progress.say("Ignored the columns " + String.join(", ", load.loader.ignored())
                            + (loads.size() == 1
                                    ? ""
                                    : " for " + load.table.resource().id().name()) + "."));
            return reports;
        } finally {
            loads.forEach(load -> load.loader.close());
        }
    }

    private TableLoad plan(
            LoadArgument argument,
            ClusterTable table,
            RowSource source,
            Rejects rejects,
            Deadline deadline,
            Progress progress) {
        Mode mode = argument.mode();
        RowScope scope = feed.scope(mode, table.resource().toEntity().shape());
        Loader loader = new Loader(
                source,
                options,
                feed.meaning(mode, guards.purpose(mode), scope, extracts.cursorColumn(argument)),
                new Screening.Policy(rejects, feed.keepsLast(mode, source), feed.sparesKeys(mode)),
                rows -> guards.checkCount(mode, LoadArgument.isList(words) ? source.name() : "the file", rows),
                deadline,
                progress);
        return new TableLoad(table, mode, scope, source, loader);
    }

    private List<LoadReport> commit(List<TableLoad> loads, Rejects rejects, Deadline deadline, Progress progress) {
        List<WriteRequest.Target> targets = new ArrayList<>();
        for (TableLoad load : loads) {
            if (load.isProxy()) {
                throw new CommandException(
                        load.table.resource().id() + " is written directly, and so cannot share a commit");
            }
            Optional<Watermark> watermark = load.source.watermark();
            WriteRequest.Opening opening = new WriteRequest.Opening(
                    load.scope,
                    feed.sparesKeys(load.mode),
                    watermark.map(Watermark::name).orElse(null));
            boolean first = targets.isEmpty();
            targets.add(write.target(load.table, load.mode.ofOperation, opening, opened -> {
                if (first) {
                    rejects.begin();
                }
                watermark.ifPresent(mark -> mark.startAt(opened.cursor()));
                return guards.batch(
                        load.mode,
                        load.source,
                        load.loader.intoOperation(opened.intake(), opened.cn(), opened.requireOpen()));
            }));
        }
        hasOperation = true;
        WriteRequest request = new WriteRequest("load", targets, write.comment, feed.id, feed.dryRun);
        try (PendingWrite pending = new PendingWrite(datamart.cluster, request, deadline, progress)) {
            pending.load();
            extracts.close();
            return pending.commit();
        } catch (CommandException failed) {
            throw String.valueOf(failed.getMessage()).contains(BadBatchException.TWO_ROWS)
                    ? loads.stream()
                            .flatMap(load -> load.loader.conflict().stream())
                            .findFirst()
                            .map(conflict -> new CommandException(conflict + ". Nothing was written", failed))
                            .orElse(failed)
                    : failed;
        }
    }

    private LoadReport insert(TableLoad load) {
        EntityResource<?> resource = load.table.resource();
        if (resource.policy().management() == Policy.Management.OBSERVE) {
            throw new CommandException(resource.id() + " takes rows only under management: Full");
        }
        if (load.mode != Mode.MERGE || guards.missing != null) {
            throw new CommandException(
                    "rows are only added to a ProxyTable; change or delete them with the DBMS's own client");
        }

        feed.needingCommits()
                .or(() -> Optional.ofNullable(write.comment).map(given -> "--comment"))
                .or(() -> load.source.watermark().map(given -> "--cursor"))
                .ifPresent(flag -> {
                    throw new CommandException(flag + ": a ProxyTable has no commits, and so no log");
                });
        if (feed.onDuplicate != null && resource.toEntity().shape().primaryKey().isEmpty()) {
            throw new CommandException("--on-duplicate: " + resource.id() + " has no key");
        }
        if (Annotations.paused(resource)) {
            throw new CommandException(resource.id() + " is paused; remove the annotation " + Annotations.PAUSED);
        }
        write.checkIntake(resource);
        return LoadReport.inserted(
                resource.id(),
                load.loader.intoProxy(
                        load.table.replica(resource.datasourceNames().get(0))));
    }
}
