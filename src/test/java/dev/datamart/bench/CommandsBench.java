package dev.datamart.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.LogicalTable;
import dev.datamart.bench.Orders.Format;
import dev.datamart.model.Reason;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.File;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each command as users run it, through the operator, beside what they would do by hand. It prints one table, worst first. */
class CommandsBench {
    private static final Pattern ONLY = Pattern.compile(System.getProperty("bench.only", ""));
    private static final String CACHE =
            Path.of("target/bench/cache-" + System.nanoTime()).toAbsolutePath().toString();
    private static final List<String> ALL_THREE = List.of("adp", "adqm", "adg");

    private record Result(Times ours, Times baseline) {
        double ratio() {
            return ours.median() / baseline.median();
        }

        String line(String work) {
            return String.format(
                    Locale.ROOT, "| %s | %.2f s | %.2f s | %.1f |", work, ours.median(), baseline.median(), ratio());
        }
    }

    /** One table's life. With another format than CSV it has only the first load. */
    private record Workload(List<String> datasources, int rows, boolean wide, Format format) {
        @Override
        public String toString() {
            return "%s, %d %s rows, %s"
                    .formatted(String.join("+", datasources), rows, wide ? "wide" : "narrow", format);
        }
    }

    private static final Map<String, Result> RESULTS = new HashMap<>();
    private static Stage stage;
    private static Scratch source;
    private static int tables;

    @BeforeAll
    static void start() {
        Sandbox sandbox = Sandbox.shared();
        stage = new Stage("30s");
        source = Scratch.empty("adp-cold");
        sandbox.sql("adg", "box.cfg{memtx_memory = 12e9}");
        sandbox.stop("adg-1");
        stage.namespace.datasources("adqm");
        stage.namespace.datasource("adg", sandbox.server("adg-0"));
        stage.namespace.datasource("source", source.asServer());
        // The launcher has no class archive yet, and the operator has compiled nothing.
        Orders few = new Orders(source, 10, false);
        String table = create(few, ALL_THREE);
        for (String[] first : new String[][] {
            {"load", table, few.csv(0).toString()},
            {"log", table},
            {"check", table},
            {"export", table},
            {"changes", table, "--from", "0"}
        }) {
            datamart(first);
        }
        drop(table);
    }

    @AfterAll
    static void report() {
        RESULTS.entrySet().stream()
                .sorted(Comparator.comparingDouble(
                        entry -> entry.getValue().baseline.median() < 0.1
                                ? entry.getValue().baseline.median()
                                        - entry.getValue().ours.median()
                                : -100 * entry.getValue().ratio()))
                .forEach(entry -> System.out.println(entry.getValue().line(entry.getKey())));
        stage.close();
        source.close();
    }

    /** Each differs in one respect from narrow rows in a CSV file on PostgreSQL, since all combinations would take a day. */
    private static Stream<Workload> workloads() {
        List<String> postgres = List.of("adp");
        return Stream.concat(Stream.of(10), Bench.sizes().map(bench -> bench.size(10_000_000)))
                .flatMap(rows -> Stream.of(
                        new Workload(postgres, rows, false, Format.CSV),
                        new Workload(List.of("adqm"), rows, false, Format.CSV),
                        new Workload(List.of("adg"), rows, false, Format.CSV),
                        new Workload(ALL_THREE, rows, false, Format.CSV),
                        new Workload(postgres, Math.max(10, rows / 10), true, Format.CSV),
                        new Workload(postgres, rows, false, Format.JSONL),
                        new Workload(postgres, rows, false, Format.PARQUET),
                        new Workload(postgres, rows, false, Format.QUERY)))
                .filter(workload -> ONLY.matcher(workload.toString()).find());
    }

    @Test
    void rows() {
        workloads().forEach(workload -> IntStream.range(0, Bench.ROUNDS).forEach(round -> run(workload)));
    }

