package dev.datamart.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.testing.Release;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the chart renders, and that config/ says the same. */
class ChartTest {
    private static final String COMMAND = "mvn -Pfast test -Dtest=ChartTest -Dgenerate";
    private static final Release RELEASE = new Release("datamart-system", "datamart-operator");
    private static final String DEFAULTS = RELEASE.template("");

    @ParameterizedTest
    @CsvSource({"rbac.yaml, rbac", "policy.yaml, policy", "user-roles.yaml, policy"})
    void configHasWhatTheChartRenders(String template, String directory) throws IOException {
        Path file = Path.of("config", directory, template);
        String rendered = "# Generated from helm/templates/" + template + " by `" + COMMAND + "`.\n"
                + RELEASE.template("", "--show-only", "templates/" + template)
                        .replaceAll("(?m)^# Source: .*\n", "")
                        .strip()
                + "\n";
        if (System.getProperty("generate") != null) {
            Files.writeString(file, rendered);
        }
        assertThat(file).as("stale; run: " + COMMAND).hasContent(rendered);
    }

    @Test
    void configRunsTheChartsContainerAtTheProjectsVersion() {
        Matcher version = Pattern.compile("<version>(.*)</version>").matcher(Documents.read("pom.xml"));
        assertThat(version.find()).isTrue();
        JsonNode chart = container(DEFAULTS);
        JsonNode config = container(Documents.read("config/operator/deployment.yaml"));

        assertThat(chart.get("image").asText()).isEqualTo("datamart-operator:" + version.group(1));
        for (String field : List.of(
                "image", "args", "resources", "securityContext", "startupProbe", "livenessProbe", "readinessProbe")) {
            assertThat(config.required(field)).as(field).isEqualTo(chart.required(field));
        }
    }

    @Test
    void crdsAreTheGeneratedOnes() throws IOException {
        assertThat(specs(Documents.ofKind("CustomResourceDefinition", DEFAULTS)))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(specs(Documents.withSpecIn("crds")));
    }

    // Typed, since Helm writes 256.0 as 256.
    private static List<CustomResourceDefinitionSpec> specs(List<JsonNode> crds) {
        KubernetesSerialization serialization = new KubernetesSerialization();
        return crds.stream()
                .map(crd -> serialization.convertValue(crd.get("spec"), CustomResourceDefinitionSpec.class))
                .toList();
    }

    @Test
    void namespaceListMakesNothingClusterWide() {
        assertThat(Documents.of(RELEASE.template("{crds: {install: false}, watch: {namespaces: [a, '010']}}")))
                .extracting(document -> document.at("/metadata/namespace").textValue())
                .containsOnly("datamart-system", "a", "010");
    }

    @Test
    void policyChecksEveryFieldThatNamesASecret() {
        List<String> fields = Pattern.compile("(?m)^ +(\\w*[sS]ecret\\w*):$")
                .matcher(Documents.read("crds/datasources.schema.datamart.dev-v1.yml"))
                .results()
                .map(field -> field.group(1))
                .toList();

        assertThat(fields)
                .isNotEmpty()
                .allSatisfy(field -> assertThat(Documents.ofKind("ValidatingAdmissionPolicy", DEFAULTS)
                                .toString())
                        .as("$secretFields in helm/templates/policy.yaml")
                        .contains(".?" + field + ".orValue"));
    }

    @Test
    void onlyTheNamedScrapersReachTheMetricsPort() {
        JsonNode closed = Documents.ofKind("NetworkPolicy", DEFAULTS).get(0).get("spec");
        JsonNode open = Documents.ofKind(
                        "NetworkPolicy",
                        RELEASE.template("monitoring: {scrapers: [{podSelector: {matchLabels: {app: prom}}}]}"))
                .get(0);

        assertThat(closed.get("podSelector"))
                .isEqualTo(Documents.ofKind("Deployment", DEFAULTS).get(0).at("/spec/selector"));
        assertThat(closed.get("policyTypes")).hasToString("[\"Ingress\"]");
        assertThat(closed.has("ingress")).isFalse();
        assertThat(open.at("/spec/ingress"))
                .hasToString(
                        "[{\"ports\":[{\"port\":\"http\"}],\"from\":[{\"podSelector\":{\"matchLabels\":{\"app\":\"prom\"}}}]}]");
    }

    @Test
    void eachAlertLinksToItsRunbookAndIsInTheManual() {
        String rendered = RELEASE.template(
                "monitoring: {alerts: {enabled: true, runbooks: 'https://wiki.example.com/datamart'}}");
        JsonNode rules = Documents.ofKind("PrometheusRule", rendered).get(0).at("/spec/groups/0/rules");

        assertThat(rules).isNotEmpty().allSatisfy(rule -> {
            String alert = rule.get("alert").asText();
            assertThat(rule.at("/annotations/runbook_url").asText())
                    .isEqualTo("https://wiki.example.com/datamart#" + alert.toLowerCase(Locale.ROOT));
            assertThat(Documents.read("docs/runbooks.md").lines()).contains("## " + alert);
        });
    }

    @Test
    void alertsLookOnlyAtTheirOwnRelease() {
        String rendered = new Release("team", "blue").template("monitoring: {alerts: {enabled: true}}");
        String service = Documents.ofKind("Service", rendered)
                .get(0)
                .at("/metadata/name")
                .asText();
        assertThat(Documents.ofKind("PrometheusRule", rendered).get(0).findValuesAsText("expr"))
                .isNotEmpty()
                .allSatisfy(query -> assertThat(query).contains("{namespace=\"team\", job=\"" + service + "\""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {replica: 3}                     | 'replica'
            {sweepInterval: soon}            | sweepInterval
            {watch: {namespaces: ["a,b"]}}   | namespaces
            {monitoring: {serviceMonitor: {enabled: true}}} | needs monitoring.scrapers
            {leaderElection: false}          | replicas above 1 need leaderElection
            """)
    void badValuesAreRefusedByName(String values, String words) {
        assertThatThrownBy(() -> RELEASE.template(values)).hasMessageContaining(words);
    }

    private static JsonNode container(String yaml) {
        return Documents.ofKind("Deployment", yaml).get(0).at("/spec/template/spec/containers/0");
    }
}
