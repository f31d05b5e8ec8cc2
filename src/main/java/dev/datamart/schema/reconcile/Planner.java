package dev.datamart.schema.reconcile;

import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.TableNames;
import dev.datamart.plan.Approval;
import dev.datamart.plan.Hazard;
import dev.datamart.plan.OwnedObjects;
import dev.datamart.plan.Plan;
import dev.datamart.plan.Probe;
import dev.datamart.plan.Step;
import dev.datamart.plan.UnsupportedChangeException;
import dev.datamart.plan.Verdict;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableSnapshot;
import dev.datamart.state.AppliedSchema;
import dev.datamart.state.Flows;
import dev.datamart.state.Operation;
import dev.datamart.state.Owner;
import dev.datamart.state.TableState;
import dev.datamart.state.WriteState;
import dev.datamart.state.format.Digests;
import dev.datamart.task.CopySource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Reads a table on every node, and plans what would have to run there. Writes nothing. */
final class Planner {
    private final TableContext context;
    private final Entity entity;
    private final Owner me;
    private final CatalogScan scan;
    private final Losses losses;
    private final List<NodePlan> nodePlans = new ArrayList<>();
    private final List<Problem> unreachable = new ArrayList<>();
    private final List<Problem> refusals = new ArrayList<>();

    /** Steps that run no statement, and are in the plan only to be approved: a rebuild, a copy, or another retention. */
    private final List<Plan.Entry> consents = new ArrayList<>();

    /** The datasources whose cold tables have missed an erasure, with its cn. */
    private final Map<String, Long> unerased = new TreeMap<>();

    private final List<String> notes = new ArrayList<>();
    private final Set<String> behind = new TreeSet<>();
    private Optional<TableSnapshot> snapshot = Optional.empty();

    private Planner(TableContext context, CatalogScan scan) {
        this.context = context;
        this.entity = context.entity();
        this.me = context.owner();
        this.scan = scan;
        this.losses = new Losses(context, nodePlans);
    }

    /** Reads the catalogs, and asks the nodes what else the plan depends on. */
    static Planner read(TableContext context) {
        Planner planner = new Planner(context, CatalogScan.of(context));
        planner.planAll();
        return planner;
    }

    private void planAll() {
        unreachable.addAll(scan.problems());
        for (NodeState nodeState : scan.nodeStates()) {
            guarded(nodeState, () -> plan(nodeState));
        }
        if (refusals.isEmpty() && !observes()) {
            nodePlans.forEach(plan -> guarded(plan.nodeState(), () -> losses.examine(plan)));
            scan.redesigns().forEach(this::planCopy);
            followRows();
            Flows flows = FlowUpkeep.planned(entity, scan, nodePlans);
            nodePlans.replaceAll(plan -> plan.with(flows));
            refusals.addAll(ViewGuard.objections(context, nodePlans));
            countExpiring();
        }
    }

    CatalogScan scan() {
        return scan;
    }

    List<NodePlan> nodePlans() {
        return nodePlans;
    }

    /** Empty for a table whose datasources are all required and in step. */
    Optional<TableSnapshot> snapshot() {
        return snapshot;
    }

    /** Returns the listed datasources that lack a commit. */
    Set<String> behind() {
        return behind;
    }

    Losses losses() {
        return losses;
    }

    /** Why some nodes could not be asked. */
    List<Problem> unreachable() {
        return unreachable;
    }

    /** Why nothing may run anywhere. */
    List<Problem> refusals() {
        return refusals;
    }

    /** Facts for whoever decides on the plan, which its id does not cover. */
    List<String> notes() {
        return notes;
    }

    boolean observes() {
        return entity.policy().management() == Policy.Management.OBSERVE;
    }

    /** Tests the rows against what the changes assume. That can read whole tables, so it is left until a plan could run. */
    void checkRows() {
        for (NodePlan plan : nodePlans) {
            guarded(plan.nodeState(), () -> ForeignVersions.refusal(plan).ifPresent(refusals::add));
            guarded(
                    plan.nodeState(),
                    () -> plan.migration().checks().stream()
                            .filter(check -> plan.nodeState().node().finds(entity.schema(), check.probe()))
                            .findFirst()
                            .ifPresent(check -> refusals.add(
                                    plan.nodeState().problem(Reason.UNSUPPORTED_CHANGE, check.refusal()))));
        }
    }

