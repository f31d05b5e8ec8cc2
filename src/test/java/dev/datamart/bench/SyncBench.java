package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.testing.Spec;
import dev.datamart.view.ViewSchema;
import java.util.List;
import java.util.Map;

class SyncBench {
    private Bench bench;
    private int rows;
    private int edition;

    @AtEachSize
    void syncAgainstRefreshConcurrently(Bench size) {
        bench = size;
        rows = bench.size(5_000_000);
        try (Scratch database = Scratch.empty("adp")) {
            ViewSchema views = new ViewSchema(Map.of("main", database.engine()));
            // A rule gives the table the index on closed versions, as the operator does for a view.
            Spec sales = views.table("sales", Sales.spec().cooling("main", "main"));
            Sales.fill(database, sales, rows);
            change(views, database, sales);
            database.settle();
            compare(
                    views,
                    database,
                    sales,
                    "filtered",
                    "SELECT id, amount FROM sales WHERE units = 3",
                    "id BIGINT",
                    "amount DECIMAL(12,2)");
            compare(
                    views,
                    database,
                    sales,
                    "summed",
                    "SELECT store AS id, sum(units) AS units FROM sales GROUP BY 1",
                    "id INT32",
                    "units BIGINT");
        }
    }

    private void compare(ViewSchema views, Scratch database, Spec sales, String name, String query, String... columns) {
        Spec view = views.view(name, query, List.of("main"), columns);
        views.sync(view);
        String theirs = "$S." + name + "_native";
        database.sql(
                sales.schema(),
                "CREATE MATERIALIZED VIEW %1$s AS %2$s; CREATE UNIQUE INDEX ON %1$s (id)"
                        .formatted(theirs, query.replace("FROM ", "FROM $S.")));
        database.settle();
        bench.compare(
                "sync a " + name + " view after 1000 changes in " + rows,
                () -> {
                    change(views, database, sales);
                    return Bench.seconds(() -> assertThat(views.sync(view)).isPresent());
                },
                "REFRESH MATERIALIZED VIEW CONCURRENTLY",
                () -> Bench.seconds(
                        () -> database.sql(sales.schema(), "REFRESH MATERIALIZED VIEW CONCURRENTLY " + theirs)));
        assertThat(database.sql(
                        sales.schema(),
                        "(TABLE $S.%1$s EXCEPT TABLE %2$s) UNION ALL (TABLE %2$s EXCEPT TABLE $S.%1$s)"
                                .formatted(name, theirs)))
                .isEmpty();
    }

    private void change(ViewSchema views, Scratch database, Spec sales) {
        views.mart
                .writes(sales)
                .commit(Sales.load(views.mart, database, sales, ++edition, Sales.scattered(rows, 1)), null);
    }
}
