package dev.datamart.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.datamart.data.Cutoff;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.replica.CommitLog;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableSnapshot;
import dev.datamart.spi.data.StagingArea;
import dev.datamart.state.Operation;
import dev.datamart.state.Operation.Phase;
import dev.datamart.state.Terms;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Opens, commits and aborts writes to some tables of one schema, all under one cn. Each call reads the bookkeeping afresh and
 * may be repeated. {@link BlockedException} means "not now": the same call is to be made again later.
 *
 * <p>Lists are in the order of the tables. A method that takes or gives a single value is about the first table.
 */
public final class Writes {

    /**
     * What a writer asks for one table.
     *
     * @param intake null for the table's first datasource
     */
    public record Load(Operation.Mode mode, @Nullable String intake, StagingArea.LoadTypes types) {
        /** For rows that come from typed values or from a view's query. */
        public Load(Operation.Mode mode, @Nullable String intake) {
            this(mode, intake, StagingArea.LoadTypes.DECLARED);
        }
    }

    /** What a writer asks for. With the uid it finds its operations again after a crash. */
    public record Request(String uid, String name, List<Load> loads) {

        public Request(String uid, String name, Operation.Mode mode, @Nullable String intake) {
            this(uid, name, List.of(new Load(mode, intake)));
        }
    }

    /** An open operation, the table to load in its intake, and the shape of its rows. */
    public record Opened(Operation operation, String loadTable, Shape shape) {}

    /** How a write ended, by the name of each table that knows of it. */
    public record Ending(Map<String, Operation> tables) {

        /** The one whose phase and message stand for all. */
        public Operation whole() {
            return CommitDecision.latest(tables.values().stream());
        }
    }

    /** The message of a dry run that has passed every check. */
    public static final String DRY_RUN = "It was a dry run, which passed every check";

    private final List<TableContext> tables;

    private final Clock clock;

    /** Throws {@link BadBatchException} for tables that cannot share a commit. */
    public Writes(List<TableContext> tables, Clock clock) {
        this.tables = List.copyOf(tables);

        this.clock = clock;
        Entity first = tables.get(0).entity();
        Set<String> names = new HashSet<>();
        for (Entity entity : tables.stream().map(TableContext::entity).toList()) {
            if (!entity.schema().equals(first.schema())) {
                throw new BadBatchException(
                        "the tables of one commit must be in one schema, but %s is in %s and %s in %s"
                                .formatted(
                                        first.id().name(),
                                        first.schema(),
                                        entity.id().name(),
                                        entity.schema()));
            }
            if (!names.add(entity.table())) {
                throw new BadBatchException(
                        "two of the commit's tables are named " + entity.schema() + "." + entity.table());
            }
        }
    }

    /** Those that have begun and are not cleared up, by cn. */
    public List<Operation> unfinished() {
        return existing(tables.subList(0, 1), found -> unfinished(found.get(0)));
    }

    static List<Operation> unfinished(TableSnapshot table) {
        return table.unfinished().stream()
                .flatMap(operation -> TableFacts.read(table, operation.cn()).unfinished().stream())
                .toList();
    }

    /**
     * Returns the commit that has the id, if the tables' logs have one. Throws {@link BadBatchException} if it left out one of the
     * tables, since neither to skip nor to repeat the write would then be right.
     */
    public Optional<Ending> committedAs(String id) {
        return new LockedTables(tables).run(found -> {
            Map<String, Operation> commits = new TreeMap<>();
            found.forEach(table -> withId(table, id)
                    .ifPresent(commit -> commits.put(table.entity().table(), commit)));
            if (commits.isEmpty()) {
                return Optional.empty();
            }
            Operation known = commits.values().iterator().next();
            for (TableSnapshot table : found) {
                // One table's log may forget a commit before another's does.
                commits.computeIfAbsent(
                        table.entity().table(),
                        name -> known.info().others().stream()
                                .filter(member -> member.table().equals(name))
                                .map(member -> known.on(member.datasources())
                                        .applying(member.counts())
                                        .ended(Phase.COMMITTED, ""))
                                .findFirst()
                                .orElseThrow(() -> new BadBatchException(
                                        "spec.id: commit " + known.cn() + " has this id, but did not write "
                                                + table.entity().id().name() + "; give another id")));
            }
            return Optional.of(new Ending(commits));
        });
    }

