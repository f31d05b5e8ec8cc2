package dev.datamart.engine.memory;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.engine.memory.MemoryEngine.Statement;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.testing.Batches;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Deletes and cools the oldest closed versions first. */
record MemoryHistory(MemoryEngine engine) implements HistoryStore {
    @Override
    public long count(Entity entity, String coldTable, Cutoff cutoff) {
        return within(entity, coldTable, cutoff).count();
    }

    @Override
    public OptionalLong newest(Entity entity, String coldTable, Cutoff cutoff) {
        return within(entity, coldTable, cutoff).mapToLong(StoredRow::to).max();
    }

    @Override
    public Batches remove(String coldTable, Cutoff cutoff, Keeper keeper) {
        return (source, destination, limit) -> {
            List<StoredRow> batch =
                    within(source.entity(), coldTable, cutoff).limit(limit).toList();
            if (!batch.isEmpty()) {
                keeper.keep(versions -> send(source.entity(), batch, versions));
            }
            new Tables(engine, source).run(deleting(table(source.entity(), coldTable), batch));
            return size(batch);
        };
    }

    /** Within one datasource a batch is one transaction. */
    @Override
    public Optional<Batches> moveDirectly(String coldTable, Cutoff cutoff, HistoryStore destination, String target) {
        if (!equals(destination)) {
            return Optional.empty();
        }
        return Optional.of((source, same, limit) -> {
            Tables tables = new Tables(engine, source);
            List<StoredRow> batch =
                    within(source.entity(), coldTable, cutoff).limit(limit).toList();
            tables.run(
                    adding(tables, table(source.entity(), target), batch),
                    deleting(table(source.entity(), coldTable), batch));
            return size(batch);
        });
    }

    @Override
    public Optional<ColdTable> cold(String coldTable) {
        return Optional.of(new ColdTable() {
            @Override
            public void read(Entity entity, Cutoff cutoff, Receiver<RowVersion> versions) {
                send(entity, within(entity, coldTable, cutoff).toList(), versions);
            }

            @Override
            public OptionalLong oldest(Entity entity) {
                return within(entity, coldTable, Cutoff.since(Long.MIN_VALUE))
                        .mapToLong(StoredRow::to)
                        .min();
            }

            @Override
            public Inlet inlet() {
                return fence -> {
                    Tables tables = new Tables(engine, fence);
                    List<StoredRow> batch = new ArrayList<>();
                    return new Sink<>() {
                        @Override
                        public void accept(RowVersion version) {
                            batch.add(StoredRow.of(tables.shape(), version));
                        }

                        @Override
                        public void finish() {
                            tables.run(adding(tables, coldTable, batch));
                        }

                        @Override
                        public void close() {}
                    };
                };
            }
        });
    }

    private static void send(Entity entity, List<StoredRow> rows, Receiver<RowVersion> versions) {
        Tables.send(
                entity.shape(),
                rows.stream().map(row -> row.version(entity.shape())).toList(),
                versions);
    }

    private static Statement adding(Tables tables, String table, List<StoredRow> batch) {
        return deleting(table, batch).andThen(tables.inserting(table, batch))::accept;
    }

    private static Statement deleting(String table, List<StoredRow> batch) {
        return (node, schema) -> schema.delete(table, Set.copyOf(batch)::contains);
    }

    private static OptionalLong size(List<StoredRow> batch) {
        return batch.isEmpty() ? OptionalLong.empty() : OptionalLong.of(batch.size());
    }

    private static String table(Entity entity, String coldTable) {
        return coldTable.equals(HOT) ? TableNames.actual(entity.table()) : coldTable;
    }

    private Stream<StoredRow> within(Entity entity, String coldTable, Cutoff cutoff) {
        return engine.rows(entity.schema(), table(entity, coldTable)).stream()
                .filter(row -> !row.isCurrent() && row.to() >= cutoff.from() && row.to() < cutoff.before())
                .sorted(Comparator.comparingLong(StoredRow::to));
    }
}
