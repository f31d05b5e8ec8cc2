package dev.datamart.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.testing.Namespace;
import dev.datamart.testing.RunningOperator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MonitoringIT extends InstallTestBase {
    private static final Pattern METRIC = Pattern.compile("\\b(datamart|jvm|process)_[a-z_]+");
    private static final Pattern STATE = Pattern.compile("state=\"[a-z]+\"");

    @ParameterizedTest
    @ValueSource(strings = {"helm/monitoring/alerts.yaml", "helm/monitoring/dashboard.json", "docs/metrics.md"})
    void everyMetricThatIsNamedExists(String file) {
        namespace.datasources("adp");
        readyTable(namespace, "sales", "", "");
        namespace.awaitCommitted(namespace.write("first", "sales", "(1)"));
        Namespace.eventually().until(() -> RunningOperator.metrics().contains("datamart_table_rows"));
        String exposed = RunningOperator.metrics();
        String text = Documents.read(file).replace("\\\"", "\"");

        assertThat(find(METRIC, text)).isNotEmpty().isSubsetOf(find(METRIC, exposed));
        assertThat(find(STATE, text)).isSubsetOf(find(STATE, exposed));
    }

    private static List<String> find(Pattern pattern, String text) {
        return pattern.matcher(text)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }
}
