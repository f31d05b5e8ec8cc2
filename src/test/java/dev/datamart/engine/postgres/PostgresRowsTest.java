package dev.datamart.engine.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.engine.contract.ReadingContract;
import dev.datamart.engine.contract.RowsContract;
import dev.datamart.engine.contract.SchemaCases;
import dev.datamart.error.EngineException;
import dev.datamart.model.EntityKind;
import dev.datamart.replica.TableReplica;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.data.StagedBatch;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TcpRelay;
import dev.datamart.testing.TextRow;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PostgresRowsTest implements RowsContract, LoadContract, PartitionContract, AsOfContract, ReadingContract {
    private final Spec spec = Spec.logical("id BIGINT", "name VARCHAR");

    @Override
    public PostgresFixture fixture() {
        return PostgresFixture.of("adp");
    }

    @ParameterizedTest
    @EnumSource(names = {"LOGICAL_TABLE", "SNAPSHOT_TABLE"})
    void smallMergeReadsOnlyItsOwnKeys(EntityKind kind) {
        Spec table = Spec.of(kind, "id BIGINT", "name VARCHAR");
        RowsRead rows = new RowsRead(fixture(), table.schema());
        rows.by(engine -> new Mart(engine).ready(table));
        fixture()
                .sql(
                        table.schema(),
                        "INSERT INTO $S.sales_actual SELECT i, 'a', 1, NULL, 0 FROM generate_series(1, 20000) i");
        List<TextRow> batch = IntStream.range(1, 51)
                .mapToObj(i -> new TextRow(List.of("" + i * 300, "b"), i % 2 == 0))
                .toList();

        assertThat(rows.by(engine -> new Mart(engine).write(table, Operation.Mode.MERGE, batch)))
                .isBetween(50L, 300L);
    }

    @Test
    void patchOfOneRowReadsOnlyThatRow() {
        Spec table = Spec.logical("id BIGINT", "name VARCHAR", "j JSON");
        RowsRead rows = new RowsRead(fixture(), table.schema());
        rows.by(engine -> new Mart(engine).ready(table));
        fixture()
                .sql(
                        table.schema(),
                        "INSERT INTO $S.sales_actual SELECT i, 'a', '[1]', 1, NULL, 0 FROM generate_series(1, 20000) i");

        assertThat(rows.by(engine -> new Mart(engine).patchOneRow(table))).isBetween(1L, 20L);
    }

    @Test
    void stagedRowsOutliveTheServerAndAreNeverTakenAsEmpty() {
        Mart mart = mart();
        mart.ready(spec);
        Operation operation = mart.load(spec, Operation.Mode.MERGE, Batches.upserts("1|a;1|a"));
        TableReplica replica = mart.replica(spec, "main");
        assertThatThrownBy(() -> replica.run(
                        store -> store.versions().apply(List.of(new StagedBatch(replica.fence(), operation)))))
                .hasMessageContaining("does not exist");
        Operation prepared =
                operation.applying(replica.get(store -> store.staging().prepare(operation)));

        Sandbox.shared().kill("adp");
        Sandbox.shared().start("adp");
        mart.probeAgain();
        TableReplica again = mart.replica(spec, "main");
        again.run(store -> store.versions().apply(List.of(new StagedBatch(again.fence(), prepared))));

        assertThat(fixture().rows(spec)).isEqualTo(SchemaCases.rows("1|a"));
    }

    @Test
    void batchThatSomeoneDeletedThroughTheStagingTableIsNotApplied() {
        Mart mart = mart();
        mart.ready(spec);
        long cn = mart.load(spec, Operation.Mode.MERGE, Batches.upserts("1|a;2|b"))
                .cn();
        mart.interruptions()
                .after(
                        "main",
                        "validate",
                        () -> fixture().sql(spec.schema(), "DELETE FROM $S.sales_staging WHERE id = 2"));

        assertThatThrownBy(() -> mart.writes(spec).commit(cn, null)).hasMessageContaining("it has 1 upserts of 2");
        assertThat(fixture().rows(spec)).isEmpty();
    }

    @Test
    void sinkGivesUpOnASilentServer() throws Exception {
        mart().ready(spec);
        long cn = mart().open(spec, Operation.Mode.MERGE).operation().cn();
        Fence fence = mart().replica(spec, "main").fence();
        EngineSettings direct = fixture().settings();
        try (TcpRelay relay = new TcpRelay(direct.endpoints().get(0));
                Engine engine =
                        fixture().open(Settings.with(direct, List.of(relay.endpoint()), direct.login(), direct.tls()));
                Sink<Row> sink = engine.table(fence).staging().load(cn)) {
            sink.accept(new TextRow(List.of("1", "a"), false).typed(spec.shape()));

            relay.freeze();

            assertThatThrownBy(sink::finish).isInstanceOf(EngineException.class).hasMessageContaining("cannot reach");
        }
    }
}
