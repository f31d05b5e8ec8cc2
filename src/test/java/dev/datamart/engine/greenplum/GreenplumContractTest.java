package dev.datamart.engine.greenplum;

import dev.datamart.engine.contract.EngineContract;
import dev.datamart.engine.contract.EngineFixture;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = GreenplumFixture.URL, matches = ".+")
class GreenplumContractTest implements EngineContract {
    @Override
    public EngineFixture fixture() {
        return GreenplumFixture.shared();
    }
}
