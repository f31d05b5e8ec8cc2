package dev.datamart.converge;

import dev.datamart.engine.Applied;
import dev.datamart.engine.Catalog;
import dev.datamart.engine.Claim;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Owner;
import dev.datamart.engine.Scope;
import dev.datamart.engine.Tenure;
import dev.datamart.model.Access;
import dev.datamart.model.Entity;
import dev.datamart.model.Placement;
import dev.datamart.model.Reason;
import dev.datamart.model.Structure;
import dev.datamart.plan.UnsupportedChangeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Drops what an entity owns, for {@code deletionPolicy: Delete}. It needs no valid columns, only the bookkeeping. */
final class Removal {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Job job;
    private final Entity entity;
    private final Owner me;
    private final Set<String> visited = new HashSet<>();
    private final List<SitePlan> plans = new ArrayList<>();
    private final List<Problem> problems = new ArrayList<>();

    Removal(Job job, Owner me) {
        this.job = job;
        this.entity = job.entity();
        this.me = me;
    }

    /** Returns what blocks it. Nothing is dropped until everything can be, so switching to Retain keeps a whole table. */
    List<Problem> run(Locks locks, PassListener listener) {
        try (Locks.Held unused = locks.entity(entity.id(), PATIENCE)) {
            entity.placedOn().forEach(this::visit);
            job.memory().tables().keySet().forEach(this::visitFormer);
            problems.addAll(ViewGuard.objections(job, plans));
            if (problems.isEmpty()) {
                job.mandate().confirm();
                plans.forEach(this::discardOperations);
            }
            for (SitePlan plan : plans) {
                if (problems.isEmpty()) {
                    remove(plan, listener);
                }
            }
        } catch (Obstacle obstacle) {
            problems.add(obstacle.problem());
        }
        return problems;
    }

    private void visitFormer(String name) {
        if (job.sources().exists(name)) {
            visit(name);
        }
    }

    private void visit(String name) {
        if (!visited.add(name)) {
            return;
        }
        try {
            Source source = job.sources().get(name);
            problems.addAll(source.problems());
            source.members().forEach(member -> plan(source, member));
        } catch (Obstacle obstacle) {
            // A datasource that never existed, such as a misspelt one, has no tables to wait for.
            boolean neverUsed = job.memory().tables().containsKey(name)
                    && job.memory().tablesOn(name).isEmpty();
            if (!neverUsed || job.sources().exists(name)) {
                problems.add(obstacle.problem());
            }
        }
    }

    private void plan(Source source, Source.Member member) {
        try {
            Catalog catalog = member.node().read(Scope.of(entity.schema(), entity.table()));
            Optional<Claim> mine =
                    catalog.claim(entity.table()).filter(claim -> claim.owner().equals(me));
            if (mine.isEmpty()
                    || plans.stream()
                            .anyMatch(plan -> plan.site().member().identity().equals(member.identity()))) {
                return;
            }
            Set<String> names = new TreeSet<>(mine.get().holdings().objects());
            Site site = new Site(
                    source, member, Placement.HOT, Structure.EMPTY, catalog.about(entity.table(), names), names);
            plans.add(SitePlan.of(entity, site, mine.get()));
            mine.map(Claim::applied).ifPresent(applied -> applied.coldIn().forEach(this::visitFormer));
        } catch (EngineException failure) {
            problems.add(source.problemOf(member.node(), failure));
        } catch (UnsupportedChangeException blocked) {
            problems.add(new Problem(source.name(), Reason.DELETION_BLOCKED, String.valueOf(blocked.getMessage())));
        }
    }

    private void remove(SitePlan plan, PassListener listener) {
        try {
            new SiteWriter(plan, job.mandate(), listener).remove();
        } catch (EngineException failure) {
            problems.add(plan.site().problem(failure));
        } catch (SiteWriter.Outdated outdated) {
            problems.add(plan.site().problem(Reason.APPLYING, "the tables changed while they were being dropped"));
        }
    }

    /** Load tables are not in the holdings: each belongs to an operation. */
    private void discardOperations(SitePlan plan) {
        Source source = plan.site().source();
        Applied applied = plan.claim().applied();
        if (applied == null) {
            return;
        }
        SortedMap<String, Claim> claims = new TreeMap<>();
        plans.stream()
                .filter(other -> other.datasource().equals(source.name()))
                .forEach(other -> claims.put(other.site().node().name(), other.claim()));
        Holder holder = new Holder(
                source,
                new Tenure(entity.withShape(applied.shape()), source.alias(), Access.NONE, claims),
                job.mandate());
        plan.claim()
                .operations()
                .unfinished()
                .forEach(operation -> holder.run((rows, tenure) -> rows.discard(tenure, operation)));
    }
}
