package dev.datamart.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.Release;
import dev.datamart.testing.Sandbox;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The drill of docs/tasks/recover.md. */
@NeedsSandbox
class ClusterLossIT extends InstallTestBase {
    private final String schema = namespace.name();
    private final PostgresFixture first = PostgresFixture.of("adp");
    private final PostgresFixture second = PostgresFixture.of("adp-cold");

    @Test
    void newClusterTakesOverAndFinishesAHalfAppliedOperation() throws SQLException {
        applyManifests();
        namespace.awaitCommitted(namespace.write("first", "sales", "(1, 'old'), (2, 'old')"));
        try (Connection blocker = second.begin(schema, "LOCK $S.sales_actual IN SHARE MODE")) {
            namespace.write("half", "sales", "(2, 'new'), (3, 'new')");
            Namespace.eventually().until(() -> rows(first).size() == 3);
            Sandbox.shared().kill("operator");

            blocker.rollback();
        }
        assertThat(rows(second)).hasSize(2);

        Sandbox.shared().replaceCluster();
        Release.installShared();
        Sandbox.shared().start("operator");
        namespace.create();
        applyManifests();
        namespace.awaitReason(namespace.table("sales"), Reason.CONFLICT);
        namespace.annotate(namespace.table("sales"), Annotations.TAKE_OVER, "1");

        namespace.awaitReason(namespace.table("sales"), Reason.CONVERGED);
        namespace.awaitCommitted(namespace.write("next", "sales", "(4, 'next')"));
        for (PostgresFixture server : List.of(first, second)) {
            assertThat(rows(server)).containsExactlyInAnyOrder("1 old", "2 new", "3 new", "4 next");
            assertThat(server.lines(schema, "SELECT id, note FROM $S.sales_actual WHERE sys_to IS NOT NULL"))
                    .containsExactly("2 old");
            assertThat(server.tables(schema)).containsExactlyInAnyOrder("sales_staging", "sales_actual");
        }
    }

    private void applyManifests() {
        namespace.datasources("adp", "adp-cold");
        namespace.apply("""
          kind: LogicalTable
          metadata: {name: sales}
          spec: {schema: $S, datasources: [adp, adp-cold], primaryKey: [id],
                 columns: [{name: id, type: BIGINT}, {name: note, type: TEXT}]}
          """);
    }

    private List<String> rows(PostgresFixture server) {
        return server.lines(schema, "SELECT id, note FROM $S.sales");
    }
}
