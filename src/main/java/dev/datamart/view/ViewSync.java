package dev.datamart.view;

import static java.util.Objects.requireNonNull;

import dev.datamart.commit.Writes;
import dev.datamart.data.Destination;
import dev.datamart.data.Row;
import dev.datamart.data.Transfer;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BadQueryException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.model.ViewQuery;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableLocks;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableReplicas;
import dev.datamart.spi.data.QueryStore;
import dev.datamart.state.FencingToken;
import dev.datamart.state.Operation;
import dev.datamart.state.Owner;
import dev.datamart.state.TableState;
import dev.datamart.state.ViewWatermark;
import dev.datamart.state.format.Digests;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Checks whether a view is behind its sources, and syncs it. {@link BlockedException} means "not now", with reason
 * {@code InvalidSpec} when a person must mend the query or the rows. The view then keeps the content that it had.
 */
public final class ViewSync {
    private static final String UID = "sync";

    /** How a sync went. */
    public record Result(ViewWatermark watermark, Operation.Counts counts, boolean fromChanges, long lastErased) {}

    /**
     * Where the view and its sources stand.
     *
     * @param wanted what a sync would reflect, with no cn of its own yet
     * @param recorded what it last reflected for sure, also if a sync was cut off since
     */
    public record Standing(
            Entity view,
            ViewWatermark wanted,
            Optional<ViewWatermark> recorded,
            long lastCn,
            long lastErased,
            List<TableReplica> sources) {

        /** What the view does reflect, if that is known. */
        public Optional<ViewWatermark> reflected() {
            return recorded.filter(known -> known.viewCn() == lastCn);
        }

        public boolean owesErasure() {
            return ViewErasure.isDue(this);
        }

        public boolean isCurrent() {
            return reflected()
                    .filter(known -> known.definition().equals(wanted.definition())
                            && known.sources().equals(wanted.sources()))
                    .isPresent();
        }
    }

    private final TableContext context;
    private final ViewQuery query;
    private final String installation;
    private final TableLocks locks;
    private final SiblingTables siblings;
    private final Writes writes;

    public ViewSync(TableContext context, String installation, TableLocks locks, SiblingTables siblings) {
        this.context = context;
        this.query = requireNonNull(context.entity().query());
        this.installation = installation;
        this.locks = locks;
        this.siblings = siblings;
        this.writes = new Writes(List.of(context), installation, locks, Clock.systemUTC());
    }

    /** Parses the query on the source. Reads no rows. */
    public QueryDependencies inspect() {
        QueryStore.Analysis analysis = onSource(store -> store.analyse(context.entity()));
        analysis.reads().forEach(read -> refuseCycle(List.of(context.entity().table()), read.table()));
        if (analysis.passedThrough().isEmpty()) {
            return new QueryDependencies(analysis.reads(), List.of());
        }
        Entity source = source(analysis.reads().get(0).table()).entity();
        Shape shape = context.entity().shape();
        List<String> keyColumns = shape.primaryKey().stream()
                .map(name -> analysis.passedThrough().getOrDefault(name, ""))
                .toList();
        // With equal types no cast can make two of the source's keys one.
        boolean keepsKey = source.kind() == EntityKind.LOGICAL_TABLE
                && keyColumns.stream()
                        .sorted()
                        .toList()
                        .equals(source.shape().primaryKey().stream().sorted().toList())
                && shape.primaryKey().stream()
                        .map(name -> shape.column(name).map(Column::type))
                        .toList()
                        .equals(keyColumns.stream()
                                .map(name -> source.shape().column(name).map(Column::type))
                                .toList());
        return new QueryDependencies(analysis.reads(), keepsKey ? keyColumns : List.of());
    }

