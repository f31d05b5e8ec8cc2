package dev.datamart.engine.postgres;

import dev.datamart.engine.contract.EngineContract;
import dev.datamart.engine.contract.EngineFixture;

class PostgresContractTest implements EngineContract {
    @Override
    public EngineFixture fixture() {
        return PostgresFixture.of("adp");
    }
}
