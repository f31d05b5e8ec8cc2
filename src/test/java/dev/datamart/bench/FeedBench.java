package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Reads the changes of one commit of 1,000 scattered updates, from tables of two sizes. */
class FeedBench {

    private static final int READINGS = 20;

    @AtEachSize
    void onPostgres(Bench bench) {
        try (Scratch database = Scratch.empty("adp")) {
            Mart mart = new Mart(database.engine());
            compare(bench, "PostgreSQL", rows -> {
                Spec spec = Sales.spec();
                mart.ready(spec);
                Sales.fill(database, spec, rows);
                database.settle();
                long cn = mart.writes(spec)
                        .commit(Sales.load(mart, database, spec, 1, Sales.scattered(rows, 1)), null)
                        .cn();
                return () ->
                        database.sql(spec.schema(), "SELECT * FROM $S.sales_changes(%d, %d)".formatted(cn - 1, cn));
            });
        }
    }

    @AtEachSize
    void onClickHouse(Bench bench) {
        ClickHouseFixture server = ClickHouseFixture.shared();
        Mart mart = new Mart(server.engine());
        compare(bench, "ClickHouse", rows -> {
            Spec spec = Spec.logical("id BIGINT", "note VARCHAR");
            mart.ready(spec);
            server.sql(
                    0,
                    spec.schema(),
                    "INSERT INTO $S.sales_actual SELECT number, hex(MD5(toString(number))), %d, %d, 0, 4294967295, 1 FROM numbers(%d)"
                            .formatted(RowVersion.FIRST_TIMED_CN, RowVersion.CURRENT, rows));
            long cn = mart.write(
                            spec,
                            Operation.Mode.MERGE,
                            IntStream.range(0, 1000)
                                    .mapToObj(i -> new TextRow(List.of("" + i * (rows / 1000), "new"), false))
                                    .toList())
                    .cn();
            return () -> server.sql(
                    0, spec.schema(), "SELECT * FROM $S.sales_changes(from_cn = %d, to_cn = %d)".formatted(cn - 1, cn));
        });
        server.tidy();
    }

    /** Takes what makes a table of a size, and gives the reading of its feed. */
    private static void compare(Bench bench, String dbms, IntFunction<Supplier<List<List<String>>>> table) {
        int rows = bench.size(1_000_000);
        Supplier<List<List<String>>> small = table.apply(rows);
        Supplier<List<List<String>>> large = table.apply(rows * 10);
        List.of(small, large).forEach(FeedBench::read);
        bench.compare(
                READINGS + " feeds of 1000 updates on " + dbms + " in " + rows * 10 + " rows",
                () -> read(large),
                "in " + rows,
                () -> read(small));
    }

    private static double read(Supplier<List<List<String>>> feed) {
        return Bench.seconds(() ->
                IntStream.range(0, READINGS).forEach(i -> assertThat(feed.get()).hasSize(2000)));
    }
}
