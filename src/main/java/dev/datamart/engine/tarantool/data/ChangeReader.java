package dev.datamart.engine.tarantool.data;

import static dev.datamart.model.physical.SystemColumns.SYS_FROM;
import static dev.datamart.model.physical.SystemColumns.SYS_TO;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.CnRange;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowChange.Kind;
import dev.datamart.data.RowVersion;
import dev.datamart.engine.tarantool.client.Json;
import dev.datamart.engine.tarantool.client.Script;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Reads the changes of a table commit by commit, through the indexes on {@code sys_from} and {@code sys_to}. */
record ChangeReader(List<TableSpaces> all, RowCodec codec) {

    void read(long after, long upTo, Consumer<RowChange> changes) {
        for (long cn = next(after); cn <= upTo && cn != RowVersion.CURRENT; cn = next(cn)) {
            long commit = cn;
            all.forEach(spaces -> read(
                    spaces,
                    history(spaces),
                    SYS_TO,
                    commit - 1,
                    (version, paired) -> changes.accept(
                            new RowChange(version.values(), commit, paired ? Kind.UPDATE_PREIMAGE : Kind.DELETE))));
            all.forEach(spaces -> spaces.ownSpaces()
                    .forEach(space -> read(
                            spaces,
                            space,
                            SYS_FROM,
                            commit,
                            (version, paired) -> changes.accept(new RowChange(
                                    version.values(), commit, paired ? Kind.UPDATE_POSTIMAGE : Kind.INSERT)))));
        }
    }

    /** Gives the versions that the range has closed and did not open, and then those that it opened. */
    void readVersions(CnRange range, Consumer<RowVersion> versions) {
        List<Long> commits = LongStream.iterate(
                        next(range.after()), cn -> cn <= range.upTo() && cn != RowVersion.CURRENT, this::next)
                .boxed()
                .toList();
        commits.forEach(cn -> all.forEach(spaces -> read(spaces, history(spaces), SYS_TO, cn - 1, (version, paired) -> {
            if (version.from() <= range.after()) {
                versions.accept(version);
            }
        })));
        commits.forEach(cn -> all.forEach(spaces -> spaces.ownSpaces()
                .forEach(space -> read(spaces, space, SYS_FROM, cn, (version, paired) -> versions.accept(version)))));
    }

    private long next(long after) {
        return all.stream()
                .flatMapToLong(spaces -> LongStream.concat(
                        least(spaces, history(spaces), SYS_TO, after).map(closed -> closed + 1),
                        spaces.ownSpaces().stream().flatMapToLong(space -> least(spaces, space, SYS_FROM, after + 1))))
                .min()
                .orElse(RowVersion.CURRENT);
    }

    private static LongStream least(TableSpaces spaces, String space, String field, long from) {
        JsonNode found = spaces.unfenced(
                Script.READS,
                "least",
                Json.object().put("space", space).put("field", field).put("from", from));
        return found.isNumber() ? LongStream.of(found.asLong()) : LongStream.empty();
    }

    private void read(
            TableSpaces spaces, String space, String field, long value, BiConsumer<RowVersion, Boolean> versions) {
        ObjectNode request = Json.object()
                .put("space", space)
                .put("actual", spaces.ownSpaces().get(0))
                .put("history", history(spaces))
                .put("field", field)
                .put("value", value)
                .put("reading", UUID.randomUUID().toString());
        long offset = 0;
        JsonNode flags;
        do {
            JsonNode page = spaces.unfenced(Script.READS, "versions_at", request.put("offset", offset));
            flags = page.path("paired");
            Iterator<JsonNode> paired = flags.elements();
            Page.unpack(
                    page,
                    tuple -> versions.accept(codec.version(tuple), paired.next().asBoolean()));
            offset += flags.size();
        } while (!flags.isEmpty());
    }

    private static String history(TableSpaces spaces) {
        return spaces.ownSpaces().get(1);
    }
}
