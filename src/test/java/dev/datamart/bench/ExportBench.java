package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Spec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The whole command, from PostgreSQL to a CSV file. */
class ExportBench {
    @AtEachSize
    void exportAgainstCopy(Bench bench) throws IOException {
        int rows = bench.size(2_000_000);
        try (Stage stage = new Stage("30s")) {
            Namespace namespace = stage.namespace;
            namespace.apply("""
                    kind: LogicalTable
                    metadata: {name: sales}
                    spec:
                      schema: $S
                      columns: [{name: id, type: BIGINT}, {name: store, type: INT32}, {name: units, type: INT32},
                                {name: amount, type: "DECIMAL(12,2)"}, {name: note, type: VARCHAR(40)}]
                      primaryKey: [id]
                      datasources: [adp]""");
            namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
            Spec spec = Sales.spec().in(namespace.name());
            Sales.fill(stage.database, spec, rows);
            stage.database.settle();
            Path ours = Programs.file("export.csv", "");
            Path theirs = Programs.file("copy.csv", "");
            ProcessBuilder export = new ProcessBuilder(
                    "bin/datamart",
                    "export",
                    "sales",
                    ours.toString(),
                    "-n",
                    namespace.name(),
                    "--kubeconfig",
                    Sandbox.shared().kubeconfig().toString());
            export.environment().put("DATAMART_JAVA_OPTS", "-Xmx128m");
            export.environment().put("DATAMART_CACHE", "off");
            ProcessBuilder copy = stage.database.psql(
                    "-c", "\\copy (TABLE %s.sales) TO '%s' CSV HEADER".formatted(namespace.name(), theirs));

            bench.compare(
                    "export " + rows + " rows",
                    () -> Programs.seconds(export),
                    "psql COPY",
                    () -> Programs.seconds(copy));

            assertThat(Files.size(ours)).isEqualTo(Files.size(theirs));
        }
    }
}
