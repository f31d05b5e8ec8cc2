package dev.datamart.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.api.validation.Syntax;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Output;
import dev.datamart.cli.console.Terminal;
import dev.datamart.cli.manifest.Document;
import dev.datamart.cli.manifest.Kustomization;
import dev.datamart.cli.manifest.ManifestFiles;
import dev.datamart.cli.manifest.Manifests;
import dev.datamart.drivers.Drivers;
import dev.datamart.spi.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code datamart plan}. */
@Command(
        name = "plan",
        header = "Show what applying manifests would do to the tables.",
        description = {
            "Prints the statements, their hazards and the plan id that the operator will compute. It changes nothing, and connects to the datasources from this machine.",
            "Resources that are not in the files are not looked at. A view's query is checked but not run, so two rows for one key show only in its first sync.",
            "The script of --offline leaves out cold tables, and records no owner, so the operator needs adopt: true for its tables. For a ClickHouse cluster, run it on each node."
        },
        abbreviateSynopsis = true,
        footer = {
            "%nExamples:",
            "  datamart plan -f tables/",
            "  datamart plan -k overlays/staging -o json",
            "  datamart plan -f trips.yaml --offline --type clickhouse",
            "%nJSON: plans, each with kind, namespace, name, id, held, changes, work, rows, steps (datasource, statement, hazards), dependentViews, problems (reason, message), notes and columns. With --offline: type, start, and parts (name, statements).",
            "%nExit status: 0 no changes, or --offline; 1 error; 2 changes."
        })
public final class PlanCommand extends Subcommand {
    @Option(
            names = {"-f", "--filename"},
            paramLabel = "FILE",
            description = "A YAML or JSON file, a directory of them, or - for standard input. Repeatable.")
    List<String> files = new ArrayList<>();

    @Option(
            names = {"-k", "--kustomize"},
            paramLabel = "DIRECTORY",
            description = "A Kustomize directory, which kubectl renders. It is read before any -f.")
    @Nullable
    String kustomization;

    @Option(
            names = {"-R", "--recursive"},
            description = "Read subdirectories too.")
    boolean recursive;

    @Option(
            names = "--trust-datasources",
            description = "Send the cluster's Secrets where the files' Datasources say. Only for files that you trust.")
    boolean trustDatasources;

    @Option(names = "--offline", description = "Print the DDL for an empty database, with no cluster. Needs --type.")
    boolean offline;

    @Option(
            names = "--type",
            paramLabel = "DBMS",
            description = "With --offline: postgresql, greenplum, clickhouse or tarantool.")
    @Nullable
    String type;

    @Option(
            names = "--prefix",
            paramLabel = "NAME",
            description = "With --offline: the prefix of a ClickHouse or Tarantool Datasource.")
    @Nullable
    String prefix;

    @Option(
            names = "--clickhouse-cluster",
            paramLabel = "NAME",
            description = "With --offline: ClickHouse's cluster. Default: one node.")
    @Nullable
    String cluster;

    @Mixin
    final Output output = new Output();

    /** The result of the command. Its component is the field of {@code -o json}. */
    record Plans(List<PlanReport> plans) {
        long failing() {
            return plans.stream().filter(plan -> !plan.problems().isEmpty()).count();
        }

        List<PlanReport> changing() {
            return plans.stream()
                    .filter(plan -> plan.problems().isEmpty() && plan.doesAnything())
                    .toList();
        }

        void print(Terminal terminal) {
            plans.forEach(plan -> plan.print(terminal));
            terminal.out().println();
            terminal.out().println(totals());
        }

        String totals() {
            return "%d to change (%d held for approval), %d unchanged, %d with problems"
                    .formatted(
                            changing().size(),
                            changing().stream().filter(PlanReport::held).count(),
                            plans.size() - changing().size() - failing(),
                            failing());
        }
    }

    @Override
    public Integer call() {
        if (offline) {
            return printDdl();
        }
        if (type != null || prefix != null || cluster != null) {
            throw new CommandException(
                    "--type, --prefix and --clickhouse-cluster go with --offline; otherwise each Datasource gives them");
        }
        List<Document> documents =
                documents().stream().map(Document::withStandInColumns).toList();
        String namespace = datamart.cluster.namespace();
        Manifests manifests = new Manifests(documents, datamart.cluster.namespace, namespace);
        try (Previews previews = new Previews(datamart.cluster, manifests, trustDatasources)) {
            Plans plans =
                    new Plans(manifests.entities().stream().map(previews::of).toList());
            output.print(
                    datamart.terminal,
                    plans,
                    output.isMarkdown()
                            ? terminal -> terminal.out().print(PlanMarkdown.of(plans.plans(), plans.totals()))
                            : plans::print);
            return plans.failing() > 0 ? Exit.ERROR : plans.changing().isEmpty() ? Exit.SUCCESS : Exit.DIFFERENCES;
        }
    }

    private int printDdl() {
        if (output.isMarkdown()) {
            throw new CommandException("-o markdown does not go with --offline, which prints a script");
        }
        Driver dbms = offlineType();
        Manifests manifests = new Manifests(
                documents(), datamart.cluster.namespace, requireNonNullElse(datamart.cluster.namespace, "default"));
        OfflineDdl ddl = OfflineDdl.of(
                manifests.entities(),
                dbms,
                requireNonNullElse(prefix, "").toLowerCase(Locale.ROOT),
                cluster == null ? Map.of() : Map.of("cluster", cluster));
        output.print(datamart.terminal, ddl, ddl::print);
        if (ddl.parts().isEmpty()) {
            datamart.terminal.err().println("datamart: the manifests declare no table or view");
        }
        return Exit.SUCCESS;
    }

    private Driver offlineType() {
        if (type == null) {
            throw new CommandException("--offline needs --type: postgresql, greenplum, clickhouse or tarantool");
        }
        Driver dbms;
        try {
            dbms = Drivers.named(type);
        } catch (IllegalArgumentException unknown) {
            throw new CommandException("--type: " + unknown.getMessage(), unknown);
        }
        if (cluster != null && !dbms.label().equals("ClickHouse")) {
            throw new CommandException("--clickhouse-cluster is only for --type clickhouse");
        }
        if (prefix != null && (dbms.hasDatabases() || !prefix.matches(Syntax.SCHEMA_FORM))) {
            throw new CommandException(
                    "--prefix is only for ClickHouse and Tarantool, and takes a name like that of a schema");
        }
        return dbms;
    }

    private List<Document> documents() {
        if (files.isEmpty() && kustomization == null) {
            throw new CommandException("give the manifests with -f FILE or -k DIRECTORY");
        }
        List<Document> documents =
                new ArrayList<>(kustomization == null ? List.of() : Kustomization.read(kustomization));
        documents.addAll(ManifestFiles.read(files, recursive, datamart.terminal.in()));
        return documents;
    }
}
