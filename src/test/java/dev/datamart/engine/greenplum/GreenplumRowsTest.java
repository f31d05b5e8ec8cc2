package dev.datamart.engine.greenplum;

import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.contract.WriteContract;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = GreenplumFixture.URL, matches = ".+")
class GreenplumRowsTest implements WriteContract {
    @Override
    public RowsFixture fixture() {
        return GreenplumFixture.shared();
    }
}
