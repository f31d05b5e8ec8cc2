package dev.datamart.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.cli.cluster.ClusterDatasources;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Exit;
import dev.datamart.cli.console.Output;
import dev.datamart.cli.console.Terminal;
import dev.datamart.cli.manifest.ResourceJson;
import dev.datamart.cli.manifest.YamlText;
import dev.datamart.ingest.FileOptions;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.schema.importer.ImportedSchema;
import dev.datamart.schema.importer.NewTables;
import dev.datamart.schema.importer.SourceTables;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code datamart import}. */
@Command(
        name = "import",
        header = "Print manifests for a file, a query, a source's tables, or tables that already exist.",
        description =
                "With a FILE or --from, it declares new tables that take those rows. Without, it describes the tables of the schema, with management: Observe. What it leaves out is listed on standard error. Policies, access, retention and a view's query are not stored with the tables, and so are not printed.",
        customSynopsis = {
            "datamart import FILE --name NAME --key COLUMN --schema NAME --datasource NAME",
            "   or: datamart import --from DATASOURCE [--query SQL] [OPTIONS]",
            "   or: datamart import --schema NAME --datasource NAME"
        },
        footer = {
            "%nExamples:",
            "  datamart import trips.csv --name trips --key id --schema bikes --datasource postgres,clickhouse",
            "  datamart import --from shop --query @rides.sql --name trips --key id --schema bikes --datasource postgres",
            "  datamart import --from shop --from-schema public --as LogicalTable --schema bikes --datasource postgres",
            "  datamart import --datasource postgres,clickhouse --schema bikes | kubectl apply -f -"
        })
