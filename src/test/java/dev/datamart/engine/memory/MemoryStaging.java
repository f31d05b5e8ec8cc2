package dev.datamart.engine.memory;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Shape;
import dev.datamart.spi.data.StagingArea;
import dev.datamart.state.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Each node has a load table, of which writers fill the first. Sealing renames it. */
record MemoryStaging(Tables tables) implements StagingArea {
    @Override
    public String open(Operation operation, LoadTypes types) {
        String load = tables.of("load", operation.cn());
        tables.run((node, schema) -> {
            if (!schema.has(load)) {
                schema.create(MemoryDialect.plain(load, tables.fence().loadColumns()));
            }
        });
        return tables.entity().schema() + "." + load;
    }

    @Override
    public void grant(long cn, String role) {
        throw new EngineException(EngineException.Kind.REJECTED, "there is no role " + role);
    }

    @Override
    public Sink<Row> load(long cn) {
        Shape shape = tables.shape();
        return buffering(
                shape,
                rows -> tables.engine()
                        .nodes
                        .get(0)
                        .change(tables.entity().schema(), schema -> schema.insert(tables.of("load", cn), rows)));
    }

    @Override
    public Set<String> filledColumns(long cn) {
        return Set.of();
    }

    private List<StoredRow> sealed(Operation operation) {
        String load = tables.of("load", operation.cn());
        String sealed = tables.of("sealed", operation.cn());
        tables.run((node, schema) -> {
            if (schema.has(load)) {
                schema.rename(load, sealed);
            } else if (!schema.has(sealed)) {
                throw new BadBatchException("the load table is gone");
            }
        });
        return tables.rows(sealed);
    }

    @Override
    public void readLoaded(Operation operation, Receiver<Row> rows) {
        Shape shape = tables.shape();
        Tables.send(shape, sealed(operation).stream().map(row -> row.row(shape)).toList(), rows);
    }

    @Override
    public Operation.Counts prepare(Operation operation) {
        String staged = tables.of("staged", operation.cn());
        List<StoredRow> loaded = sealed(operation);
        List<StoredRow> due = new Batch(tables.shape(), operation, tables.rows(tables.actual())).reduce(loaded);
        tables.run(tables.creating(staged), tables.inserting(staged, due));
        long deleted = due.stream().filter(row -> row.op() == 1).count();
        return new Operation.Counts(loaded.size(), due.size() - deleted, deleted);
    }

    @Override
    public void readStaged(long cn, Receiver<Row> rows) {
        Shape shape = tables.shape();
        Tables.send(
                shape,
                tables.rows(tables.of("staged", cn)).stream()
                        .map(row -> row.row(shape))
                        .toList(),
                rows);
    }

    @Override
    public Sink<Row> stage(long cn) {
        String staged = tables.of("staged", cn);
        return tables.sink(tables.creating(staged), staged).mapping(row -> StoredRow.of(tables.shape(), row));
    }

    @Override
    public void discard(Operation operation) {
        if (operation.phase() == Operation.Phase.COMMITTED && !tables.engine().transactional) {
            tables.run(MemoryVersions.purging(tables, operation.cn()));
        }
        tables.run((node, schema) ->
                Stream.of("load", "sealed", "staged").forEach(stage -> schema.drop(tables.of(stage, operation.cn()))));
    }

    @Override
    public boolean hasStrayRows() {
        return false;
    }

    /** Hands on all rows at once, on finishing. */
    static Sink<Row> buffering(Shape shape, Consumer<List<StoredRow>> whole) {
        List<StoredRow> rows = new ArrayList<>();
        return new Sink<>() {
            @Override
            public void accept(Row row) {
                rows.add(StoredRow.of(shape, row));
            }

            @Override
            public void finish() {
                whole.accept(rows);
            }

            @Override
            public void close() {}
        };
    }
}
