package dev.datamart.view;

import static java.util.stream.Collectors.joining;

import dev.datamart.testing.TextRow;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Joins and aggregates over a few tables whose values are so few that rows match, part and turn NULL all the time. */
final class RandomQuery {
    static final List<String> TABLES = List.of("t0", "t1", "t2");
    static final String VIEW = "v";
    static final String[] COLUMNS = {"id BIGINT", "a INT32", "b INT32", "n INT32"};

    private RandomQuery() {}

    /** It gives the text columns {@code id} and {@code result}. */
    static String next(Random random) {
        int count = 1 + random.nextInt(3) + random.nextInt(2);
        StringBuilder from = new StringBuilder("FROM " + source(random) + " x0");
        for (int i = 1; i < count; i++) {
            from.append(pick(random, " JOIN ", " LEFT JOIN ", " LEFT JOIN "))
                    .append(source(random))
                    .append(" x")
                    .append(i);
            from.append(
                    i == 1 && random.nextInt(3) == 0
                            ? pick(random, " USING (a)", " USING (a, b)")
                            : " ON x%d.%s = x%d.%s%s"
                                    .formatted(
                                            i,
                                            pick(random, "id", "id", "a"),
                                            random.nextInt(i),
                                            pick(random, "a", "b"),
                                            pick(random, "", "", " AND x" + i + ".n > 1")));
        }
        Supplier<String> column = () -> "x" + random.nextInt(count) + "." + pick(random, "a", "b", "n");
        from.append(pick(
                random,
                "",
                "",
                " WHERE " + column.get() + " IS NULL",
                " WHERE coalesce(" + column.get() + ", 0) < 3",
                " WHERE " + column.get() + " > 1 OR ') WHERE ' = x0.id::text"));
        if (random.nextInt(3) == 0) {
            String key = IntStream.range(0, count)
                    .mapToObj(i -> text("x" + i + ".id"))
                    .collect(joining(" || "));
            return "SELECT %s AS id, %s AS result %s".formatted(key, text(column.get()), from);
        }
        String value = column.get();
        String key = text(column.get()) + pick(random, "", " || " + text(column.get()));
        if (random.nextInt(6) == 0) {
            return "SELECT DISTINCT %s AS id, 'same'::text AS result %s".formatted(key, from);
        }
        return "SELECT %s AS id, (%s)::text AS result %s GROUP BY 1%s"
                .formatted(
                        key,
                        pick(
                                        random,
                                        "count(*)",
                                        "sum(%s)",
                                        "min(%s)",
                                        "count(DISTINCT %s)",
                                        "max(%s) FILTER (WHERE x0.n > 1)",
                                        "percentile_disc(0.5) WITHIN GROUP (ORDER BY %s)")
                                .formatted(value),
                        from,
                        pick(random, "", " HAVING count(*) > 1", " HAVING sum(" + value + ") > 2 ORDER BY 1"));
    }

    /** Upserts and deletes of so many keys. */
    static List<TextRow> batch(Random random, int rows) {
        Supplier<String> value = () -> random.nextInt(5) == 0 ? null : "" + random.nextInt(4);
        return random.ints(0, 8)
                .distinct()
                .limit(rows)
                .mapToObj(id -> new TextRow(
                        Arrays.asList("" + id, value.get(), value.get(), value.get()), random.nextInt(4) == 0))
                .toList();
    }

    private static String source(Random random) {
        return random.nextInt(5) == 0 ? VIEW : TABLES.get(random.nextInt(TABLES.size()));
    }

    private static String text(String column) {
        return "coalesce(" + column + "::text, '-')";
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
