package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.commit.Writes;
import dev.datamart.data.RowVersion;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.util.function.Supplier;

/** Erases 1,000 scattered keys from a table in which each key has ten versions. */
class EraseBench {

    private final Spec spec = Sales.spec();
    private int edition;

    @AtEachSize
    void againstHandWrittenDeletes(Bench bench) {
        int keys = bench.size(1_000_000);
        try (Scratch database = Scratch.empty("adp")) {
            Mart mart = new Mart(database.engine());
            mart.ready(spec);
            database.sql(spec.schema(), """
                    INSERT INTO $S.sales_actual SELECT %s, %d + v, CASE WHEN v < 9 THEN %2$d + v END, 0
                    FROM generate_series(0, 9) v, generate_series(1, %d) id ORDER BY v, id""".formatted(Sales.values(0), RowVersion.FIRST_TIMED_CN, keys));
            database.settle();
            Supplier<Double> ours = () -> {
                Writes.Opened opened = mart.open(spec, Operation.Mode.ERASE);
                database.sql(
                        "",
                        "INSERT INTO %s (id, sys_op) SELECT id, 1 FROM %s".formatted(opened.loadTable(), next(keys)));
                return Bench.seconds(
                        () -> mart.writes(spec).commit(opened.operation().cn(), 1000L));
            };
            Supplier<Double> byHand = () -> {
                database.sql(
                        spec.schema(),
                        "DROP TABLE IF EXISTS $S.keys; CREATE TABLE $S.keys AS SELECT id::bigint FROM " + next(keys));
                return Bench.seconds(() -> database.sql(
                        spec.schema(),
                        "ANALYZE $S.keys; DELETE FROM $S.sales_actual a USING $S.keys k WHERE a.id = k.id"));
            };
            System.out.printf("warm-up: %.3f s and %.3f s%n", ours.get(), byHand.get());
            bench.compare("erase 1000 keys from " + keys * 10 + " versions", ours, "ANALYZE and DELETE", byHand);
            assertThat(database.count(spec.schema(), "sales_actual")).isEqualTo(10L * (keys - 1000 * edition));
        }
    }

    /** On other pages than those before, so that neither side finds them in memory. */
    private String next(int keys) {
        return Sales.scattered(keys, 1 + edition++ * Math.max(1, keys / 10_000));
    }
}
