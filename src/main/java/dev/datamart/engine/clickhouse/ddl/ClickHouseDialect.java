package dev.datamart.engine.clickhouse.ddl;

import dev.datamart.engine.clickhouse.Abilities;
import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.catalog.Bookkeeping;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ReadView.Role;
import dev.datamart.model.Design;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Partitioning;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.Grant;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.type.LogicalType;
import dev.datamart.plan.Change;
import dev.datamart.plan.Check;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Probe;
import dev.datamart.plan.Statement;
import dev.datamart.spi.schema.Dialect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * ClickHouse's layout and DDL, for what all nodes are able to do.
 *
 * @param passesUsersOn whether the cluster has a secret, by which a query runs on other nodes as the user who began it;
 *     empty while that is not known
 */
public record ClickHouseDialect(Topology topology, Abilities abilities, Optional<Boolean> passesUsersOn)
        implements Dialect {

    @Override
    public Structure layout(Entity entity, Placement placement, Structure existing) {
        if (!placement.hot()) {
            return Structure.EMPTY;
        }
        entity.shape().columns().forEach(column -> Defaults.requireInCalendar(column, abilities));
        // Where users are passed on, a reader needs a right on each shard, and the shard's table has the past too.
        boolean gathered = passesUsersOn.orElseGet(() -> isGathered(entity, existing))
                && !entity.readersOfThePast(placement.access())
                        .containsAll(placement.access().everyone());
        List<PhysicalView> views =
                views(entity, gathered).stream().map(ReadView::desired).toList();
        return new ClickHouseLayout(topology, entity, existing).structure(placement, views, passesUsersOn);
    }

    /** Adds a column to the shard table, then the front table, then the view, and removes it in the reverse order. */
    @Override
    public List<Statement> steps(Migration migration) {
        String database = topology.database(migration.entity().schema());
        UnsupportedChanges.check(migration);
        List<Statement> steps = new ArrayList<>();
        if (migration.desired().tables().isEmpty()) {
            steps.addAll(Grants.steps(migration, database));
            steps.addAll(drops(migration, database));
            return steps;
        }
        ComparableDates.requireDefaults(migration);
        TableSteps shard =
                new TableSteps(migration, topology, migration.desired().tables().get(0));
        TableSteps front =
                new TableSteps(migration, topology, migration.desired().tables().get(1));
        List<ReadView> views = views(migration.entity(), isGathered(migration.entity(), migration.desired()));

        steps.addAll(drops(migration, database));
        if (topology.hasCluster() && (shard.outdatesQueuedRows() || front.outdatesQueuedRows())) {
            steps.add(Statement.of("SYSTEM FLUSH DISTRIBUTED " + front.qualified())
                    .doing(new ClickHouseSession.FlushesQueues()));
        }
        steps.addAll(shard.guards());
        views.forEach(view -> view.undescribe(migration).ifPresent(steps::add));
        views.forEach(view -> view.before(migration).ifPresent(steps::add));
        steps.addAll(front.removals());
        steps.addAll(shard.removals());
        steps.addAll(shard.changes());
        shard.codecs().ifPresent(steps::add);
        steps.addAll(front.changes());
        views.forEach(view -> view.after(migration).ifPresent(steps::add));
        views.forEach(view -> view.describe(migration).ifPresent(steps::add));
        steps.addAll(Grants.steps(migration, database));
        steps.addAll(shard.indexBuilds());
        steps.sort(Comparator.comparing(step -> step.mode() == Statement.Mode.BACKGROUND));
        return steps;
    }

    @Override
    public List<Helper> helpers(Entity entity, Placement placement, Structure present, List<Grant> made) {
        // A role that is missing, or a user of the server's configuration files, takes no grant and must not cost the
        // others theirs.
        List<String> readers = present
                .granted(entity.table(), placement.access().withHistory())
                .stream()
                .filter(role -> made.stream().anyMatch(grant -> grant.role().equals(role)))
                .toList();
        return views(entity, false).stream()
                .limit(1)
                .flatMap(view -> new ClickHouseHelpers(
                                topology.database(entity.schema()),
                                entity,
                                view.outputs(entity.shape().columns()),
                                view.described(),
                                readers)
                        .all().stream())
                .toList();
    }

    @Override
    public List<Statement> prepareSchema(String schema) {
        return Bookkeeping.create(topology.database(schema)).stream()
                .map(Statement::of)
                .toList();
    }

    @Override
    public Design fixed(Design design) {
        return new Design(design.partitioning(), design.orderBy(), Map.of(), null);
    }

    /** The design of a table with versions is that of its snapshots, which follow by themselves. */
    @Override
    public boolean hasFixedDesign(Entity entity, Structure existing) {
        return entity.kind() == EntityKind.PROXY_TABLE
                || existing.table(Topology.shard(TableNames.actual(entity.table())))
                        .filter(versions -> ClickHouseDesign.isArranged(
                                versions, entity.shape().primaryKey()))
                        .isPresent();
    }

    @Override
    public List<Check> checks(Migration migration) {
        Shape recorded = migration.observed().recorded();
        Partitioning wanted = migration.entity().shape().design().partitioning();
        String shard = Topology.shard(TableNames.actual(migration.entity().table()));
        if (wanted == null
                || recorded == null
                || wanted.equals(recorded.design().partitioning())
                || migration
                        .observed()
                        .structure()
                        .table(shard)
                        .flatMap(table -> table.column(wanted.column()))
                        .isEmpty()) {
            return List.of();
        }
        return List.of(new Check(
                new Probe.ManyPartitions(shard, migration.entity().shape()),
                "the rows would need more than " + Partitioning.LIMIT
                        + " partitions; choose a longer period, or correct the values of " + wanted.column()));
    }

    @Override
    public boolean redistributesByCopy() {
        return topology.hasCluster();
    }

    /** The statements that make the read views of these names, each with its comment. */
    public List<String> views(Entity entity, Map<String, String> comments) {
        return Stream.of(Role.AS_OF, Role.SHARD, Role.CURRENT)
                .map(role -> new ReadView(topology, entity, abilities.timeType(), role))
                .filter(view -> comments.containsKey(view.name()))
                .map(view -> view.definition(comments))
                .toList();
    }

    @Override
    public boolean cools() {
        return false;
    }

    @Override
    public boolean stores(String physicalType, LogicalType type) {
        return ClickHouseTypes.stores(physicalType, type);
    }

    @Override
    public Optional<LogicalType> logicalType(String physicalType) {
        return ClickHouseTypes.logical(physicalType);
    }

    @Override
    public boolean guardsViews() {
        return true;
    }

    @Override
    public boolean holdsRows(PhysicalTable table) {
        return !TableEngines.isFront(table.storage());
    }

    /** The plain view changes last, because its columns tell what both of them show. */
    private List<ReadView> views(Entity entity, boolean gathered) {
        if (entity.kind() == EntityKind.PROXY_TABLE) {
            return List.of();
        }
        List<Role> roles = new ArrayList<>(entity.exposesHistory() ? List.of(Role.AS_OF) : List.of());
        roles.addAll(gathered ? List.of(Role.SHARD, Role.GATHERED) : List.of(Role.CURRENT));
        return roles.stream()
                .map(role -> new ReadView(topology, entity, abilities.timeType(), role))
                .toList();
    }

    private static boolean isGathered(Entity entity, Structure structure) {
        return structure.view(Topology.shard(entity.table())).isPresent();
    }

    /** The server's size limit is lifted: it would let the small shards go and keep the large ones. While {@code t} leads to a snapshot, the server takes it for a table. */
    private static List<Statement> drops(Migration migration, String database) {
        List<Statement> steps = new ArrayList<>();
        for (Change.DropView drop : migration.all(Change.DropView.class)) {
            steps.add(Statement.of((drop.object().equals(migration.entity().table()) ? "DROP TABLE" : "DROP VIEW")
                    + " IF EXISTS " + Sql.name(database, drop.object())));
        }
        for (Change.DropTable drop : migration.all(Change.DropTable.class)) {
            steps.add(Statement.of("DROP TABLE IF EXISTS " + Sql.name(database, drop.object())
                            + " SYNC SETTINGS max_table_size_to_drop = 0")
                    .with(drop.hazards()));
        }
        return steps;
    }
}
