package dev.datamart.engine.clickhouse;

import dev.datamart.engine.contract.RowsContract;
import dev.datamart.engine.contract.RowsFixture;

class ClickHouseRowsTest implements RowsContract {
    @Override
    public RowsFixture fixture() {
        return ClickHouseFixture.shared();
    }
}