    /** Tests the source's rows before the tables are made, since a key cannot change afterwards. */
    void checkCopy(boolean always) {
        if (awaitsCopy()
                && (always
                        || nodePlans.stream()
                                .allMatch(plan -> plan.recordedState().isEmpty()))) {
            try {
                CopySource.ofOtherTable(context.copyFrom().orElseThrow().get(), entity)
                        .check();
            } catch (BlockedException blocked) {
                refusals.add(blocked.problem());
            }
        }
    }

    private boolean awaitsCopy() {
        return new ReplicaProgress(context, nodePlans).awaitsCopy();
    }

    /** What is to happen to the rows that no step shows, each in a few words. */
    List<String> rowWork() {
        List<String> work = new ArrayList<>(notes);
        List<String> unfilled = new ReplicaProgress(context, nodePlans).unfilled();
        if (!unfilled.isEmpty()) {
            work.add("fill " + String.join(", ", unfilled) + " with the rows and history of "
                    + (awaitsCopy() ? "the table in copyFrom" : "another datasource"));
        }
        return work;
    }

    /** Whether the plan must wait until every node can be asked. */
    boolean needsEveryone() {
        return nodePlans.stream().anyMatch(plan -> !plan.migration().standsAlone() || gainsDatasource(plan))
                || !plan().hazardKinds().isEmpty()
                || context.requests().rebuild() != null
                || awaitsCopy();
    }

    /** Whether a new datasource needs filling can only be told by those that have the rows. */
    private boolean gainsDatasource(NodePlan plan) {
        AppliedSchema applied = plan.state().applied();
        if (applied != null) {
            return !applied.datasources().containsAll(entity.datasources());
        }
        return plan.nodeState().placement().hot()
                && context.lastSeen().tablesOn(plan.datasource()).isEmpty()
                && unreachable.stream()
                        .anyMatch(problem -> !context.lastSeen()
                                .tablesOn(problem.datasource())
                                .isEmpty())
                && nodePlans.stream().allMatch(other -> other.state().applied() == null);
    }

    /** The operations that the datasources which take part in commits have not cleared up. */
    List<Operation> unfinished() {
        return WriteState.unfinished(nodePlans.stream()
                .filter(plan -> entity.datasources().contains(plan.datasource())
                        && !plan.state().isUnfilled()
                        && !behind.contains(plan.datasource())
                        && snapshot.filter(table -> table.isAway(plan.datasource())
                                        && table.state(plan.datasource())
                                                .usable()
                                                .isPresent())
                                .isEmpty())
                .map(NodePlan::state));
    }

    /** Whether the plan would pull columns or tables from under a write that has begun. */
    boolean disturbsWrites() {
        return !unfinished().isEmpty()
                && nodePlans.stream()
                        .anyMatch(plan -> scan.redesigns().containsKey(plan.datasource()) || plan.disturbsWrites());
    }

    /** Returns the shape of the draft that the plan needs next on a datasource. New types come before a new design. */
    Optional<Shape> rewriteOn(String datasource) {
        return nodePlans.stream()
                .filter(plan -> plan.datasource().equals(datasource))
                .flatMap(plan -> plan.swap().stream())
                .map(swap -> swap.entity().shape())
                .findFirst()
                .or(() -> Optional.ofNullable(scan.redesigns().get(datasource)).map(Redesign::arranged));
    }

    Map<String, Long> unerased() {
        return unerased;
    }

    boolean needsFilling() {
        return new ReplicaProgress(context, nodePlans).needsFilling();
    }

    Plan plan() {
        return Plans.of(scan.datasources(), nodePlans, consents);
    }

    Verdict verdict(Plan plan) {
        List<Approval> recorded = nodePlans.stream()
                .flatMap(nodePlan -> Optional.ofNullable(nodePlan.state().approval()).stream())
                .toList();
        return Verdict.on(entity, Digests.spec(entity), plan, context.requests(), recorded);
    }

