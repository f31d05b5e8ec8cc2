package dev.datamart.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.WriteOperation;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.NeedsSandbox;
import dev.datamart.testing.RunningOperator;
import dev.datamart.testing.Sandbox;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The sandbox's operator has the heap that the chart gives by default. */
@NeedsSandbox
class HugeValuesIT extends OperatorTestBase {
    private static final String NOTE = "{name: note, type: TEXT}";

    private double started;

    @BeforeEach
    void datasources() {
        namespace.datasources("adp", "adp-cold", "adqm", "adg");
        // Quarkus registers the JVM's metrics a moment after the operator is ready.
        started = Namespace.eventually()
                .until(() -> RunningOperator.metric("process_start_time_seconds"), seconds -> seconds > 0);
    }

    @AfterEach
    void operatorSurvived() {
        assertThat(started).isPositive().isEqualTo(RunningOperator.metric("process_start_time_seconds"));
        assertThat(RunningOperator.log()).doesNotContain("OutOfMemoryError");
    }

    private static String rowOf(int megabytes) {
        return "(7, repeat('x', %d * 1024 * 1024))".formatted(megabytes);
    }

    private String failure(Resource<WriteOperation> write) {
        return namespace.awaitCondition(write, "Finished", "Failed", "Nothing was written");
    }

    @Test
    void rowBeyondTheLimitFailsTheBatchByItsKey() {
        readyTable("wide", NOTE, "datasources: [adp, adqm, adp-cold]");

        assertThat(failure(namespace.write("wide", "wide", rowOf(50)))).contains("key (id=7)", "17 MiB");
        assertThat(adp.lines(schema, "SELECT id FROM $S.wide")).isEmpty();
    }

    @Test
    void rowBeyondTarantoolsLimitFailsTheBatchByItsKey() {
        readyTable("wide", NOTE, "datasources: [adp, adg]");

        assertThat(failure(namespace.write("twenty", "wide", rowOf(20)))).contains("key (id=7)", "17 MiB");
        assertThat(failure(namespace.write("sixteen", "wide", rowOf(16))))
                .contains("key (id=7)", "memtx_max_tuple_size");
        assertThat(adp.lines(schema, "SELECT id FROM $S.wide")).isEmpty();
    }

    @Test
    void rowThatStaysInOnePostgresHasNoLimitOfOurs() {
        readyTable("wide", NOTE);
        namespace.awaitCommitted(namespace.write("wide", "wide", rowOf(300)));

        assertThat(adp.lines(schema, "SELECT octet_length(note) FROM $S.wide")).containsExactly("" + (300 << 20));
    }

    @Test
    void fourTablesCommitTheLargestValuesAtOnce() {
        List<String> tables = List.of("one", "two", "three", "four");
        tables.forEach(table -> readyTable(table, NOTE, "datasources: [adp, adqm, adp-cold]"));
        List<Resource<WriteOperation>> writes =
                tables.stream().map(table -> namespace.open(table, table)).toList();
        writes.forEach(write -> adp.sql(
                schema,
                "INSERT INTO %s SELECT i, repeat('x', 16 * 1024 * 1024) FROM generate_series(1, 3) i"
                        .formatted(write.require().getStatus().staging().table())));
        writes.forEach(write -> namespace.patch(write, "{\"spec\": {\"state\": \"Commit\"}}"));
        writes.forEach(namespace::awaitCommitted);

        for (String table : tables) {
            String query = "SELECT sum(length(note)) FROM " + schema + "." + table;
            assertThat(PostgresFixture.of("adp-cold").lines(schema, query)).containsExactly("" + (48 << 20));
            assertThat(Sandbox.shared().sql("adqm", query).strip()).isEqualTo("" + (48 << 20));
        }
    }
}
