package dev.datamart.view;

import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.greenplum.GreenplumFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import java.util.Map;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

@EnabledIfEnvironmentVariable(named = "GREENPLUM_URL", matches = ".+")
class GreenplumViewTest extends ViewContract {
    @Override
    PostgresFixture source() {
        return GreenplumFixture.shared();
    }

    @Override
    Map<String, RowsFixture> others() {
        return Map.of("postgres", PostgresFixture.of("adp"));
    }

    @Override
    int queries() {
        return 6;
    }
}
