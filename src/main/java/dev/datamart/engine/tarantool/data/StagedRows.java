package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Transfer;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.ddl.Field;
import dev.datamart.engine.tarantool.ddl.FieldType;
import dev.datamart.engine.tarantool.ddl.SpaceDefinition;
import dev.datamart.engine.tarantool.ddl.TarantoolLayout;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.state.Operation;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** What an operation is to do, one tuple for each key; see {@code batch.lua} and {@code staging.lua}. */
record StagedRows(Shards shards, Shape shape, long cn) {
    /** Takes canonical rows, in place of any that an earlier attempt left. Identical ones collapse. */
    TupleSink<Row> fill() {
        return fill(request());
    }

    /** As {@link #fill}, with these columns taken from each key's current row, which must exist. */
    TupleSink<Row> patch(List<String> kept) {
        return fill(request().set("kept", Json.tree(kept)));
    }

    /** Where a row equals the current one but for how that spells its JSON, takes that spelling, and so shows no change. */
    void keepStoredSpelling() {
        RowCodec codec = new RowCodec(shape);
        String actual = shards.first().ownSpaces().get(0);
        for (TableSpaces spaces : shards.all()) {
            Transfer.<Row>run(
                    rows -> {
                        rows.expect(spaces.measure(actual));
                        spaces.read(actual, tuple -> codec.comparable(tuple).ifPresent(rows));
                    },
                    () -> sink((batch, tuples) ->
                            spaces.change("keep_stored_spelling", request().setAll(batch), tuples)));
        }
    }

    Operation.Counts settle(Operation.Mode mode, long loaded) {
        return shards.change("settle", request().put("mode", mode.name())).stream()
                .map(counts -> new Operation.Counts(
                        0,
                        counts.path("upserted").asLong(),
                        counts.path("deleted").asLong()))
                .reduce(new Operation.Counts(loaded, 0, 0), Operation.Counts::plus);
    }

    void read(Receiver<Row> rows) {
        RowCodec codec = new RowCodec(shape);
        List<Map.Entry<TableSpaces, String>> places = shards.all().stream()
                .flatMap(spaces -> spaces.change("staged_in", request())
                        .path("spaces")
                        .valueStream()
                        .map(name -> Map.entry(spaces, name.asText())))
                .toList();
        rows.expect(places.stream()
                .map(place -> place.getKey().measure(place.getValue()))
                .reduce(Extent.UNMEASURED, Extent::plus));
        for (Map.Entry<TableSpaces, String> place : places) {
            ObjectNode page = Json.object().put("space", place.getValue());
            if (place.getValue().equals(shards.first().spacesOf(cn).staging())) {
                page.put("marked", cn);
            }
            place.getKey().read(page, tuple -> rows.accept(codec.staged(tuple)));
        }
    }

    private TupleSink<Row> fill(ObjectNode request) {
        shards.change("begin_staging", request().set("definition", Json.tree(definition())));
        return sink((batch, tuples) -> shards.change("put_staged", request.setAll(batch), tuples));
    }

    private TupleSink<Row> sink(BiConsumer<ObjectNode, List<ByteBuffer>> send) {
        RowCodec codec = new RowCodec(shape);
        return new TupleSink<>(codec.batchFields(), codec::fields, send);
    }

    private ObjectNode request() {
        return shards.first().spacesOf(cn).request();
    }

    /** A late loader's tuple is too short for the last field. */
    private SpaceDefinition definition() {
        Stream<Field> declared = shape.columns().stream()
                .map(column -> field(
                        column.name(),
                        FieldType.of(column).type(),
                        !shape.primaryKey().contains(column.name())));
        Stream<Field> system = Stream.of(
                field(SystemColumns.SYS_OP, "unsigned", false),
                field(SystemColumns.BUCKET_ID, "unsigned", true),
                field("_cn", "unsigned", false));
        OperationSpaces names = shards.first().spacesOf(cn);
        return new SpaceDefinition(
                names.snapshot() ? names.load() : names.staged(),
                Stream.concat(declared, system).toList(),
                Stream.concat(
                                Stream.of(new SpaceDefinition.TreeIndex(
                                        TarantoolLayout.PRIMARY, shape.primaryKey(), true)),
                                Stream.of(new SpaceDefinition.TreeIndex(
                                                SystemColumns.BUCKET_ID, List.of(SystemColumns.BUCKET_ID), false))
                                        .filter(any -> shards.isSharded()))
                        .toList());
    }

    private static Field field(String name, String type, boolean nullable) {
        return new Field(name, type, nullable, null, null);
    }
}
