package dev.datamart.engine.postgres.data;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.catalog.OlderSnapshots;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresDesign;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Partitioning;
import dev.datamart.model.type.LogicalType;
import dev.datamart.state.Fence;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes the partitions that rows need, and drops those that hold none. Attaching one takes no lock that readers or writers would wait for. */
record Partitions(Transaction transaction, EntityTables tables, Partitioning partitioning) {
    /** How many partitions one statement works on, so that their locks fit in the server's table of locks. */
    private static final int AT_ONCE = 50;

    /** Starts the comment of the {@link PostgresDesign#firstPartition}. The catalog's query spells it too. */
    private static final String FILLED = "datamart partitions with rows: ";

    /** The first partition, and the suffixes that its comment lists. */
    private record Ledger(String table, Set<String> filled) {}

    private record Range(String suffix, String from, String to) {}

    /** @param name qualified and quoted */
    record Partition(String name, String suffix, boolean ours) {}

    static Optional<Partitions> of(Transaction transaction, EntityTables tables) {
        return Optional.ofNullable(tables.shape().design().partitioning())
                .map(partitioning -> new Partitions(transaction, tables, partitioning));
    }

    /** The statements for rows given as a FROM clause. Throws {@link BadBatchException} if there would be too many. */
    List<String> missing(String rows) {
        List<Partition> present = present();
        Set<String> suffixes = present.stream().map(Partition::suffix).collect(toSet());
        ledger().stream()
                .flatMap(ledger -> ledger.filled().stream())
                .filter(suffix -> !suffixes.contains(suffix))
                .findFirst()
                .ifPresent(lost -> {
                    throw new EngineException(
                            EngineException.Kind.REJECTED,
                            "partition " + lost + " is gone with its rows; see the table's status");
                });
        List<Range> needed = ranges(rows);
        List<Range> missing = needed.stream()
                .filter(range -> !suffixes.contains(range.suffix()))
                .toList();
        if (missing.size() + present.size() > Partitioning.LIMIT) {
            Set<Partition> empty = Set.copyOf(empty(present));
            long count = Stream.concat(
                            needed.stream().map(Range::suffix),
                            present.stream()
                                    .filter(partition -> !empty.contains(partition))
                                    .map(Partition::suffix))
                    .distinct()
                    .count();
            if (count > Partitioning.LIMIT) {
                throw new BadBatchException(partitioning.excess(count));
            }
        }
        if (missing.isEmpty()) {
            return List.of();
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

    /** Records which of our own partitions hold rows, drops those that hold none for any reader, and commits. */
    void tidy(Fence fence) {
        Bookkeeping.fence(transaction, fence);

        for (List<Partition> some : groups(record())) {
            transaction.commit();
            Bookkeeping.fence(transaction, fence);
            if (unseen(some).isEmpty()) {
                continue;
            }
            transaction.shortenLockWaits(fence.entity().schema());
            transaction.execute("LOCK TABLE ONLY " + tables.actual() + " IN ACCESS EXCLUSIVE MODE");
            List<Partition> unused = empty(unseen(some));
            if (!unused.isEmpty()) {
                transaction.execute(
                        "DROP TABLE " + unused.stream().map(Partition::name).collect(joining(", ")));
            }
        }
        transaction.commit();
    }

    /** Records which of our own partitions hold rows, and returns the others. */
    List<Partition> record() {
        List<Partition> ours = present().stream().filter(Partition::ours).toList();
        List<Partition> empty = empty(ours);
        for (Ledger ledger : ledger()) {
            // One that is gone stays recorded until a person has accepted its loss.
            SortedSet<String> filled = new TreeSet<>(ledger.filled());
            ours.forEach(partition -> filled.add(partition.suffix()));
            empty.forEach(partition -> filled.remove(partition.suffix()));
            if (!filled.equals(ledger.filled())) {
                transaction.execute(
                        "COMMENT ON TABLE " + ledger.table() + " IS " + Sql.literal(FILLED + String.join(" ", filled)));
            }
        }
        return empty;
    }

    /**
     * Of these empty partitions, those in which no earlier snapshot can still see rows, which it would silently miss after a drop.
     * The table's state was written after its rows went, and a partition of size 0 has no deleted rows either.
     */
    private List<Partition> unseen(List<Partition> empty) {
        String others = """
                SELECT 1 FROM pg_stat_activity a
                WHERE a.pid <> pg_backend_pid() AND a.usesysid IS NOT NULL AND a.backend_xmin IS NOT NULL
                  AND coalesce(a.datname, current_database()) = current_database()""";
        boolean earlierSnapshot =
                transaction.finds(others + OlderSnapshots.olderThanState(transaction, tables.entity()));
        return earlierSnapshot
                ? where(empty, partition -> "pg_relation_size(" + Sql.literal(partition.name()) + ") = 0")
                : empty;
    }

    private List<Partition> empty(List<Partition> partitions) {
        return where(partitions, partition -> "NOT EXISTS (SELECT 1 FROM " + partition.name() + ")");
    }

    private List<Partition> where(List<Partition> partitions, Function<Partition, String> condition) {
        List<Partition> found = new ArrayList<>();
        for (List<Partition> some : groups(partitions)) {
            String sql = IntStream.range(0, some.size())
                    .mapToObj(i -> "SELECT " + i + " WHERE " + condition.apply(some.get(i)))
                    .collect(joining(" UNION ALL "));
            found.addAll(transaction.queryLong(sql, row -> some.get(row.getInt(1))));
        }
        return found;
    }

    private static List<List<Partition>> groups(List<Partition> all) {
        return IntStream.iterate(0, from -> from < all.size(), from -> from + AT_ONCE)
                .mapToObj(from -> all.subList(from, Math.min(all.size(), from + AT_ONCE)))
                .toList();
    }

    /** Empty if someone has dropped the first partition. */
    private List<Ledger> ledger() {
        return transaction.query(
                """
        SELECT c.oid::regclass::text, coalesce(substring(obj_description(c.oid, 'pg_class') from '^%s(.+)'), '')
        FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid
        WHERE i.inhparent = %s::regclass AND c.relname ~ '^_datamart_.*_%s$'""".formatted(FILLED, Sql.literal(tables.actual()), PostgresDesign.FIRST),
                row -> new Ledger(
                        row.getString(1),
                        Stream.of(row.getString(2).split(" "))
                                .filter(suffix -> !suffix.isEmpty())
                                .collect(toSet())));
    }

    /** All but the {@link PostgresDesign#firstPartition}. */
    private List<Partition> present() {
        return transaction
                .query(
                        """
        SELECT c.oid::regclass::text, substring(c.relname from '[^_]*$'), substr(c.relname, 1, 9) = '_datamart'
        FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid WHERE i.inhparent = %s::regclass""".formatted(Sql.literal(tables.actual())),
                        row -> new Partition(row.getString(1), row.getString(2), row.getBoolean(3)))
                .stream()
                .filter(partition -> !partition.suffix().equals(PostgresDesign.FIRST))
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
