package dev.datamart.schema.reconcile;

import static java.util.Objects.requireNonNull;

import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.error.Problem;
import dev.datamart.model.Access;
import dev.datamart.model.Entity;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Policy;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.plan.UnsupportedChangeException;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.spi.schema.Catalog;
import dev.datamart.spi.schema.Scope;
import dev.datamart.state.Fence;
import dev.datamart.state.TableState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Reads an entity's tables on every node where it should have some, or still has. */
final class CatalogScan {
    private final TableContext context;
    private final Entity entity;
    private final Set<String> datasources = new LinkedHashSet<>();
    private final List<NodeState> nodeStates = new ArrayList<>();
    private final Map<String, Redesign> redesigns = new LinkedHashMap<>();
    private final List<Problem> problems = new ArrayList<>();

    private CatalogScan(TableContext context) {
        this.context = context;
        this.entity = context.entity();
    }

    /** Throws {@link InvalidSpecException} for what only the datasources can show to be wrong. */
    static CatalogScan of(TableContext context) {
        CatalogScan scan = new CatalogScan(context);
        context.entity().placedOn().forEach(scan::visit);
        scan.former().forEach(scan::visit);
        // One order for everyone, so that of two entities which want the same tables the first gets them on all nodes.
        scan.nodeStates.sort(
                Comparator.comparing(nodeState -> nodeState.member().identity()));
        return scan;
    }

    /** The names of the datasources that were looked at, declared ones first. */
    List<String> datasources() {
        return List.copyOf(datasources);
    }

    List<NodeState> nodeStates() {
        return nodeStates;
    }

    /** Returns the replicas as they were just read, whoever owns them and whatever nodes they lack. */
    List<TableReplica> replicas() {
        Map<ConnectedDatasource, SortedMap<String, TableState>> states = new LinkedHashMap<>();
        nodeStates.forEach(node -> node.catalog()
                .state(entity.table())
                .filter(state -> state.applied() != null)
                .ifPresent(state -> states.computeIfAbsent(node.source(), source -> new TreeMap<>())
                        .put(node.node().name(), state)));
        List<TableReplica> replicas = new ArrayList<>();
        states.forEach((source, byNode) -> {
            Shape shape = requireNonNull(
                            requireNonNull(byNode.get(byNode.firstKey())).applied())
                    .shape();
            replicas.add(new TableReplica(
                    source, new Fence(entity.withShape(shape), source.alias(), Access.NONE, byNode), context.leader()));
        });
        return replicas;
    }

    /** By datasource. */
    Map<String, Redesign> redesigns() {
        return redesigns;
    }

    /** The entity as a datasource is planned with it. Throws {@link UnsupportedChangeException}. */
    Entity entityOn(String datasource) {
        return Optional.ofNullable(redesigns.get(datasource))
                .map(Redesign::present)
                .orElse(entity);
    }

    /** Why some nodes could not be read. */
    List<Problem> problems() {
        return problems;
    }

    /** Datasources that the spec no longer names, but that have cold tables to keep in step or tables to drop. */
    private List<String> former() {
        Set<String> former = new TreeSet<>();
        context.lastSeen().tables().forEach((name, tables) -> {
            if (drops() ? !tables.isEmpty() : !coldSources(tables).isEmpty()) {
                former.add(name);
            }
        });
        nodeStates.forEach(nodeState -> nodeState
                .catalog()
                .state(entity.table())
                .map(TableState::applied)
                .ifPresent(applied -> former.addAll(applied.coldIn())));
        former.removeAll(datasources);
        return former.stream().filter(context.sources()::exists).toList();
    }

    private boolean drops() {
        return entity.policy().deletion() == Policy.Deletion.DELETE;
    }

    private void visit(String name) {
        datasources.add(name);
        try {
            ConnectedDatasource source = context.sources().get(name);
            List<String> coldSources = declaredColdSources(source);
            // Refuse a spec that this DBMS cannot hold even while it is down.
            source.dialect().layout(entity, placement(source, coldSources), Structure.EMPTY);
            problems.addAll(source.problems());
            Map<ConnectedDatasource.Member, Catalog> catalogs = read(source);
            Redesign.of(entity, source, catalogs.values())
                    .filter(any -> !observes())
                    .ifPresent(redesign -> redesigns.put(name, redesign));
            catalogs.forEach((member, catalog) -> {
                try {
                    if (isNew(source, member)) {
                        nodeStates.add(
                                nodeState(source, member, catalog, existing(catalog, catalogs.values()), coldSources));
                    }
                } catch (EngineException failure) {
                    problems.add(source.problemOf(member.node(), failure));
                }
            });
        } catch (BlockedException blocked) {
            problems.add(new Problem(
                    name, blocked.problem().reason(), blocked.problem().message()));
        }
    }

