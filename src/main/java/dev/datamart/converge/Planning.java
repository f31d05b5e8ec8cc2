package dev.datamart.converge;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.Applied;
import dev.datamart.engine.Claim;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Owner;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.TableNames;
import dev.datamart.plan.Approval;
import dev.datamart.plan.Holdings;
import dev.datamart.plan.Plan;
import dev.datamart.plan.Probe;
import dev.datamart.plan.UnsupportedChangeException;
import dev.datamart.plan.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One look at an entity: what is there, what would have to run, and what stands in the way. Writes nothing. */
final class Planning {
    private static final int ID_LENGTH = 12;

    private final Job job;
    private final Entity entity;
    private final Owner me;
    private final Survey survey;
    private final List<SitePlan> sites = new ArrayList<>();
    private final List<Problem> unreachable = new ArrayList<>();
    private final List<Problem> refusals = new ArrayList<>();

    Planning(Job job, Owner me) {
        this.job = job;
        this.entity = job.entity();
        this.me = me;
        this.survey = Survey.of(job);
        unreachable.addAll(survey.problems());
        for (Site site : survey.sites()) {
            guarded(site, () -> plan(site));
        }
        if (refusals.isEmpty() && !observes()) {
            sites.forEach(plan -> guarded(plan.site(), () -> refuseEmptyNewcomer(plan)));
        }
    }

    Survey survey() {
        return survey;
    }

    List<SitePlan> sites() {
        return sites;
    }

    /** Why some nodes could not be asked. */
    List<Problem> unreachable() {
        return unreachable;
    }

    /** Why nothing may run anywhere. */
    List<Problem> refusals() {
        return refusals;
    }

    boolean observes() {
        return entity.policy().management() == Policy.Management.OBSERVE;
    }

    /** Tests the rows against what the changes assume. That can read whole tables, so it is left until a plan could run. */
    void checkRows() {
        for (SitePlan plan : sites) {
            guarded(
                    plan.site(),
                    () -> plan.migration().checks().stream()
                            .filter(check -> plan.site().node().finds(entity.schema(), check.probe()))
                            .findFirst()
                            .ifPresent(check ->
                                    refusals.add(plan.site().problem(Reason.UNSUPPORTED_CHANGE, check.refusal()))));
        }
    }

    /** Whether the plan must wait until every node can be asked. */
    boolean needsEveryone() {
        return sites.stream().anyMatch(plan -> !plan.migration().standsAlone())
                || !plan().hazardKinds().isEmpty();
    }

    Plan plan() {
        List<String> order = survey.datasources();
        List<Plan.Entry> steps = new ArrayList<>();
        for (String datasource : order) {
            sites.stream()
                    .filter(plan -> plan.datasource().equals(datasource))
                    .map(SitePlan::steps)
                    .distinct()
                    .forEach(ofNode -> {
                        List<Plan.Entry> earlier = List.copyOf(steps);
                        ofNode.stream()
                                .map(step -> new Plan.Entry(datasource, step))
                                .filter(entry -> !earlier.contains(entry))
                                .forEach(steps::add);
                    });
        }
        List<String> dependents = sites.stream()
                .filter(plan -> !plan.steps().isEmpty())
                .flatMap(plan -> plan.site().catalog().dependents().stream()
                        .map(dependent -> plan.datasource() + ": " + dependent.name()))
                .distinct()
                .sorted()
                .toList();
        String covered = steps.isEmpty()
                ? ""
                : sites.stream().map(SitePlan::fingerprint).distinct().sorted().collect(joining("\n"));
        return new Plan(Digest.hex(covered, ID_LENGTH), steps, dependents);
    }

    Verdict verdict(Plan plan) {
        List<Approval> recorded = sites.stream()
                .flatMap(site -> Optional.ofNullable(site.claim().approval()).stream())
                .toList();
        return Verdict.on(entity, plan, job.requests(), recorded);
    }

    /** What to record on a node once its steps have run. */
    Applied applied(SitePlan plan) {
        Applied before = plan.claim().applied();
        List<String> coldIn = new ArrayList<>(sites.stream()
                .filter(other -> !other.site().placement().coldSources().isEmpty())
                .map(SitePlan::datasource)
                .toList());
        if (before != null) {
            unreachable.stream()
                    .map(Problem::datasource)
                    .filter(before.coldIn()::contains)
                    .forEach(coldIn::add);
        }
        // A datasource counts as holding the table only once it has been seen, or was named from the start.
        List<String> holders = before == null || unreachable.isEmpty() ? entity.datasources() : before.datasources();
        return new Applied(
                entity.shape(),
                plan.layoutDigest(),
                holders,
                coldIn.stream().distinct().sorted().toList(),
                List.of());
    }

    private void plan(Site site) {
        if (observes()) {
            // The recorded shape is of use whoever owns the tables, but nothing of theirs is ours to drop.
            Claim claim = site.catalog().claim(entity.table()).orElseGet(() -> Claim.first(entity.table(), me));
            sites.add(SitePlan.of(entity, site, claim.with(Holdings.NONE, claim.applied(), false), site.desired()));
        } else if (entity.placedOn().contains(site.source().name())
                || (site.catalog().claim(entity.table()).isPresent()
                        && !Ownership.isOwnedByAnother(entity, me, site))) {
            sites.add(SitePlan.of(entity, site, Ownership.claim(job, me, site), site.desired()));
        }
    }

    private void refuseEmptyNewcomer(SitePlan newcomer) {
        if (!newcomer.site().placement().hot()
                || entity.kind() == EntityKind.PROXY_TABLE
                || entity.policy().management() != Policy.Management.FULL) {
            return;
        }
        String actual = TableNames.actual(entity.table());
        for (SitePlan other : sites) {
            Applied applied = other.claim().applied();
            if (applied != null
                    && !applied.datasources().contains(newcomer.datasource())
                    && applied.datasources().contains(other.datasource())
                    && newcomer.site().catalog().structure().table(actual).isEmpty()
                    && other.site().catalog().structure().table(actual).isPresent()
                    && other.site().node().finds(entity.schema(), new Probe.AnyRow(actual))) {
                throw new UnsupportedChangeException(
                        "it would start empty while " + other.datasource() + " has rows",
                        "add it under management: Schema, copy the rows, and go back to Full");
            }
        }
    }

    private void guarded(Site site, Runnable work) {
        try {
            work.run();
        } catch (Obstacle obstacle) {
            refusals.add(obstacle.problem());
        } catch (UnsupportedChangeException unsupported) {
            refusals.add(site.problem(Reason.UNSUPPORTED_CHANGE, String.valueOf(unsupported.getMessage())));
        } catch (EngineException failure) {
            unreachable.add(site.problem(failure));
        }
    }
}
