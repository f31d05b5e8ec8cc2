package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.commit.Writes;
import dev.datamart.model.EntityKind;
import dev.datamart.state.Operation;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

class CommitBench {
    private final Spec spec = Sales.spec();
    private int edition;

    @AtEachSize
    void largeBatchAgainstHandWrittenSql(Bench bench) {
        int rows = bench.size(1_000_000);
        String keys = "generate_series(%d, %d) id".formatted(rows / 2 + 1, rows / 2 + rows);
        try (Scratch seed = filled(rows)) {
            bench.compare(
                    "commit " + rows + " rows, half of them updates",
                    () -> onCopy(seed, rows, database -> {
                        Mart mart = new Mart(database.engine());
                        long cn = Sales.load(mart, database, spec, 1, keys);
                        return Bench.seconds(() -> mart.writes(spec).commit(cn, null));
                    }),
                    "UPDATE, INSERT and TRUNCATE",
                    () -> onCopy(seed, rows, database -> {
                        database.sql(
                                spec.schema(),
                                "INSERT INTO $S.sales_staging (%s) SELECT %s FROM %s"
                                        .formatted(Sales.COLUMNS, Sales.values(1), keys));
                        return Bench.seconds(() -> database.sql(spec.schema(), """
                                SET LOCAL work_mem = '256MB';
                                ANALYZE $S.sales_staging (id);
                                UPDATE $S.sales_actual a SET sys_to = 1999999999999999, sys_op = 0
                                FROM $S.sales_staging s WHERE a.id = s.id AND a.sys_to IS NULL;
                                INSERT INTO $S.sales_actual SELECT %s, 2000000000000000, NULL, 0 FROM $S.sales_staging;
                                TRUNCATE $S.sales_staging""".formatted(Sales.COLUMNS)));
                    }));
        }
    }

    @AtEachSize
    void smallBatchIntoATableTenTimesAsLarge(Bench bench) {
        int rows = bench.size(1_000_000);
        try (Scratch small = filled(rows);
                Scratch large = filled(rows * 10)) {
            commitThousand(small, rows);
            commitThousand(large, rows * 10);
            bench.compare(
                    "commit 1000 rows into " + rows * 10,
                    () -> commitThousand(large, rows * 10),
                    "into " + rows,
                    () -> commitThousand(small, rows));
        }
    }

    @AtEachSize
    void tenTablesInOneCommit(Bench bench) {
        int rows = bench.size(10_000);
        List<Spec> tables = IntStream.range(0, 10)
                .mapToObj(i -> spec.table("t" + i).declaredBy(EntityKind.LOGICAL_TABLE, "default", "t" + i))
                .toList();
        try (Scratch database = Scratch.empty("adp")) {
            Mart mart = new Mart(database.engine());
            tables.forEach(mart::ready);
            write(mart, database, tables, rows);
            bench.compare(
                    "write " + rows + " rows to each of ten tables in one commit",
                    () -> write(mart, database, tables, rows),
                    "in ten commits",
                    () -> tables.stream()
                            .mapToDouble(table -> write(mart, database, List.of(table), rows))
                            .sum());
        }
    }

    /** Times the opening, the loading and the commit. Every row is new. */
    private double write(Mart mart, Scratch database, List<Spec> tables, int rows) {
        int first = ++edition * rows;
        return Bench.seconds(() -> {
            List<Writes.Opened> opened = mart.writes(tables.toArray(Spec[]::new))
                    .openAll(new Writes.Request(
                            Spec.newSchema(),
                            "bench",
                            Collections.nCopies(tables.size(), new Writes.Load(Operation.Mode.MERGE, null))));
            opened.forEach(each -> database.sql(
                    "",
                    "INSERT INTO %s SELECT %s FROM generate_series(%d, %d) id"
                            .formatted(each.loadTable(), Sales.values(0), first, first + rows - 1)));
            assertThat(mart.commitAll(opened.get(0).operation().cn(), tables)
                            .tables()
                            .values())
                    .hasSameSizeAs(tables)
                    .allMatch(done -> done.counts().upserted() == rows);
        });
    }

    private double commitThousand(Scratch database, int rows) {
        Mart mart = new Mart(database.engine());
        long cn = Sales.load(mart, database, spec, ++edition, Sales.scattered(rows, edition));
        return Bench.seconds(
                () -> assertThat(mart.writes(spec).commit(cn, null).counts().upserted())
                        .isEqualTo(1000));
    }

    private double onCopy(Scratch seed, int rows, Function<Scratch, Double> work) {
        try (Scratch database = seed.copy()) {
            double seconds = work.apply(database);
            assertThat(database.count(spec.schema(), "sales_actual WHERE sys_to IS NULL"))
                    .isEqualTo(rows + rows / 2);
            return seconds;
        }
    }

    private Scratch filled(int rows) {
        Scratch database = Scratch.empty("adp");
        new Mart(database.engine()).ready(spec);
        Sales.fill(database, spec, rows);
        database.settle();
        return database;
    }
}
