package dev.datamart.view;

import static java.util.Objects.requireNonNull;

import dev.datamart.error.BadBatchException;
import dev.datamart.error.BadQueryException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.model.ViewQuery;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.DatasourceLookup;
import dev.datamart.spi.data.QueryStore;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reaches the datasource that a view's query runs on, and words what is wrong with the query as a {@link BlockedException}. */
public final class SourceQueries {
    private SourceQueries() {}

    /** Parses a view's query on its source, where it takes the unapplied tables that it may name as they are declared. */
    public static QueryStore.Analysis analyse(DatasourceLookup sources, Entity view, List<Entity> unapplied) {
        ViewQuery query = requireNonNull(view.query());
        String text = query.sql().toLowerCase(Locale.ROOT);
        Map<String, Entity> assumed = new TreeMap<>();
        unapplied.stream()
                .filter(table -> table.schema().equals(view.schema())
                        && table.kind() != EntityKind.PROXY_TABLE
                        && table.datasources().contains(query.sourceDatasource())
                        && text.contains(table.table()))
                .forEach(table -> assumed.putIfAbsent(table.table(), table));
        return run(sources, query, store -> store.analyse(view, List.copyOf(assumed.values())));
    }

    static <T> T run(DatasourceLookup sources, ViewQuery query, Function<QueryStore, T> work) {
        ConnectedDatasource source = sources.get(query.sourceDatasource());
        QueryStore store = source.engine()
                .queries()
                .orElseThrow(() -> new BlockedException(Problem.of(
                        Reason.INVALID_SPEC,
                        "spec.sourceDatasource: a query runs only on PostgreSQL or Greenplum, and " + source.name()
                                + " is neither")));
        source.requireHealthy();
        return failing(() -> source.guard(() -> work.apply(store)));
    }

    static <T> T failing(Supplier<T> work) {
        try {
            return work.get();
        } catch (BadQueryException bad) {
            if (!bad.fitting().isEmpty()) {
                throw new BlockedException(
                        invalid(String.valueOf(bad.getMessage())).problem(), bad);
            }
            throw bad.sourceMissing()
                    ? waiting(String.valueOf(bad.getMessage()))
                    : invalid(String.valueOf(bad.getMessage()));
        } catch (BadBatchException bad) {
            throw invalid("its result cannot be stored: " + bad.getMessage());
        }
    }

    static BlockedException undeclared(Entity view, String table) {
        return waiting("no resource of this namespace declares " + table + " on "
                + requireNonNull(view.query()).sourceDatasource()
                + (table.contains(".") ? " with " + view.schema() + " in its shareWithViews" : ""));
    }

    /** Refuses a source that is not in {@code spec.sources}, on which alone the rights of the view's author were checked. */
    static void requireListed(ViewQuery query, EntityId source) {
        if (!query.sources().isEmpty() && !query.sources().contains(source)) {
            throw invalid("it reads " + source + "; add that to spec.sources");
        }
    }

    /** Refuses a view that reads itself, by any way. Takes what gives the tables that a view reads. */
    static void refuseCycle(Entity view, QueryStore.Analysis analysis, Function<String, List<String>> readBy) {
        Set<String> seen = new HashSet<>();
        analysis.reads().forEach(read -> refuseCycle(List.of(view.table()), read.table(), readBy, seen));
    }

    private static void refuseCycle(
            List<String> path, String next, Function<String, List<String>> readBy, Set<String> seen) {
        List<String> longer = Stream.concat(path.stream(), Stream.of(next)).toList();
        if (next.equals(path.get(0))) {
            throw invalid("the views form a cycle: " + String.join(" reads ", longer));
        }
        if (seen.add(next)) {
            readBy.apply(next).forEach(further -> refuseCycle(longer, further, readBy, seen));
        }
    }

    static BlockedException waiting(String why) {
        return new BlockedException(Problem.of(Reason.WAITING_FOR_SOURCE, "waiting for a source: " + why));
    }

    static BlockedException invalid(String why) {
        return new BlockedException(Problem.of(Reason.INVALID_SPEC, "spec.query: " + why));
    }
}
