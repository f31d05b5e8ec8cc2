package dev.datamart.engine.clickhouse;

import dev.datamart.engine.contract.EngineContract;
import dev.datamart.engine.contract.EngineFixture;

class ClickHouseContractTest implements EngineContract {
    @Override
    public EngineFixture fixture() {
        return ClickHouseFixture.shared();
    }
}
