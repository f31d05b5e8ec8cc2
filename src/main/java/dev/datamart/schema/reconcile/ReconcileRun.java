package dev.datamart.schema.reconcile;

import static java.util.stream.Collectors.joining;

import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.plan.Approval;
import dev.datamart.plan.Hazard;
import dev.datamart.plan.Plan;
import dev.datamart.plan.Step;
import dev.datamart.plan.Verdict;
import dev.datamart.replica.HistoryPurge;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableLocks;
import dev.datamart.replica.TableReplica;
import dev.datamart.state.Operation;
import dev.datamart.state.Owner;
import dev.datamart.state.TableState;
import dev.datamart.state.format.Digests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans and applies in rounds, until a table matches its spec or something blocks it. */
final class ReconcileRun {
    /** An approved plan takes four rounds: record the approval, apply, use up the approval, and see that nothing is left. */
    private static final int MAX_ROUNDS = 12;

    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Entity entity;
    private final Owner me;
    private final TableLocks locks;
    private final ReconcileListener listener;

    /** By the identity of the node that failed. It is not tried again in this run. */
    private final Map<String, Problem> failures = new LinkedHashMap<>();

    /** By the identity of the node. They hold up nothing else, and are not tried again in this run. */
    private final Map<String, List<Problem>> refusedGrants = new LinkedHashMap<>();

    private final Map<String, Integer> statements = new TreeMap<>();
    private final Set<String> recreated = new TreeSet<>();
    private final Set<String> warnings = new TreeSet<>();
    private final Set<String> applied = new HashSet<>();
    private TableContext context;
    private boolean repaired;
    private boolean rebuilt;
    private boolean helpersKept;

    ReconcileRun(TableContext context, Owner me, TableLocks locks, ReconcileListener listener) {
        this.context = context;
        this.entity = context.entity();
        this.me = me;
        this.locks = locks;
        this.listener = listener;
    }

    /** With {@code dryRun}, ends where it would first write, and gives the plan whether or not it is held. */
    Outcome run(boolean dryRun) {
        for (int round = 1; ; round++) {
            Planner planner = plan();
            try {
                if (round < MAX_ROUNDS && endCopies(planner, dryRun)) {
                    continue;
                }
            } catch (BlockedException blocked) {
                return Outcome.stopped(blocked.problem(), context.lastSeen());
            }
            Plan plan = planner.plan();
            Optional<Outcome> end = stop(planner, plan, dryRun);
            if (end.isPresent()) {
                return end.get();
            }
            if (dryRun) {
                return outcome(planner, plan);
            }
            if (round >= MAX_ROUNDS) {
                return outcome(
                        planner, null, Problem.of(Reason.APPLYING, "the tables keep changing while they are compared"));
            }
            try {
                if (!write(planner, plan) && !redesign(planner) && !fill(planner) && !keepHelpers(planner)) {
                    return outcome(planner, null);
                }
            } catch (PlanExecutor.Outdated outdated) {
                // The next round plans from what is there now.
            } catch (BlockedException blocked) {
                return outcome(planner, null, blocked.problem());
            }
        }
    }

    private Planner plan() {
        Planner planner = new Planner(context, me);
        if (planner.refusals().stream().noneMatch(problem -> problem.reason() == Reason.DIVERGED)) {
            return planner;
        }
        // A commit between the readings of two nodes also looks like divergence, so read again under the lock.
        try (TableLocks.Held unused = locks.entity(entity.id(), PATIENCE)) {
            return new Planner(context, me);
        }
    }

    /** In the middle of a swap the catalog is no ground for a plan. Returns whether there was such a copy. */
    private boolean endCopies(Planner planner, boolean dryRun) {
        List<TableReplica> unfinished = CopyAndSwap.unfinished(
                        context, planner.scan().nodeStates())
                .stream()
                .filter(replica -> context.requests().takeOver() != null
                        || replica.states().stream()
                                .allMatch(state -> state.owner().equals(me)))
                .toList();
        for (TableReplica replica : unfinished) {
            if (dryRun
                    || replica.states().size() < replica.source().members().size()
                    || !replica.source().problems().isEmpty()) {
                throw new BlockedException(planner.unreachable().stream()
                        .findFirst()
                        .orElse(new Problem(
                                replica.name(), Reason.APPLYING, "the table is being copied into a new design")));
            }
            try (TableLocks.Held unused = locks.entity(entity.id(), PATIENCE)) {
                CopyAndSwap.finish(replica);
            }
        }
        return !unfinished.isEmpty();
    }

    /** Returns whether there was anything to copy. */
    private boolean redesign(Planner planner) {
        if (planner.scan().redesigns().isEmpty() || !planner.unreachable().isEmpty()) {
            return false;
        }
        try (TableLocks.Held unused = locks.entity(entity.id(), PATIENCE)) {
            planner.scan().redesigns().keySet().forEach(datasource -> CopyAndSwap.run(context, me, datasource));
        }
        return true;
    }

