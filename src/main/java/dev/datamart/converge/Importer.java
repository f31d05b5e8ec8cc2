package dev.datamart.converge;

import dev.datamart.engine.Claim;
import dev.datamart.engine.Owner;
import dev.datamart.model.Access;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.model.PhysicalIndex;
import dev.datamart.model.PhysicalTable;
import dev.datamart.model.Policy;
import dev.datamart.model.Shape;
import dev.datamart.model.SystemColumns;
import dev.datamart.model.TableNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Sorts the tables of a schema into entities: those with versions first, then what remains as proxy tables. */
final class Importer {
    private static final Policy OBSERVE = new Policy(
            Policy.Management.OBSERVE,
            Policy.DEFAULT.approval(),
            List.of(),
            Policy.DEFAULT.drift(),
            Policy.DEFAULT.deletion(),
            false);
    private static final Shape NO_SHAPE = new Shape("", List.of(), List.of(), List.of(), List.of());
    private static final String ACTUAL = TableNames.actual("");

    private final String namespace;
    private final String schema;
    private final List<ImportSite> sites;
    private final UnaryOperator<Entity> asDeclared;
    private final Map<EntityId, Entity> entities = new LinkedHashMap<>();
    private final List<String> leftOut = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    /** The places of the tables and views that an entity covers. */
    private final Set<String> covered = new HashSet<>();

    Importer(String namespace, String schema, List<ImportSite> sites, UnaryOperator<Entity> asDeclared) {
        this.namespace = namespace;
        this.schema = schema;
        this.sites = sites;
        this.asDeclared = asDeclared;
    }

    Import run() {
        Map<String, List<ImportSite>> versioned = new TreeMap<>();
        for (ImportSite site : sites) {
            site.structure().tables().stream()
                    .filter(table -> table.name().endsWith(ACTUAL) && hasVersions(site, table))
                    .map(table -> table.name().substring(0, table.name().length() - ACTUAL.length()))
                    .forEach(table -> versioned
                            .computeIfAbsent(table, any -> new ArrayList<>())
                            .add(site));
        }
        versioned.forEach((table, holders) -> add(table, holders, kinds(table, holders)));
        for (ImportSite site : sites) {
            site.structure().tables().stream()
                    .sorted(Comparator.comparing(PhysicalTable::name))
                    .forEach(table -> addRemaining(site, table, versioned.keySet()));
            site.catalogs().stream()
                    .flatMap(catalog -> catalog.structure().tableNames().stream())
                    .filter(name -> site.structure().table(name).isEmpty())
                    .forEach(name -> leftOut.add(place(site, name) + ": only some nodes have it"));
            site.structure().views().stream()
                    .filter(view -> !covered.contains(place(site, view.name())))
                    .forEach(view -> leftOut.add(place(site, view.name()) + ": it is a view"));
        }
        return new Import(List.copyOf(entities.values()), leftOut, notes);
    }

    private void addRemaining(ImportSite site, PhysicalTable table, Set<String> versioned) {
        if (covered.contains(place(site, table.name()))) {
            return;
        }
        String root = TableNames.root(table.name());
        boolean cold = TableNames.coldSource(root, table.name()).isPresent();
        if (cold && hasVersions(site, table)) {
            leftOut.add(place(site, table.name()) + ": it is cooled history; add the retention rule that fills it");
        } else if (!root.equals(table.name())
                && versioned.contains(root)
                && (hasVersions(site, table) || table.name().startsWith(root + "_buffer"))) {
            leftOut.add(place(site, table.name()) + ": it goes with " + root + ", whose manifest does not cover it");
        } else {
            add(table.name(), List.of(site), List.of(EntityKind.PROXY_TABLE));
        }
    }

    /** A proxy table may be named, and have columns, like any other. */
    private static boolean hasVersions(ImportSite site, PhysicalTable table) {
        return table.column(SystemColumns.SYS_OP).isPresent()
                && claimedKind(site, table.name())
                        .filter(EntityKind.PROXY_TABLE::equals)
                        .isEmpty();
    }

    private static Optional<EntityKind> claimedKind(ImportSite site, String table) {
        return site.claim(table).map(claim -> claim.owner().resource().kind());
    }

    private static List<EntityKind> kinds(String table, List<ImportSite> holders) {
        boolean snapshot = holders.stream()
                .anyMatch(site -> claimedKind(site, table).equals(Optional.of(EntityKind.SNAPSHOT_TABLE)));
        return snapshot
                ? List.of(EntityKind.SNAPSHOT_TABLE)
                : List.of(EntityKind.LOGICAL_TABLE, EntityKind.SNAPSHOT_TABLE);
    }

