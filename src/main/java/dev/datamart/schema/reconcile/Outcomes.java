package dev.datamart.schema.reconcile;

import static java.util.stream.Collectors.joining;

import dev.datamart.error.EngineException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.physical.TableSize;
import dev.datamart.plan.Plan;
import dev.datamart.replica.TableContext;
import dev.datamart.spi.Node;
import dev.datamart.state.Operation;
import dev.datamart.state.TableState;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the {@link Outcome} of a reconcile from its last plan. */
final class Outcomes {
    private Outcomes() {}

    static Outcome of(
            TableContext context,
            Planner planner,
            Laggards laggards,
            List<Problem> more,
            @Nullable Plan plan,
            Outcome.Work work) {
        List<Problem> stuck = planner.unfinished().stream()
                .filter(operation -> operation.phase() == Operation.Phase.APPLYING
                        && !operation.message().isEmpty())
                .map(
                        operation -> Problem.of(
                                Reason.COMMIT_BLOCKED,
                                "operation " + operation.name()
                                        + " is past its commit point, but has not reached every datasource: "
                                        + operation.message()
                                        + ". It finishes by itself once that is mended, or once the datasource is rebuilt or unlisted"))
                .toList();
        List<Problem> problems = Stream.of(planner.refusals(), planner.unreachable(), more, stuck)
                .flatMap(List::stream)
                .toList();
        Set<String> names = new LinkedHashSet<>(planner.scan().datasources());
        if (planner.nodePlans().stream().allMatch(nodePlan -> nodePlan.state().applied() == null)
                || problems.stream().anyMatch(problem -> problem.reason() == Reason.DIVERGED)) {
            // Until a listed datasource has the rows, those that had them are remembered.
            context.lastSeen().tables().keySet().stream()
                    .filter(name -> context.lastSeen().lastCnOn(name) > 0)
                    .forEach(names::add);
        }
        List<Outcome.OnDatasource> datasources = names.stream()
                .map(name -> onDatasource(context, planner, laggards, name, problems))
                .filter(state -> context.entity().placedOn().contains(state.name())
                        || !state.tables().isEmpty())
                .toList();
        boolean owned = planner.unreachable().isEmpty()
                && planner.refusals().isEmpty()
                && !planner.observes()
                && planner.nodePlans().stream()
                        .allMatch(nodePlan -> nodePlan.recordedState()
                                .filter(nodePlan.state()::hasSameOwner)
                                .isPresent());
        List<CatalogDigest> catalogDigests = planner.scan().nodeStates().stream()
                .map(nodeState -> CatalogDigest.of(context.entity(), nodeState))
                .toList();
        List<TableState> states =
                planner.nodePlans().stream().map(NodePlan::state).toList();
        Outcome.Standing standing = new Outcome.Standing(
                states.stream()
                        .flatMap(state -> Stream.ofNullable(state.applied()))
                        .findFirst(),
                planner.rowWork(),
                states.stream()
                        .flatMap(state -> Stream.ofNullable(state.writes().copied()))
                        .findFirst(),
                !states.isEmpty()
                        && states.stream().allMatch(state -> state.writes().watermark() == null));
        return new Outcome(
                ofTheTable(context.entity(), planner, problems),
                datasources,
                plan,
                work,
                owned,
                planner.unfinished(),
                catalogDigests,
                standing);
    }

    /** The passing trouble of an optional datasource makes the table unready only while a change has to wait for it. */
    private static List<Problem> ofTheTable(Entity entity, Planner planner, List<Problem> problems) {
        List<String> optional = entity.optionalDatasources();
        if (optional.isEmpty()
                || planner.needsFilling()
                || !planner.plan().steps().stream().allMatch(step -> optional.contains(step.datasource()))) {
            return problems;
        }
        return problems.stream()
                .filter(problem -> !optional.contains(problem.datasource())
                        || problem.reason().state() != Reason.State.RECONCILING
                        || problem.reason() == Reason.DATASOURCE_NOT_FOUND)
                .toList();
    }

    private static Outcome.OnDatasource onDatasource(
            TableContext context, Planner planner, Laggards laggards, String name, List<Problem> problems) {
        List<NodePlan> nodePlans = planner.nodePlans().stream()
                .filter(nodePlan -> nodePlan.datasource().equals(name))
                .toList();
        if (!planner.scan().datasources().contains(name)) {
            return Outcome.OnDatasource.notChecked(name, context.lastSeen().tablesOn(name));
        }
        List<Problem> own = problems.stream()
                .filter(problem -> problem.datasource().equals(name))
                .distinct()
                .toList();
        boolean pending = planner.scan().redesigns().containsKey(name)
                || nodePlans.stream().anyMatch(nodePlan -> !nodePlan.steps().isEmpty());
        boolean drops = context.entity().policy().deletion() == Policy.Deletion.DELETE;

        // A table that is gone stays listed until it is back, since that is how its return is known to be a loss.
        Set<String> tables = new TreeSet<>(
                own.isEmpty() && !pending ? List.of() : context.lastSeen().tablesOn(name));
        for (NodePlan nodePlan : nodePlans) {
            nodePlan.nodeState().catalog().structure().tableNames().stream()
                    .filter(table ->
                            drops || nodePlan.nodeState().desired().table(table).isPresent())
                    .forEach(tables::add);
        }
        // One that is behind shows how far it has come, unless its reading may be of only some nodes.
        Long lastCn = own.stream().allMatch(problem -> problem.reason() == Reason.CATCHING_UP)
                ? nodePlans.stream()
                        .map(nodePlan -> nodePlan.state().progress().lastCn())
                        .min(Long::compare)
                        .orElse(null)
                : null;
        String message = own.isEmpty()
                ? (pending ? "changes are waiting" : "matches the spec")
                : own.stream().map(Problem::message).collect(joining(". "));
        return new Outcome.OnDatasource(
                name,
                own.isEmpty() && !pending,
                message,
                List.copyOf(tables),
                lastCn,
                own.isEmpty() ? size(context, nodePlans) : Optional.empty(),
                laggards.report(planner, name, own));
    }

    private static TableSize size(Entity entity, Node node, List<String> tables) {
        long cold = tables.stream()
                .filter(table -> TableNames.coldSource(entity.table(), table).isPresent())
                .mapToLong(table ->
                        node.size(entity.schema(), table, List.of(table)).rows())
                .sum();
        return node.size(entity.schema(), TableNames.main(entity), tables).plus(new TableSize(0, 0, cold));
    }

    private static Optional<TableSize> size(TableContext context, List<NodePlan> nodePlans) {
        Entity entity = context.entity();
        boolean onlyOurs = entity.kind() != EntityKind.PROXY_TABLE
                && entity.policy().management() == Policy.Management.FULL
                && !entity.policy().adopt()
                && !context.lastSeen().hadRows();
        try {
            return nodePlans.stream()
                    .map(plan -> {
                        List<String> tables =
                                plan.nodeState().catalog().structure().tableNames();
                        // A table that has had no commit is not worth a question.
                        return tables.isEmpty()
                                        || (onlyOurs
                                                && plan.nodeState().placement().hot()
                                                && plan.state().progress().lastCn() <= 0)
                                ? new TableSize(0, 0)
                                : size(entity, plan.nodeState().node(), tables);
                    })
                    .reduce(TableSize::plus);
        } catch (EngineException unknown) {
            return Optional.empty();
        }
    }
}
