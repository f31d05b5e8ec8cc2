package dev.datamart.namespace;

import dev.datamart.api.EntityResource;
import dev.datamart.api.status.LagState;
import dev.datamart.api.status.Statuses;
import dev.datamart.api.status.ViewUses;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Reason;
import dev.datamart.model.ViewUse;
import dev.datamart.replica.DatasourceLookup;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.Worker;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The resources of one namespace, as the operator's informers have them or as they will be once some manifests are applied.
 *
 * @param ofKind is asked only for the kinds that matter, since a command may lack the right to list the others
 * @param unapplied the entities of those manifests, whose tables may not be as declared yet
 */
public record NamespaceView(
        Function<EntityKind, Stream<? extends DeclaredTable>> ofKind,
        List<Entity> unapplied,
        DatasourceLookup datasources,
        Worker worker) {
    /** Returns what work on a table needs to know. Takes the version of the resource that the entity was made of. */
    public TableContext context(DeclaredTable table, EntityResource<?> resource, Entity entity) {
        List<ViewUse> views = ofKind.apply(EntityKind.MATERIALIZED_VIEW)
                .filter(view -> !view.id().equals(table.id()))
                .flatMap(view -> ViewUses.of(view.resource(), view.status(), entity).stream())
                .sorted(Comparator.comparing(ViewUse::view))
                .toList();
        return new TableContext(
                        entity.withDefaultRules(datasources::defaultRule),
                        Statuses.requests(resource, table.status()),
                        table.lastSeen(),
                        datasources,
                        views,
                        worker)
                .copying(resource.copyFrom().map(id -> () -> copySource(resource, id)));
    }

    /** Returns the context for work that reads the rows. Throws {@link BlockedException} while they cannot be trusted. */
    public TableContext forReading(DeclaredTable table, EntityResource<?> resource) {
        Map<String, Problem> diverged = new HashMap<>();
        table.status().datasources().stream()
                .filter(state -> state.lag() != null && state.lag().state().equals(LagState.DIVERGED))
                .forEach(state ->
                        diverged.put(state.name(), new Problem(state.name(), Reason.DIVERGED, "it has diverged")));
        try {
            Entity entity = resource.toEntity();
            if (table.reason() == Reason.DIVERGED
                    && (diverged.isEmpty() || !entity.optionalDatasources().containsAll(diverged.keySet()))) {
                throw new BlockedException(Problem.of(Reason.DIVERGED, table.id() + " is Diverged; see its status"));
            }
            return context(table, resource, entity).without(diverged);
        } catch (InvalidSpecException invalid) {
            throw new BlockedException(
                    Problem.of(Reason.INVALID_SPEC, "the spec of " + table.id() + " is invalid; see its status"));
        }
    }

    private TableContext copySource(EntityResource<?> copy, EntityId id) {
        Optional<? extends DeclaredTable> source =
                ofKind.apply(id.kind()).filter(table -> table.id().equals(id)).findFirst();
        copy.objectionToCopy(source.map(DeclaredTable::resource)).ifPresent(objection -> {
            throw new BlockedException(Problem.of(Reason.WAITING_FOR_SOURCE, objection));
        });
        return forReading(source.orElseThrow(), source.orElseThrow().resource());
    }
}