    /** Returns whether there was anything to fill. */
    private boolean fill(Planner planner) {
        if (!planner.needsFilling() || !planner.unreachable().isEmpty()) {
            return false;
        }
        try (TableLocks.Held unused = locks.entity(entity.id(), PATIENCE)) {
            Backfill.run(context, me, locks);
        }
        return true;
    }

    /** Runs once, after all else. Returns whether any statement ran. */
    private boolean keepHelpers(Planner planner) {
        if (helpersKept) {
            return false;
        }
        helpersKept = true;
        listener.onlyHelpersFollow();
        Map<String, Integer> before = Map.copyOf(statements);
        for (NodePlan nodePlan : planner.nodePlans()) {
            guarded(
                    nodePlan,
                    () -> writer(nodePlan).runHelpers().stream()
                            .map(nodePlan.nodeState()::problem)
                            .forEach(refusal -> warnings.add(refusal.toString())));
        }
        return !before.equals(statements);
    }

    private Optional<Outcome> stop(Planner planner, Plan plan, boolean dryRun) {
        if (!planner.refusals().isEmpty()) {
            return Optional.of(outcome(planner, null));
        }
        if (planner.observes()) {
            return Optional.of(
                    plan.isEmpty()
                            ? outcome(planner, null)
                            : outcome(
                                    planner,
                                    plan,
                                    differs(
                                            plan,
                                            "management is Observe; correct the spec, or set it to Schema or Full")));
        }
        if (entity.policy().drift() == Policy.Drift.REPORT
                && planner.nodePlans().stream().anyMatch(nodePlan -> nodePlan.drifted(context.lastSeen()))) {
            return Optional.of(outcome(
                    planner, plan, differs(plan, "driftPolicy is Report; undo the change, or set it to Repair")));
        }
        if (!failures.isEmpty() || waitsForAll(planner, plan)) {
            return Optional.of(outcome(planner, null));
        }
        planner.checkRows();
        planner.checkCopy(dryRun);
        if (!planner.refusals().isEmpty() || waitsForAll(planner, plan)) {
            return Optional.of(outcome(planner, null));
        }
        if (planner.verdict(plan) == Verdict.HOLD) {
            return Optional.of(outcome(planner, plan, held(plan, planner.notes())));
        }
        if (planner.disturbsWrites()) {
            return Optional.of(outcome(
                    planner,
                    plan,
                    Problem.of(
                            Reason.WAITING_FOR_WRITE,
                            "the change waits for operation "
                                    + planner.unfinished().stream()
                                            .map(Operation::name)
                                            .collect(joining(", "))
                                    + " to end; commit or abort it. No new one opens meanwhile")));
        }
        return Optional.empty();
    }

    private static boolean waitsForAll(Planner planner, Plan plan) {
        return !planner.unreachable().isEmpty() && (planner.needsEveryone() || planner.verdict(plan) != Verdict.RUN);
    }

    /** Returns whether there was anything to write. */
    private boolean write(Planner planner, Plan plan) {
        if (planner.verdict(plan) == Verdict.BEGIN_APPROVAL) {
            Approval approval = Approval.begin(Digests.spec(entity), plan);
            onEach(planner.nodePlans(), nodePlan -> writer(nodePlan).record(nodePlan.approved(approval)));
            return true;
        }
        boolean complete = plan.isEmpty() && planner.unreachable().isEmpty();
        List<NodePlan> changed = new ArrayList<>();
        List<NodePlan> due = planner.nodePlans().stream()
                .filter(nodePlan -> isDue(nodePlan, state(nodePlan, complete), planner))
                .toList();
        // Once the others list a new datasource it no longer looks new, so its need of rows is recorded before that.
        List<NodePlan> unmarked = due.stream()
                .filter(nodePlan -> nodePlan.state().progress().equals(TableState.Progress.UNFILLED)
                        && nodePlan.recordedState().isEmpty())
                .toList();
        if (!unmarked.isEmpty()) {
            onEach(unmarked, nodePlan -> writer(nodePlan).record(nodePlan.state()));
            return true;
        }
        onEach(due, nodePlan -> {
            PlanExecutor writer = writer(nodePlan);
            refuseRepeat(nodePlan);
            if (nodePlan.nodeState().desired().tables().isEmpty()
                    && nodePlan.state()
                            .ownedObjects()
                            .after(nodePlan.migration())
                            .objects()
                            .isEmpty()) {
                writer.remove();
                return;
            }
            nodePlan.lost(context.lastSeen())
                    .forEach(name -> recreated.add(entity.schema() + "." + name + " on " + nodePlan.datasource()));
            writer.apply(state(nodePlan, complete), planner.applied(nodePlan));
            applied.add(signature(nodePlan));
            repaired |= nodePlan.drifted(context.lastSeen());
            changed.add(nodePlan);
        });
        changed.forEach(nodePlan -> guarded(nodePlan, () -> grant(nodePlan)));
        changed.forEach(nodePlan -> guarded(nodePlan, () -> writer(nodePlan).runBackgroundSteps()));
        if (context.requests().rebuild() != null && failures.isEmpty()) {
            planner.unerased().forEach(this::purgeColdTables);
            context = context.rebuilt();
            rebuilt = true;
            return true;
        }
        return !due.isEmpty();
    }

