package dev.datamart.engine.postgres;

import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.contract.WriteContract;

class PostgresRowsTest implements WriteContract {
    @Override
    public RowsFixture fixture() {
        return PostgresFixture.of("adp");
    }
}