    /** Reads the bookkeeping alone, after ending a sync that a crash left. */
    public Standing standing(QueryDependencies dependencies) {
        try {
            writes.unfinished().forEach(left -> writes.abandon(left.cn(), "a later sync replaces it"));
        } catch (BadBatchException noTables) {
            throw new BlockedException(Problem.of(Reason.APPLYING, "the view's tables are still being created"));
        }
        List<TableReplica> sources =
                dependencies.reads().stream().map(read -> replica(read.table())).toList();
        List<ViewWatermark.Source> marks = IntStream.range(0, sources.size())
                .mapToObj(i -> mark(sources.get(i), dependencies.reads().get(i)))
                .toList();
        List<TableReplica> targets = TableReplicas.read(context, owner(context));
        Entity view = targets.get(0).token().entity();
        String definition = Digests.viewDefinition(query, view.shape());
        Optional<ViewWatermark> recorded = targets.stream()
                .flatMap(target -> target.states().stream())
                .flatMap(state -> Stream.ofNullable(state.writes().watermark()))
                .max(Comparator.comparingLong(ViewWatermark::viewCn));
        FencingToken own = targets.get(0).token();
        return new Standing(
                view, new ViewWatermark(definition, 0, marks, 0), recorded, own.lastCn(), own.lastErased(), sources);
    }

    /**
     * The sources' cns were read before the query runs, so the view reflects at least those; a commit in between is read again.
     *
     * @param whole recompute everything, even where the changed keys would do
     * @param overdue no longer wait for a view that lacks a commit to a single table, since a stream of those may never pause
     */
    public Result sync(QueryDependencies dependencies, Standing standing, boolean whole, boolean overdue) {
        Alignment alignment = new Alignment(standing.sources(), installation, siblings);
        alignment.require(!overdue);
        ViewErasure erasure = new ViewErasure(context, owner(context), locks, writes);
        boolean erases = standing.owesErasure();
        boolean traced = erases && onSource(store -> erasure.traced(dependencies, standing, store));
        Optional<QueryStore.Delta> delta = whole || erases ? Optional.empty() : delta(dependencies, standing);
        boolean local = context.entity().datasources().contains(query.sourceDatasource());
        Writes.Opened opened = failing(() -> writes.open(new Writes.Request(
                UID,
                "sync",
                delta.isPresent() ? Operation.Mode.CHANGES : Operation.Mode.REPLACE,
                local ? query.sourceDatasource() : null)));
        long cn = opened.operation().cn();
        try {
            failing(() -> load(opened, standing.view(), delta, local));
            alignment.require(!overdue);
            if (delta.isPresent()
                    && replica(delta.get().source().entity().table()).token().historyFrom()
                            > delta.get().since()) {
                throw new BlockedException(Problem.of(
                        Reason.APPLYING, "retention took changes that were being read; the view is recomputed"));
            }
        } catch (BlockedException blocked) {
            writes.abort(cn, blocked.problem().message());
            throw blocked;
        }
        Operation ended = writes.commit(cn, null);
        if (ended.phase() != Operation.Phase.COMMITTED) {
            throw invalid("its result cannot be stored: " + ended.message());
        }
        String definition = standing.wanted().definition();
        long since = standing.recorded()
                .filter(known -> known.definition().equals(definition))
                .map(ViewWatermark::since)
                .orElse(standing.lastCn() == 0 ? 0 : cn);
        ViewWatermark watermark = new ViewWatermark(
                definition,
                erases && !traced ? erasure.allBefore(cn) : cn,
                standing.wanted().sources(),
                since);
        try (TableLocks.Held unused = locks.entity(context.entity().id(), Duration.ofMinutes(1))) {
            List<TableReplica> targets = TableReplicas.read(context, owner(context));
            targets.forEach(
                    target -> target.update(state -> state.with(state.writes().reflecting(watermark))));
            return new Result(
                    watermark,
                    ended.counts(),
                    delta.isPresent(),
                    targets.get(0).token().lastErased());
        }
    }

    /** The changed keys will do if the view reflects an earlier state of the same rows, and every change since is still there. */
    private static Optional<QueryStore.Delta> delta(QueryDependencies dependencies, Standing standing) {
        if (!dependencies.readsChanges()) {
            return Optional.empty();
        }
        FencingToken source = standing.sources().get(0).token();
        ViewWatermark.Source now = standing.wanted().sources().get(0);
        return standing.reflected()
                .filter(known -> known.definition().equals(standing.wanted().definition()))
                .map(known -> known.sources().get(0))
                .filter(seen -> seen.lineage().equals(now.lineage())
                        && seen.cn() > 0
                        && seen.cn() <= now.cn()
                        && source.historyFrom() <= seen.cn())
                .map(seen -> new QueryStore.Delta(source, seen.cn(), dependencies.keyColumns()));
    }

