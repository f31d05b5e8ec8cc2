package dev.datamart.engine.postgres.data;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresDesign;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Partitioning;
import dev.datamart.model.type.LogicalType;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Makes the partitions that rows need. Attaching one takes no lock that readers or writers would wait for. */
record Partitions(Transaction transaction, EntityTables tables, Partitioning partitioning) {
    private record Range(String suffix, String from, String to) {}

    static Optional<Partitions> of(Transaction transaction, EntityTables tables) {
        return Optional.ofNullable(tables.shape().design().partitioning())
                .map(partitioning -> new Partitions(transaction, tables, partitioning));
    }

    /** The statements for rows given as a FROM clause. Throws {@link BadBatchException} if there would be too many. */
    List<String> missing(String rows) {
        String parent = Sql.literal(tables.actual()) + "::regclass";
        List<String> present = transaction.query(
                "SELECT substring(c.relname from '[^_]*$') FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid WHERE i.inhparent = "
                        + parent,
                row -> row.getString(1));
        List<Range> missing = ranges(rows).stream()
                .filter(range -> !present.contains(range.suffix()))
                .toList();
        if (missing.isEmpty()) {
            return List.of();
        }
        long count = missing.size()
                + present.stream()
                        .filter(suffix -> !suffix.equals(PostgresDesign.FIRST))
                        .count();
        if (count > Partitioning.LIMIT) {
            throw new BadBatchException(partitioning.excess(count));
        }
        PostgresDesign design = new PostgresDesign(tables.shape(), transaction.flavour());
        UnaryOperator<String> name = naming();
        return missing.stream()
                .map(range -> design.partition(
                        tables.actual(),
                        name.apply(range.suffix()),
                        Sql.literal(range.from() + " 00:00+00"),
                        Sql.literal(range.to() + " 00:00+00")))
                .toList();
    }

    /** Takes a suffix. The parent's oid keeps the partitions of a draft apart from those of its table. */
    UnaryOperator<String> naming() {
        long oid = transaction.queryOne(
                "SELECT " + Sql.literal(tables.actual()) + "::regclass::oid", row -> row.getLong(1));
        return suffix -> PostgresDesign.partitionName(tables.entity(), oid + "_" + suffix);
    }

    private List<Range> ranges(String rows) {
        String name = Sql.name(partitioning.column());
        boolean zoned = tables.shape()
                        .column(partitioning.column())
                        .orElseThrow()
                        .type()
                        .kind()
                == LogicalType.Kind.TIMESTAMPTZ;
        String suffix = switch (partitioning.every()) {
            case DAY -> "YYYYMMDD";
            case WEEK -> "IYYY\"w\"IW";
            case MONTH -> "YYYYMM";
            case YEAR -> "YYYY";
        };
        return transaction.queryLong(
                """
                SELECT to_char(p, '%1$s'), to_char(p, 'YYYY-MM-DD'), to_char(p + interval '1 %2$s', 'YYYY-MM-DD')
                FROM (SELECT DISTINCT date_trunc('%2$s', d::timestamp) AS p FROM (SELECT DISTINCT (%3$s)::date AS d %4$s) days) periods""".formatted(suffix, partitioning.every().label(), zoned ? name + " AT TIME ZONE 'UTC'" : name, rows),
                row -> new Range(row.getString(1), row.getString(2), row.getString(3)));
    }
}
