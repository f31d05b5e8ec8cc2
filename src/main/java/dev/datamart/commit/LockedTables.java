package dev.datamart.commit;

import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableLocks;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableReplicas;
import dev.datamart.state.Owner;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Holds the locks of a commit's tables while their datasources are read and written. */
final class LockedTables {

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final List<TableContext> tables;
    private final String installation;
    private final TableLocks locks;

    /** Everyone takes locks and writes phases in one order, so two commits never wait for each other. */
    LockedTables(List<TableContext> tables, String installation, TableLocks locks) {
        this.tables = tables.stream()
                .sorted(Comparator.comparing(
                                (TableContext table) -> table.entity().table())
                        .thenComparing(table -> table.entity().id().toString()))
                .toList();
        this.installation = installation;
        this.locks = locks;
    }

    /** For beginning a write: every table must be in step on all its datasources. */
    <T> T inStep(Function<List<Participants>, T> work) {
        return holding(
                0,
                () -> work.apply(tables.stream()
                        .map(table -> new Participants(table, TableReplicas.read(table, owner(table))))
                        .toList()));
    }

    /**
     * For ending a write, with those of the tables that still exist. A datasource that a spec no longer lists takes part until
     * its plan has run, but cannot hold an operation up: if it fails, the work is repeated without it.
     */
    <T> T asTheyAre(Function<List<Participants>, T> work) {
        Map<String, BlockedException> leftOut = new LinkedHashMap<>();
        return holding(0, () -> {
            while (true) {
                try {
                    List<Participants> found = tables.stream()
                            .flatMap(table -> read(table, leftOut).stream())
                            .toList();
                    if (found.isEmpty()) {
                        throw new BadBatchException("the table is gone from its datasources");
                    }
                    return work.apply(found);
                } catch (BlockedException blocked) {
                    String datasource = blocked.problem().datasource();
                    if (datasource.isEmpty()
                            || tables.stream()
                                    .allMatch(table ->
                                            table.entity().datasources().contains(datasource))
                            || leftOut.putIfAbsent(datasource, blocked) != null) {
                        throw blocked;
                    }
                }
            }
        });
    }

    private Optional<Participants> read(TableContext table, Map<String, BlockedException> leftOut) {
        Map<String, BlockedException> unlisted = new LinkedHashMap<>(leftOut);
        table.entity().datasources().forEach(unlisted::remove);
        List<TableReplica> replicas = TableReplicas.readAll(table, owner(table), unlisted.keySet());
        if (replicas.isEmpty() && !unlisted.isEmpty()) {
            throw unlisted.values().iterator().next();
        }
        return replicas.isEmpty() ? Optional.empty() : Optional.of(new Participants(table, replicas));
    }

    private <T> T holding(int next, Supplier<T> work) {
        if (next == tables.size()) {
            return work.get();
        }
        TableContext table = tables.get(next);
        table.progress().accept("Waiting for other work on the table to end");
        try (TableLocks.Held unused = locks.entity(table.entity().id(), PATIENCE)) {
            return holding(next + 1, work);
        }
    }

    private Owner owner(TableContext table) {
        return new Owner(installation, table.entity().id());
    }
}
