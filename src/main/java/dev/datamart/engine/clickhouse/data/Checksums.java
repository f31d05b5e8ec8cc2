package dev.datamart.engine.clickhouse.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.Checksum;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.Column;
import java.util.List;
import java.util.stream.Stream;

/** {@link Checksum}, as the server computes it. */
final class Checksums {
    private Checksums() {}

    static Checksum of(Shards shards, String condition, List<String> systemColumns) {
        String text = Stream.concat(
                        shards.shape().columns().stream()
                                .map(column -> (Checksum.isCounted(column.type())
                                                ? "ifNull(concat(toString(length(%1$s)), ':', %1$s), '')"
                                                : "ifNull(%s, '')")
                                        .formatted(spelling(column))),
                        systemColumns.stream().map(name -> "toString(" + name + ")"))
                .collect(joining(", ';', ", "", ", ';'"));
        List<String> row = shards.firstRow("SELECT count(), sum(halfMD5(concat(%s))) FROM %s FINAL WHERE %s"
                .formatted(text, shards.all(shards.actual()), condition));
        return new Checksum(Long.parseLong(row.get(0)), Long.parseUnsignedLong(row.get(1)));
    }

    /** A decimal without its point. */
    static String digits(Column decimal) {
        return "reinterpretAsInt128(toDecimal128(%s, %d))"
                .formatted(Sql.name(decimal.name()), decimal.type().scale());
    }

    private static String spelling(Column column) {
        String name = Sql.name(column.name());
        return switch (column.type().kind()) {
            case DECIMAL -> "toString(" + digits(column) + ")";
            case BYTES -> "lower(hex(" + name + "))";
            default -> "toString(" + name + ")";
        };
    }
}
