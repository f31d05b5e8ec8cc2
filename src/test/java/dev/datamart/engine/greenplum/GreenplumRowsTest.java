package dev.datamart.engine.greenplum;

import dev.datamart.engine.contract.RowsContract;
import dev.datamart.engine.postgres.AsOfContract;
import dev.datamart.engine.postgres.LoadContract;
import dev.datamart.engine.postgres.PostgresFixture;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = GreenplumFixture.URL, matches = ".+")
class GreenplumRowsTest implements RowsContract, LoadContract, AsOfContract {
    @Override
    public PostgresFixture fixture() {
        return GreenplumFixture.shared();
    }
}
