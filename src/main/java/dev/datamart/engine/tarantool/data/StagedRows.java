package dev.datamart.engine.tarantool.data;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Extent;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.RowRules;
import dev.datamart.data.RowValues;
import dev.datamart.data.Transfer;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.ddl.Field;
import dev.datamart.engine.tarantool.ddl.FieldType;
import dev.datamart.engine.tarantool.ddl.SpaceDefinition;
import dev.datamart.engine.tarantool.ddl.SpaceDefinition.TreeIndex;
import dev.datamart.engine.tarantool.ddl.TarantoolLayout;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.state.Operation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operation is to do, one tuple for each key; see {@code batch.lua} and {@code staging.lua}. */
record StagedRows(Shards shards, Shape shape, long cn) {
    /** Stages canonical rows, in place of any that an earlier attempt left. Identical ones collapse. */
    TupleSink<Row> fill() {
        begin();
        return sink((batch, tuples) -> shards.change("put_staged", request().setAll(batch), tuples));
    }

    /** Stages loaded rows. Each tuple ends with a flag for each missing column, which says whether the row lacks it. */
    TupleSink<Row> fill(Operation operation) {
        List<Column> missing = operation.missing(shape);
        ObjectNode request = request().put("patch", operation.isPatch()).put("keep", operation.keepsMissing());
        ArrayNode described = request.putArray("missing");
        RowCodec codec = new RowCodec(shape);
        List<Column> fields = new ArrayList<>(codec.batchFields());
        List<Predicate<Row>> tests = new ArrayList<>();
        for (Column column : missing) {
            String flag = "_lacks_" + column.name();
            described.addObject().put("name", column.name()).put("flag", flag).put("required", !column.nullable());
            fields.add(Column.of(flag, LogicalType.of(LogicalType.Kind.BOOLEAN), false));
            int position = shape.columns().indexOf(column);
            Optional<Datum> byDefault = RowRules.stagedDefault(column);
            tests.add(row -> operation.isPatch()
                    || row.values().get(position) == null
                    || byDefault.equals(Optional.ofNullable(row.values().get(position))));
        }
        begin();
        return new TupleSink<>(
                fields,
                row -> {
                    List<@Nullable Datum> tuple = codec.fields(row);
                    tests.forEach(lacks -> tuple.add(new Datum.Whole(lacks.test(row) ? 1 : 0)));
                    return tuple;
                },
                (batch, tuples) -> shards.change("put_staged", request.setAll(batch), tuples));
    }

    /** Where a row equals the current one but for how that spells its JSON, takes that spelling, and so shows no change. */
    void keepStoredSpelling() {
        RowCodec codec = new RowCodec(shape);
        String actual = shards.first().ownSpaces().get(0);
        for (Place place : places()) {
            TableSpaces spaces = place.spaces();
            ObjectNode page = place.lookUpIn(actual, shape);
            Transfer.<Row>run(
                    rows -> {
                        rows.expect(spaces.measure(actual));
                        spaces.read(page, tuple -> codec.comparable(tuple).ifPresent(rows));
                    },
                    () -> sink((batch, tuples) ->
                            spaces.change("keep_stored_spelling", request().setAll(batch), tuples)));
        }
    }

    /** Streams a version of each staged key that has any, from each of the entity's spaces. */
    void findVersions(Consumer<RowValues> versions) {
        RowCodec codec = new RowCodec(shape);
        for (Place place : places()) {
            for (String space : place.spaces().ownSpaces()) {
                place.spaces().read(place.lookUpIn(space, shape), tuple -> versions.accept(codec.version(tuple)));
            }
        }
    }

    /** Marks those of the keys that have no staged row as not to be deleted. */
    TupleSink<Row> spare() {
        return sink((batch, tuples) -> shards.change("put_spared", request().setAll(batch), tuples));
    }

    Operation.Counts settle(Operation operation, long loaded) {
        return new ScopedCall(shards, shape, operation.terms().scope())
                .change("settle", request().put("mode", operation.mode().name())).stream()
                        .map(counts -> new Operation.Counts(
                                0,
                                counts.path("upserted").asLong(),
                                counts.path("deleted").asLong()))
                        .reduce(new Operation.Counts(loaded, 0, 0), Operation.Counts::plus);
    }

    void read(Receiver<Row> rows) {
        RowCodec codec = new RowCodec(shape);
        List<Place> places = places();
        rows.expect(places.stream()
                .map(place -> place.spaces().measure(place.space()))
                .reduce(Extent.UNMEASURED, Extent::plus));
        places.forEach(place -> place.spaces().read(place.page(), tuple -> rows.accept(codec.staged(tuple))));
    }

    /** A space of one replica set that holds some of the staged rows. */
    private record Place(TableSpaces spaces, String space, long cn) {
        ObjectNode page() {
            ObjectNode page = Json.object().put("space", space);
            return space.equals(spaces.spacesOf(cn).staging()) ? page.put("marked", cn) : page;
        }

        /** Returns the request for the last tuple that another space has for each staged key. */
        ObjectNode lookUpIn(String other, Shape shape) {
            return page().put("current_in", other).set("key", Json.tree(shape.primaryKey()));
        }
    }

    private List<Place> places() {
        return shards.all().stream()
                .flatMap(spaces -> spaces.change("staged_in", request())
                        .path("spaces")
                        .valueStream()
                        .map(name -> new Place(spaces, name.asText(), cn)))
                .toList();
    }

    private void begin() {
        shards.change("begin_staging", request().set("definition", Json.tree(definition())));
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
                .map(column -> field(column.name(), FieldType.of(column).type(), !shape.isKey(column)));
        Stream<Field> system = Stream.of(
                field(SystemColumns.SYS_OP, "unsigned", false),
                field(SystemColumns.BUCKET_ID, "unsigned", true),
                field("_cn", "unsigned", false));
        OperationSpaces names = shards.first().spacesOf(cn);
        List<TreeIndex> indexes =
                new ArrayList<>(List.of(new TreeIndex(TarantoolLayout.PRIMARY, shape.primaryKey(), true)));
        if (shards.isSharded()) {
            indexes.add(new TreeIndex(SystemColumns.BUCKET_ID, List.of(SystemColumns.BUCKET_ID), false));
        }
        return new SpaceDefinition(
                names.snapshot() ? names.load() : names.staged(),
                Stream.concat(declared, system).toList(),
                indexes);
    }

    private static Field field(String name, String type, boolean nullable) {
        return new Field(name, type, nullable, null, null);
    }
}
