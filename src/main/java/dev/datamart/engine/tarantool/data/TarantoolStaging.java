package dev.datamart.engine.tarantool.data;

import static dev.datamart.model.physical.SystemColumns.SYS_OP;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.engine.tarantool.client.Call;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.client.Script;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.TableNames;
import dev.datamart.spi.data.StagingArea;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An operation's spaces. Values are checked and encoded here, and the server places whole tuples. */
public record TarantoolStaging(ReplicaSets sets, Fence fence, RowCodec codec) implements StagingArea {

    @Override
    public String open(Operation operation, LoadTypes types) {
        return sets.get(fence, shards -> open(shards.writable(), operation));
    }

    /** Each replica set gets a load space, and a writer may fill any of them. */
    private String open(Shards shards, Operation operation) {
        OperationSpaces spaces = shards.first().spacesOf(operation.cn());
        ObjectNode request = spaces.request();
        // With sys_op before the columns, any tuple can end early and so ask for defaults.
        request.set(
                "fields",
                Json.tree(Stream.concat(
                                Stream.of(SYS_OP), fence.loadColumns().stream().map(Column::name))
                        .toList()));
        shards.change("open_load", request);
        return spaces.load();
    }

    @Override
    public void grant(long cn, String role) {
        sets.onEachReplicaSet(fence)
                .forEach(spaces -> spaces.change(
                        "grant",
                        Json.object()
                                .put("space", spaces.spacesOf(cn).load())
                                .put("role", role)
                                .put("privilege", "read,write")));
    }

    @Override
    public Sink<Row> load(long cn) {
        TableSpaces tableSpaces = sets.onEachReplicaSet(fence).get(0);
        return new TupleSink<>(
                codec.batchFields(),
                codec::fields,
                (batch, tuples) -> tableSpaces.call(
                        Script.ROWS,
                        new Call(
                                "put_loaded", tableSpaces.spacesOf(cn).request().setAll(batch), tuples),
                        ""));
    }

    /** The server evaluates no default for a load space. */
    @Override
    public Set<String> filledColumns(long cn) {
        return Set.of();
    }

    @Override
    public Operation.Counts prepare(Operation operation) {
        return sets.get(fence, shards -> prepare(shards.writable(), operation));
    }

    private Operation.Counts prepare(Shards shards, Operation operation) {
        seal(shards, operation);
        Shape shape = fence.entity().shape();
        StagedRows staged = new StagedRows(shards, shape, operation.cn());
        boolean spares = operation.terms().sparesKeys();
        long loaded = Transfer.<Row>run(
                rows -> read(shards, operation, row -> !(spares && row.deletes()), rows), () -> staged.fill(operation));
        if (shape.hasJson()) {
            staged.keepStoredSpelling();
        }
        if (spares) {
            loaded += Transfer.<Row>run(rows -> read(shards, operation, Row::deletes, rows), staged::spare);
        }
        return staged.settle(operation, loaded);
    }

    @Override
    public void readLoaded(Operation operation, Receiver<Row> rows) {
        sets.run(fence, shards -> {
            seal(shards.writable(), operation);
            read(shards, operation, row -> true, rows);
        });
    }

    private static void seal(Shards shards, Operation operation) {
        shards.change("seal", shards.first().spacesOf(operation.cn()).request());
    }

    private void read(Shards shards, Operation operation, Predicate<Row> wanted, Receiver<Row> rows) {
        String sealed = shards.first().spacesOf(operation.cn()).sealed();
        RowCodec loadedCodec = new RowCodec(operation.loaded(fence.entity().shape()));
        rows.expect(shards.all().stream()
                .map(set -> set.measure(sealed))
                .reduce(Extent::plus)
                .orElseThrow());
        shards.all()
                .forEach(set -> set.read(
                        sealed,
                        tuple -> Optional.of(loadedCodec.loaded(tuple))
                                .filter(wanted)
                                .ifPresent(rows)));
    }

    @Override
    public void readStaged(long cn, Receiver<Row> rows) {
        sets.run(fence, shards -> new StagedRows(shards, fence.entity().shape(), cn).read(rows));
    }

    @Override
    public Sink<Row> stage(long cn) {
        return sets.sink(fence, shards -> new StagedRows(shards, fence.entity().shape(), cn).fill());
    }

    @Override
    public void discard(Operation operation) {
        sets.run(
                fence,
                shards -> shards.change(
                        "discard", shards.first().spacesOf(operation.cn()).request()));
    }

    @Override
    public boolean hasStrayRows() {
        String staging = TableNames.staging(fence.entity().table());
        return fence.entity().kind().keepsHistory()
                && sets.onEachReplicaSet(fence).stream()
                        .anyMatch(spaces -> spaces.unfenced(
                                        Script.ROWS,
                                        "has_strays",
                                        Json.object()
                                                .put("space", spaces.names().space(staging)))
                                .asBoolean());
    }
}