    private void add(String table, List<ImportSite> holders, List<EntityKind> kinds) {
        ImportSearch search = new ImportSearch(holders, asDeclared);
        Optional<Entity> found = search.best(
                kinds.stream().map(kind -> blank(kind, table, holders)).toList());
        List<ImportSite> fitting = new ArrayList<>();
        for (ImportSite site : holders) {
            if (found.isPresent() && found.get().datasources().contains(site.name())) {
                fitting.add(site);
            } else {
                String main = kinds.contains(EntityKind.PROXY_TABLE) ? table : TableNames.actual(table);
                covered.add(place(site, main));
                leftOut.add(place(site, main) + ": " + search.misfit(site));
            }
        }
        if (found.isEmpty()) {
            return;
        }
        Entity entity = found.get();
        for (ImportSite site : fitting) {
            entity = withIndexes(entity, site, search);
            site.layout(entity, site.structure()).names().forEach(name -> covered.add(place(site, name)));
            site.claim(table).stream()
                    .flatMap(claim -> site.structure().only(claim.holdings().objects()).views().stream())
                    .forEach(view -> covered.add(place(site, view.name())));
            listExpressions(entity, site);
        }
        entities.put(entity.id(), entity);
        remark(entity, fitting, search);
    }

    private Entity withIndexes(Entity bare, ImportSite site, ImportSearch search) {
        Entity entity = bare;
        for (PhysicalTable table : site.tablesOf(bare)) {
            for (PhysicalIndex index : table.indexes()) {
                boolean system = !index.columns().isEmpty()
                        && index.columns().stream()
                                .allMatch(name -> SystemColumns.RESERVED.contains(name)
                                        && bare.shape().column(name).isEmpty());
                if (system
                        || entity.shape().indexes().stream()
                                .anyMatch(known -> known.columns().equals(index.columns()))) {
                    continue;
                }
                Optional<Entity> indexed = search.withIndex(entity, table, index);
                if (indexed.isEmpty()) {
                    leftOut.add(place(site, table.name()) + ": index " + index.name()
                            + ", which is not a plain index that every datasource has; it stays as it is");
                }
                entity = indexed.orElse(entity);
            }
        }
        return entity;
    }

    private void listExpressions(Entity entity, ImportSite site) {
        for (PhysicalTable table : site.tablesOf(entity)) {
            table.columns().stream()
                    .filter(column -> column.defaultValue() != null)
                    .filter(column -> entity.shape()
                            .column(column.name())
                            .filter(declared -> declared.defaultValue() == null)
                            .isPresent())
                    .forEach(column -> leftOut.add(place(site, table.name()) + ": the default of " + column.name()
                            + ", which is an expression; it stays as it is"));
        }
    }

    private void remark(Entity entity, List<ImportSite> fitting, ImportSearch search) {
        Optional<Owner> owner = owner(entity.table(), fitting);
        if (owner.isPresent()) {
            notes.add(entity.id() + ": the tables belong to " + owner.get()
                    + ", whose policies, access and retention are not imported");
            if (owner.get().resource().kind() == EntityKind.MATERIALIZED_VIEW) {
                leftOut.add("the query of " + owner.get().resource()
                        + ", which no datasource stores; its tables are imported as a LogicalTable");
            }
        } else if (entity.kind() == EntityKind.LOGICAL_TABLE) {
            Entity snapshot = new Entity(
                    new EntityId(
                            EntityKind.SNAPSHOT_TABLE, namespace, entity.id().name()),
                    schema,
                    entity.table(),
                    entity.shape(),
                    entity.datasources(),
                    Access.NONE,
                    OBSERVE,
                    List.of(),
                    false,
                    null);
            if (search.fitsEverywhere(snapshot)) {
                notes.add(entity.id()
                        + ": a SnapshotTable has the same tables there; change the kind if it keeps no history");
            }
        }
    }

    private static Optional<Owner> owner(String table, List<ImportSite> holders) {
        return holders.stream()
                .flatMap(site -> site.claim(table).stream())
                .map(Claim::owner)
                .findFirst();
    }

    /** Keeps an owner's name, so that the same resource can take its tables back. */
    private Entity blank(EntityKind kind, String table, List<ImportSite> holders) {
        String name = owner(table, holders)
                .map(owner -> owner.resource().name())
                .orElse(table.replace('_', '-').replaceFirst("-$", "-table"));
        while (entities.containsKey(new EntityId(kind, namespace, name))) {
            name += "-" + holders.get(0).name();
        }
        return new Entity(
                new EntityId(kind, namespace, name),
                schema,
                table,
                NO_SHAPE,
                List.of(),
                Access.NONE,
                OBSERVE,
                List.of(),
                false,
                null);
    }

    private String place(ImportSite site, String name) {
        return schema + "." + name + " on " + site.name();
    }
}
