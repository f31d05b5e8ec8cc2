package dev.datamart.engine.clickhouse.snapshot;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.engine.clickhouse.client.Failures;
import dev.datamart.engine.clickhouse.ddl.ClickHouseDialect;
import dev.datamart.engine.clickhouse.ddl.SnapshotLayout;
import dev.datamart.engine.clickhouse.ddl.SnapshotNames;
import dev.datamart.error.EngineException;
import dev.datamart.model.Entity;
import dev.datamart.model.Policy;
import dev.datamart.state.Fence;
import dev.datamart.support.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shows the commits of a Datasource's tables to their readers. The caller holds the tables' locks.
 *
 * <p>Nodes cannot change {@code t} at one instant. That is no matter to a query that looks it up once, but a join looks up its other
 * table on each shard. So where there are readers, or several tables, the commit shows from a whole second just ahead, and each
 * query goes by the time at which it began.
 */
public final class Snapshots {
    private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

    /** The least time for all nodes to change over, before the second at which that shows. */
    private static final Duration MARGIN = Duration.ofMillis(150);

    /** A commit waits for the slowest clock, but not for one that is further behind than this. */
    private static final Duration MAX_SKEW = Duration.ofSeconds(10);

    /** For this long a database in which a reader was seen counts as being read. */
    private static final Duration BUSY = Duration.ofMinutes(5);

    /** How long running queries get to end before their snapshot is taken away. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final Duration POLL = Duration.ofMillis(50);

    private final List<ConnectionPool> cluster;
    private final Supplier<ClickHouseDialect> dialect;
    private final Map<String, Long> readerSeen = new ConcurrentHashMap<>();

    public Snapshots(List<ConnectionPool> cluster, Supplier<ClickHouseDialect> dialect) {
        this.cluster = cluster;
        this.dialect = dialect;
    }

    /**
     * What a table is to show. Its versions must be complete up to the cn.
     *
     * @param changed how many rows differ from those that it shows
     * @param erases whether the cn is an erasure's
     */
    public record Target(Fence fence, long cn, long changed, boolean erases) {}

    /** Shows these tables of one schema, all at once. */
    public void publish(List<Target> targets) {
        List<Publication> tables = new ArrayList<>();
        for (Target target : targets) {
            Fence fence = target.fence();
            Publication table = read(target);
            if (targets.size() > 1 && !table.showsSnapshot() && table.isPossible() && fence.lastCn() < target.cn()) {
                // The queries that are running need something to stay on.
                showOrFallBack(List.of(read(fence, fence.lastCn() > 0 ? fence.lastCn() : target.cn() - 1)));
                table = read(target);
            }
            tables.add(table);
        }
        showOrFallBack(tables);
    }

    /** Whether {@link #refresh} would do nothing. It writes nothing, and needs no lock. */
    public boolean isFresh(Fence fence) {
        Publication table = read(fence, fence.lastCn());
        return (isWanted(fence) && table.isPossible()) ? table.isSettled() && table.verify() : !table.hasAnything();
    }

    /** Makes again what is lost or stale, and drops what no query needs. */
    public void refresh(Fence fence) {
        Publication table = read(fence, fence.lastCn());
        if (isWanted(fence)) {
            table.verify();
            show(List.of(table));
            table.unmask();
        } else {
            retire(table);
        }
    }

    /** Drops all that one node has derived from a table that is gone. */
    public void drop(ConnectionPool node, Entity entity) {
        Publication.drop(new NodeSnapshots(node, dialect.get(), entity));
    }

    /** Only a commit tells of new rows, so a table that others may write keeps the view of its versions. */
    private static boolean isWanted(Fence fence) {
        return fence.entity().policy().management() == Policy.Management.FULL && fence.lastCn() > 0;
    }

    /** A commit must not be stuck for want of a snapshot. The next refresh tries again, and reports the cause. */
    private void showOrFallBack(List<Publication> tables) {
        try {
            show(tables);
        } catch (EngineException failure) {
            if (!Failures.isRefusal(failure)) {
                throw failure;
            }
            for (Publication table : tables) {
                LOG.warn(
                        "{} is read through the view of its versions: {}",
                        table.fence().entity().id(),
                        failure.getMessage());
                retire(read(table.fence(), table.fence().lastCn()));
            }
        }
    }

