package dev.datamart.cli.command;

import static java.util.Objects.requireNonNull;

import dev.datamart.api.EntityResource;
import dev.datamart.api.LogicalTable;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.SnapshotTable;
import dev.datamart.api.status.ViewReader;
import dev.datamart.cli.cluster.ClusterTable;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Deadline;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Output;
import dev.datamart.cli.console.Progress;
import dev.datamart.commit.ErasedKeys;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.RowMeaning;
import dev.datamart.model.Shape;
import dev.datamart.replica.TableReplica;
import dev.datamart.support.Words;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code datamart erase}. */
@Command(
        name = "erase",
        header = "Remove keys with all their history, from every datasource, view and copy.",
        description =
                "Shows the counts and what each materialized view and copy will lose, and asks. Fails if it finds no key, or if one may remain anywhere. It cannot be undone. The table needs allowErase: true.",
        footer = {
            "%nExamples:",
            "  datamart erase customers keys.csv",
            "  datamart erase customers keys.csv --yes --comment 'request 1742'"
        })
public final class EraseCommand extends Subcommand {

    @Parameters(index = "0", paramLabel = "TABLE", description = "NAME or KIND/NAME of the resource.")
    String target = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "The keys, as for load --delete.")
    String file = "";

    @Option(
            names = {"-y", "--yes"},
            description = "Do not count the versions, which reads the whole table, and do not ask.")
    boolean yes;

    @Mixin
    final WriteOptions write = new WriteOptions();

    @Mixin
    final Output output = new Output();

    @Mixin
    final FileOptions options = new FileOptions();

    @Override
    public Integer call() {
        Deadline deadline = Deadline.after(write.timeout);
        List<LoadReport> reports = new ArrayList<>();
        try (RowSource source = RowSource.open(file, datamart.terminal, options, false);
                ClusterTable table = new ClusterTable(datamart.cluster, target);
                Progress progress = new Progress(datamart.terminal)) {
            EntityResource<?> resource = table.resource();
            write.check(resource);
            if (!Boolean.TRUE.equals(resource.getSpec().allowErase())) {
                throw new CommandException(resource.id() + " can be erased from only with spec.allowErase: true");
            }
            TableReplica replica = table.history().fullest();
            Set<Row> keys = new LinkedHashSet<>();
            try (Loader loader = new Loader(
                    source,
                    options,
                    RowMeaning.of(RowMeaning.Purpose.DELETE),
                    Screening.Policy.strict(),
                    rows -> {},
                    deadline,
                    progress)) {
                keys.addAll(loader.intoMemory(replica));
            }
            if (keys.size() > ErasedKeys.LIMIT) {
                throw new CommandException(
                        "an erasure takes at most " + ErasedKeys.LIMIT + " keys; split " + source.name());
            }
            if (keys.isEmpty()) {
                throw new CommandException(source.name() + " has no keys; nothing was written");
            }
            progress.say(resource.id() + ": " + Words.count(keys.size(), "key") + " to erase"
                    + (yes ? "" : count(replica, keys)));
            Erasing own = new Erasing(table, replica, List.copyOf(keys));
            List<Erasing> copies = own.copies(tablesBeside(resource), progress::say);
            copies.forEach(copy -> progress.say(copy.table().resource().id() + " is a copy, and loses those keys"));
            Stream.concat(Stream.of(own), copies.stream())
                    .flatMap(each -> views(each.table().resource()))
                    .distinct()
                    .forEach(progress::say);
            if (!yes) {
                datamart.terminal.requireConsent("Erase them for good?");
            }

            try (PendingWrite pending = erasure(own, write.intake, deadline, progress)) {
                pending.load();
                // The copies are committed first, so that the table's own erasure finds them clear.
                copies.forEach(copy -> eraseCopy(copy, deadline, progress).ifPresent(reports::add));
                reports.add(0, pending.commit().get(0));
                pending.awaitErased();
            }
        }
        if (reports.stream().allMatch(report -> requireNonNull(report.deleted()) == 0)) {
            throw new CommandException("no key was found: " + describe(reports.get(0))
                    + ". Keys are compared exactly, so check their spelling");
        }
        output.print(
                datamart.terminal, reports.get(0), terminal -> terminal.out().println(describe(reports.get(0))));
        return Exit.SUCCESS;
    }

    /** A copy gets an operation of its own, so the API server checks the user's right to it. One that is refused stops nothing. */
    private Optional<LoadReport> eraseCopy(Erasing copy, Deadline deadline, Progress progress) {
        EntityResource<?> resource = copy.table().resource();
        try (PendingWrite pending = erasure(copy, null, deadline, progress)) {
            LoadReport report = pending.load().commit().get(0);
            progress.say(describe(report));
            return Optional.of(report);
        } catch (KubernetesClientException refusal) {
            progress.say(resource.id() + " is left out: " + datamart.cluster.explain(refusal));
        } catch (BlockedException | BadBatchException | CommandException failure) {
            deadline.check("the keys were being erased from " + resource.id());
            progress.say(resource.id() + " is left out: " + failure.getMessage());
        }
        return Optional.empty();
    }

    private PendingWrite erasure(Erasing keys, @Nullable String intake, Deadline deadline, Progress progress) {
        WriteRequest.Target target =
                new WriteRequest.Target(keys.table(), "Erase", intake, WriteRequest.Opening.PLAIN, keys);
        return new PendingWrite(
                datamart.cluster, new WriteRequest("erase", List.of(target), write.comment), deadline, progress);
    }

    private static String describe(LoadReport report) {
        return "%s %s/%s: %d of %s found and erased (cn %d)"
                .formatted(
                        report.kind(),
                        report.namespace(),
                        report.name(),
                        requireNonNull(report.deleted()),
                        Words.count(report.rows(), "key"),
                        report.cn());
    }

    private List<EntityResource<?>> tablesBeside(EntityResource<?> table) {
        return Stream.<EntityResource<?>>concat(
                        declared(LogicalTable.class, table), declared(SnapshotTable.class, table))
                .toList();
    }

    private <R extends EntityResource<?>> Stream<R> declared(Class<R> kind, EntityResource<?> beside) {
        return datamart
                .cluster
                .client()
                .resources(kind)
                .inNamespace(beside.id().namespace())
                .list()
                .getItems()
                .stream();
    }

    private static String count(TableReplica replica, Set<Row> keys) {
        Shape shape = replica.fence().entity().shape();
        Map<Row, Long> versions = new HashMap<>();
        replica.run(store -> store.versions().scan(Receiver.of(version -> {
            Row key = Row.deleting(shape, version.values());
            if (keys.contains(key)) {
                versions.merge(key, 1L, Long::sum);
            }
        })));
        return "; " + replica.name() + " has "
                + Words.count(
                        versions.values().stream().mapToLong(Long::longValue).sum(), "version") + " of "
                + versions.size()
                + " of them";
    }

    private Stream<String> views(EntityResource<?> table) {
        return ViewReader.of(
                        table.toEntity(),
                        declared(MaterializedView.class, table).toList())
                .stream()
                .map(reader -> reader.view().id() + " loses " + loss(reader))
                .distinct()
                .sorted();
    }

    private static String loss(ViewReader reader) {
        if (!reader.tracesKeys()) {
            return "ALL its history, since its rows cannot be traced to those keys";
        }
        Long since = requireNonNull(reader.view().status().sync()).definedSince();
        if (since == null) {
            return "those keys, and may lose ALL its history, since the query that made it is not known";
        }
        return "those keys"
                + (since == 0
                        ? ""
                        : ", and all its history before "
                                + Instant.EPOCH.plus(since, ChronoUnit.MICROS).truncatedTo(ChronoUnit.SECONDS));
    }
}