public final class ImportCommand extends Subcommand {
    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description = "CSV, TSV or JSON Lines, plain or gzip; Parquet, or a directory of it; - is standard input.")
    @Nullable
    String file;

    @Option(
            names = "--datasource",
            paramLabel = "NAME",
            required = true,
            split = ",",
            description =
                    "A Datasource that has the tables, or is to get them. A table that several have becomes one manifest.")
    List<String> datasources = new ArrayList<>();

    @Option(
            names = "--schema",
            paramLabel = "NAME",
            required = true,
            description = "The manifests' schema, without a Datasource's prefix.")
    String schema = "";

    @Option(names = "--name", paramLabel = "NAME", description = "The name of the table for a file or a query.")
    @Nullable
    String name;

    @Option(
            names = "--key",
            paramLabel = "COLUMN",
            split = ",",
            description = "The columns that identify a row of the file, the query or the one --table.")
    List<String> key = new ArrayList<>();

    @Option(
            names = "--history",
            paramLabel = "FROM,TO",
            description =
                    "The rows are versions, as for load --history. These two columns date them, and are not declared.")
    @Nullable
    String history;

    @Option(names = "--as", paramLabel = "KIND", description = "LogicalTable (default), SnapshotTable or ProxyTable.")
    @Nullable
    String kind;

    @Option(
            names = "--from",
            paramLabel = "DATASOURCE",
            description = "The source: where the query runs, or whose tables to take.")
    @Nullable
    String from;

    @Option(
            names = "--query",
            paramLabel = "SQL",
            description = "Declare a table for its result. @FILE reads it from a file.")
    @Nullable
    String query;

    @Option(
            names = "--from-schema",
            paramLabel = "NAME",
            description = "The schema of the source's tables. Default: as --schema.")
    @Nullable
    String fromSchema;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            split = ",",
            description = "A table of the source to take. Default: all.")
    List<String> tables = new ArrayList<>();

    @Mixin
    final Output output = new Output();

    @Mixin
    final FileOptions options = new FileOptions();

    @Override
    public Integer call() {
        checkOptions();
        ImportedSchema found;
        try {
            found = file != null ? ofFile(file) : ofDatasources();
        } catch (InvalidSpecException invalid) {
            throw new CommandException("the manifest would be invalid: " + invalid.getMessage(), invalid);
        }
        Terminal terminal = datamart.terminal;
        found.leftOut().forEach(line -> terminal.err().println("left out: " + line));
        found.notes().forEach(line -> terminal.err().println("note: " + line));
        if (found.entities().isEmpty()) {
            throw new CommandException("schema " + requireNonNullElse(fromSchema, schema) + " on "
                    + requireNonNullElse(from, String.join(", ", datasources)) + " has no table to import");
        }
        List<ObjectNode> manifests =
                found.entities().stream().map(ResourceJson::manifest).toList();
        if (declaresNewTables() && datamart.cluster.namespace == null) {
            manifests.forEach(
                    manifest -> manifest.withObjectProperty("metadata").remove("namespace"));
        }
        ObjectNode list =
                ResourceJson.MAPPER.createObjectNode().put("apiVersion", "v1").put("kind", "List");
        list.putArray("items").addAll(manifests);
        output.print(
                terminal,
                list,
                text -> text.out().print(manifests.stream().map(YamlText::of).collect(joining("---\n"))));
        return Exit.SUCCESS;
    }

    private void checkOptions() {
        boolean rows = file != null || query != null;
        require(
                !schema.isBlank()
                        && !datasources.isEmpty()
                        && datasources.stream().noneMatch(String::isBlank),
                "--datasource and --schema take names that are not empty");
        require(file == null || from == null, "give either a FILE or --from");
        require(query == null || from != null, "--query needs --from, the Datasource on which it runs");
        require(
                declaresNewTables() || kind == null,
                "--as needs a FILE or --from; --datasource names those that are to get the tables");
        require(
                !rows || (name != null && !key.isEmpty()),
                "give the table's --name, and as --key the columns that identify a row");
        require(
                FeedOptions.period(history).isEmpty()
                        || (rows
                                && (kind == null
                                        || EntityKind.LOGICAL_TABLE.label().equalsIgnoreCase(kind))),
                "--history goes with a FILE or --query, for a LogicalTable");
        require(rows || name == null, "--name goes with a FILE or --query");
        require(
                (from != null && !rows) || (fromSchema == null && tables.isEmpty()),
                "--from-schema and --table go with --from, and without --query");
        require(rows || key.isEmpty() || tables.size() == 1, "--key goes with a FILE, --query or one --table");
    }

    private static void require(boolean holds, String problem) {
        if (!holds) {
            throw new CommandException(problem);
        }
    }

    private boolean declaresNewTables() {
        return file != null || from != null;
    }

    /** It needs no cluster. */
    private ImportedSchema ofFile(String path) {
        try (RowSource source = RowSource.open(path, datamart.terminal, options, true)) {
            return ofRows(source);
        }
    }

    private ImportedSchema ofRows(RowSource source) {
        return new RowImport(source, options, stripped(key), FeedOptions.period(history))
                .run(target(), requireNonNull(name));
    }

    private ImportedSchema ofDatasources() {
        String namespace = datamart.cluster.namespace();
        try (ClusterDatasources live =
                new ClusterDatasources(datamart.cluster.client(), namespace, datamart.cluster::secret)) {
            if (from == null) {
                List<ConnectedDatasource> sources = stripped(datasources).stream()
                        .map(live.connections()::get)
                        .toList();
                return ImportedSchema.of(namespace, schema.toLowerCase(Locale.ROOT), sources, ResourceJson::asDeclared);
            }
            ConnectedDatasource source = live.connections().get(from);
            try (QuerySnapshot snapshot = new QuerySnapshot(source)) {
                return query == null
                        ? SourceTables.of(
                                source,
                                requireNonNullElse(fromSchema, schema.toLowerCase(Locale.ROOT)),
                                stripped(tables),
                                stripped(key),
                                target())
                        : ofRows(new QueryResult(snapshot, "the query on " + from, Extracts.sql(query), null, options));
            }
        }
    }

    private NewTables target() {
        return new NewTables(
                Stream.of(EntityKind.LOGICAL_TABLE, EntityKind.SNAPSHOT_TABLE, EntityKind.PROXY_TABLE)
                        .filter(chosen -> kind == null || chosen.label().equalsIgnoreCase(kind))
                        .findFirst()
                        .orElseThrow(
                                () -> new CommandException("--as takes LogicalTable, SnapshotTable or ProxyTable")),
                requireNonNullElse(datamart.cluster.namespace, "default"),
                schema,
                stripped(datasources),
                ResourceJson::asDeclared);
    }

    private static List<String> stripped(List<String> names) {
        return names.stream().map(String::strip).distinct().toList();
    }
}
