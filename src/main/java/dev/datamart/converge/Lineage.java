package dev.datamart.converge;

import static java.util.Objects.requireNonNull;

import dev.datamart.engine.Applied;
import dev.datamart.engine.Claim;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.TableNames;
import dev.datamart.plan.Change;
import dev.datamart.plan.Probe;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Compares how far the rows have come on each node: who is new, who has fallen behind, and what a rebuild would do. */
final class Lineage {
    private static final String ANNOTATION = "the annotation schema.datamart.dev/rebuild";

    private final Job job;
    private final Entity entity;
    private final List<SitePlan> all;
    private final List<SitePlan> sites;

    /** Takes the plans of all nodes, and looks at those whose rows the operator moves. */
    Lineage(Job job, List<SitePlan> plans) {
        this.job = job;
        this.entity = job.entity();
        boolean versioned =
                entity.kind() != EntityKind.PROXY_TABLE && entity.policy().management() == Policy.Management.FULL;
        this.sites = plans.stream()
                .filter(plan -> versioned && plan.site().placement().hot())
                .toList();
        this.all = plans;
    }

    /** Where a node that has never had the table starts from. Throws {@link EngineException}. */
    Optional<Claim.Progress> start(SitePlan plan) {
        if (!sites.contains(plan) || plan.claim().progress().equals(Claim.Progress.UNFILLED)) {
            return Optional.empty();
        }
        if (isNewDatasource(plan.datasource())) {
            boolean needsRows = all.stream().anyMatch(other -> holds(other) && hasOrWillHaveRows(other));
            return needsRows ? Optional.of(Claim.Progress.UNFILLED) : Optional.empty();
        }
        // A shard that joins a cluster rightly has no rows.
        return all.stream()
                .filter(sibling -> sibling.datasource().equals(plan.datasource())
                        && plan.claim().applied() == null)
                .filter(sibling -> sibling.claim().applied() != null
                        && !requireNonNull(sibling.claim().applied())
                                .nodes()
                                .contains(plan.site().node().name()))
                .map(sibling -> sibling.claim().progress())
                .findFirst();
    }

    private boolean isNewDatasource(String datasource) {
        // Tables that are adopted, or that were kept from before, have rows of their own which are not ours to replace.
        return all.stream()
                        .filter(this::holds)
                        .anyMatch(other -> !requireNonNull(other.claim().applied())
                                .datasources()
                                .contains(datasource))
                && sites.stream()
                        .filter(plan -> plan.datasource().equals(datasource))
                        .noneMatch(this::hasTable);
    }

    private boolean holds(SitePlan plan) {
        Applied applied = plan.claim().applied();
        return applied != null && applied.datasources().contains(plan.datasource()) && hasTable(plan);
    }

    private boolean hasTable(SitePlan plan) {
        return plan.site()
                .catalog()
                .structure()
                .table(TableNames.actual(entity.table()))
                .isPresent();
    }

    private boolean hasOrWillHaveRows(SitePlan plan) {
        return plan.claim().progress().lastCn() != 0
                || !plan.claim().operations().unfinished().isEmpty()
                || plan.site().node().finds(entity.schema(), new Probe.AnyRow(TableNames.actual(entity.table())));
    }

    boolean needsFilling() {
        return sites.stream().anyMatch(Lineage::isUnfilled);
    }

    /** Why the spec's datasources cannot get the rows: it has let go of all that have them. */
    Optional<Problem> abandonment() {
        boolean rowsExist = needsFilling()
                || job.memory().lastCns().entrySet().stream()
                        .anyMatch(seen ->
                                seen.getValue() > 0 && !entity.datasources().contains(seen.getKey()));
        boolean known =
                entity.datasources().stream().anyMatch(name -> job.memory().lastCnOn(name) > 0);
        if (sites.isEmpty()
                || !rowsExist
                || known
                || sites.stream().anyMatch(plan -> hasTable(plan) && !isUnfilled(plan))) {
            return Optional.empty();
        }
        return Optional.of(Problem.of(
                Reason.UNSUPPORTED_CHANGE,
                "spec.datasources no longer lists any that has the rows; list the old and the new together, wait for Ready, and then"
                        + " remove the old. To start empty instead, set " + ANNOTATION + " to the new one"));
    }

