package dev.datamart.install;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.datamart.api.Annotations;
import dev.datamart.api.Datasource;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.WriteOperation;
import dev.datamart.model.Reason;
import dev.datamart.testing.Audit;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Release;
import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The chart's alerts, run by promtool on what a real operator exposes on a good day and on a bad one. */
@NeedsSandbox
class MonitoringIT extends OwnOperatorsTestBase {
    private static final Pattern METRIC = Pattern.compile("\\b(datamart|jvm|process)_[a-z_]+");
    private static final String DOWN = "DatamartOperatorDown";
    /** Longer than any alert waits or looks back. */
    private static final int MINUTES = 25 * 60;

    private static final String BOTH = "datasources: [adp, adp-cold]";

    @TempDir
    Path directory;

    private String pod;
    private JsonNode rules;

    @Test
    void noAlertFiresOnAGoodDayAndEachOnABadOne() throws IOException {
        try (Namespace doomed = new Namespace()) {
            Release release =
                    install("datamart", "watch: {namespaces: [%s, %s]}".formatted(namespace.name(), doomed.name()));
            rules = Documents.ofKind("PrometheusRule", release.template("monitoring: {alerts: {enabled: true}}"))
                    .get(0)
                    .get("spec");
            pod = start(release);
            workWell();
            Map<String, Double> good = scrape();
            assertFiring(good, good, List.of());
            assertFiring(Map.of(), Map.of(), List.of(DOWN));

            // This is what the operator notices of a namespace's deletion.
            Namespace.client().rbac().roleBindings().inNamespace(doomed.name()).delete();
            breakEverythingElse();

            List<String> others = rules.findValuesAsText("alert").stream()
                    .filter(alert -> !alert.equals(DOWN))
                    .toList();
            Namespace.eventually().untilAsserted(() -> assertFiring(good, scrape(), others));
            for (String file :
                    List.of("helm/monitoring/dashboard.json", "docs/reference/metrics.md", "docs/runbooks.md")) {
                assertThat(metricsIn(Documents.read(file)))
                        .as(file)
                        .isNotEmpty()
                        .isSubsetOf(metricsIn(RunningOperator.metrics(pod)));
            }
            assertThat(RunningOperator.log(pod))
                    .contains(
                            "/adp-cold is DatasourceUnavailable: ",
                            "/invalid is InvalidSpec: ",
                            "/first is Committed for sales: 20000 rows",
                            "/refused is Failed for sales: ")
                    .doesNotContain("CREATE TABLE", "987654321");
            Sandbox.shared().kill(pod);
            assertThat(Audit.newDenials()).allMatch(denial -> denial.contains(doomed.name()));
        }
    }

    private void workWell() {
        namespace.datasources("adp", "adp-cold");
        declare("sales", "datasources: [adp]");
        declare("empty", "datasources: [adp]");
        declare("both", BOTH);
        declare("lagging", BOTH + ", requiredDatasources: [adp]");
        declare("cooled", "datasources: [adp], retention: [{datasource: adp, coolAfter: 1d, coolTo: adp-cold}]");
        namespace.apply("""
                kind: MaterializedView
                metadata: {name: slow}
                spec:
                  {schema: $S, columns: [{name: id, type: BIGINT}], primaryKey: [id], datasources: [adp],
                   sourceDatasource: adp, query: SELECT id FROM sales, syncInterval: 1h}
                """);
        Stream.of("sales", "empty", "both", "lagging", "cooled")
                .forEach(table -> namespace.awaitReason(namespace.table(table), Reason.CONVERGED));
        namespace.awaitReason(namespace.resource(MaterializedView.class, "slow"), Reason.CONVERGED);
        namespace.awaitCondition(namespace.table("cooled"), "Retention", "Completed", "");
    }