    @Test
    void manyTables() {
        Fleet fleet = new Fleet("many", 1000, 1, "adp");
        if (!ONLY.matcher("1000 tables").find()) {
            return;
        }
        stage.create(fleet);
        Path manifests = Programs.file(
                "many.yaml",
                IntStream.range(0, fleet.tables()).mapToObj(fleet::manifest).collect(joining("---\n")));
        ProcessBuilder dump = stage.database.dump(fleet.schema(0));
        for (int round = 0; round < Bench.ROUNDS; round++) {
            note("plan: 1000 tables", datamart("plan", "-f", manifests.toString()), Programs.seconds(dump));
            note(
                    "import: 1000 tables",
                    datamart("import", "--datasource", "adp", "--schema", fleet.schema(0)),
                    Programs.seconds(dump));
        }
    }

    @Test
    void smallCommits() {
        if (!ONLY.matcher("small commits").find()) {
            return;
        }
        Orders three = new Orders(source, 3, false);
        String everywhere = create(three, ALL_THREE);
        String alone = create(three, List.of("adp"));
        Path manifest = Programs.file("one.yaml", new Fleet("one", 1, 1, "adp").manifest(0));
        for (int round = 0; round < 3 * Bench.ROUNDS; round++) {
            String row = Programs.file("row.csv", "id,note\n" + (10 + round) + ",new\n")
                    .toString();
            note("one row to three DBMS, against one", datamart("load", everywhere, row), datamart("load", alone, row));
            note(
                    "three rows, against plan --offline",
                    datamart("load", alone, three.csv(round % 2).toString()),
                    datamart("plan", "--offline", "--type", "postgresql", "-f", manifest.toString()));
        }
        drop(everywhere);
        drop(alone);
    }

    private static void run(Workload workload) {
        // What the last workload has left to write would hold up this one's syncs.
        stage.database.sql("", "CHECKPOINT");
        Programs.run(new ProcessBuilder("sync"));
        Orders orders = new Orders(source, workload.rows, workload.wide);
        List<ByHand> byHand =
                workload.datasources.stream().map(CommandsBench::byHand).toList();
        ToDoubleFunction<ToDoubleFunction<ByHand>> inTurn =
                work -> byHand.stream().mapToDouble(work).sum();
        String table = create(orders, workload.datasources);
        String schema = stage.namespace.name();
        String of = ": " + workload;

        String[] load = Stream.concat(Stream.of("load", table), orders.arguments(workload.format).stream())
                .toArray(String[]::new);
        orders.csv(0);
        double first = inTurn.applyAsDouble(hand -> hand.firstLoad(orders));
        note("first load" + of, datamart(load), first);
        assertThat(byHand).allMatch(hand -> hand.count(schema, table) == workload.rows);
        if (workload.format == Format.CSV) {
            String file = orders.csv(1).toString();
            double second = inTurn.applyAsDouble(hand -> hand.secondLoad(orders));
            note("second load" + of, datamart("load", table, file), second);
            note(
                    "changes" + of,
                    datamart("changes", table, "--from", "0"),
                    byHand.get(0).changes(schema, table));
            note("check" + of, datamart("check", table), inTurn.applyAsDouble(hand -> hand.hash(schema, table)));
            note("export" + of, datamart("export", table), byHand.get(0).export(schema, table));
            String cn = Programs.run(command("log", table, "--limit", "1"))
                    .lines()
                    .toList()
                    .get(1)
                    .split(" ", 2)[0];
            note("revert" + of, datamart("revert", table, "--yes", "--cn", cn), second);
            assertThat(byHand).allMatch(hand -> hand.count(schema, table) == workload.rows);
            note("replace" + of, datamart("load", table, file, "--replace", "--max-deleted", "100%"), second);
            assertThat(byHand).allMatch(hand -> hand.count(schema, table) == workload.rows);
            int erased = Math.min(1000, workload.rows / 2);
            Path keys = Programs.file(
                    "keys.csv",
                    IntStream.rangeClosed(1, erased).mapToObj(id -> id + "\n").collect(joining("", "id\n", "")));
            note(
                    "erase" + of,
                    datamart("erase", table, keys.toString(), "--yes"),
                    inTurn.applyAsDouble(hand -> hand.erase(erased)));
            if (workload.datasources.equals(List.of("adp"))) {
                note("fill a new datasource" + of, fill(table), copyByHand(orders, schema, table));
            }
        }
        drop(table);
        byHand.forEach(ByHand::drop);
        if (workload.format == Format.CSV && !workload.wide && byHand.size() == 1) {
            String fresh = create(orders, workload.datasources);
            datamart("load", fresh, orders.csv(0).toString());
            byHand.get(0).firstLoad(orders);
            note("new type" + of, retype(fresh), byHand.get(0).retype());
            drop(fresh);
            byHand.get(0).drop();
        }
    }

