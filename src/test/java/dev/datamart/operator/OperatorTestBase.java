package dev.datamart.operator;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Reason;
import dev.datamart.testing.Namespace;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** An end-to-end test: the packaged operator, under its ServiceAccount, with a namespace and a schema for each test. */
abstract class OperatorTestBase {
    final Namespace namespace = new Namespace();
    final String schema = namespace.name();
    final PostgresFixture adp = PostgresFixture.of("adp");

    @AfterEach
    void leaveNothingToReconcile() {
        namespace.close();
    }

    /** A LogicalTable with the key {@code id}, more columns in YAML's flow style, and more lines of spec. */
    void applyTable(String name, String columns, String... more) {
        String extra = Arrays.stream(more).map(line -> "  " + line + "\n").collect(joining());
        namespace.apply("""
                kind: LogicalTable
                metadata: {name: %s}
                spec:
                  schema: $S
                  columns: [{name: id, type: BIGINT}, %s]
                  primaryKey: [id]
                """.formatted(name, columns)
                + extra
                + (extra.contains("datasources:") ? "" : "  datasources: [adp]\n"));
    }

    void readyTable(String name, String columns, String... more) {
        applyTable(name, columns, more);
        namespace.awaitReason(namespace.table(name), Reason.CONVERGED);
    }

    List<String> columns(PostgresFixture server, String table) {
        return server.lines(
                schema,
                "SELECT column_name FROM information_schema.columns WHERE table_schema = '$S' AND table_name = '"
                        + table + "' ORDER BY ordinal_position");
    }
}