    private void breakEverythingElse() {
        namespace.awaitCommitted(namespace.write(
                "first",
                "sales",
                IntStream.range(0, 20_000).mapToObj("(%d)"::formatted).collect(joining(","))));
        namespace.awaitCondition(
                namespace.write("refused", "sales", "(987654321, 0), (987654321, 1)"),
                "Finished",
                "Failed",
                "987654321");
        namespace.open("open", "sales");
        namespace.apply(
                "kind: WriteOperation\nmetadata: {name: queued}\nspec: {table: {kind: LogicalTable, name: sales}}");
        declare("held", "datasources: [adp], requireApproval: Always");
        applyTable(namespace, "invalid", "{name: at, type: DATE, default: today}", "");
        adp.sql(namespace.name(), "DROP TABLE $S.empty_actual CASCADE");

        history("cooled", 1);
        Resource<WriteOperation> stuck = namespace.open("stuck", "both");
        Resource<Datasource> cold = namespace.resource(Datasource.class, "adp-cold");
        Namespace.client()
                .secrets()
                .inNamespace(namespace.name())
                .withName("adp-cold")
                .delete();
        namespace.annotate(cold, Annotations.RECONCILE, "now");
        namespace.awaitReason(cold, Reason.DATASOURCE_UNAVAILABLE);
        namespace.awaitCommitted(namespace.write("skipping", "lagging", "(1)"));
        namespace.patch(stuck, "{\"spec\": {\"state\": \"Commit\"}}");
        namespace.annotate(namespace.table("cooled"), Annotations.RUN_RETENTION, "now");
    }

    private void declare(String table, String fields) {
        namespace.apply("""
                kind: LogicalTable
                metadata: {name: %s}
                spec: {schema: $S, primaryKey: [id], columns: [{name: id, type: BIGINT}], %s}
                """.formatted(table, fields));
    }

    /** Each series, with the labels that Prometheus adds. */
    private Map<String, Double> scrape() {
        String target = "{namespace=\"" + namespace.name() + "\",job=\"datamart\",";
        return Stream.concat(
                        Stream.of("up 1"),
                        RunningOperator.metrics(pod)
                                .lines()
                                .filter(line -> line.startsWith("datamart_") && !line.contains("_bucket{")))
                .map(line -> line.split(" "))
                .collect(toMap(
                        line -> (line[0].contains("{") ? line[0] : line[0] + "{}").replace("{", target),
                        line -> Double.parseDouble(line[1])));
    }

    /** Lets the state last: what has risen between the two scrapes goes on rising so each minute, and an age follows the clock. */
    private void assertFiring(Map<String, Double> before, Map<String, Double> now, List<String> alerts)
            throws IOException {
        List<Map<String, String>> series = new ArrayList<>();
        now.forEach((name, value) -> {
            double step =
                    name.contains("_seconds{") && value > 0 ? 60 : Math.max(0, value - before.getOrDefault(name, 0.0));
            series.add(Map.of("series", name, "values", String.format(Locale.ROOT, "%f+%fx%d", value, step, MINUTES)));
        });
        Map<String, Object> check = Map.of(
                "expr",
                "group by (alertname) (ALERTS{alertstate=\"firing\"})",
                "eval_time",
                MINUTES + "m",
                "exp_samples",
                alerts.stream()
                        .map(alert -> Map.of("labels", "{alertname=\"" + alert + "\"}", "value", 1))
                        .toList());
        Path test = directory.resolve("test.json");
        Files.writeString(directory.resolve("rules.json"), rules.toString());
        new ObjectMapper()
                .writeValue(
                        test.toFile(),
                        Map.of(
                                "rule_files", List.of("rules.json"),
                                "evaluation_interval", "5m",
                                "tests",
                                        List.of(Map.of(
                                                "interval",
                                                "1m",
                                                "input_series",
                                                series,
                                                "promql_expr_test",
                                                List.of(check)))));
        assertThatCode(() -> Sandbox.shared().runTool("promtool", "", List.of("test", "rules", test.toString())))
                .doesNotThrowAnyException();
    }

    private static List<String> metricsIn(String text) {
        return METRIC.matcher(text).results().map(MatchResult::group).distinct().toList();
    }
}
