package dev.datamart.engine.postgres;

import dev.datamart.engine.contract.WriteContract;
import dev.datamart.engine.contract.RowsFixture;

class PostgresRowsTest implements WriteContract {
    @Override
    public RowsFixture fixture() {
        return PostgresFixture.of("adp");
    }
}
