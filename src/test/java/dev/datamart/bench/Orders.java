package dev.datamart.bench;

import static java.util.stream.Collectors.joining;

import dev.datamart.testing.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The rows that the commands are timed with, in two editions. The second changes half of the first's rows, and adds as many.
 *
 * @param source where they are made, and where a query reads them
 * @param wide whether they have 46 columns, and not 6
 */
record Orders(Scratch source, int rows, boolean wide) {
    /** A column, with its value as PostgreSQL and Lua make it. {@code $E} is the edition. */
    record Field(String name, String type, String postgres, String clickHouse, String sql, String lua) {}

    /** How the rows reach the command. */
    enum Format {
        CSV,
        JSONL,
        PARQUET,
        QUERY
    }

    private static final List<Field> NARROW = List.of(
            new Field("id", "BIGINT", "bigint", "Int64", "id", "id"),
            new Field("store", "INT32", "integer", "Int32", "(id + $E) % 500", "id % 500"),
            new Field("day", "DATE", "date", "Date32", "date '2024-01-01' + id % 700", "id % 700"),
            new Field(
                    "sold_at",
                    "TIMESTAMP",
                    "timestamp",
                    "DateTime64(6, 'UTC')",
                    "timestamp '2024-01-01' + id * interval '1.25 s'",
                    "id * 1250000"),
            new Field("amount", "DECIMAL(12,2)", "numeric(12,2)", "Decimal(12,2)", "id % 90000 / 100.0", "price"),
            new Field(
                    "note",
                    "VARCHAR",
                    "varchar",
                    "String",
                    "'order ' || left(md5(id::text), 12)",
                    "'order 00000' .. id"));

    List<Field> fields() {
        return IntStream.range(0, wide ? 46 : 6)
                .mapToObj(i -> {
                    Field like = NARROW.get(i < 6 ? i : 1 + i % 5);
                    return new Field(
                            like.name + (i < 6 ? "" : i),
                            like.type,
                            like.postgres,
                            like.clickHouse,
                            like.sql,
                            like.lua);
                })
                .toList();
    }

    String each(Function<Field, String> text) {
        return fields().stream().map(text).collect(joining(", "));
    }

    String names() {
        return each(Field::name);
    }

    String definitions(Function<Field, String> type) {
        return each(field -> field.name + " " + type.apply(field));
    }

    int firstId(int edition) {
        return 1 + edition * rows / 2;
    }

    int lastId(int edition) {
        return rows + edition * rows / 2;
    }

    Path csv(int edition) {
        return file(
                edition + ".csv",
                file -> source.psql("-c", "\\copy (%s) TO '%s' CSV HEADER".formatted(query(edition), file)));
    }

    /** Returns the words that follow the table's name in a load of the first edition. */
    List<String> arguments(Format format) {
        return switch (format) {
            case CSV -> List.of(csv(0).toString());
            case JSONL ->
                List.of(file(
                                "jsonl",
                                file -> source.psql(
                                        "-c",
                                        "\\copy (SELECT row_to_json(q) FROM (%s) q) TO '%s'".formatted(query(0), file)))
                        .toString());
            case PARQUET -> List.of(file("parquet", this::toParquet).toString(), "--time-zone", "UTC");
            case QUERY -> {
                String table = "orders_" + rows + "_" + wide;
                source.sql("", "CREATE TABLE IF NOT EXISTS " + table + " AS " + query(0));
                yield List.of("--from", "source", "--query", "SELECT * FROM " + table);
            }
        };
    }

    private ProcessBuilder toParquet(Path file) {
        Sandbox.shared()
                .sql(
                        "adqm",
                        "CREATE OR REPLACE TABLE converted (%s) ENGINE = MergeTree ORDER BY id"
                                .formatted(definitions(Field::clickHouse)));
        Programs.run(Programs.clickHouseInsert("converted", csv(0)));
        return Programs.clickHouse(
                "SELECT * FROM converted SETTINGS output_format_parquet_row_group_size = 100000 FORMAT Parquet",
                "--output",
                file.toString());
    }

    private String query(int edition) {
        return "SELECT %s FROM generate_series(%d, %d) id"
                .formatted(
                        each(field -> "(%s)::%s AS %s"
                                .formatted(field.sql.replace("$E", "" + edition), field.postgres, field.name)),
                        firstId(edition),
                        lastId(edition));
    }

    private Path file(String ending, Function<Path, ProcessBuilder> writer) {
        String name = "orders-" + rows + "-" + wide + "." + ending;
        Path file = Path.of("target/bench", name).toAbsolutePath();
        if (!Files.exists(file)) {
            Programs.run(writer.apply(Programs.file(name, "")));
        }
        return file;
    }
}
