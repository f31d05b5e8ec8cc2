package dev.datamart.drivers;

import dev.datamart.engine.clickhouse.ClickHouseDriver;
import dev.datamart.engine.greenplum.GreenplumDriver;
import dev.datamart.engine.postgres.PostgresDriver;
import dev.datamart.engine.s3.S3Driver;
import dev.datamart.engine.tarantool.TarantoolDriver;
import dev.datamart.model.type.Dbms;
import dev.datamart.spi.Driver;
import dev.datamart.spi.TypeNames;
import java.util.List;

/** The one list of drivers. */
public final class Drivers {
    public static final String NAMES =
            "PostgreSQL, Greenplum, ClickHouse, Tarantool or S3, or Prostore's ADP, ADB, ADQM or ADG";

    public static final List<Driver> ALL = List.of(
            new PostgresDriver(), new GreenplumDriver(), new ClickHouseDriver(), new TarantoolDriver(), new S3Driver());

    private Drivers() {}

    /** Takes any of a driver's names in any case, or throws {@link IllegalArgumentException} with the fix. */
    public static Driver named(String text) {
        return ALL.stream()
                .filter(driver -> driver.names().stream().anyMatch(text::equalsIgnoreCase))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("unknown type '" + text + "': use " + NAMES));
    }

    public static TypeNames typeNames(Dbms dbms) {
        return ALL.stream()
                .flatMap(driver -> driver.typeNames().stream())
                .filter(names -> names.dbms() == dbms)
                .findFirst()
                .orElseThrow();
    }
}
