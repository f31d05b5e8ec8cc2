package dev.datamart.engine.tarantool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.engine.Operation;
import dev.datamart.engine.Sink;
import dev.datamart.model.Row;
import dev.datamart.model.Shape;
import dev.datamart.model.SystemColumns;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** One attempt at an operation's staged space; see {@code staging.lua}. */
final class Draft {
    private final Storage storage;
    private final Shape shape;
    private final long cn;
    private final String name;

    private Draft(Storage storage, Shape shape, long cn) {
        this.storage = storage;
        this.shape = shape;
        this.cn = cn;
        this.name = storage.spacesOf(cn).drafts() + UUID.randomUUID();
    }

    /** Ends any earlier attempt. */
    static Draft begin(Storage storage, Shape shape, long cn) {
        Draft draft = new Draft(storage, shape, cn);
        storage.change("begin_draft", draft.request().set("definition", Json.tree(draft.definition())));
        return draft;
    }

    /** Takes canonical rows. Identical ones collapse. */
    Sink<Row> sink(Runnable ending) {
        RowCodec codec = new RowCodec(shape);
        return new TupleSink<>(
                codec.versionFields(),
                row -> codec.fields(row, cn),
                batch -> storage.change("put_draft", request().setAll(batch)),
                ending);
    }

    Operation.Counts settle(Operation.Mode mode, long loaded) {
        JsonNode counts = storage.change("settle_draft", request().put("mode", mode.name()));
        return new Operation.Counts(
                loaded, counts.path("upserted").asLong(), counts.path("deleted").asLong());
    }

    void finish() {
        storage.change("finish_draft", request());
    }

    private ObjectNode request() {
        return storage.spacesOf(cn).request().put("draft", name);
    }

    private SpaceDefinition definition() {
        Stream<Field> declared = shape.columns().stream()
                .map(column -> field(
                        column.name(),
                        FieldType.of(column.type()).type(),
                        !shape.primaryKey().contains(column.name())));
        Stream<Field> system = Stream.of(SystemColumns.BUCKET_ID, SystemColumns.SYS_FROM, SystemColumns.SYS_OP)
                .map(field -> field(field, "unsigned", true));
        return new SpaceDefinition(
                name,
                Stream.concat(declared, system).toList(),
                List.of(new SpaceDefinition.TreeIndex(TarantoolLayout.PRIMARY, shape.primaryKey(), true)));
    }

    private static Field field(String name, String type, boolean nullable) {
        return new Field(name, type, nullable, null, null);
    }
}
