package dev.datamart.engine.postgres.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.client.CopyText;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.data.EntityTables;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.model.Column;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.type.LogicalType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Versions by their key and {@code sys_from}, where {@code ctid} does not tell rows apart. */
final class KeySelection implements Selection {
    private static final int MAX_BYTES = 8 << 20;

    private final List<Column> key;
    private final Map<String, String> nativeTypes;
    private final List<byte[]> lines = new ArrayList<>();
    private int bytes;

    KeySelection(List<Column> keyColumns, Map<String, String> nativeTypes) {
        this.nativeTypes = nativeTypes;
        this.key = Stream.concat(
                        keyColumns.stream(),
                        Stream.of(Column.of(SystemColumns.SYS_FROM, LogicalType.of(LogicalType.Kind.BIGINT), false)))
                .toList();
    }

    /** Whether the key is still named and typed as it was when the window was read. */
    boolean isFor(List<Column> keyColumns) {
        return key.subList(0, key.size() - 1).equals(keyColumns);
    }

    @Override
    public int capacity() {
        return 1 << 18;
    }

    @Override
    public String identity() {
        return EntityTables.each(key, ", ", column -> Sql.name(column.name()));
    }

    @Override
    public void clear() {
        lines.clear();
        bytes = 0;
    }

    @Override
    public boolean add(byte[] line) {
        if (bytes >= MAX_BYTES) {
            return false;
        }
        bytes += line.length;
        return lines.add(line);
    }

    @Override
    public int size() {
        return lines.size();
    }

    @Override
    public String condition(int from, int to) {
        List<List<@Nullable String>> rows =
                lines.subList(from, to).stream().map(CopyText::fields).toList();
        String arrays = IntStream.range(0, key.size())
                .mapToObj(i -> rows.stream()
                        .map(row -> Sql.literal(requireNonNull(row.get(i))))
                        .collect(joining(
                                ",",
                                "ARRAY[",
                                "]::"
                                        + nativeTypes.getOrDefault(
                                                key.get(i).name(),
                                                PostgresTypes.of(key.get(i).type()))
                                        + "[]")))
                .collect(joining(", "));
        return "(%s) IN (SELECT * FROM unnest(%s))"
                .formatted(EntityTables.each(key, ", ", column -> "a." + Sql.name(column.name())), arrays);
    }
}
