package dev.datamart.engine.tarantool;

import dev.datamart.engine.contract.EngineContract;
import dev.datamart.engine.contract.EngineFixture;

class TarantoolContractTest implements EngineContract {
    @Override
    public EngineFixture fixture() {
        return TarantoolFixture.SHARED;
    }
}
