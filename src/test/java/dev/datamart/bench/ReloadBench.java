package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.commit.Writes;
import dev.datamart.data.RowVersion;
import dev.datamart.model.RowScope;
import dev.datamart.state.Operation;
import dev.datamart.state.Terms;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.time.LocalDate;
import java.util.List;

/** Replaces one day of 10,000 rows, in tables of two sizes that have an index on the day. */
class ReloadBench {
    private static final int DAY = 10_000;

    private final Spec spec =
            Spec.logical("id BIGINT", "day DATE", "units INT32").indexes("by_day day");
    private int edition;

    @AtEachSize
    void oneDayInATableTenTimesAsLarge(Bench bench) {
        int rows = bench.size(1_000_000);
        try (Scratch small = filled(rows);
                Scratch large = filled(rows * 10)) {
            List.of(small, large).forEach(this::reload);
            bench.compare(
                    "reload a day in " + rows * 10 + " rows", () -> reload(large), "in " + rows, () -> reload(small));
        }
    }

    /** Each round takes another day. A tenth of its rows are gone, and the others have changed. */
    private double reload(Scratch database) {
        Mart mart = new Mart(database.engine());
        int day = ++edition;
        Terms terms = Terms.NONE.within(
                RowScope.parse(List.of("day=" + LocalDate.of(2020, 1, 1).plusDays(day))), false);
        return Bench.seconds(() -> {
            Writes.Opened opened = mart.open(spec, Operation.Mode.REPLACE);
            database.sql(
                    "",
                    "INSERT INTO %s SELECT id, date '2020-01-01' + %d, 1 FROM generate_series(%d, %d) id WHERE id %% 10 > 0"
                            .formatted(opened.loadTable(), day, day * DAY, (day + 1) * DAY - 1));
            assertThat(mart.commit(spec, opened.operation().cn(), terms).counts())
                    .isEqualTo(new Operation.Counts(DAY / 10 * 9, DAY / 10 * 9, DAY / 10));
        });
    }

    private Scratch filled(int rows) {
        Scratch database = Scratch.empty("adp");
        new Mart(database.engine()).ready(spec);
        database.sql(
                spec.schema(),
                "INSERT INTO $S.sales_actual SELECT id, date '2020-01-01' + id / %d, 0, %d, NULL, 0 FROM generate_series(0, %d) id"
                        .formatted(DAY, RowVersion.FIRST_TIMED_CN, rows - 1));
        database.settle();
        return database;
    }
}
