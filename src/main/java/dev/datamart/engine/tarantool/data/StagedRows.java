package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.ddl.Field;
import dev.datamart.engine.tarantool.ddl.FieldType;
import dev.datamart.engine.tarantool.ddl.SpaceDefinition;
import dev.datamart.engine.tarantool.ddl.TarantoolLayout;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.state.Operation;
import java.util.List;
import java.util.stream.Stream;

/** What an operation is to do, one tuple for each key; see {@code batch.lua} and {@code staging.lua}. */
record StagedRows(TableSpaces spaces, Shape shape, long cn) {
    /** Takes canonical rows, in place of any that an earlier attempt left. Identical ones collapse. */
    Sink<Row> fill() {
        return fill(request());
    }

    /** As {@link #fill}, with these columns taken from each key's current row, which must exist. */
    Sink<Row> patch(List<String> kept) {
        return fill(request().set("kept", Json.tree(kept)));
    }

    /** Where a row equals the current one but for how that spells its JSON, takes that spelling, and so shows no change. */
    void keepStoredSpelling() {
        RowCodec codec = new RowCodec(shape);
        String actual = spaces.ownSpaces().get(0);
        Transfer.<Row>run(
                rows -> {
                    rows.expect(spaces.measure(actual));
                    spaces.read(actual, tuple -> codec.comparable(tuple).ifPresent(rows));
                },
                () -> sink("keep_stored_spelling", request()));
    }

    Operation.Counts settle(Operation.Mode mode, long loaded) {
        JsonNode counts = spaces.change("settle", request().put("mode", mode.name()));
        return new Operation.Counts(
                loaded, counts.path("upserted").asLong(), counts.path("deleted").asLong());
    }

    void read(Receiver<Row> rows) {
        RowCodec codec = new RowCodec(shape);
        List<String> places = spaces.change("staged_in", request())
                .path("spaces")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
        rows.expect(places.stream().map(spaces::measure).reduce(Extent.UNMEASURED, Extent::plus));
        for (String place : places) {
            ObjectNode page = Json.object().put("space", place);
            if (place.equals(spaces.spacesOf(cn).staging())) {
                page.put("marked", cn);
            }
            spaces.read(page, tuple -> rows.accept(codec.staged(tuple)));
        }
    }

    private Sink<Row> fill(ObjectNode request) {
        spaces.change("begin_staging", request().set("definition", Json.tree(definition())));
        return sink("put_staged", request);
    }

    private Sink<Row> sink(String operation, ObjectNode request) {
        RowCodec codec = new RowCodec(shape);
        return new TupleSink<>(
                codec.batchFields(),
                codec::fields,
                (batch, tuples) -> spaces.change(operation, request.setAll(batch), tuples));
    }

    private ObjectNode request() {
        return spaces.spacesOf(cn).request();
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
        OperationSpaces names = spaces.spacesOf(cn);
        return new SpaceDefinition(
                names.snapshot() ? names.load() : names.staged(),
                Stream.concat(declared, system).toList(),
                List.of(new SpaceDefinition.TreeIndex(TarantoolLayout.PRIMARY, shape.primaryKey(), true)));
    }

    private static Field field(String name, String type, boolean nullable) {
        return new Field(name, type, nullable, null, null);
    }
}
