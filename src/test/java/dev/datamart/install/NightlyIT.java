package dev.datamart.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsPods;
import dev.datamart.testing.Release;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The shipped CronJob, as a pod with nothing but its own ServiceAccount. */
@NeedsPods
class NightlyIT {
    private final Namespace namespace = new Namespace();
    private final String schema = namespace.name();
    private final PostgresFixture source = PostgresFixture.of("adp-cold");

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    @Test
    void itsJobCommitsBothExtracts() throws IOException {
        namespace.datasource("oltp", Sandbox.shared().server("adp-cold"));
        namespace.datasource("postgres", Sandbox.shared().server("adp"));
        source.sql(schema, "CREATE SCHEMA $S");
        for (String table : List.of("orders", "lines")) {
            source.sql(schema, "CREATE TABLE $S." + table + " AS SELECT generate_series(1, 3) AS id");
            namespace.apply("""
                    kind: LogicalTable
                    metadata: {name: %s}
                    spec: {schema: $S, datasources: [postgres], primaryKey: [id], columns: [{name: id, type: BIGINT}]}
                    """.formatted(table));
            namespace.awaitReason(namespace.table(table), Reason.CONVERGED);
        }
        String image =
                Release.SHARED.pods().get(0).getSpec().getContainers().get(0).getImage();
        namespace.apply(Files.readString(Path.of("config/loader/nightly.yaml"))
                .replaceFirst("image: \\S+", "image: " + image)
                .replace("public.", "$S.")
                .replace("0 3 * * *", "'* * * * *'"));

        Namespace.eventually()
                .atMost(Duration.ofMinutes(4))
                .until(() -> namespace
                                .resource(CronJob.class, "nightly")
                                .require()
                                .getStatus()
                                .getLastSuccessfulTime()
                        != null);
        assertThat(
                        PostgresFixture.of("adp")
                                .lines(
                                        schema,
                                        "SELECT author, upserted, other_tables, id IS NOT NULL FROM $S.orders_commits ORDER BY cn LIMIT 1"))
                .containsExactly("system:serviceaccount:" + schema + ":nightly 3 {lines} t");
        namespace.resource(CronJob.class, "nightly").delete();
    }
}
