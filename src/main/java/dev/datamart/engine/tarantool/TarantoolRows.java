package dev.datamart.engine.tarantool;

import static dev.datamart.model.SystemColumns.SYS_FROM;
import static dev.datamart.model.SystemColumns.SYS_OP;
import static dev.datamart.model.SystemColumns.SYS_TO;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.engine.Checksum;
import dev.datamart.engine.Operation;
import dev.datamart.engine.OperationRow;
import dev.datamart.engine.RowStore;
import dev.datamart.engine.Sink;
import dev.datamart.engine.Tenure;
import dev.datamart.model.Row;
import dev.datamart.model.RowVersion;
import dev.datamart.model.Shape;
import dev.datamart.model.TableNames;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Values are checked and encoded here. The server places whole tuples, in bounded transactions. */
final class TarantoolRows implements RowStore {
    private final ReplicaSets sets;

    TarantoolRows(ReplicaSets sets) {
        this.sets = sets;
    }

    @Override
    public String open(Tenure tenure, Operation operation) {
        Storage storage = sets.only(tenure);
        OperationSpaces spaces = storage.spacesOf(operation.cn());
        ObjectNode request = spaces.request();
        // With sys_op before the columns, any tuple can end early and so ask for defaults.
        request.set(
                "fields",
                Json.tree(Stream.concat(Stream.of(SYS_OP), shape(tenure).columnNames().stream())
                        .toList()));
        request.set("writers", Json.tree(tenure.access().writers()));
        storage.change("open_load", request);
        return spaces.load();
    }

    @Override
    public Sink<Row> load(Tenure tenure, long cn) {
        Storage storage = sets.only(tenure);
        RowCodec codec = new RowCodec(shape(tenure));
        return new TupleSink<>(
                codec.versionFields(),
                row -> codec.fields(row, cn),
                batch -> storage.unfenced(
                        Script.ROWS,
                        "put_loaded",
                        storage.spacesOf(cn).request().setAll(batch)),
                () -> {});
    }

    @Override
    public Operation.Counts prepare(Tenure tenure, Operation operation) {
        Storage storage = sets.only(tenure);
        OperationSpaces spaces = storage.spacesOf(operation.cn());
        RowCodec codec = new RowCodec(shape(tenure));
        storage.change("seal", spaces.request());
        Draft draft = Draft.begin(storage, shape(tenure), operation.cn());
        AtomicLong loaded = new AtomicLong();
        try (Sink<Row> sink = draft.sink(() -> {})) {
            storage.read(spaces.sealed(), tuple -> {
                loaded.incrementAndGet();
                sink.accept(codec.loaded(tuple));
            });
            sink.finish();
        }
        Operation.Counts counts = draft.settle(operation.mode(), loaded.get());
        draft.finish();
        return counts;
    }

    @Override
    public void readStaged(Tenure tenure, long cn, Consumer<Row> rows) {
        Storage storage = sets.only(tenure);
        RowCodec codec = new RowCodec(shape(tenure));
        storage.read(storage.spacesOf(cn).staged(), tuple -> rows.accept(codec.staged(tuple)));
    }

    @Override
    public Sink<Row> stage(Tenure tenure, long cn) {
        Draft draft = Draft.begin(sets.only(tenure), shape(tenure), cn);
        return draft.sink(draft::finish);
    }

    @Override
    public void apply(Tenure tenure, Operation operation) {
        Storage storage = sets.only(tenure);
        storage.change(
                "apply",
                storage.spacesOf(operation.cn())
                        .request()
                        .put("cn", operation.cn())
                        .put(
                                "count",
                                operation.counts().upserted()
                                        + operation.counts().deleted()));
    }

    @Override
    public void discard(Tenure tenure, Operation operation) {
        sets.storages(tenure)
                .forEach(storage -> storage.change(
                        "discard", storage.spacesOf(operation.cn()).request()));
    }

    @Override
    public void log(Tenure tenure, OperationRow row) {
        for (Storage storage : sets.storages(tenure)) {
            storage.change(
                    "log_operation",
                    Json.object()
                            .put("operations", storage.names().space(OperationRow.TABLE))
                            .put("keep_from", Math.max(row.cn() - OperationRow.KEPT, 0))
                            .set("row", Json.ofRow(row)));
        }
    }

    @Override
    public Optional<OperationRow> logged(Tenure tenure, long cn) {
        return sets.storages(tenure).stream()
                .flatMap(storage ->
                        storage.row(OperationRow.TABLE, tenure.entity().table(), cn).stream())
                .findFirst()
                .map(Json::toOperationRow);
    }

    @Override
    public boolean hasStrayRows(Tenure tenure) {
        String staging = TableNames.staging(tenure.entity().table());
        return tenure.entity().kind().keepsHistory()
                && sets.storages(tenure).stream()
                        .anyMatch(storage -> storage.unfenced(
                                        Script.PROBES,
                                        "any_tuple",
                                        Json.object()
                                                .put("space", storage.names().space(staging)))
                                .asBoolean());
    }

    @Override
    public void scan(Tenure tenure, Consumer<RowVersion> versions) {
        RowCodec codec = new RowCodec(shape(tenure));
        for (Storage storage : sets.storages(tenure)) {
            storage.ownSpaces().forEach(space -> storage.read(space, tuple -> versions.accept(codec.version(tuple))));
        }
    }

    @Override
    public Sink<RowVersion> refill(Tenure tenure) {
        Storage storage = sets.only(tenure);
        RowCodec codec = new RowCodec(shape(tenure));
        storage.change("clear", Json.object());
        return new TupleSink<>(
                codec.versionFields(), codec::fields, batch -> storage.change("put_versions", batch), () -> {});
    }

    @Override
    public Checksum current(Tenure tenure) {
        return checksum(tenure, Json.object(), List.of(SYS_FROM));
    }

    @Override
    public Checksum closed(Tenure tenure, long from) {
        return checksum(tenure, Json.object().put("closed_from", from), List.of(SYS_FROM, SYS_TO, SYS_OP));
    }

    @Override
    public Sink<Row> insert(Tenure tenure) {
        Storage storage = sets.only(tenure);
        RowCodec codec = new RowCodec(shape(tenure));
        return new TupleSink<>(
                shape(tenure).columnNames(),
                row -> codec.fields(codec.canonical(row).values()),
                batch -> storage.change("put_rows", batch),
                () -> {});
    }

    private Checksum checksum(Tenure tenure, ObjectNode request, List<String> systemFields) {
        ArrayNode columns = request.putArray("columns");
        shape(tenure)
                .columns()
                .forEach(column -> columns.addObject()
                        .put("name", column.name())
                        .put("kind", column.type().kind().name())
                        .put("scale", column.type().scale()));
        systemFields.forEach(name -> columns.addObject().put("name", name).put("kind", "BIGINT"));
        Checksum total = Checksum.EMPTY;
        for (Storage storage : sets.storages(tenure)) {
            for (String space : storage.ownSpaces()) {
                JsonNode part = storage.unfenced(Script.READS, "checksum", request.put("space", space));
                total = total.plus(new Checksum(
                        part.path("rows").asLong(),
                        Long.parseUnsignedLong(part.path("sum").asText())));
            }
        }
        return total;
    }

    private static Shape shape(Tenure tenure) {
        return tenure.entity().shape();
    }
}
