package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.s3.Lake;
import dev.datamart.model.RetentionRule;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.testing.DuckDb;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

class CoolBench {
    private static final String OLD = "sys_to >= " + RowVersion.FIRST_TIMED_CN + " AND sys_to < 1700000000000000";

    private final Spec base = Sales.spec();
    private int closed;
    private long bytesOnS3;
    private long bytesInTable;

    private Spec cooling(String to) {
        return base.retention(new RetentionRule("main", Duration.ofDays(1), to, null, "0 * * * *", 50_000, null));
    }

    @AtEachSize
    void coolingAgainstHandWrittenSql(Bench bench) {
        closed = bench.size(2_000_000);
        try (Scratch seed = Scratch.empty("adp")) {
            new Mart(seed.engine()).ready(cooling("main"));
            Sales.fillWithHistory(seed, base.schema(), closed);
            seed.settle();
            String rows = closed + " of " + closed * 5 / 2 + " rows";
            bench.compare(
                    "cool " + rows + " within one server",
                    () -> measure(seed, "main", this::retain),
                    "DELETE RETURNING into INSERT",
                    () -> measure(
                            seed,
                            "main",
                            (mart, hot, cold, spec) -> hot.sql(
                                    base.schema(),
                                    "WITH d AS (DELETE FROM $S.sales_actual WHERE " + OLD
                                            + " RETURNING *) INSERT INTO $S.sales_history_main SELECT * FROM d")));
            bench.compare(
                    "cool " + rows + " between servers",
                    () -> measure(seed, "cold", this::retain),
                    "psql COPY | psql COPY, then DELETE",
                    () -> measure(seed, "cold", this::pipe));
        }
    }

    @AtEachSize
    void coolingToS3AgainstAFile(Bench bench) {
        closed = bench.size(2_000_000);
        try (Scratch seed = Scratch.empty("adp")) {
            new Mart(seed.engine()).ready(cooling("main"));
            Sales.fillWithHistory(seed, base.schema(), closed);
            seed.settle();
            String rows = closed + " of " + closed * 5 / 2 + " rows";
            bench.compare(
                    "cool " + rows + " to S3",
                    () -> toS3(seed),
                    "psql COPY to a file, then DELETE",
                    () -> toFile(seed));
            measure(seed, "main", this::retain);
            System.out.printf(
                    "size of %d versions: %d bytes on S3, and %d in the cold table%n", closed, bytesOnS3, bytesInTable);
        }
    }

    private interface Way {
        void cool(Mart mart, Scratch hot, Scratch cold, Spec spec);
    }

    private void retain(Mart mart, Scratch hot, Scratch cold, Spec spec) {
        assertThat(mart.retain(spec).cooled()).isEqualTo(closed);
    }

    private void pipe(Mart mart, Scratch hot, Scratch cold, Spec spec) {
        try {
            for (Process process : ProcessBuilder.startPipeline(List.of(
                    psql(hot, "COPY (SELECT * FROM $S.sales_actual WHERE " + OLD + ") TO STDOUT"),
                    psql(cold, "COPY $S.sales_history_main FROM STDIN")))) {
                assertThat(process.onExit().join().exitValue()).isZero();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        hot.sql(base.schema(), "DELETE FROM $S.sales_actual WHERE " + OLD);
    }

    private double toS3(Scratch seed) {
        Lake lake = Lake.shared();
        try (Scratch hot = seed.copy()) {
            Mart mart = new Mart("test", Map.of("main", hot.engine(), "lake", lake.engine()));
            Spec spec = cooling("lake");
            mart.ready(spec);
            double seconds =
                    Bench.seconds(() -> assertThat(mart.retain(spec).cooled()).isEqualTo(closed));
            assertThat(lake.read(
                            base.schema(),
                            "sales_history_main",
                            glob -> DuckDb.query("SELECT count(DISTINCT id) FROM '" + glob + "'")))
                    .containsExactly(List.of("" + closed));
            List<ObjectStore.Entry> objects = lake.store().list(base.schema() + "/");
            bytesOnS3 = objects.stream().mapToLong(ObjectStore.Entry::bytes).sum();
            objects.forEach(object -> lake.store().purge(object.key()));
            return seconds;
        }
    }

    private double toFile(Scratch seed) {
        try (Scratch hot = seed.copy()) {
            ProcessBuilder copy = psql(
                    hot,
                    "\\copy (SELECT * FROM $S.sales_actual WHERE " + OLD + ") TO '" + Programs.file("cold.tsv", "")
                            + "'");
            return Bench.seconds(() -> {
                Programs.run(copy);
                hot.sql(base.schema(), "DELETE FROM $S.sales_actual WHERE " + OLD);
            });
        }
    }

    private ProcessBuilder psql(Scratch database, String sql) {
        return database.psql("-c", sql.replace("$S", base.schema()));
    }

    private double measure(Scratch seed, String to, Way way) {
        try (Scratch hot = seed.copy();
                Scratch cold = Scratch.empty("adp-cold")) {
            Mart mart = new Mart("test", Map.of("main", hot.engine(), "cold", cold.engine()));
            Spec spec = cooling(to);
            mart.ready(spec);
            double seconds = Bench.seconds(() -> way.cool(mart, hot, cold, spec));
            assertThat((to.equals("main") ? hot : cold).count(base.schema(), "sales_history_main"))
                    .isEqualTo(closed);
            assertThat(hot.count(base.schema(), "sales_actual")).isEqualTo(closed * 3 / 2);
            bytesInTable = (to.equals("main") ? hot : cold)
                    .engine()
                    .nodes()
                    .get(0)
                    .size(base.schema(), "", List.of("sales_history_main"))
                    .bytes();
            return seconds;
        }
    }
}
