package dev.datamart.engine.clickhouse.catalog;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.engine.clickhouse.ddl.Defaults;
import dev.datamart.engine.clickhouse.ddl.Dependents;
import dev.datamart.engine.clickhouse.ddl.FormerViews;
import dev.datamart.engine.clickhouse.ddl.Grants;
import dev.datamart.engine.clickhouse.ddl.ReadView;
import dev.datamart.engine.clickhouse.ddl.SnapshotNames;
import dev.datamart.engine.clickhouse.ddl.TableEngines;
import dev.datamart.model.Digest;
import dev.datamart.model.physical.Comment;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalDesign;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.PhysicalKey;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.schema.Catalog;
import dev.datamart.spi.schema.Loss;
import dev.datamart.spi.schema.Scope;
import dev.datamart.state.TableState;
import dev.datamart.state.format.OperationRow;
import dev.datamart.state.format.TableStateRow;
import dev.datamart.support.Resources;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Reads a database's structure and bookkeeping in at most two queries. */
public final class CatalogReader {
    private static final String QUERY = Resources.text(CatalogReader.class, "catalog.sql");

    private final String database;
    private final Map<String, Map<String, List<List<String>>>> rows = new HashMap<>();

    private CatalogReader(String database, List<List<String>> answer) {
        this.database = database;
        for (List<String> row : answer) {
            rows.computeIfAbsent(row.get(0), kind -> new TreeMap<>())
                    .computeIfAbsent(row.get(1), table -> new ArrayList<>())
                    .add(row.subList(2, row.size()));
        }
    }

    public static Catalog read(ConnectionPool connections, String database, Scope scope) {
        String sql = Sql.bind(QUERY, name -> switch (name) {
            case "database" -> Sql.literal(database);
            case "owner" -> connections.isOwner() ? "1" : "0";
            case "start" -> Sql.literal(database + "." + scope.root());
            case "policies" -> connections.rowPolicies();
            // A long name is shortened in those of its derived objects.
            case "derived" ->
                "(startsWith(table, '_datamart_') AND position(table, "
                        + Sql.literal("_"
                                + scope.root()
                                        .substring(0, Math.min(40, scope.root().length()))) + ") > 0)";
            default -> within(scope, name);
        });
        CatalogReader reader = new CatalogReader(database, connections.query(sql));
        return reader.catalog(
                reader.all("table").containsKey(TableStateRow.TABLE)
                        ? Bookkeeping.states(connections, database, within(scope, "table_name"))
                        : List.of());
    }

    private static String within(Scope scope, String column) {
        return scope.isAll()
                ? "NOT startsWith(" + column + ", '_datamart')"
                : "(%1$s = %2$s OR startsWith(%1$s, %3$s))"
                        .formatted(column, Sql.literal(scope.root()), Sql.literal(scope.root() + "_"));
    }

    private Catalog catalog(List<TableState> states) {
        List<PhysicalTable> tables = new ArrayList<>();
        List<PhysicalView> views = new ArrayList<>();
        List<Helper> helpers = new ArrayList<>();
        Map<String, List<String>> columnNames = new TreeMap<>();
        all("table").forEach((name, found) -> {
            List<String> row = found.get(0);
            upkeep(name, row.get(1), states).forEach(helpers::add);
            if (Bookkeeping.TABLES.contains(name)) {
                return;
            }
            Optional<Helper> helper =
                    row.get(0).equals("View") ? Helper.found(name, row.get(3), removal(name)) : Optional.empty();
            if (helper.isPresent()) {
                helpers.add(helper.get());
                return;
            }
            List<PhysicalColumn> columns = columns(name);
            List<String> names = columns.stream().map(PhysicalColumn::name).toList();
            columnNames.put(name, names);
            descriptions(name, row.get(3), columns, states).forEach(helpers::add);
            Optional<SnapshotNames.Pointer> pointer = new SnapshotNames(name).pointer(row.get(4));
            if (pointer.isPresent()) {
                boolean gathered = all("table").getOrDefault(Topology.shard(name), List.of()).stream()
                        .anyMatch(shard -> shard.get(0).equals("View"));
                views.add(ReadView.standingIn(
                        database, name, columns, pointer.get().cluster(), gathered));
                return;
            }
            if (row.get(0).equals("View")) {
                String query = FormerViews.today(database, name, row.get(4));
                views.add(ReadView.of(name, columns, query));
                // A view of another definer is left to the plan that makes it again.
                if (!query.equals(row.get(4)) && !query.endsWith(" of another definer")) {
                    states.stream()
                            .filter(state -> state.ownedObjects().objects().contains(name))
                            .forEach(state -> helpers.add(Helper.correction(
                                    state.table(),
                                    "query of " + name,
                                    List.of(FormerViews.statement(database, name, query, row.get(3))))));
                }
                return;
            }
            String storage = TableEngines.observed(row.get(0), row.get(1));
            tables.add(new PhysicalTable(
                    name,
                    columns,
                    new PhysicalKey("", Sql.elements(row.get(2))),
                    indexes(name),
                    TableEngines.sharding(storage).stream()
                            .flatMap(sharding -> Sql.words(sharding).stream())
                            .filter(names::contains)
                            .toList(),
                    storage,
                    row.get(3),
                    design(name)));
        });
        states.forEach(state -> snapshots(state.table()).ifPresent(helpers::add));
        return new Catalog(
                new Structure(tables, views, Grants.observed(all("grant"), columnNames.keySet())),
                states,
                Dependents.observed(database, all("reader"), columnNames),
                List.of(),
                helpers,
                losses(states));
    }

