package dev.datamart.soak;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.api.Annotations;
import dev.datamart.cli.Run;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.s3.Lake;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.model.physical.TableNames;
import dev.datamart.testing.Namespace;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextVersion;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A table on three DBMS, whose rules keep sending its history to a database, to S3, and back. */
final class CoolingTable {
    private static final List<String> DATASOURCES = List.of("adp", "adqm", "adg");
    private static final String KEPT = "100y";

    private final Namespace namespace;
    private final Spec spec;
    private final Writer writer;
    private final Random random;
    private int edits;
    private int readings;

    CoolingTable(Namespace namespace, long seed) {
        this.namespace = namespace;
        this.spec = Spec.logical("id BIGINT", "units BIGINT", "note TEXT")
                .in(namespace.name())
                .declaredBy(EntityKind.LOGICAL_TABLE, namespace.name(), "archive")
                .table("archive");
        this.writer = new Writer(namespace, spec, seed, new Writer.Listing() {});
        this.random = new Random(seed);
    }

    /** Commits, reads a past commit, and changes the rules. Nothing waits for their runs, so the next step finds those half done. */
    void changeOnce() {
        writer.write(Writer.Upset.NONE);
        List<TextVersion> versions = writer.model().versions();
        long cn = versions.get(random.nextInt(versions.size())).from();
        Run run = datamart("export", "archive", "--cn", "" + cn);
        // A fault may fail the command, but never make it give other rows.
        if (run.status() == 0) {
            readings++;
            assertThat(run.out().lines().skip(1).map(line -> List.of(line.split(","))))
                    .containsExactlyInAnyOrderElementsOf(writer.model().asOf(cn));
        }
        declare(() -> random.nextInt(3) == 0 ? KEPT : "1ms");
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(4000)).toNanos());
    }

    /** Asks for all history back. */
    void restore() {
        declare(() -> KEPT);
        Writer.persistently().untilAsserted(() -> namespace.awaitReason(namespace.table("archive"), Reason.CONVERGED));
    }

    /** After {@link #restore}, every datasource has each version once, and no cold table has any. */
    void assertWhole() {
        assertThat(List.of(
                        PostgresFixture.of("adp").versions(spec),
                        ClickHouseFixture.shared().versions(spec),
                        TarantoolFixture.SHARED.versions(spec)))
                .allSatisfy(found -> assertThat(found)
                        .containsExactlyInAnyOrderElementsOf(writer.model().versions()));
        PostgresFixture cold = PostgresFixture.of("adp-cold");
        for (String source : DATASOURCES) {
            String table = TableNames.cold("archive", source);
            assertThat(Lake.shared().files(spec.schema(), table)).isEmpty();
            if (cold.tables(spec.schema()).contains(table)) {
                assertThat(cold.versions(spec, table)).isEmpty();
            }
        }
    }

    private void declare(Supplier<String> age) {
        edits++;
        String rules = DATASOURCES.stream()
                .map(name -> "{datasource: %s, coolAfter: %s, coolTo: %s, batchSize: 25}"
                        .formatted(name, age.get(), random.nextBoolean() ? "lake" : "adp-cold"))
                .collect(joining(", "));
        Writer.persistently()
                .untilAsserted(
                        () -> namespace.apply("""
                kind: LogicalTable
                metadata: {name: archive, annotations: {%s: "%d"}}
                spec: {schema: $S, primaryKey: [id], requireApproval: Never, datasources: %s, retention: [%s],
                       columns: [{name: id, type: BIGINT}, {name: units, type: BIGINT}, {name: note, type: TEXT}]}
                """.formatted(Annotations.RUN_RETENTION, edits, DATASOURCES, rules)));
    }

    private Run datamart(String... words) {
        return Run.of(
                "",
                Stream.concat(
                                Stream.of(words),
                                Stream.of(
                                        "--kubeconfig",
                                        Sandbox.shared().kubeconfig().toString(),
                                        "-n",
                                        namespace.name()))
                        .toArray(String[]::new));
    }

    @Override
    public String toString() {
        return edits + " edits of cooling rules, with " + readings + " exports";
    }
}
