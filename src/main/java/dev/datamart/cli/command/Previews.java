package dev.datamart.cli.command;

import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.EntityResources;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.ViewUses;
import dev.datamart.cli.cluster.ClusterDatasources;
import dev.datamart.cli.cluster.ClusterOptions;
import dev.datamart.cli.manifest.Document;
import dev.datamart.cli.manifest.Manifests;
import dev.datamart.cli.manifest.ResourceJson;
import dev.datamart.cli.manifest.YamlText;
import dev.datamart.error.BadQueryException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.TableSize;
import dev.datamart.namespace.DeclaredSiblings;
import dev.datamart.namespace.DeclaredTable;
import dev.datamart.namespace.NamespaceView;
import dev.datamart.plan.Plan;
import dev.datamart.plan.SpecChanges;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.Worker;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.schema.reconcile.SchemaReconciler;
import dev.datamart.state.AppliedSchema;
import dev.datamart.support.Causes;
import dev.datamart.view.QueryDependencies;
import dev.datamart.view.ViewSync;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what the operator would do once the manifests are applied. Writes nothing anywhere. */
final class Previews implements AutoCloseable {
    /** Stands for an operator that has not run yet, and so owns no table. */
    private static final String NO_INSTALLATION = "";

    private final KubernetesClient client;
    private final Manifests manifests;
    private final boolean trustsDatasources;
    private final Function<String, Optional<String>> secrets;
    private final Map<List<String>, List<DeclaredTable>> listed = new HashMap<>();
    private final Map<String, List<Entity>> unapplied = new HashMap<>();
    private final Map<String, ClusterDatasources> sources = new HashMap<>();
    private final Map<List<String>, EntityId> wanted = new HashMap<>();

    Previews(ClusterOptions cluster, Manifests manifests, boolean trustsDatasources) {
        this.trustsDatasources = trustsDatasources;
        this.client = cluster.client();
        this.secrets = cluster::secret;
        this.manifests = manifests;
    }

    PlanReport of(Manifests.Declared declared) {
        Entity entity = declared.entity();
        EntityId id = entity.id();
        EntityResource<?> resource = declared.resource();
        EntityResource<?> live = client.resources(EntityResources.typeOf(id.kind()))
                .inNamespace(id.namespace())
                .withName(id.name())
                .get();
        DeclaredTable table = applied(declared, live);
        ClusterDatasources known = sources.computeIfAbsent(
                id.namespace(),
                namespace -> new ClusterDatasources(
                        client, namespace, secrets, name -> manifests.datasource(namespace, name), trustsDatasources));
        NamespaceView namespace = new NamespaceView(
                kind -> afterApplying(kind, id.namespace()).stream(),
                unapplied.computeIfAbsent(
                        id.namespace(),
                        name -> declaredIn(name).map(Manifests.Declared::entity).toList()),
                known.connections(),
                Worker.alone(known.installation(entity.placedOn()).orElse(NO_INSTALLATION)));
        TableContext context = namespace.context(table, resource, entity);
        if (entity.shape().column(Document.STAND_IN).isPresent()) {
            return withoutColumns(declared, new ViewSync(context, new DeclaredSiblings(namespace, entity)));
        }
        Outcome outcome = new SchemaReconciler().preview(context);
        Optional<String> columns = Optional.empty();
        List<String> work = new ArrayList<>(outcome.standing().rowWork());
        List<String> notes = new ArrayList<>();
        if (resource.isSynced()) {
            try {
                ViewSync sync = new ViewSync(context, new DeclaredSiblings(namespace, entity));
                QueryDependencies dependencies = sync.inspect();
                sync.requireDeclared(dependencies);
                notes.add(dependencies.reason());
            } catch (BlockedException blocked) {
                outcome = outcome.and(blocked.problem());
                columns = fittingColumns(entity, blocked);
            } catch (KubernetesClientException refused) {
                if (refused.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
                    throw refused;
                }
                notes.add("its query was not checked, which needs the right to list the namespace's tables");
            }
            if (live == null || outcome.standing().neverSynced()) {
                work.add("compute its rows");
            } else if (!Objects.equals(
                            live.getSpec().query(), resource.getSpec().query())
                    || !Objects.equals(
                            live.getSpec().sourceDatasource(),
                            resource.getSpec().sourceDatasource())) {
                work.add("compute its rows again, from the edited query");
            } else if (changesColumns(entity, outcome)) {
                work.add("compute its rows again");
            }
        }
        if (changesColumns(entity, outcome)) {
            context.views().forEach(use -> work.add("compute the rows of MaterializedView " + use.view() + " again"));
        }
        unshared(resource, entity)
                .forEach(view -> work.add("stop " + view + ", whose schema is not in shareWithViews"));
        return report(declared, outcome, work, notes, columns);
    }

    /** A view that declares no columns has no plan yet. Its query tells which to declare. */
    private static PlanReport withoutColumns(Manifests.Declared declared, ViewSync sync) {
        List<PlanReport.ShownProblem> problems = new ArrayList<>(List.of(shown(
                Reason.INVALID_SPEC,
                declared.document().place("spec.columns")
                        + ": spec.columns: is required, and must have the columns of spec.primaryKey")));
        Optional<String> columns = Optional.empty();
        try {
            sync.inspect();
        } catch (BlockedException blocked) {
            columns = fittingColumns(declared.entity(), blocked);
            if (columns.isEmpty()) {
                problems.add(shown(
                        blocked.problem().reason(), blocked.problem().toString().replace(Document.STAND_IN, "")));
            }
        }
        return PlanReport.refused(declared.entity().id(), problems, columns.orElse(null));
    }

