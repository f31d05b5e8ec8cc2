package dev.datamart.engine.postgres.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.Checksum;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** {@link Checksum} in SQL. */
final class Checksums {
    /** A function takes 100 arguments. */
    private static final int PER_CALL = 50;

    private Checksums() {}

    static Checksum of(Transaction transaction, Shape shape, String versions, boolean closed) {
        List<String> values = new ArrayList<>();
        for (Column column : shape.columns()) {
            String value = spelling(column);
            values.add(
                    Checksum.isCounted(column.type())
                            ? "octet_length(%s)::text || ':' || %s".formatted(transaction.utf8(value + "::text"), value)
                            : value);
        }
        values.add("sys_from");
        if (closed) {
            values.addAll(List.of("sys_to", "CASE sys_op WHEN 1 THEN 1 ELSE 0 END"));
        }
        // One call joins many values, which costs far less than an operator for each. It takes NULL as empty.
        String text = IntStream.iterate(0, from -> from < values.size(), from -> from + PER_CALL)
                .mapToObj(from -> values.subList(from, Math.min(values.size(), from + PER_CALL)).stream()
                        .collect(joining(", ';', ", "concat(", ", ';')")))
                .collect(joining(" || "));
        String sql = """
                SELECT count(*), coalesce(sum(('x' || substr(md5(%s), 1, 16))::bit(64)::bigint), 0)
                FROM (%s) v""".formatted(transaction.utf8(text), versions);
        return transaction.queryOne(
                sql,
                row -> new Checksum(
                        row.getLong(1), row.getBigDecimal(2).toBigInteger().longValue()));
    }

    private static String spelling(Column column) {
        String name = Sql.name(column.name());
        String days = "(" + name + "::date - DATE '1970-01-01')::bigint";
        // This epoch is a double, which holds the microseconds of a day but not those of a century.
        String micros = "round(date_part('epoch', " + name + "::time) * 1000000)::bigint";
        return switch (column.type().kind()) {
            case BOOLEAN -> name + "::integer";
            case UUID -> "lower(" + name + ")";
            case DATE -> days;
            case TIME -> micros;
            case TIMESTAMP, TIMESTAMPTZ -> days + " * 86400000000 + " + micros;
            case DECIMAL -> "trunc(" + name + " * 1e" + column.type().scale() + ")";
            case BYTES -> "encode(" + name + ", 'hex')";
            default -> name;
        };
    }
}