    /** What to record on a node once its steps have run. */
    AppliedSchema applied(NodePlan plan) {
        AppliedSchema before = plan.state().applied();
        SortedSet<String> coldIn = new TreeSet<>(nodePlans.stream()
                .filter(other -> !other.nodeState().placement().coldSources().isEmpty())
                .map(NodePlan::datasource)
                .toList());
        SortedSet<String> nodes = new TreeSet<>(plan.nodeState().source().members().stream()
                .map(member -> member.node().name())
                .filter(node -> node.equals(plan.nodeState().node().name())
                        || (before != null && before.nodes().contains(node))
                        || hasApplied(plan.datasource(), node))
                .toList());
        List<AppliedSchema.Expiry> inForce = RetentionChanges.of(entity);
        List<AppliedSchema.Cooling> cooling = RetentionChanges.cooling(entity);
        if (!unreachable.isEmpty()) {
            // What could not be seen stays as it was recorded, and no rule comes into force without its count.
            inForce = before == null ? List.of() : before.deleteAfter();
            cooling = before == null ? List.of() : before.coolAfter();
            if (before != null) {
                coldIn.addAll(before.coldIn());
                nodes.addAll(before.nodes());
            }
        }
        AppliedSchema applied = new AppliedSchema(
                plan.entity().shape(),
                plan.nodeState().withholdsAccess() ? "" : plan.layoutDigest(),
                entity.datasources(),
                List.copyOf(nodes),
                List.copyOf(coldIn),
                inForce,
                cooling,
                entity.policy().management() != Policy.Management.FULL);
        // A node that is new takes the order of the others, so that the intake makes no difference to a writer.
        return Stream.concat(Stream.of(plan), nodePlans.stream())
                .flatMap(known -> Stream.ofNullable(known.state().applied()))
                .findFirst()
                .map(applied::after)
                .orElse(applied);
    }

    private boolean hasApplied(String datasource, String node) {
        return nodePlans.stream()
                .anyMatch(plan -> plan.datasource().equals(datasource)
                        && plan.nodeState().node().name().equals(node)
                        && plan.state().applied() != null);
    }

    private void plan(NodeState nodeState) {
        if (observes()) {
            // The recorded shape helps the comparison even under another owner, but we own nothing here.
            TableState state =
                    nodeState.catalog().state(entity.table()).orElseGet(() -> TableState.first(entity.table(), me));
            nodePlans.add(NodePlan.of(entity, nodeState, state.with(OwnedObjects.NONE, state.applied(), false)));
        } else if (entity.placedOn().contains(nodeState.source().name())
                || (nodeState.catalog().state(entity.table()).isPresent()
                        && !Ownership.isOwnedByAnother(entity, me, nodeState))) {
            TableState state = Ownership.state(context, me, nodeState);
            nodePlans.add(NodePlan.of(scan.entityOn(nodeState.source().name()), nodeState, state));
        }
    }

    private void planCopy(String datasource, Redesign redesign) {
        String table = TableNames.actual(entity.table());
        List<Step> steps = new ArrayList<>();
        for (NodePlan plan : nodePlans) {
            NodeState nodeState = plan.nodeState();
            if (plan.datasource().equals(datasource)) {
                guarded(nodeState, () -> {
                    List<String> lost = nodeState.node().lostInCopy(entity);
                    if (!lost.isEmpty()) {
                        throw new UnsupportedChangeException(
                                "the new design needs a copy of " + table + ", which would lose "
                                        + String.join(", ", lost),
                                "remove that for the time of the change");
                    }
                    steps.add(redesign.step(
                            nodeState.catalog().structure().table(table).isPresent()
                                    && nodeState.node().finds(entity.schema(), new Probe.AnyRow(table))));
                });
            }
        }
        steps.stream()
                .max(Comparator.comparing(step -> step.hazards().size()))
                .ifPresent(step -> consents.add(new Plan.Entry(datasource, step)));
    }

