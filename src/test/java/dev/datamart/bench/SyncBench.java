package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.commit.Writes;
import dev.datamart.data.RowVersion;
import dev.datamart.model.EntityKind;
import dev.datamart.state.Operation;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextRow;
import dev.datamart.view.ViewSchema;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

class SyncBench {
    private static final String JOINED = " FROM sales s JOIN stores t ON t.id = s.store";

    private ViewSchema views;
    private Scratch database;
    private Spec sales;
    private int rows;
    private int edition;

    @AtEachSize
    void syncAgainstRefreshConcurrently(Bench bench) {
        rows = bench.size(5_000_000);
        try (Scratch scratch = Scratch.empty("adp")) {
            database = scratch;
            views = new ViewSchema(Map.of("main", database.engine()));
            sales = views.table(
                    "sales",
                    Spec.logical("id BIGINT", "day DATE required", "store INT32 required", "units INT32 required")
                            .indexes("by_day day"));
            Spec stores = views.table("stores", Spec.logical("id INT32", "name VARCHAR(40) required"));
            views.mart.write(
                    stores,
                    Operation.Mode.MERGE,
                    IntStream.range(0, 100)
                            .mapToObj(id -> new TextRow(List.of("" + id, "store " + id), false))
                            .toList());
            database.sql(
                    sales.schema(),
                    "INSERT INTO $S.sales_actual SELECT %s, %d, NULL, 0 FROM generate_series(1, %d) id"
                            .formatted(values(), RowVersion.FIRST_TIMED_CN, rows));
            String even = Sales.scattered(rows, 1);
            String recent = "generate_series(%d, %d, %d) id".formatted(rows - rows / 100 + 1, rows, rows / 100_000);
            change(even);
            database.settle();

            Spec filtered =
                    view("filtered", "SELECT id, store FROM sales WHERE units = 3", "id", "id BIGINT", "store INT32");
            compare(bench, filtered, "a filter after 1000 changes", even);
            Spec joined = view(
                    "joined",
                    "SELECT s.id, t.name, s.units" + JOINED,
                    "id",
                    "id BIGINT",
                    "name VARCHAR(40)",
                    "units INT32");
            compare(bench, joined, "a join after 1000 changes", even);
            Spec summed = view(
                    "summed",
                    "SELECT s.day, t.name, sum(s.units) AS units" + JOINED + " GROUP BY 1, 2",
                    "day,name",
                    "day DATE",
                    "name VARCHAR(40)",
                    "units BIGINT");
            compare(bench, summed, "sums after 1000 changes in the last week", recent);
            compare(bench, summed, "sums after 1000 changes spread evenly", even);

            Times declined = new Times();
            Times forced = new Times();
            change("generate_series(1, %d, 2) id".formatted(rows));
            database.settle();
            declined.add(Bench.seconds(() ->
                    assertThat(views.sync(summed).orElseThrow().fromChanges()).isFalse()));
            change("generate_series(1, %d, 2) id".formatted(rows));
            database.settle();
            forced.add(Bench.seconds(() -> views.recompute(summed)));
            bench.report("sync sums after changes to half of " + rows, declined, "recomputing at once", forced);
        }
    }

    private Spec view(String name, String query, String key, String... columns) {
        Spec view = views.table(
                name,
                Spec.of(EntityKind.MATERIALIZED_VIEW, columns)
                        .key(key.split(",", -1))
                        .querying(query));
        views.sync(view);
        database.sql(
                sales.schema(),
                "CREATE MATERIALIZED VIEW $S.%1$s_native AS %2$s; CREATE UNIQUE INDEX ON $S.%1$s_native (%3$s)"
                        .formatted(name, query.replaceAll("(FROM|JOIN) ", "$1 \\$S."), key));
        database.sql(sales.schema(), "VACUUM (FREEZE, ANALYZE) $S.%1$s_native, $S.%1$s_actual".formatted(name));
        database.sql("", "CHECKPOINT");
        return view;
    }

    private void compare(Bench bench, Spec view, String what, String keys) {
        String name = "$S." + view.entity().table();
        bench.compare(
                "sync " + what + " in " + rows,
                () -> {
                    change(keys);
                    return Bench.seconds(
                            () -> assertThat(views.sync(view).orElseThrow().recomputedBecause())
                                    .isEmpty());
                },
                "REFRESH MATERIALIZED VIEW CONCURRENTLY",
                () -> Bench.seconds(() ->
                        database.sql(sales.schema(), "REFRESH MATERIALIZED VIEW CONCURRENTLY " + name + "_native")));
        String digest = "SELECT count(*), sum(hashtext(v::text)) FROM %s v";
        assertThat(database.sql(sales.schema(), digest.formatted(name)))
                .isEqualTo(database.sql(sales.schema(), digest.formatted(name + "_native")));
    }

    /** Two years of days, in the order of the keys. */
    private String values() {
        return "id, date '2025-01-01' + (id * 730::bigint / %d)::integer, id / 7 %% 100, (id + %d) %% 10"
                .formatted(rows + 1, edition);
    }

    private void change(String keys) {
        edition++;
        Writes.Opened opened = views.mart.open(sales, Operation.Mode.MERGE);
        database.sql(
                "",
                "INSERT INTO %s (id, day, store, units) SELECT %s FROM %s"
                        .formatted(opened.loadTable(), values(), keys));
        views.mart.writes(sales).commit(opened.operation().cn(), null);
    }
}