    /**
     * Returns a correction without statements, whose name changes with all that the table's snapshots depend on. That makes the sweep
     * wake the table. While it has masked rows, or a snapshot for running queries, the name changes by the minute.
     */
    private Optional<Helper> snapshots(String table) {
        SnapshotNames names = new SnapshotNames(table);
        if (all("derived").keySet().stream().noneMatch(names::covers)
                && all("policy").isEmpty()) {
            return Optional.empty();
        }
        Set<String> sources = Set.of("", table, TableNames.actual(table), Topology.shard(TableNames.actual(table)));
        SortedSet<String> facts = new TreeSet<>();
        for (String kind : List.of("derived", "change", "policy", "grant")) {
            all(kind).forEach((name, found) -> {
                if (names.covers(name) || (sources.contains(name) && !kind.equals("grant"))) {
                    found.forEach(row -> facts.add(name + row));
                }
            });
        }
        if (all("derived").keySet().stream().filter(names::isSnapshot).count() > 1
                || all("change").entrySet().stream()
                        .anyMatch(found -> names.isSnapshot(found.getKey())
                                && found.getValue().stream()
                                        .anyMatch(row -> row.get(1).equals("masked")))) {
            facts.add(Instant.now().truncatedTo(ChronoUnit.MINUTES).toString());
        }
        return Optional.of(Helper.correction(table, "snapshots " + Digest.hex(facts.toString(), 16), List.of()));
    }

    /** A table that has the entity's own name, and no versions beside it, is a ProxyTable and has its comments from the plan. */
    private Stream<Helper> descriptions(
            String name, String comment, List<PhysicalColumn> columns, List<TableState> states) {
        return states.stream()
                .filter(state -> state.table().equals(name)
                        && state.ownedObjects().objects().containsAll(List.of(name, TableNames.actual(name))))
                .flatMap(state -> Stream.ofNullable(state.applied()))
                .flatMap(applied -> Comment.correction(
                        name,
                        applied.shape(),
                        comment,
                        columns,
                        lacking -> List.of(ReadView.comments(Sql.name(database, name), lacking))));
    }

    /** Returns the corrections of a table's settings, which need no plan and no approval. */
    private List<Helper> upkeep(String table, String engine, List<TableState> states) {
        // A pause is found only after an interrupted rename.
        List<String> statements = Stream.concat(
                        new MergePause(database, table).ending(engine).stream(),
                        Fsync.statement(database, table, engine).stream())
                .toList();
        return statements.isEmpty()
                ? List.of()
                : states.stream()
                        .filter(state -> Bookkeeping.TABLES.contains(table)
                                || (Topology.shards(state.table()).contains(table)
                                        && state.ownedObjects().objects().contains(table)))
                        .map(state -> Helper.correction(state.table(), "settings of " + table, statements))
                        .toList();
    }

    /** The server sets a part aside when it finds it broken, and goes on without its rows. */
    private List<Loss> losses(List<TableState> states) {
        List<Loss> losses = new ArrayList<>();
        all("broken")
                .forEach((table, parts) -> parts.stream()
                        .map(row -> row.get(0))
                        .sorted()
                        .forEach(part -> losses.add(new Loss(
                                table,
                                "part " + part + " of " + table,
                                List.of("ALTER TABLE %s DROP DETACHED PART %s SETTINGS allow_drop_detached = 1"
                                        .formatted(Sql.name(database, table), Sql.literal(part)))))));
        if (!all("table").containsKey(OperationRow.TABLE)) {
            losses.addAll(Loss.ofLog(states));
        }
        return losses;
    }

    /** The server keeps a grant by name, so the next object of that name would inherit it. */
    private List<String> removal(String view) {
        String name = Sql.name(database, view);
        return Stream.concat(
                        all("grant").getOrDefault(view, List.of()).stream()
                                .filter(grant -> grant.get(2).equals("0"))
                                .map(grant -> "REVOKE ALL ON " + name + " FROM " + Sql.name(grant.get(0)))
                                .distinct()
                                .sorted(),
                        Stream.of("DROP VIEW IF EXISTS " + name))
                .toList();
    }

    private List<PhysicalColumn> columns(String table) {
        SortedMap<Integer, PhysicalColumn> columns = new TreeMap<>();
        for (List<String> row : all("column").getOrDefault(table, List.of())) {
            String type = ClickHouseTypes.withoutNullability(row.get(1));
            String[] positionAndComment = row.get(4).split(" ", 2);
            // A computed column takes no values, so it stores no logical type.
            boolean computed = !row.get(2).isEmpty() && !row.get(2).equals("DEFAULT");
            columns.put(
                    Integer.parseInt(positionAndComment[0]),
                    new PhysicalColumn(
                            row.get(0),
                            computed ? type + " " + row.get(2) : type,
                            !type.equals(row.get(1)),
                            Defaults.observed(type, row.get(3)),
                            positionAndComment[1]));
        }
        return List.copyOf(columns.values());
    }

    private PhysicalDesign design(String table) {
        Map<String, String> codecs = new TreeMap<>();
        all("codec").getOrDefault(table, List.of()).forEach(row -> codecs.put(row.get(0), row.get(1)));
        String partitionKey = all("partition").getOrDefault(table, List.of()).stream()
                .map(row -> row.get(0))
                .collect(joining());
        return new PhysicalDesign(partitionKey.replace("`", ""), codecs);
    }

    private List<PhysicalIndex> indexes(String table) {
        return all("index").getOrDefault(table, List.of()).stream()
                .map(row -> new PhysicalIndex(row.get(0), Sql.elements(row.get(1)), row.get(2), true))
                .sorted(Comparator.comparing(PhysicalIndex::name))
                .toList();
    }

    private Map<String, List<List<String>>> all(String kind) {
        return rows.getOrDefault(kind, Map.of());
    }
}