    /** A former datasource may be a declared one under another name, and its tables are then not former at all. */
    private boolean isNew(ConnectedDatasource source, ConnectedDatasource.Member member) {
        Optional<NodeState> twin = nodeStates.stream()
                .filter(nodeState -> nodeState.member().identity().equals(member.identity()))
                .findFirst();
        if (twin.isPresent()
                && entity.placedOn().contains(source.name())
                && !twin.get().source().name().equals(source.name())) {
            throw new InvalidSpecException(
                    "spec.datasources",
                    twin.get().source().name() + " and " + source.name()
                            + " reach the same database; use only one of them");
        }
        return twin.isEmpty();
    }

    private Map<ConnectedDatasource.Member, Catalog> read(ConnectedDatasource source) {
        Map<ConnectedDatasource.Member, Catalog> catalogs = new LinkedHashMap<>();
        for (ConnectedDatasource.Member member : source.members()) {
            try {
                catalogs.put(member, member.node().read(Scope.of(entity.schema(), entity.table())));
            } catch (EngineException failure) {
                problems.add(source.problemOf(member.node(), failure));
            }
        }
        return catalogs;
    }

    /** A node that lacks a table must make it in the form that the others have, or their rows would not fit together. */
    private static Structure existing(Catalog own, Collection<Catalog> ofDatasource) {
        Map<String, PhysicalTable> tables = new LinkedHashMap<>();
        Stream.concat(Stream.of(own), ofDatasource.stream())
                .flatMap(catalog -> catalog.structure().tables().stream())
                .forEach(table -> tables.putIfAbsent(table.name(), table));
        return new Structure(
                List.copyOf(tables.values()),
                own.structure().views(),
                own.structure().grants());
    }

    private NodeState nodeState(
            ConnectedDatasource source,
            ConnectedDatasource.Member member,
            Catalog catalog,
            Structure existing,
            List<String> declaredCold) {
        List<String> owned = catalog.state(entity.table())
                .map(state -> state.ownedObjects().objects())
                .orElse(List.of());
        List<String> coldSources = new ArrayList<>(declaredCold);
        coldSources.addAll(coldSources(catalog.structure().only(owned).tableNames()));
        Placement placement = placement(source, coldSources);
        Structure desired = source.dialect().layout(member.node().resolve(laidOut(source)), placement, existing);
        if (observes()) {
            desired = new Structure(desired.tables(), List.of(), List.of());
        }
        Set<String> names = new TreeSet<>(owned);
        names.addAll(desired.names());
        Optional<TableState> hidden = catalog.state(entity.table())
                .filter(state ->
                        state.isHidden() && placement.hot() && !source.dialect().guardsViews());
        return new NodeState(
                source,
                member,
                placement,
                hidden.isPresent() ? withoutAccess(desired, catalog.structure(), hidden.get()) : desired,
                catalog.about(entity.table(), names),
                names,
                hidden.isPresent());
    }

    /** Readers get an error until the node has its rows. While a draft is filled, they keep whatever they can read now. */
    private static Structure withoutAccess(Structure desired, Structure present, TableState state) {
        boolean drafted = requireNonNull(state.task()).usesDraft();
        return new Structure(
                desired.tables(),
                desired.views().stream()
                        .filter(view -> present.view(view.name()).isPresent())
                        .toList(),
                desired.grants().stream()
                        .filter(grant -> drafted && present.grants().contains(grant))
                        .toList());
    }

    /** The planner reports the refusal. */
    private Entity laidOut(ConnectedDatasource source) {
        try {
            return entityOn(source.name());
        } catch (UnsupportedChangeException refused) {
            return entity;
        }
    }

    private boolean observes() {
        return entity.policy().management() == Policy.Management.OBSERVE;
    }

    private Placement placement(ConnectedDatasource source, List<String> coldSources) {
        boolean retains = entity.policy().management() == Policy.Management.FULL
                && entity.ruleFor(source.name()).isPresent();
        boolean followed = !observes()
                && context.views().stream()
                        .anyMatch(use -> use.readsChanges() && use.datasource().equals(source.name()));
        return new Placement(
                entity.datasources().contains(source.name()),
                coldSources,
                retains || followed,
                entity.access().plus(source.access()),
                source.alias());
    }

    private List<String> declaredColdSources(ConnectedDatasource destination) {
        List<String> aliases = new ArrayList<>();
        for (RetentionRule rule : entity.retention()) {
            boolean receives = rule.cools() && rule.coolTo().equals(destination.name());
            String field = "spec.retention[" + entity.retention().indexOf(rule) + "]";
            if (receives && !destination.dialect().cools()) {
                throw new InvalidSpecException(
                        field,
                        destination.name()
                                + " cannot hold cooled history; set coolTo to a PostgreSQL, Greenplum or S3 Datasource");
            }
            if (receives) {
                String alias = context.sources().get(rule.datasource()).alias();
                if (aliases.contains(alias)) {
                    throw new InvalidSpecException(
                            field,
                            "two datasources with the alias " + alias + " cool to " + destination.name()
                                    + "; give one another alias");
                }
                aliases.add(alias);
            }
        }
        return aliases;
    }

    private List<String> coldSources(List<String> tables) {
        return tables.stream()
                .flatMap(table -> TableNames.coldSource(entity.table(), table).stream())
                .toList();
    }
}