    /** Returns the field {@code columns} as YAML, if other columns would suit the view's query. */
    private static Optional<String> fittingColumns(Entity view, BlockedException blocked) {
        return Causes.find(blocked, BadQueryException.class)
                .map(BadQueryException::fitting)
                .filter(columns -> !columns.isEmpty())
                .map(columns -> YamlText.of(ResourceJson.columns(view.shape().withColumns(columns))));
    }

    /** The views of other schemas that read the table now, and could not go on. */
    private Stream<EntityId> unshared(EntityResource<?> resource, Entity table) {
        return afterApplying(EntityKind.MATERIALIZED_VIEW, table.id().namespace()).stream()
                .filter(view ->
                        ViewUses.of(view.resource(), view.status(), table).isPresent()
                                && !resource.isSharedWith(
                                        String.valueOf(view.resource().getSpec().schema())))
                .map(DeclaredTable::id);
    }

    private static boolean changesColumns(Entity entity, Outcome outcome) {
        return outcome.standing()
                .applied()
                .filter(applied ->
                        !applied.shape().columns().equals(entity.shape().columns()))
                .isPresent();
    }

    /** Returns the resources of a kind as they will be once the manifests are applied. */
    private List<DeclaredTable> afterApplying(EntityKind kind, String namespace) {
        return listed.computeIfAbsent(List.of(kind.label(), namespace), key -> {
            Map<EntityId, DeclaredTable> all = new LinkedHashMap<>();
            for (EntityResource<?> live : client.resources(EntityResources.typeOf(kind))
                    .inNamespace(namespace)
                    .list()
                    .getItems()) {
                all.put(live.id(), new DeclaredTable.Read(live, live.status()));
            }
            declaredIn(namespace)
                    .filter(declared -> declared.entity().kind() == kind)
                    .forEach(declared -> all.compute(
                            declared.entity().id(),
                            (id, live) -> applied(declared, live == null ? null : live.resource())));
            return List.copyOf(all.values());
        });
    }

    /** Applying a manifest keeps the status, and the annotations that people added by hand. */
    private static DeclaredTable applied(Manifests.Declared declared, @Nullable EntityResource<?> live) {
        if (live == null) {
            return new DeclaredTable.Read(declared.resource(), EntityStatus.EMPTY);
        }
        declared.document().requireUnchanged(live.getSpec(), "schema", "tableName");
        live.getMetadata()
                .getAnnotations()
                .forEach(declared.resource().getMetadata().getAnnotations()::putIfAbsent);
        return new DeclaredTable.Read(declared.resource(), live.status());
    }

    private Stream<Manifests.Declared> declaredIn(String namespace) {
        return manifests.entities().stream()
                .filter(declared -> declared.entity().id().namespace().equals(namespace));
    }

    private PlanReport report(
            Manifests.Declared declared,
            Outcome outcome,
            List<String> work,
            List<String> notes,
            Optional<String> columns) {
        Entity entity = declared.entity();
        List<PlanReport.ShownProblem> problems = new ArrayList<>();
        boolean held = false;
        for (Problem problem : outcome.problems()) {
            switch (problem.reason()) {
                case AWAITING_APPROVAL -> held = true;
                case DRIFTED ->
                    notes.add("these steps would only be reported, because "
                            + (observes(entity) ? "management is Observe" : "driftPolicy is Report"));
                case INVALID_SPEC ->
                    problems.add(shown(problem.reason(), declared.document().place(problem.field()) + ": " + problem));
                default -> problems.add(shown(problem.reason(), problem.toString()));
            }
        }
        conflictingEntity(entity)
                .ifPresent(other -> problems.add(
                        shown(Reason.CONFLICT, other + " declares the same table; choose another tableName")));
        Optional<Plan> plan = Optional.ofNullable(outcome.plan()).filter(found -> !found.isEmpty());
        if (plan.isPresent() && Annotations.paused(declared.resource())) {
            notes.add("nothing would run until the annotation " + Annotations.PAUSED + " is removed");
        }
        Optional<AppliedSchema> applied = outcome.standing().applied();
        return new PlanReport(
                entity.kind().label(),
                entity.id().namespace(),
                entity.id().name(),
                plan.map(Plan::id).orElse(null),
                held,
                plan.isEmpty() && applied.isEmpty()
                        ? List.of()
                        : SpecChanges.between(
                                applied.map(AppliedSchema::shape).orElse(Shape.NONE),
                                applied.map(AppliedSchema::datasources).orElse(List.of()),
                                entity),
                work,
                outcome.datasources().stream()
                        .flatMap(on -> on.size().stream())
                        .mapToLong(TableSize::rows)
                        .max()
                        .orElse(0),
                plan.stream()
                        .flatMap(found -> found.steps().stream())
                        .map(PlanReport.ShownStep::of)
                        .toList(),
                plan.map(Plan::dependents).orElse(List.of()),
                problems,
                notes,
                columns.orElse(null));
    }

    /** An earlier entity of the manifests that wants the same table. No catalog shows that before one of them is applied. */
    private Optional<EntityId> conflictingEntity(Entity entity) {
        List<EntityId> conflicts = new ArrayList<>();
        for (String datasource : observes(entity) ? List.<String>of() : entity.datasources()) {
            List<String> table = List.of(entity.id().namespace(), datasource, entity.schema(), entity.table());
            Optional.ofNullable(wanted.putIfAbsent(table, entity.id())).ifPresent(conflicts::add);
        }
        return conflicts.stream().findFirst();
    }

    private static boolean observes(Entity entity) {
        return entity.policy().management() == Policy.Management.OBSERVE;
    }

    private static PlanReport.ShownProblem shown(Reason reason, String message) {
        return new PlanReport.ShownProblem(reason.label(), message);
    }

    @Override
    public void close() {
        sources.values().forEach(ClusterDatasources::close);
    }
}
