package dev.datamart.view;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import java.util.Map;

class PostgresViewTest extends ViewContract {
    @Override
    PostgresFixture source() {
        return PostgresFixture.of("adp");
    }

    @Override
    Map<String, RowsFixture> others() {
        return Map.of(
                "cold",
                PostgresFixture.of("adp-cold"),
                "fast",
                ClickHouseFixture.shared(),
                "memory",
                TarantoolFixture.SHARED);
    }
}