    private void show(List<Publication> all) {
        List<Publication> tables = new ArrayList<>();
        for (Publication table : all) {
            if (!table.admitReaders()) {
                retire(table);
                continue;
            }
            if (table.isAstray()) {
                running(List.of(table));
                table.mend();
            }
            table.build();
            tables.add(table);
        }
        if (tables.isEmpty()) {
            return;
        }
        offer(tables.stream().filter(Publication::advances).toList(), running(tables));
        changeOver(tables);

        RunningQueries holders = running(tables);
        RunningQueries running = holders;
        long second = tables.stream().mapToLong(Publication::visibleFrom).max().orElseThrow();
        if (!running.isPast(second) && second <= running.secondBeyond(MAX_SKEW.multipliedBy(6))) {
            running.await(second);
            running = running(tables);
        }
        if (tables.stream().anyMatch(Publication::dropsErased)) {
            running = afterGrace(tables, running);
        }
        for (Publication table : tables) {
            table.settle(holders, running);
        }
    }

    private void offer(List<Publication> tables, RunningQueries running) {
        if (tables.stream().noneMatch(Publication::showsSnapshot)
                || !dialect.get().abilities().queryStart()
                || running.skew().compareTo(MAX_SKEW) > 0
                || (tables.size() == 1 && !readerSeen.containsKey(database(tables)))) {
            tables.forEach(table -> table.offer(running, OptionalLong.empty()));
            return;
        }
        // Changing over takes about as long as writing the views did. Nothing names those yet, so they can be written
        // again.
        Duration margin = MARGIN;
        long second = 0;
        for (int attempt = 0; attempt < 3 && second < running.secondBeyond(margin); attempt++) {
            second = running.secondBeyond(margin.multipliedBy(2));
            long start = System.nanoTime();
            for (Publication table : tables) {
                table.offer(running, OptionalLong.of(second));
            }
            margin = Collections.max(
                    List.of(MARGIN, Duration.ofNanos(System.nanoTime() - start).multipliedBy(2)));
        }
    }

    /** One statement on each node switches all tables, so a crash leaves no node with only some of them. */
    private static void changeOver(List<Publication> tables) {
        List<Integer> positions =
                IntStream.range(0, tables.get(0).nodes().size()).boxed().toList();
        Parallel.forEach(positions, position -> {
            ConnectionPool node = tables.get(0).nodes().get(position).node();
            List<SnapshotLayout> waiting = new ArrayList<>();
            for (Publication table : tables) {
                NodeSnapshots found = table.nodes().get(position);
                SnapshotNames names = found.layout().names();
                if (table.point(found, tables.size() == 1 ? names.table() : names.next())) {
                    waiting.add(found.layout());
                }
            }
            if (tables.size() > 1 && !waiting.isEmpty()) {
                node.execute(waiting.stream()
                        .map(layout -> layout.qualified(layout.names().table()) + " AND "
                                + layout.qualified(layout.names().next()))
                        .collect(joining(", ", "EXCHANGE TABLES ", "")));
                waiting.forEach(layout -> node.execute("DROP TABLE IF EXISTS "
                        + layout.qualified(layout.names().next())));
            }
        });
    }

    private void retire(Publication table) {
        if (table.hasAnything()) {
            List<Publication> tables = List.of(table);
            running(tables);
            table.showVersions();
            afterGrace(tables, running(tables));
            Parallel.forEach(table.nodes(), Publication::drop);
        }
    }

    private RunningQueries afterGrace(List<Publication> tables, RunningQueries first) {
        RunningQueries running = first;
        while (running.hasReaderOf(first) && System.nanoTime() - first.nanos() < GRACE.toNanos()) {
            LockSupport.parkNanos(POLL.toNanos());
            running = running(tables);
        }
        return running;
    }

    /** It is the fence too, so it comes before each change that a reader could notice. */
    private RunningQueries running(List<Publication> tables) {
        RunningQueries running = RunningQueries.list(
                nodes(tables.get(0).fence()),
                database(tables),
                tables.stream().map(Publication::fence).toList());
        readerSeen.values().removeIf(seen -> running.nanos() - seen > BUSY.toNanos());
        if (running.hasReader()) {
            readerSeen.put(database(tables), running.nanos());
        }
        return running;
    }

    private String database(List<Publication> tables) {
        return dialect.get().topology().database(tables.get(0).fence().entity().schema());
    }

    private Publication read(Fence fence, long cn) {
        return read(new Target(fence, cn, 0, false));
    }

    private Publication read(Target target) {
        return new Publication(dialect.get(), nodes(target.fence()), target);
    }

    private List<ConnectionPool> nodes(Fence fence) {
        return cluster.stream()
                .filter(node -> fence.states().containsKey(node.endpoint().toString()))
                .toList();
    }
}
