package dev.datamart.engine.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.engine.contract.ReadingContract;
import dev.datamart.engine.contract.RowsContract;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.util.List;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class ClickHouseRowsTest implements RowsContract, ReadingContract {
    @Override
    public RowsFixture fixture() {
        return ClickHouseFixture.shared();
    }

    @Test
    void noReaderSeesPartOfAHistoryThatIsBeingLoaded() {
        Spec table = Spec.logical("id BIGINT", "name VARCHAR");
        Mart mart = mart();
        mart.ready(table);
        mart.loadHistory(table, "1|a|2019-01-01|NULL");
        Operation applying = mart.writes(table).unfinished().get(0).applying(new Operation.Counts(1, 1, 0));
        mart.replica(table, "main").update(state -> state.with(state.writes().with(applying)));
        for (String view : List.of(
                "sales",
                "sales_as_of(ts = '2020-01-01 00:00:00')",
                "sales_as_of_cn(cn = 1600000000000000)",
                "sales_versions")) {
            assertThatThrownBy(() -> ClickHouseFixture.shared().sql(0, table.schema(), "SELECT id FROM $S." + view))
                    .as(view)
                    .hasMessageContaining("is being loaded");
        }
    }

    /** The server reads whole granules of 8,192 rows. The node that is asked has half of the table. */
    @Test
    void patchOfOneRowReadsOnlyItsGranule() {
        Spec table = Spec.logical("id BIGINT", "name VARCHAR", "j JSON");
        ClickHouseFixture cluster = ClickHouseFixture.shared();
        Mart mart = mart();
        mart.ready(table);
        cluster.sql(
                0,
                table.schema(),
                "INSERT INTO $S.sales_actual (id, name, j, sys_from, sys_to, sys_op, sys_close_date, sign) SELECT number, 'a', '[1]', 1, "
                        + Long.MAX_VALUE
                        + ", 0, toDateTime(4294967295), 1 FROM numbers(600000) SETTINGS insert_distributed_sync = 1");
        LongSupplier read = () -> Long.parseLong(
                cluster.sql(0, table.schema(), "SELECT sum(value) FROM system.events WHERE event = 'SelectedRows'")
                        .get(0)
                        .get(0));
        long before = read.getAsLong();

        mart.patchOneRow(table);

        // The first snapshot of these rows takes one pass over the shard's half of them.
        assertThat(read.getAsLong() - before - 300_000).isBetween(1L, 200_000L);
    }
}
