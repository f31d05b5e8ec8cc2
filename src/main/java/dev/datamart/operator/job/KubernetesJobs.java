package dev.datamart.operator.job;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.api.Api;
import dev.datamart.api.spec.DatasourceSpec;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.job.TaskJobSpec;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.model.Reason;
import dev.datamart.model.RetentionRule;
import dev.datamart.operator.datasource.Datasources;
import dev.datamart.operator.runtime.Leadership;
import dev.datamart.operator.runtime.OperatorConfig;
import dev.datamart.replica.TaskJobs;
import dev.datamart.state.RowTask;
import dev.datamart.state.format.Digests;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobCondition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs row tasks as Jobs in their tables' namespaces. A reconcile asks for its Job by name, so the operator watches none.
 *
 * @param resources finds the resource that is to own a table's Job
 */
public record KubernetesJobs(
        KubernetesClient client,
        Leadership leadership,
        Datasources datasources,
        String installation,
        OperatorConfig settings,
        Function<EntityId, HasMetadata> resources)
        implements TaskJobs {
    private static final String TABLE = Api.GROUP + "/table";
    private static final String DATASOURCES = Api.GROUP + "/datasources";
    private static final String RULES = Api.GROUP + "/retention-rules";

    @Override
    public boolean takes(long versions) {
        return versions >= settings.jobMinRows().orElse(100_000L);
    }

    /** A Job runs in its table's namespace, and so cannot have the operator's own identity. */
    @Override
    public boolean reaches(Entity table, Set<String> names) {
        return names.stream()
                .allMatch(name -> datasources.spec(table.id().namespace(), name).credentials() != null);
    }

    @Override
    public String reserve(Entity table) {
        long running = labelled(table.id(), DATASOURCES, datasourcesOf(table)).stream()
                .filter(job -> end(job).isEmpty())
                .count();
        if (running >= settings.jobParallelism().orElse(4)) {
            throw new BlockedException(Problem.of(
                    Reason.APPLYING, "waiting for one of the " + running + " Jobs on the same datasources to end"));
        }
        return JobManifest.name(table.id());
    }

    @Override
    public void start(String job, Order order) {
        Entity table = order.table();
        NavigableMap<String, DatasourceSpec> specs = new TreeMap<>();
        order.datasources()
                .forEach(name -> specs.put(name, datasources.spec(table.id().namespace(), name)));
        TaskJobSpec spec = new TaskJobSpec(
                installation,
                job,
                TaskJobSpec.Table.of(table),
                TaskJobSpec.Table.of(order.source()),
                order.replicas(),
                specs);
        Map<String, String> labels = new HashMap<>(Map.of(TABLE, label(table.id()), DATASOURCES, datasourcesOf(table)));
        if (order.work() instanceof RowTask.Removal removal && !removal.purge()) {
            labels.put(RULES, rulesOf(table.retention()));
        }
        leadership.confirm();
        explained(
                "created",
                () -> client.resource(JobManifest.of(resources.apply(table.id()), spec, labels, settings))
                        .create());
    }

    @Override
    public Optional<Ending> ending(Entity table, String name, boolean started) {
        Job job = explained("read", () -> in(table.id()).withName(name).get());
        if (job == null) {
            return Optional.of(new Ending("was deleted before it had finished", false));
        }
        String created = job.getMetadata().getCreationTimestamp();
        Optional<Ending> ending = end(job).map(condition -> new Ending(
                "failed: " + requireNonNullElse(condition.getReason(), condition.getType())
                        + "; see its pod and that pod's log",
                !isOver(requireNonNullElse(condition.getLastTransitionTime(), created))));
        if (ending.isEmpty() && !started && isOver(created)) {
            ending = Optional.of(new Ending(
                    "did not start within " + patience().toSeconds()
                            + " s; see the namespace's events for an image that cannot be pulled, a quota or a lack of room",
                    false));
        }
        ending.filter(found -> !found.kept()).ifPresent(found -> delete(table, name));
        return ending;
    }

    @Override
    public void delete(Entity table, String job) {
        delete(table.id(), job);
    }

    /** Ends the table's retention Jobs, unless they were started under exactly these rules. */
    public void stopRetention(EntityId table, List<RetentionRule> inForce) {
        labelled(table, TABLE, label(table)).stream()
                .map(Job::getMetadata)
                .filter(job -> job.getLabels().containsKey(RULES)
                        && !rulesOf(inForce).equals(job.getLabels().get(RULES)))
                .forEach(job -> delete(table, job.getName()));
    }

    /** Its pod gets SIGTERM, and ends behind its batch. */
    private void delete(EntityId table, String job) {
        leadership.confirm();
        explained(
                "deleted",
                () -> in(table)
                        .withName(job)
                        .withPropagationPolicy(DeletionPropagation.BACKGROUND)
                        .delete());
    }

    private List<Job> labelled(EntityId table, String label, String value) {
        return explained(
                "listed", () -> in(table).withLabel(label, value).list().getItems());
    }

    private NonNamespaceOperation<Job, KubernetesResourceList<Job>, Resource<Job>> in(EntityId table) {
        return client.resources(Job.class).inNamespace(table.namespace());
    }

    private Duration patience() {
        return settings.jobPatience().orElse(Duration.ofMinutes(5));
    }

    private boolean isOver(String since) {
        return Instant.now().isAfter(Instant.parse(since).plus(patience()));
    }

    private String datasourcesOf(Entity table) {
        return label(table.datasources().stream().sorted().toList());
    }

    private String rulesOf(List<RetentionRule> rules) {
        return label(rules.stream().map(Digests::retentionRule).toList());
    }

    private String label(Object value) {
        return Digest.hex(installation + "/" + value, 16);
    }

    private static Optional<JobCondition> end(Job job) {
        List<JobCondition> conditions =
                job.getStatus() == null ? List.of() : job.getStatus().getConditions();
        return conditions.stream()
                .filter(condition -> condition.getStatus().equals("True")
                        && Set.of("Complete", "Failed").contains(condition.getType()))
                .findFirst();
    }

    /** A refusal, by RBAC, a quota or an admission policy, is for a person to read. */
    private static <T> T explained(String verb, Supplier<T> request) {
        try {
            return request.get();
        } catch (KubernetesClientException e) {
            if (e.getStatus() != null && Set.of(400, 403, 422).contains(e.getCode())) {
                throw new BlockedException(Problem.of(
                        Reason.DATASOURCE_UNAVAILABLE,
                        "the Job cannot be " + verb + ": " + e.getStatus().getMessage()));
            }
            throw e;
        }
    }
}
