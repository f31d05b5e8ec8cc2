package dev.datamart.engine.memory;

import dev.datamart.data.CnRange;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.engine.memory.MemoryEngine.Statement;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.spi.data.StagedBatch;
import dev.datamart.spi.data.VersionStore;
import dev.datamart.state.Operation;
import dev.datamart.state.TableState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The versions in {@code t_actual}, or in its draft, and in the cold table beside it. */
record MemoryVersions(Tables tables, String table) implements VersionStore {
    @Override
    public void apply(List<StagedBatch> batches) {
        MemoryEngine engine = tables.engine();
        List<Statement> statements = new ArrayList<>();
        for (StagedBatch batch : batches) {
            if (!batch.isAppliedAnywhere()) {
                Tables own = new Tables(engine, batch.fence());
                merging(own, batch.operation()).forEach(statement -> statements.add(own.fenced(statement)));
                if (engine.transactional) {
                    statements.add(purging(own, batch.operation().cn()));
                }
            }
        }
        if (engine.transactional) {
            statements.add(recording(batches));
        }
        engine.run(tables.entity().schema(), statements);
    }

    @Override
    public void publish(List<StagedBatch> batches) {
        if (!tables.engine().transactional) {
            tables.engine().run(tables.entity().schema(), List.of(recording(batches)));
        }
    }

    @Override
    public void erase(Operation operation, boolean hot) {
        Set<List<Datum>> keys = tables.keys(tables.staged(operation));
        tables.run(stored(hot)
                .<Statement>map(name ->
                        (node, schema) -> schema.delete(name, row -> keys.contains(row.key(tables.shape()))))
                .toList());
    }

    @Override
    public void scanAll(boolean hot, Consumer<RowValues> rows) {
        stored(hot)
                .flatMap(name -> tables.rows(name).stream())
                .forEach(row -> rows.accept(row.version(tables.shape())));
    }

    @Override
    public void scan(Receiver<RowVersion> versions) {
        Tables.send(
                tables.shape(), all().map(row -> row.version(tables.shape())).toList(), versions);
    }

    @Override
    public void changes(long after, long upTo, Consumer<RowChange> changes) {
        Shape shape = tables.shape();
        List<RowChange> found = new ArrayList<>();
        for (List<StoredRow> versions :
                all().collect(Collectors.groupingBy(row -> row.key(shape))).values()) {
            for (StoredRow row : versions) {
                List<Datum> values = row.get(shape.columnNames());
                boolean follows = versions.stream().anyMatch(other -> other.to() == row.from() - 1);
                // Versions that others stored before the first commit come with a reading from the start.
                if (row.from() > after || after == 0) {
                    found.add(new RowChange(
                            values, row.from(), follows ? RowChange.Kind.UPDATE_POSTIMAGE : RowChange.Kind.INSERT));
                }
                if (!row.isCurrent() && row.to() >= after) {
                    boolean followed = versions.stream().anyMatch(other -> other.from() == row.to() + 1);
                    found.add(new RowChange(
                            values, row.to() + 1, followed ? RowChange.Kind.UPDATE_PREIMAGE : RowChange.Kind.DELETE));
                }
            }
        }
        found.stream()
                .filter(change -> change.cn() <= upTo)
                .sorted(Comparator.comparingLong(RowChange::cn).thenComparing(RowChange::kind))
                .forEach(changes);
    }

    @Override
    public void scan(CnRange range, long skip, Receiver<RowVersion> versions) {
        List<RowVersion> found = all().sorted(Comparator.comparingLong(StoredRow::from)
                        .thenComparing(row -> row.key(tables.shape()).toString()))
                .map(row -> row.version(tables.shape()))
                .filter(range::touches)
                .toList();
        versions.expect(Extent.of(tables.shape(), found.size(), 0));
        found.stream().skip(skip).forEach(versions);
    }

    @Override
    public Sink<RowVersion> merge() {
        List<StoredRow> given = new ArrayList<>();
        Function<StoredRow, List<Object>> identity = row -> List.of(row.key(tables.shape()), row.from());
        return new Sink<>() {
            @Override
            public void accept(RowVersion version) {
                given.add(StoredRow.of(tables.shape(), version));
            }

            @Override
            public void finish() {
                Map<List<Object>, StoredRow> byIdentity =
                        given.stream().collect(Collectors.toMap(identity, row -> row));
                Set<List<Object>> present = all().map(identity).collect(Collectors.toSet());
                tables.run(
                        (node, schema) -> schema.update(
                                table,
                                row -> row.isCurrent() ? byIdentity.getOrDefault(identity.apply(row), row) : row),
                        tables.inserting(
                                table,
                                given.stream()
                                        .filter(row -> !present.contains(identity.apply(row)))
                                        .toList()));
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Sink<RowVersion> append() {
        return tables.sink((node, schema) -> {}, table).mapping(version -> StoredRow.of(tables.shape(), version));
    }

    @Override
    public void clear() {
        tables.run((node, schema) -> schema.delete(table, row -> true));
    }

    @Override
    public long currentRows(RowScope scope) {
        return all().filter(row -> row.isCurrent() && Batch.isWithin(scope, tables.shape(), row))
                .count();
    }

    /** Removes the versions of a table without history that the commits up to this one have closed. */
    static Statement purging(Tables own, long cn) {
        Shape shape = own.shape();
        return (node, schema) -> {
            if (!own.entity().kind().keepsHistory() && schema.has(own.actual())) {
                Map<List<Datum>, Long> latest = schema.rows(own.actual()).stream()
                        .collect(Collectors.toMap(row -> row.key(shape), StoredRow::from, Math::max));
                schema.delete(
                        own.actual(),
                        row -> row.to() < cn
                                && !(own.entity().keepDeleted()
                                        && row.op() == 1
                                        && latest.get(row.key(shape)) == row.from()));
            }
        };
    }

    /** A repeat of either statement changes nothing. */
    private static List<Statement> merging(Tables own, Operation operation) {
        long cn = operation.cn();
        Shape shape = own.shape();
        List<StoredRow> staged = own.staged(operation);
        Map<List<Datum>, Integer> ops = staged.stream().collect(Collectors.toMap(row -> row.key(shape), StoredRow::op));
        List<StoredRow> opened = staged.stream()
                .filter(row -> row.op() == 0)
                .map(row -> new StoredRow(row.values(), cn, RowVersion.CURRENT, 0))
                .toList();
        return List.of(
                (node, schema) -> {
                    schema.delete(own.actual(), row -> row.from() == cn);
                    own.inserting(own.actual(), opened).accept(node, schema);
                },
                (node, schema) -> schema.update(
                        own.actual(),
                        row -> row.isCurrent() && row.from() < cn && ops.containsKey(row.key(shape))
                                ? new StoredRow(row.values(), row.from(), cn - 1, ops.get(row.key(shape)))
                                : row));
    }

    private static Statement recording(List<StagedBatch> batches) {
        return (node, schema) -> batches.forEach(batch -> {
            Optional<TableState> state = schema.state(batch.fence().entity().table());
            batch.fence().verify(node.name(), state);
            schema.record(state.orElseThrow().committed(batch.operation().cn()));
        });
    }

    private Stream<String> stored(boolean hot) {
        return Stream.concat(hot ? Stream.of(table) : Stream.empty(), tables.fence().coldTables().stream());
    }

    private Stream<StoredRow> all() {
        return tables.schemas().stream()
                .flatMap(schema -> Stream.concat(
                                Stream.of(table),
                                table.equals(tables.actual()) ? tables.fence().ownColdTable().stream() : Stream.empty())
                        .flatMap(name -> schema.rows(name).stream()));
    }
}
