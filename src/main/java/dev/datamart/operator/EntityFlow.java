package dev.datamart.operator;

import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.EntityStatus;
import dev.datamart.api.Statuses;
import dev.datamart.converge.Job;
import dev.datamart.converge.Memory;
import dev.datamart.converge.Outcome;
import dev.datamart.converge.Problem;
import dev.datamart.converge.Watch;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The one flow of all four kinds: from a resource, through a pass over its datasources, to its status. */
final class EntityFlow {
    private final Tracked<EntityResource<?>, EntityStatus> tracked;
    private final Services services;
    private final Datasources datasources;
    private final EntityReport report;
    private final EntityId id;
    private final Worker worker;
    private volatile List<Watch> watches = List.of();

    EntityFlow(EntityResource<?> resource, Services services, Datasources datasources) {
        this.tracked = new Tracked<>(services.cluster(), resource, Statuses.of(resource));
        this.services = services;
        this.datasources = datasources;
        this.report = new EntityReport(tracked, services.cluster());
        this.id = resource.id();
        this.worker = new Worker(
                id.toString(),
                () -> services.passes().of(id.namespace(), tracked.resource().datasourceNames()),
                this::pass);
    }

    EntityId id() {
        return id;
    }

    boolean isSameObject(EntityResource<?> other) {
        return tracked.isSameObject(other);
    }

    void see(EntityResource<?> resource) {
        if (tracked.see(resource, Statuses.of(resource))) {
            wake();
        }
    }

    void wake() {
        worker.request();
    }

    void stop() {
        worker.stop();
    }

    /** Those in the spec, and those where tables are still known to be. */
    Set<String> datasourceNames() {
        Set<String> names = new HashSet<>(tracked.resource().datasourceNames());
        tracked.status().datasources().forEach(state -> names.add(state.name()));
        return names;
    }

    List<Watch> watches() {
        return watches;
    }

    /** Empty before the first pass. */
    Optional<Reason> reason() {
        return Conditions.reason(tracked.status().conditions());
    }

    private void pass() {
        EntityResource<?> resource = tracked.resource();
        Policy policy = resource.policy();
        boolean drops = policy.deletion() == Policy.Deletion.DELETE && policy.management() != Policy.Management.OBSERVE;
        if (resource.isMarkedForDeletion() && !(drops && resource.hasFinalizer(Cluster.FINALIZER))) {
            services.cluster().setFinalizer(resource, false);
        } else if (resource.hasFinalizer(Cluster.FINALIZER) != drops) {
            // The finalizer comes before the first table, and its own event brings the next pass.
            services.cluster().setFinalizer(resource, drops);
        } else if (Annotations.paused(resource)) {
            end(
                    resource,
                    Outcome.stopped(
                            Problem.of(
                                    Reason.PAUSED, "Paused; remove the annotation " + Annotations.PAUSED + " to go on"),
                            memory()));
        } else if (!datasources.awaitsCheck(id.namespace(), datasourceNames())) {
            long start = System.nanoTime();
            Outcome outcome = work(resource);
            services.metrics().ranPass(id.kind(), Duration.ofNanos(System.nanoTime() - start), outcome);
            if (resource.isMarkedForDeletion() && outcome.problems().isEmpty()) {
                services.cluster().setFinalizer(resource, false);
            } else {
                end(resource, outcome);
            }
        }
    }

    private Outcome work(EntityResource<?> resource) {
        try (SlowPassNotice listener = new SlowPassNotice(resource, report, services.metrics())) {
            if (!resource.isMarkedForDeletion()) {
                return services.convergence().converge(job(resource, resource.toEntity()), listener);
            }
            // Tables that cannot even be named were never made.
            return resource.toBareEntity()
                    .map(entity -> services.convergence().delete(job(resource, entity), listener))
                    .orElse(Outcome.NOTHING_LEFT);
        } catch (InvalidSpecException invalid) {
            return Outcome.stopped(Problem.of(Reason.INVALID_SPEC, String.valueOf(invalid.getMessage())), memory());
        }
    }

    private void end(EntityResource<?> resource, Outcome outcome) {
        watches = outcome.watches();
        report.ended(resource, outcome);
        outcome.problems().stream()
                .filter(problem -> problem.reason() == Reason.DATASOURCE_UNAVAILABLE)
                .forEach(problem -> datasources.doubt(id.namespace(), problem.datasource()));
        if (outcome.reason() == Reason.DELETION_BLOCKED
                || outcome.problems().stream()
                        .anyMatch(problem -> problem.reason().state() == Reason.State.RECONCILING)) {
            worker.retry();
        } else {
            worker.succeeded();
        }
    }

    private Job job(EntityResource<?> resource, Entity entity) {
        return new Job(entity, Statuses.requests(resource, tracked.status()), memory(), datasources.in(id.namespace()));
    }

    private Memory memory() {
        return new Memory(Statuses.tables(tracked.status()));
    }
}