    /** Why data flows must stop. */
    List<Problem> divergence() {
        long latest = sites.stream().mapToLong(Lineage::lastCn).max().orElse(0);
        List<Problem> problems = new ArrayList<>();
        for (SitePlan plan : sites) {
            long expected = Math.max(latest, job.memory().lastCnOn(plan.datasource()));
            String fix = ". Writes, syncs and retention are stopped. Restore it, or set " + ANNOTATION + " to "
                    + plan.datasource();
            if (isUnfilled(plan)) {
                continue;
            }
            if (plan.claim().isBehind(expected)) {
                problems.add(plan.site()
                        .problem(
                                Reason.DIVERGED,
                                "its last commit is " + lastCn(plan) + ", but " + expected + " was made" + fix));
            } else if (!lostTables(plan).isEmpty()) {
                problems.add(plan.site()
                        .problem(
                                Reason.DIVERGED,
                                "it has lost " + String.join(", ", lostTables(plan)) + " with its rows" + fix));
            }
        }
        return problems;
    }

    /**
     * The datasources that a rebuild of this one refills: itself, and any other that has diverged. None when there is nothing
     * to refill from, and what exists is accepted. Throws {@link Obstacle} for a request that would destroy the best copy.
     */
    List<String> refilledBy(String requested) {
        List<String> datasources =
                sites.stream().map(SitePlan::datasource).distinct().sorted().toList();
        if (!datasources.contains(requested)) {
            throw new Obstacle(Problem.of(
                    Reason.INVALID_SPEC,
                    ANNOTATION + " must name one of spec.datasources, of a versioned table under management: Full"));
        }
        Map<String, Long> intact = new TreeMap<>();
        for (String name : datasources) {
            List<SitePlan> nodes = sites.stream()
                    .filter(plan -> plan.datasource().equals(name))
                    .toList();
            if (nodes.stream()
                    .noneMatch(plan -> isUnfilled(plan) || !lostTables(plan).isEmpty())) {
                intact.put(name, nodes.stream().mapToLong(Lineage::lastCn).min().orElseThrow());
            }
        }
        if (datasources.size() == 1 || intact.isEmpty()) {
            return List.of();
        }
        long best = Collections.max(intact.values());
        intact.values().removeIf(lastCn -> lastCn < best);
        intact.remove(requested);
        if (intact.isEmpty()) {
            throw new Obstacle(new Problem(
                    requested,
                    Reason.DIVERGED,
                    "it has the only complete copy; set " + ANNOTATION + " to one that is behind"));
        }
        return datasources.stream().filter(name -> !intact.containsKey(name)).toList();
    }

    /** The progress that a node has once a rebuild has begun. */
    Claim.Progress rebuilt(SitePlan plan, List<String> refilled) {
        if (refilled.isEmpty() && sites.contains(plan)) {
            long latest = sites.stream().mapToLong(Lineage::lastCn).max().orElse(0);
            return new Claim.Progress(
                    Math.max(0, latest), plan.claim().progress().historyFrom());
        }
        return refilled.contains(plan.datasource())
                ? Claim.Progress.UNFILLED
                : plan.claim().progress();
    }

    private List<String> lostTables(SitePlan plan) {
        return plan.migration().all(Change.CreateTable.class).stream()
                .filter(create -> lastCn(plan) > 0 && plan.claim().applied() != null)
                .filter(create -> plan.site().source().dialect().holdsRows(create.table()))
                .map(Change::object)
                .filter(name -> !name.equals(TableNames.staging(entity.table()))
                        && TableNames.coldSource(entity.table(), name).isEmpty())
                .toList();
    }

    private static boolean isUnfilled(SitePlan plan) {
        return lastCn(plan) == Claim.Progress.UNFILLED.lastCn();
    }

    private static long lastCn(SitePlan plan) {
        return plan.claim().progress().lastCn();
    }
}
