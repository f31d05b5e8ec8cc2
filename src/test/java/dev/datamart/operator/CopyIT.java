package dev.datamart.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.RunningOperator;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class CopyIT extends OperatorTestBase {
    @Test
    void copyWaitsForConsentAndSaysWhenItsSourceMovesOn() {
        namespace.datasources("adp", "adqm", "adg");
        readyTable("sales", "{name: name, type: TEXT}");
        long cn = namespace.awaitCommitted(namespace.write("first", "sales", "(1, 'a', 0), (2, 'b', 0)"));
        applyTable(
                "orders",
                "{name: title, type: TEXT, renamedFrom: name}",
                "copyFrom: {kind: LogicalTable, name: sales}",
                "datasources: [adp, adqm, adg]");
        assertThat(namespace.awaitReason(namespace.table("orders"), Reason.WAITING_FOR_SOURCE))
                .contains("add orders to its allowCopyTo");
        assertThat(adp.tables(schema)).noneMatch(table -> table.startsWith("orders"));

        readyTable("sales", "{name: name, type: TEXT}", "allowCopyTo: [orders]");

        namespace.awaitCondition(namespace.table("orders"), "Copied", "SourceUnchanged", "as of its commit " + cn);
        assertThat(adp.lines(schema, "SELECT title FROM $S.orders ORDER BY id")).containsExactly("a", "b");
        assertThat(namespace.table("orders").require().getStatus().datasources())
                .hasSize(3)
                .allSatisfy(on -> {
                    assertThat(on.rows()).as(on.name()).isEqualTo(2);
                    assertThat(on.bytes()).isPositive();
                    assertThat(Instant.parse(on.lastWriteTime()).getEpochSecond())
                            .isEqualTo(cn / 1_000_000);
                });

        namespace.awaitCommitted(namespace.write("second", "sales", "(3, 'c', 0)"));
        namespace.awaitCondition(namespace.table("orders"), "Copied", "SourceMovedOn", "which this table lacks");
        String rows = "datamart_table_rows{kind=\"LogicalTable\",table=\"sales\",table_namespace=\"" + schema + "\"}";
        Namespace.eventually()
                .untilAsserted(() -> assertThat(RunningOperator.metric(rows)).isEqualTo(3));
        namespace.table("sales").delete();
        Namespace.eventually()
                .untilAsserted(() -> assertThat(RunningOperator.metrics()).doesNotContain(rows));
        namespace.awaitReason(namespace.table("orders"), Reason.CONVERGED);
    }
}
