package dev.datamart.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.OnRows;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.memory.MemoryFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.s3.Lake;
import dev.datamart.engine.tarantool.TarantoolFixture;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The datasources of one test, for a field with {@link RegisterExtension}. They are in memory unless the test is
 * {@link OnServers}, and each is made or started on first use. {@code -Dservers=memory} or {@code real} decides for all tests.
 *
 * <p>The names are the sandbox's: {@code adp} and {@code adp-cold}, also as {@code main} and {@code cold}, {@code adqm} and
 * {@code adg}. In memory the first two have transactions, {@code adqm} has two nodes without, and {@code adg} one. {@code lake} is S3.
 */
public final class Datasources implements BeforeEachCallback, AfterEachCallback {
    private static final Map<String, String> SERVERS = Map.of(
            "main", "adp", "cold", "adp-cold", "adp", "adp", "adp-cold", "adp-cold", "adqm", "adqm", "adg", "adg");

    private static final String LAKE = "lake";

    private final Map<String, RowsFixture> used = new ConcurrentHashMap<>();
    private final Lake lakeInMemory = Lake.inMemory();
    private boolean real;

    @Override
    public void beforeEach(ExtensionContext test) {
        boolean marked = test.getRequiredTestMethod().isAnnotationPresent(OnServers.class)
                || test.getRequiredTestClass().isAnnotationPresent(OnServers.class);
        real = System.getProperty("servers", marked ? "real" : "memory").equals("real");
    }

    @Override
    public void afterEach(ExtensionContext test) {
        tidy();
    }

    public boolean areReal() {
        return real;
    }

    public RowsFixture get(String name) {
        return used.computeIfAbsent(SERVERS.get(name), server -> switch (server) {
            case "adqm" -> real ? ClickHouseFixture.shared() : MemoryFixture.sharded(2);
            case "adg" -> real ? TarantoolFixture.SHARED : MemoryFixture.sharded(1);
            default -> real ? PostgresFixture.of(server) : MemoryFixture.transactional();
        });
    }

    /** Reads a cold table with the fixture's own client. */
    public List<TextVersion> coldVersions(String name, Spec spec, String table) {
        return name.equals(LAKE) ? lake().versions(spec, table) : get(name).versions(spec, table);
    }

    public Lake lake() {
        return real ? Lake.shared() : lakeInMemory;
    }

    /** Skips the rest of a test that runs in memory. */
    public PostgresFixture postgres(String name) {
        assumeTrue(real, "needs SQL");
        return (PostgresFixture) get(name);
    }

    /** Skips the rest of a test that runs on real servers. */
    public MemoryFixture memory(String name) {
        assumeFalse(real, "needs an engine in memory");
        return (MemoryFixture) get(name);
    }

    /** Returns all places in memory, and a sample of this size on real servers. */
    public CrashPoints crashPoints(int onServers) {
        return real ? CrashPoints.sample(onServers) : CrashPoints.ALL;
    }

    /** Returns another process of the operator. */
    public Mart mart() {
        return new Mart(
                "test",
                name -> name.equals(LAKE)
                        ? Optional.of(lake().engine())
                        : SERVERS.containsKey(name) ? Optional.of(get(name).engine()) : Optional.empty());
    }

    /** Every datasource of the table, which is named {@code sales}, has the model's versions and no other table. */
    public void assertMatch(Spec spec, VersionModel model) {
        spec.entity().datasources().forEach(name -> ((OnRows) () -> get(name)).assertMatches(spec, model));
    }

    public void tidy() {
        used.values().forEach(RowsFixture::tidy);
    }
}
