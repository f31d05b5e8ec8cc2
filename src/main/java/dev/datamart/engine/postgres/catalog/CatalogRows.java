package dev.datamart.engine.postgres.catalog;

import static java.util.Objects.requireNonNull;

import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.AsOfFunction;
import dev.datamart.engine.postgres.ddl.Grants;
import dev.datamart.engine.postgres.ddl.PostgresColumns;
import dev.datamart.engine.postgres.ddl.PostgresDefaults;
import dev.datamart.engine.postgres.ddl.PostgresLayout;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.engine.postgres.ddl.ReadView;
import dev.datamart.engine.postgres.ddl.RetiredView;
import dev.datamart.engine.postgres.ddl.VersionsView;
import dev.datamart.model.physical.Comment;
import dev.datamart.model.physical.Grant;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.PhysicalKey;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.plan.Dependent;
import dev.datamart.plan.Leftover;
import dev.datamart.spi.schema.Catalog;
import dev.datamart.spi.schema.Loss;
import dev.datamart.state.TableState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Assembles the results of {@code catalog.sql} into a catalog. */
final class CatalogRows {
    private static final class Relation {
        private final String kind;
        private final String comment;
        private final SortedMap<Integer, PhysicalColumn> columns = new TreeMap<>();
        private final SortedMap<String, PhysicalIndex> indexes = new TreeMap<>();
        private final List<String> reads = new ArrayList<>();
        private PhysicalKey key = PhysicalKey.NONE;
        private List<String> distributedBy = List.of();
        private String storage = "";

        Relation(String kind, String comment) {
            this.kind = kind;
            this.comment = comment;
        }

        /** An index on an expression has position 0, which names no column. */
        String columnAt(int position) {
            PhysicalColumn column = columns.get(position);
            return column == null ? "" : column.name();
        }

        List<String> used(Set<Integer> positions) {
            return columns.entrySet().stream()
                    .filter(column -> positions.contains(column.getKey()) || positions.contains(ViewUsers.WHOLE_ROW))
                    .map(column -> column.getValue().name())
                    .toList();
        }

        List<String> columnsAt(String positions) {
            return Arrays.stream(positions.split(" "))
                    .filter(position -> !position.isEmpty())
                    .map(position -> columnAt(Integer.parseInt(position)))
                    .toList();
        }
    }

    private final String schema;
    private final ViewUsers users;

    CatalogRows(String schema) {
        this.schema = schema;
        this.users = new ViewUsers(schema, helpers);
    }

    /** A function that is named and called like a {@code t_as_of}. */
    private record Routine(boolean returnsView, String body, String guardBody, Set<String> dependents) {}

    /** Takes a row that belongs to a relation. */
    private interface Part {
        void add(Relation relation, ResultSet row) throws SQLException;
    }

    private final SortedMap<String, Relation> relations = new TreeMap<>();
    private final SortedMap<String, Routine> routines = new TreeMap<>();
    private final SortedSet<Grant> grants = new TreeSet<>(Grant.ORDER);
    private final SortedSet<Leftover> leftovers =
            new TreeSet<>(Comparator.comparing(Leftover::table).thenComparing(Leftover::name));
    private final SortedMap<String, TableState> states = new TreeMap<>();
    private final SortedMap<String, String> parents = new TreeMap<>();
    private final SortedMap<String, Helper> helpers = new TreeMap<>();
    private final List<Loss> losses = new ArrayList<>();
    private boolean hasBookkeeping;
    private boolean lacksLog;

    /** One for each query, in their order. */
    List<Transaction.RowConsumer> consumers() {
        return List.of(
                this::addRelation,
                of(CatalogRows::addColumn),
                of(CatalogRows::addIndex),
                of((relation, row) -> relation.reads.add(row.getString(2))),
                users::add,
                this::addRoutine,
                row -> grants.addAll(Grants.observed(
                        row.getString(1), row.getString(2), row.getString(3), row.getString(4), row.getBoolean(5))),
                of(this::addConstraint),
                this::addHelper,
                row -> hasBookkeeping = true,
                row -> lacksLog = true,
                this::addLostPartition,
                of((relation, row) -> {
                    relation.distributedBy = relation.columnsAt(row.getString(2));
                    relation.storage = row.getString(3);
                }));
    }

    boolean hasBookkeeping() {
        return hasBookkeeping;
    }

    void add(TableState state) {
        states.put(state.table(), state);
    }

    Catalog catalog() {
        List<PhysicalTable> tables = new ArrayList<>();
        List<PhysicalView> views = new ArrayList<>();
        List<Dependent> dependents = new ArrayList<>();
        List<Helper> found = new ArrayList<>();
        relations.forEach((name, relation) -> {
            List<PhysicalColumn> columns = List.copyOf(relation.columns.values());
            if (relation.kind.equals("v")) {
                views.add(new PhysicalView(
                        name,
                        columns.stream().map(PhysicalColumn::name).toList(),
                        ReadView.definition(relation.reads)));
                descriptions(name, relation).forEach(found::add);
            } else {
                tables.add(new PhysicalTable(
                        name,
                        columns,
                        relation.key,
                        List.copyOf(relation.indexes.values()),
                        relation.distributedBy,
                        storage(relation),
                        relation.comment));
            }
            users.of(name).forEach((user, used) -> dependents.add(new Dependent(name, user, relation.used(used))));
            for (String retired : users.retiredOn(name)) {
                dependents.add(new Dependent(name, retired, List.of(), true));
                found.add(retired(requireNonNull(helpers.get(retired))));
            }
        });
        Map<String, List<String>> viewColumns =
                views.stream().collect(Collectors.toMap(view -> TableNames.asOf(view.name()), PhysicalView::columns));
        routines.forEach((name, routine) -> {
            if (!relations.containsKey(name)) {
                List<String> columns = routine.returnsView() ? viewColumns.getOrDefault(name, List.of()) : List.of();
                views.add(
                        AsOfFunction.observed(schema, name, columns, routine.body(), routine.guardBody(), found::add));
                routine.dependents().forEach(view -> dependents.add(new Dependent(name, "view " + view, List.of())));
            }
        });
        helpers.values().stream()
                .filter(helper -> !RetiredView.is(helper))
                .forEach(helper -> found.add(
                        helper.name().equals(VersionsView.name(helper.table()))
                                ? versions(helper, dependents)
                                : helper));
        return new Catalog(
                new Structure(
                        tables,
                        views,
                        grants.stream()
                                .filter(grant -> !helpers.containsKey(grant.object()))
                                .toList()),
                List.copyOf(states.values()),
                dependents,
                List.copyOf(leftovers),
                found,
                Stream.concat(losses.stream(), lacksLog ? Loss.ofLog(states.values()).stream() : Stream.empty())
                        .toList(),
                parents);
    }

