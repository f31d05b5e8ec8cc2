package dev.datamart.schema.reconcile;

import static java.util.stream.Collectors.joining;

import dev.datamart.error.EngineException;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.TableNames;
import dev.datamart.plan.Change;
import dev.datamart.plan.Probe;
import dev.datamart.replica.LastSeen;
import dev.datamart.replica.TableContext;
import dev.datamart.spi.schema.Loss;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.Cooled;
import dev.datamart.state.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds what an entity had on its nodes and has no longer. Whatever may have held rows or values is a loss, which no plan may
 * make again until a person has asked for a rebuild.
 */
final class Losses {
    private final Entity entity;
    private final LastSeen lastSeen;
    private final List<NodePlan> all;

    /** By the identity of the node. */
    private final Map<String, List<Loss>> found = new HashMap<>();

    /** Keeps the list, which must hold the plans of all nodes before the first is examined. */
    Losses(TableContext context, List<NodePlan> all) {
        this.entity = context.entity();
        this.lastSeen = context.lastSeen();
        this.all = all;
    }

    /** Looks for the losses of one node. Throws {@link EngineException}. */
    void examine(NodePlan plan) {
        List<Loss> losses = new ArrayList<>();
        missingTables(plan)
                .filter(table -> holdsData(plan, table.table()) && mayHaveHadRows())
                .forEach(losses::add);
        missingColumns(plan)
                .filter(column -> holdsData(plan, column.table()) && hasRows(plan, column.table()))
                .forEach(losses::add);
        plan.nodeState().catalog().losses().stream()
                .filter(loss -> plan.nodeState().placement().hot() || isCold(loss))
                .forEach(losses::add);
        found.put(plan.nodeState().member().identity(), losses);
    }

    /** Returns the node's losses, without those that it is about to get back from another datasource. */
    List<Loss> on(NodePlan plan) {
        return anyOn(plan).stream().filter(loss -> !isRefilled(plan, loss)).toList();
    }

    /** Returns the statements after which the node no longer shows any loss. */
    List<String> acceptance(NodePlan plan) {
        return anyOn(plan).stream()
                .flatMap(loss -> loss.acceptance().stream())
                .distinct()
                .toList();
    }

    /**
     * Returns a node's state once its losses are accepted. Without the cold table that it reads, its history begins at its last
     * commit, so that a question about the past fails rather than get half an answer.
     */
    TableState after(NodePlan plan, TableState state) {
        Optional<String> alias = Optional.of(plan.nodeState().source().alias());
        boolean lacksPast = anyOn(plan).stream()
                .anyMatch(loss ->
                        TableNames.coldSource(entity.table(), loss.table()).equals(alias));
        Cooled cooled = state.cooled();
        for (Loss loss : anyOn(plan)) {
            if (isCold(loss) && cooled.held().containsKey(loss.table())) {
                cooled = cooled.losing(
                        loss.table(),
                        Math.min(loss.before(), cooled.range(loss.table()).before()));
            }
        }
        TableState accepted = state.with(cooled);
        return lacksPast && !state.isUnfilled()
                ? accepted.withHistoryFrom(state.progress().lastCn())
                : accepted;
    }

    /** Returns all that the plan goes on without, also what held no data. */
    List<String> givenUp(NodePlan plan) {
        return Stream.of(missingTables(plan), missingColumns(plan), anyOn(plan).stream())
                .flatMap(some -> some)
                .filter(loss -> !isRefilled(plan, loss))
                .map(Loss::what)
                .distinct()
                .toList();
    }

    /** Whether it concerns cooled history, of which no other datasource has a copy. */
    boolean isCold(Loss loss) {
        return TableNames.coldSource(entity.table(), loss.table()).isPresent();
    }

    static String describe(List<Loss> losses) {
        String first = losses.stream().limit(10).map(Loss::what).collect(joining(", "));
        return losses.size() > 10 ? first + " and " + (losses.size() - 10) + " more" : first;
    }

    private List<Loss> anyOn(NodePlan plan) {
        return found.getOrDefault(plan.nodeState().member().identity(), List.of());
    }

    private boolean isRefilled(NodePlan plan, Loss loss) {
        return plan.state().isUnfilled() && !isCold(loss);
    }

    /** On Tarantool a table can also be there without the index that kept its rows. */
    private Stream<Loss> missingTables(NodePlan plan) {
        return plan.nodeState().desired().tables().stream()
                .filter(table -> present(plan, table.name())
                        .filter(there -> holdsRows(plan, there) || !holdsRows(plan, table))
                        .isEmpty())
                .map(table -> new Loss(table.name(), table.name()))
                .filter(table -> wasThere(plan, table));
    }

    private Stream<Loss> missingColumns(NodePlan plan) {
        AppliedSchema applied = plan.state().applied();
        if (applied == null || plan.state().changing()) {
            return Stream.empty();
        }
        return plan.migration().all(Change.AddColumn.class).stream()
                .filter(add -> plan.entity()
                        .shape()
                        .column(add.column().name())
                        .flatMap(declared -> declared.find(applied.shape()::column))
                        .isPresent())
                .map(add ->
                        new Loss(add.object(), add.object() + "." + add.column().name()));
    }

    private boolean wasThere(NodePlan plan, Loss table) {
        TableState state = plan.state();
        AppliedSchema applied = state.applied();
        boolean seen = lastSeen.tablesOn(plan.datasource()).contains(table.table());
        if (applied != null) {
            // A plan claims its tables before it makes them.
            boolean claimOnly = state.changing() || applied.isPartial();
            return (state.ownedObjects().objects().contains(table.table()) && (seen || !claimOnly))
                    || (state.progress().lastCn() > 0 && !isCold(table));
        }
        // The status does not say which node had a table, so a shard that joins is told from a wiped one by the others.
        List<NodePlan> siblings = all.stream()
                .filter(other -> other.datasource().equals(plan.datasource())
                        && present(other, table.table()).isPresent())
                .toList();
        return siblings.isEmpty()
                ? seen
                : siblings.stream()
                        .flatMap(other -> Stream.ofNullable(other.state().applied()))
                        .anyMatch(other ->
                                other.nodes().contains(plan.nodeState().node().name()));
    }

    /** The rows of a staging table are an operation's, which notices their loss by itself. */
    private boolean holdsData(NodePlan plan, String table) {
        return !table.equals(TableNames.staging(entity.table()))
                && plan.nodeState()
                        .desired()
                        .table(table)
                        .filter(found -> holdsRows(plan, found))
                        .isPresent();
    }

    /** Only a table that nobody but the operator writes, and that has had no commit, is known to have been empty. */
    private boolean mayHaveHadRows() {
        return entity.kind() == EntityKind.PROXY_TABLE
                || entity.policy().management() != Policy.Management.FULL
                || entity.policy().adopt()
                || lastSeen.latestCn() > 0
                || lastSeen.hadRows()
                || all.stream()
                        .anyMatch(plan -> plan.state().progress().lastCn() > 0
                                || plan.nodeState().desired().tableNames().stream()
                                        .anyMatch(table -> holdsData(plan, table) && hasRows(plan, table)));
    }

    private boolean hasRows(NodePlan plan, String table) {
        return present(plan, table).filter(there -> holdsRows(plan, there)).isPresent()
                && plan.nodeState().node().finds(entity.schema(), new Probe.AnyRow(table));
    }

    private static Optional<PhysicalTable> present(NodePlan plan, String table) {
        return plan.nodeState().catalog().structure().table(table);
    }

    private static boolean holdsRows(NodePlan plan, PhysicalTable table) {
        return plan.nodeState().source().dialect().holdsRows(table);
    }
}