    /** Asks each datasource, since they keep their logs for different times. */
    static Optional<Operation> withId(TableSnapshot table, String id) {
        return table.participants().stream()
                .flatMap(replica -> CommitLog.withId(replica, id).stream())
                .findFirst();
    }

    public Opened open(Request request) {
        return openAll(request).get(0);
    }

    /** Gives the operations that the request already has, if any. Throws {@link BadBatchException} for one that can never open. */
    public List<Opened> openAll(Request request) {
        Map<String, Load> loads = byTable(request.loads());
        Map<String, Opened> opened = new LockedTables(tables)
                .run(found -> new Opening(found, request.uid(), clock).open(request.name(), loads));
        return tables.stream()
                .map(table -> requireNonNull(opened.get(table.entity().table())))
                .toList();
    }

    public Operation commit(long cn, @Nullable Long expectedRows) {
        return commitAll(cn, List.of(Terms.of(expectedRows, List.of())), "", "").whole();
    }

    /** Returns it committed or failed, or as it ended before. */
    public Ending commitAll(long cn, List<Terms> terms, String author, String comment) {
        return commitAll(cn, terms, author, comment, Optional::empty);
    }

    /** Also aborts it, if there is a reason when that is asked for, which is the last thing before the commit point. */
    public Ending commitAll(
            long cn, List<Terms> terms, String author, String comment, Supplier<Optional<String>> reasonToAbort) {
        return end(
                tables,
                cn,
                reasonToAbort,
                new CommitEvent.Requested(byTable(terms), author, comment, Cutoff.micros(clock.instant())));
    }

    /** An operation whose commit has been asked for is committed all the same. */
    public Operation abort(long cn, String why) {
        return end(tables, cn, Optional::empty, new CommitEvent.Withdrawn(why)).whole();
    }

    public Operation abandon(long cn, String why) {
        return abandonAll(cn, why).whole();
    }

    /**
     * Ends a write that nobody waits for, and aborts it unless it is past its commit point. Its writer may have been
     * told that it failed, and has certainly not been told that it was committed.
     */
    public Ending abandonAll(long cn, String why) {
        return end(tables, cn, Optional::empty, new CommitEvent.GivenUp(Phase.ABORTED, why));
    }

    /** The datasource whose load table is to be filled, which takes no lock. */
    public TableReplica intake(Operation operation) {
        return tables.get(0).replica(operation.intake());
    }

    /** The datasources whose staging table has rows that belong to no operation. */
    public List<String> withStrayRows() {
        return tables.get(0)
                .locked(table -> table.participants().stream()
                        .filter(replica -> replica.get(store -> store.staging().hasStrayRows()))
                        .map(TableReplica::name)
                        .toList());
    }

    public static BlockedException waitingFor(String earlier) {
        return new BlockedException(
                Problem.of(Reason.WAITING_FOR_WRITE, "waiting for operation " + earlier + " to end"));
    }

    /** If the commit has tables that were not given, it starts again with those too. */
    private Ending end(List<TableContext> among, long cn, Supplier<Optional<String>> reasonToAbort, CommitEvent event) {
        CommitDecision last = existing(among, found -> new Commit(found, cn, reasonToAbort, clock).run(event));
        if (last.step() instanceof CommitDecision.Statement.Include more) {
            List<TableContext> all = new ArrayList<>(among);
            more.tables()
                    .forEach(member -> all.add(
                            tables.get(0).beside(member.beside(tables.get(0).entity()))));
            return end(all, cn, reasonToAbort, event);
        }
        Map<String, Operation> ended = new TreeMap<>(last.logged());
        ended.putAll(last.toRecord());
        return new Ending(ended);
    }

    private static <T> T existing(List<TableContext> among, Function<List<TableSnapshot>, T> work) {
        return new LockedTables(among).run(found -> {
            if (found.stream().allMatch(TableSnapshot::isGone)) {
                throw new BadBatchException("the table is gone from its datasources");
            }
            return work.apply(found);
        });
    }

    private <T> Map<String, T> byTable(List<T> values) {
        return IntStream.range(0, values.size())
                .boxed()
                .collect(toMap(i -> tables.get(i).entity().table(), values::get));
    }
}