    private Stream<Helper> descriptions(String name, Relation view) {
        return Stream.ofNullable(states.get(name))
                .filter(state -> state.ownedObjects().objects().contains(name))
                .flatMap(state -> Stream.ofNullable(state.applied()))
                .flatMap(applied -> Comment.correction(
                        name,
                        applied.shape(),
                        view.comment,
                        List.copyOf(view.columns.values()),
                        lacking -> ReadView.comments(schema, name, lacking)));
    }

    /** While others' views need it, it is not dropped but kept to the readers of the view that it leads to. */
    private Helper retired(Helper helper) {
        return users.of(helper.name()).isEmpty() ? helper : helper.with(RetiredView.grants(schema, helper, grants));
    }

    /**
     * While others' views are built on {@code t_versions} it is replaced where it stands, and can lose no column. They count as
     * dependents of {@code t_as_of}, which must go at just the same times.
     */
    private Helper versions(Helper helper, List<Dependent> dependents) {
        Set<String> others = users.of(helper.name()).keySet();
        others.forEach(user -> dependents.add(
                new Dependent(TableNames.asOf(helper.table()), user + " by way of " + helper.name(), List.of())));
        return others.isEmpty() ? helper : helper.with(List.of());
    }

    /** Under a lock each query has a snapshot of its own, so it can name a relation that an earlier one did not. */
    private Transaction.RowConsumer of(Part part) {
        return row -> {
            Relation relation = relations.get(row.getString(1));
            if (relation != null) {
                part.add(relation, row);
            }
        };
    }

    private void addRelation(ResultSet row) throws SQLException {
        String name = row.getString(1);
        relations.put(name, new Relation(row.getString(2), row.getString(3)));
        Optional.ofNullable(row.getString(4)).ifPresent(parent -> parents.put(name, parent));
    }

    private void addLostPartition(ResultSet row) throws SQLException {
        String table = row.getString(1);
        losses.add(new Loss(
                table,
                "partition " + row.getString(2) + " of " + table,
                List.of("COMMENT ON TABLE " + row.getString(3) + " IS NULL")));
    }

    private void addHelper(ResultSet row) throws SQLException {
        if (row.getString(2).equals("barrier")) {
            // A view that is itself a helper has left the relations by now.
            Helper barrier = ReadView.barrier(row.getString(1), List.of());
            if (relations.containsKey(barrier.table())) {
                helpers.put(barrier.name(), barrier);
            }
            return;
        }
        Helper.found(row.getString(1), row.getString(2), List.of("DROP " + row.getString(3)))
                .ifPresent(helper -> {
                    helpers.put(helper.name(), helper);
                    relations.remove(helper.name());
                });
    }

    private void addRoutine(ResultSet row) throws SQLException {
        Routine found = new Routine(row.getBoolean(2), row.getString(3), row.getString(4), new TreeSet<>());
        Routine routine = routines.computeIfAbsent(row.getString(1), name -> found);
        Optional.ofNullable(row.getString(5)).ifPresent(routine.dependents()::add);
    }

    private static void addColumn(Relation relation, ResultSet row) throws SQLException {
        String type = PostgresTypes.normalise(row.getString(4));
        relation.columns.put(
                row.getInt(2),
                new PhysicalColumn(
                        row.getString(3),
                        type,
                        !row.getBoolean(5),
                        PostgresDefaults.observed(type, row.getString(6)),
                        row.getString(7)));
    }

    /** One of ours is scaffolding, unless it holds a column's rules and was validated. */
    private void addConstraint(Relation relation, ResultSet row) throws SQLException {
        String name = row.getString(2);
        if (name.startsWith(PostgresColumns.RULE) && row.getBoolean(3)) {
            relation.columns.computeIfPresent(row.getInt(4), (position, column) -> column.withCheck(name));
        } else {
            leftovers.add(new Leftover(row.getString(1), name));
        }
    }

    private static void addIndex(Relation relation, ResultSet row) throws SQLException {
        String name = row.getString(2);
        List<String> columns = relation.columnsAt(row.getString(5));
        if (row.getBoolean(3)) {
            relation.key = new PhysicalKey(name, columns);
        } else {
            relation.indexes.put(name, new PhysicalIndex(name, columns, row.getString(6), row.getBoolean(4)));
        }
    }

    private static String storage(Relation relation) {
        return switch (relation.kind) {
            case "r" -> relation.storage;
            case "p" -> PostgresLayout.PARTITIONED;
            case "m" -> "materialized view";
            case "f" -> "foreign table";
            case "S" -> "sequence";
            default -> "composite type";
        };
    }
}