    private static ByHand byHand(String datasource) {
        return switch (datasource) {
            case "adp" -> new ByHand.Postgres(stage.database);
            case "adqm" -> new ByHand.ClickHouse();
            default -> new ByHand.Tarantool();
        };
    }

    private static double fill(String table) {
        return Bench.seconds(() -> {
            stage.namespace.patch(stage.namespace.table(table), "{\"spec\": {\"datasources\": [\"adp\", \"source\"]}}");
            awaitReason(table, Reason.CONVERGED);
        });
    }

    /** Rewrites every version. The time runs from the approval. */
    private static double retype(String table) {
        stage.namespace.table(table).patch(PatchContext.of(PatchType.JSON), """
                [{"op": "replace", "path": "/spec/columns/4/type", "value": "DECIMAL(20,4)"}]""");
        awaitReason(table, Reason.AWAITING_APPROVAL);
        return Bench.seconds(() -> {
            Programs.run(command("approve", table, "--yes"));
            awaitReason(table, Reason.CONVERGED);
        });
    }

    private static void awaitReason(String table, Reason reason) {
        stage.await(() -> {
            LogicalTable now = stage.namespace.table(table).require();
            return now.getStatus().conditions().stream()
                    .anyMatch(condition -> condition.reason().equals(reason.label())
                            && now.getMetadata().getGeneration().equals(condition.observedGeneration()));
        });
    }

    private static double copyByHand(Orders orders, String schema, String table) {
        Path file = Programs.file("versions.bin", "");
        source.sql(
                "",
                "CREATE TABLE copy (%s, sys_from bigint, sys_to bigint, sys_op integer, PRIMARY KEY (id, sys_from))"
                        .formatted(orders.definitions(Orders.Field::postgres)));
        double seconds = Programs.seconds(
                        stage.database.psql("-c", "\\copy %s.%s_actual TO '%s' BINARY".formatted(schema, table, file)))
                + Programs.seconds(source.psql("-c", "\\copy copy FROM '" + file + "' BINARY"));
        source.sql("", "DROP TABLE copy");
        return seconds;
    }

    private static String create(Orders orders, List<String> datasources) {
        String name = "t" + ++tables;
        stage.namespace.apply("""
                kind: LogicalTable
                metadata: {name: %s}
                spec: {schema: $S, columns: [%s], primaryKey: [id], datasources: %s, allowErase: true, deletionPolicy: Delete}
                """.formatted(
                        name,
                        orders.each(field -> "{name: %s, type: '%s'}".formatted(field.name(), field.type())),
                        datasources));
        stage.namespace.awaitReason(stage.namespace.table(name), Reason.CONVERGED);
        return name;
    }

    private static void drop(String table) {
        stage.namespace.table(table).delete();
        stage.await(() -> stage.namespace.table(table).get() == null);
    }

    private static void note(String work, double ours, double baseline) {
        Result result = RESULTS.computeIfAbsent(work, first -> new Result(new Times(), new Times()));
        result.ours.add(ours);
        result.baseline.add(baseline);
        System.err.println(result.line(work + ", so far"));
    }

    /** Its output goes to a file, as that of the baselines does. */
    private static double datamart(String... arguments) {
        double seconds = Programs.seconds(
                command(arguments).redirectOutput(Programs.file("output", "").toFile()));
        // The launcher adds to its class archive after the first run of each command.
        stage.await(() -> new File(CACHE).list((directory, name) -> name.endsWith(".new")).length == 0);
        return seconds;
    }

    private static ProcessBuilder command(String... arguments) {
        ProcessBuilder command = new ProcessBuilder("bin/datamart");
        command.command().addAll(List.of(arguments));
        command.command()
                .addAll(List.of(
                        "-n",
                        stage.namespace.name(),
                        "--kubeconfig",
                        Sandbox.shared().kubeconfig().toString()));
        command.environment().putAll(Map.of("DATAMART_CACHE", CACHE, "DATAMART_JAVA_OPTS", "-Xmx256m"));
        command.environment().remove("CI");
        return command;
    }
}