    private void purgeColdTables(String datasource, long erasure) {
        try (TableLocks.Held unused = locks.entity(entity.id(), PATIENCE)) {
            HistoryPurge.cold(TableReplica.read(context, me, datasource), erasure)
                    .update(state -> state.erased(erasure));
        }
    }

    private void grant(NodePlan nodePlan) {
        List<Problem> refusals = writer(nodePlan).runGrants().stream()
                .map(nodePlan.nodeState()::problem)
                .map(problem -> Problem.of(problem.reason(), problem + "; writes go on meanwhile"))
                .toList();
        refusedGrants.put(nodePlan.nodeState().member().identity(), refusals);
    }

    private static TableState state(NodePlan nodePlan, boolean complete) {
        Approval approval = nodePlan.state().approval();
        return complete && approval != null ? nodePlan.state().with(approval.finish()) : nodePlan.state();
    }

    private boolean isDue(NodePlan nodePlan, TableState state, Planner planner) {
        if (!refusedGrants
                        .getOrDefault(nodePlan.nodeState().member().identity(), List.of())
                        .isEmpty()
                && nodePlan.steps().stream().allMatch(step -> step.mode() == Step.Mode.GRANT)) {
            return false;
        }
        TableState finished =
                state.with(state.ownedObjects().after(nodePlan.migration()), planner.applied(nodePlan), false);
        return !nodePlan.steps().isEmpty() || !nodePlan.recordedState().equals(Optional.of(finished));
    }

    /** Steps that ran and changed nothing would otherwise run for ever. */
    private void refuseRepeat(NodePlan nodePlan) {
        if (!nodePlan.steps().isEmpty() && applied.contains(signature(nodePlan))) {
            throw new EngineException(
                    EngineException.Kind.REJECTED,
                    "the server accepted this statement, but the difference is still there: "
                            + nodePlan.steps().get(0).statement());
        }
    }

    private static String signature(NodePlan nodePlan) {
        return nodePlan.nodeState().member().identity() + nodePlan.steps();
    }

    private void onEach(List<NodePlan> nodePlans, Consumer<NodePlan> work) {
        if (nodePlans.isEmpty()) {
            return;
        }
        try (TableLocks.Held unused = locks.entity(entity.id(), PATIENCE)) {
            for (NodePlan nodePlan : nodePlans) {
                try (TableLocks.Held unusedNames = locks.names(
                        entity,
                        nodePlan.datasource(),
                        nodePlan.nodeState().member().identity(),
                        PATIENCE)) {
                    guarded(nodePlan, () -> work.accept(nodePlan));
                }
            }
        }
    }

    private void guarded(NodePlan nodePlan, Runnable work) {
        try {
            work.run();
        } catch (EngineException failure) {
            failures.put(
                    nodePlan.nodeState().member().identity(),
                    nodePlan.nodeState().problem(failure));
        }
    }

    private PlanExecutor writer(NodePlan nodePlan) {
        return new PlanExecutor(nodePlan, context.leader(), new ReconcileListener() {
            @Override
            public void starting(String datasource, Step step) {
                listener.starting(datasource, step);
            }

            @Override
            public void finished(String datasource, Duration took) {
                statements.merge(datasource, 1, Integer::sum);
                listener.finished(datasource, took);
            }
        });
    }

    private Outcome outcome(Planner planner, @Nullable Plan plan, Problem... more) {
        List<Problem> problems = Stream.of(
                        failures.values().stream(),
                        refusedGrants.values().stream().flatMap(List::stream),
                        Stream.of(more))
                .flatMap(some -> some)
                .toList();
        return Outcomes.of(
                context,
                planner,
                problems,
                plan,
                new Outcome.Work(statements, repaired, List.copyOf(recreated), rebuilt, List.copyOf(warnings)));
    }

    private static Problem differs(Plan plan, String why) {
        String where =
                plan.steps().stream().map(Plan.Entry::datasource).distinct().collect(joining(", "));
        return Problem.of(
                Reason.DRIFTED,
                "the tables on " + where + " differ from the spec, as status.plan shows. Nothing is changed because "
                        + why);
    }

    private static Problem held(Plan plan, List<String> notes) {
        String hazards = plan.hazardKinds().stream().map(Hazard.Kind::label).collect(joining(", "));
        return Problem.of(
                Reason.AWAITING_APPROVAL,
                "plan " + plan.id() + " is held (" + (hazards.isEmpty() ? "requireApproval is Always" : hazards)
                        + notes.stream().map(note -> "; " + note).collect(joining())
                        + "). Read status.plan, then set the annotation schema.datamart.dev/approve to " + plan.id()
                        + ", or revert the spec");
    }
}