    private void followRows() {
        ReplicaProgress found = new ReplicaProgress(context, List.copyOf(nodePlans));
        for (int i = 0; i < nodePlans.size(); i++) {
            int position = i;
            NodePlan plan = nodePlans.get(i);
            guarded(
                    plan.nodeState(),
                    () -> found.start(plan).ifPresent(progress -> nodePlans.set(position, plan.at(progress))));
        }
        String rebuild = context.requests().rebuild();
        behind.addAll(new ReplicaProgress(context, nodePlans).behind());
        snapshot = Laggards.read(context, nodePlans, behind);
        followErasures(rebuild != null);
        ReplicaProgress replicas = new ReplicaProgress(context, List.copyOf(nodePlans));
        boolean onlyGivesUp = rebuild != null && replicas.onlyGivesUp(rebuild, losses);
        if (rebuild == null
                || (!onlyGivesUp
                        && unerased.containsKey(rebuild)
                        && !entity.datasources().contains(rebuild))) {
            refusals.addAll(replicas.divergence(losses, snapshot));
            if (unreachable.isEmpty()) {
                replicas.abandonment().ifPresent(refusals::add);
            }
        } else if (unreachable.isEmpty()) {
            if (onlyGivesUp) {
                nodePlans.replaceAll(plan -> plan.rebuilt(losses.after(plan, plan.state()), losses.acceptance(plan)));
            } else {
                planRefill(replicas, rebuild);
            }
            nodePlans.stream()
                    .flatMap(plan -> losses.on(plan).stream()
                            .map(loss -> new Plan.Entry(
                                    plan.datasource(),
                                    new Step.Notice(
                                            "go on without what was in " + loss.what(),
                                            List.of(new Hazard(Hazard.Kind.DELETES_DATA, loss.table(), "*lost"))))))
                    .distinct()
                    .forEach(consents::add);
        }
    }

    private void planRefill(ReplicaProgress replicas, String rebuild) {
        try {
            List<String> refilled = replicas.refilledBy(rebuild, losses);
            nodePlans.replaceAll(plan -> plan.rebuilt(
                    losses.after(plan, replicas.rebuilt(plan, refilled, losses)), losses.acceptance(plan)));
            List<Hazard> hazard =
                    List.of(new Hazard(Hazard.Kind.DELETES_DATA, TableNames.actual(entity.table()), "*rows"));
            Step step = refilled.isEmpty()
                    ? new Step.Notice("accept the rows that are left, and give up the rest", hazard)
                    : new Step.RowWork("replace all rows with those of another datasource", hazard);
            (refilled.isEmpty() ? List.of(rebuild) : refilled)
                    .forEach(name -> consents.add(new Plan.Entry(name, step)));
        } catch (BlockedException blocked) {
            refusals.add(blocked.problem());
        }
    }

    /** A node without cooled versions has nothing to catch up on: its own tables are filled anew, or show as diverged. */
    private void followErasures(boolean rebuilding) {
        ErasureMarks marks = new ErasureMarks(entity, nodePlans);
        for (NodePlan plan : nodePlans.stream().filter(marks::isBehind).toList()) {
            guarded(plan.nodeState(), () -> {
                if (!rebuilding && behind.contains(plan.datasource())) {
                    // It gets the erasure with the commits that it has missed.
                    return;
                }
                if (!marks.hasColdRows(plan)) {
                    nodePlans.set(nodePlans.indexOf(plan), plan.erased(marks.latest()));
                } else if (rebuilding) {
                    unerased.put(plan.datasource(), marks.latest());
                    consents.add(marks.consent(plan.datasource()));
                } else {
                    refusals.add(marks.divergence(plan.datasource()));
                }
            });
        }
    }

    private void countExpiring() {
        if (!unreachable.isEmpty() || !refusals.isEmpty()) {
            return;
        }
        try {
            for (RetentionRule rule : RetentionChanges.tightened(entity, nodePlans)) {
                long count = RetentionChanges.count(context, rule, nodePlans);
                if (count > 0) {
                    consents.add(RetentionChanges.consent(entity, rule));
                    notes.add(
                            "deleteAfter would remove " + count + " closed versions of " + rule.datasource() + " now");
                }
            }
            for (RetentionChanges.Moving moving : RetentionChanges.moves(context, nodePlans)) {
                consents.add(moving.consent());
                notes.add(moving.note());
            }
        } catch (BlockedException blocked) {
            unreachable.add(blocked.problem());
        }
    }

    private void guarded(NodeState nodeState, Runnable work) {
        try {
            work.run();
        } catch (BlockedException blocked) {
            refusals.add(blocked.problem());
        } catch (UnsupportedChangeException unsupported) {
            refusals.add(nodeState.problem(Reason.UNSUPPORTED_CHANGE, String.valueOf(unsupported.getMessage())));
        } catch (EngineException failure) {
            unreachable.add(nodeState.problem(failure));
        }
    }
}
