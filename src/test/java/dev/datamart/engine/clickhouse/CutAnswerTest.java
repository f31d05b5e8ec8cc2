package dev.datamart.engine.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.error.EngineException;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.testing.TcpRelay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** A server that dies at any byte of its answer is unavailable, and never seems to have fewer rows. */
class CutAnswerTest {
    private static final String QUERY = "SELECT toString(number) FROM numbers(3) SETTINGS max_block_size = 1";
    private static final String WHOLE = "[[0], [1], [2]]";

    @Test
    void query() throws IOException {
        assertWholeOrUnavailable(pool -> pool.query(QUERY));
    }

    @Test
    void stream() throws IOException {
        assertWholeOrUnavailable(pool -> {
            List<List<String>> rows = new ArrayList<>();
            pool.stream(QUERY, row -> rows.add(List.of(row.getString(1))));
            return rows;
        });
    }

    @Test
    void wholeAnswerMayHaveNoRows() {
        EngineSettings settings = ClickHouseFixture.shared().settings();
        try (ConnectionPool pool = new ConnectionPool(settings.endpoints().get(0), settings)) {
            List<String> rows = new ArrayList<>();
            pool.stream("SELECT 'a' WHERE 0", row -> rows.add(row.getString(1)));
            assertThat(rows).isEmpty();
            assertThat(pool.query("SELECT 'a' WHERE 0")).isEmpty();
        }
    }

    private static void assertWholeOrUnavailable(Function<ConnectionPool, List<List<String>>> read) throws IOException {
        EngineSettings settings = ClickHouseFixture.shared().settings();
        Map<String, Integer> firstCuts = new TreeMap<>();
        try (TcpRelay relay = new TcpRelay(settings.endpoints().get(0));
                ConnectionPool pool = new ConnectionPool(relay.endpoint(), settings)) {
            for (int bytes = 0; bytes < 2000 && !firstCuts.containsKey(WHOLE); bytes++) {
                relay.cutAfter(bytes);
                try {
                    firstCuts.putIfAbsent(read.apply(pool).toString(), bytes);
                } catch (RuntimeException failure) {
                    firstCuts.putIfAbsent(
                            failure instanceof EngineException known
                                    ? known.kind().name()
                                    : failure.toString(),
                            bytes);
                }
            }
        }
        assertThat(firstCuts).containsOnlyKeys(WHOLE, EngineException.Kind.UNAVAILABLE.name());
    }
}
