package dev.datamart.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.data.Cutoff;
import dev.datamart.data.DiskSort;
import dev.datamart.data.Row;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowVersion;
import dev.datamart.data.VersionSet;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.replica.WholeHistory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Works out the changes of commits from versions that are in several datasources, in bounded memory. */
final class ColdChanges {
    private ColdChanges() {}

    /** As {@link VersionStore#changes}. */
    static void read(WholeHistory history, long after, long upTo, Consumer<RowChange> changes) {
        Shape shape = history.replica().shape();
        VersionSet images = new VersionSet(shape);
        try (DiskSort sorted = new DiskSort()) {
            history.read(Cutoff.since(after), version -> {
                if (version.from() > after && version.from() <= upTo) {
                    images.add(version, version.from(), 1);
                    sorted.add(image(shape, version, version.from(), 1));
                }
                if (version.to() < upTo) {
                    images.add(version, version.to() + 1, 0);
                    sorted.add(image(shape, version, version.to() + 1, 0));
                }
            });
            sorted.forEach(image -> {
                ByteBuffer in = ByteBuffer.wrap(image);
                long cn = in.getLong() ^ Long.MIN_VALUE;
                int opened = in.get();
                Row row = new Row(values(shape, in), false);
                boolean paired = images.contains(row, cn, 1L - opened);
                RowChange.Kind old = paired ? RowChange.Kind.UPDATE_PREIMAGE : RowChange.Kind.DELETE;
                RowChange.Kind fresh = paired ? RowChange.Kind.UPDATE_POSTIMAGE : RowChange.Kind.INSERT;
                changes.accept(new RowChange(row.values(), cn, opened == 1 ? fresh : old));
            });
        }
    }

    /** Images sort by their cn, and the old ones first. */
    private static byte[] image(Shape shape, RowVersion version, long cn, int opened) {
        List<byte @Nullable []> texts = new ArrayList<>();
        for (Column column : shape.columns()) {
            Datum value = version.values().get(texts.size());
            texts.add(
                    value == null
                            ? null
                            : value instanceof Datum.Bytes bytes
                                    ? bytes.value()
                                    : value.text(column.type()).getBytes(UTF_8));
        }
        ByteBuffer out = ByteBuffer.allocate(Long.BYTES
                + 1
                + texts.stream()
                        .mapToInt(text -> Integer.BYTES + (text == null ? 0 : text.length))
                        .sum());
        out.putLong(cn ^ Long.MIN_VALUE).put((byte) opened);
        for (byte[] text : texts) {
            if (text == null) {
                out.putInt(-1);
            } else {
                out.putInt(text.length).put(text);
            }
        }
        return out.array();
    }

    private static List<@Nullable Datum> values(Shape shape, ByteBuffer in) {
        List<@Nullable Datum> values = new ArrayList<>();
        for (Column column : shape.columns()) {
            int length = in.getInt();
            byte[] text = new byte[Math.max(length, 0)];
            in.get(text);
            values.add(
                    length < 0
                            ? null
                            : column.type().kind() == LogicalType.Kind.BYTES
                                    ? new Datum.Bytes(text)
                                    : Datum.parse(column.type(), new String(text, UTF_8)));
        }
        return values;
    }
}