    private boolean load(Writes.Opened opened, Entity view, Optional<QueryStore.Delta> delta, boolean local) {
        return onSource(store -> {
            if (local) {
                store.fill(view, delta, opened.loadTable());
                return true;
            }
            Destination<Row> intake = writes.intake(opened.operation())
                    .destination(
                            table -> table.staging().load(opened.operation().cn()));
            try (Transfer<Row> transfer =
                    new Transfer<>("Loading the query's result into", List.of(intake), context.progress())) {
                store.read(view, delta, transfer);
                transfer.finish();
            }
            return true;
        });
    }

    private static ViewWatermark.Source mark(TableReplica source, QueryStore.Read read) {
        FencingToken token = source.token();
        List<Long> epochs = source.states().stream().map(TableState::epoch).toList();
        return new ViewWatermark.Source(
                read.table(),
                token.lastCn(),
                Digests.sourceLineage(read.storage(), epochs, token.entity().shape()),
                token.lastErased());
    }

    /** Never a source that has lost rows or is yet to get them, or its emptiness would be synced over good content. */
    private TableReplica replica(String table) {
        TableContext source = source(table);
        if (source.entity().policy().management() == Policy.Management.OBSERVE) {
            throw waiting(table + " is only observed; set its management to Schema or Full");
        }
        TableReplica replica = TableReplica.read(source, owner(source), query.sourceDatasource());
        boolean unsynced = source.entity().query() != null
                && source.entity().policy().management() == Policy.Management.FULL
                && replica.token().lastCn() == 0;
        if (replica.isUnfilled() || unsynced) {
            throw waiting(table + " does not have its rows yet");
        }
        if (TableReplicas.hasDiverged(source, owner(source), replica)) {
            throw waiting(table + " has diverged on " + replica.name());
        }
        return replica;
    }

    private TableContext source(String table) {
        return siblings.table(table)
                .filter(source -> source.entity().datasources().contains(query.sourceDatasource()))
                .orElseThrow(() ->
                        waiting("no resource of this namespace declares " + table + " on " + query.sourceDatasource()));
    }

    private void refuseCycle(List<String> path, String next) {
        List<String> longer = Stream.concat(path.stream(), Stream.of(next)).toList();
        if (next.equals(path.get(0))) {
            throw invalid("the views form a cycle: " + String.join(" reads ", longer));
        }
        if (!path.contains(next)) {
            siblings.readBy(next).forEach(further -> refuseCycle(longer, further));
        }
    }

    private <T> T onSource(Function<QueryStore, T> work) {
        ConnectedDatasource source = context.sources().get(query.sourceDatasource());
        QueryStore store = source.engine()
                .queries()
                .orElseThrow(() -> new BlockedException(Problem.of(
                        Reason.INVALID_SPEC,
                        "spec.sourceDatasource: a query runs only on PostgreSQL or Greenplum, and " + source.name()
                                + " is neither")));
        source.requireHealthy();
        return failing(() -> source.guard(() -> work.apply(store)));
    }

    private static <T> T failing(Supplier<T> work) {
        try {
            return work.get();
        } catch (BadQueryException bad) {
            throw bad.sourceMissing()
                    ? waiting(String.valueOf(bad.getMessage()))
                    : invalid(String.valueOf(bad.getMessage()));
        } catch (BadBatchException bad) {
            throw invalid("its result cannot be stored: " + bad.getMessage());
        }
    }

    private Owner owner(TableContext of) {
        return new Owner(installation, of.entity().id());
    }

    private static BlockedException waiting(String why) {
        return new BlockedException(Problem.of(Reason.WAITING_FOR_SOURCE, "waiting for a source: " + why));
    }

    private static BlockedException invalid(String why) {
        return new BlockedException(Problem.of(Reason.INVALID_SPEC, "spec.query: " + why));
    }
}
