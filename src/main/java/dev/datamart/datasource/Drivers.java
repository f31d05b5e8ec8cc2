package dev.datamart.datasource;

import static java.util.Objects.requireNonNull;

import dev.datamart.api.spec.DatasourceType;
import dev.datamart.engine.clickhouse.ClickHouseDriver;
import dev.datamart.engine.greenplum.GreenplumDriver;
import dev.datamart.engine.postgres.PostgresDriver;
import dev.datamart.engine.tarantool.TarantoolDriver;
import dev.datamart.spi.Driver;
import java.util.Map;

/** The one list of engines. */
public final class Drivers {
    private static final Map<DatasourceType, Driver> DRIVERS = Map.of(
            DatasourceType.POSTGRESQL, new PostgresDriver(),
            DatasourceType.CLICKHOUSE, new ClickHouseDriver(),
            DatasourceType.GREENPLUM, new GreenplumDriver(),
            DatasourceType.TARANTOOL, new TarantoolDriver());

    private Drivers() {}

    public static Driver of(DatasourceType type) {
        return requireNonNull(DRIVERS.get(type));
    }
}
