package dev.datamart.commit;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Row;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowsByKey;
import dev.datamart.data.VersionSet;
import dev.datamart.model.Shape;
import dev.datamart.replica.WholeHistory;
import java.util.function.Consumer;

/** Works out the changes of commits from versions that are in several datasources, in bounded memory. */
final class ColdChanges {
    private ColdChanges() {}

    /** As {@link VersionStore#changes}. */
    static void read(WholeHistory history, long after, long upTo, Consumer<RowChange> changes) {
        Shape shape = history.replica().shape();
        VersionSet images = new VersionSet(shape);
        // With no key, the images sort by their cn, and the old ones first.
        try (RowsByKey sorted = new RowsByKey(Shape.NONE)) {
            history.read(Cutoff.since(after), version -> {
                if (version.from() > after && version.from() <= upTo) {
                    images.add(version, version.from(), 1);
                    sorted.add(new Row(version.values(), false), version.from(), 1);
                }
                if (version.to() < upTo) {
                    images.add(version, version.to() + 1, 0);
                    sorted.add(new Row(version.values(), false), version.to() + 1, 0);
                }
            });
            sorted.forEach(image -> {
                long cn = image.order();
                long opened = image.tieBreak();
                Row row = image.row();
                boolean paired = images.contains(row, cn, 1 - opened);
                RowChange.Kind old = paired ? RowChange.Kind.UPDATE_PREIMAGE : RowChange.Kind.DELETE;
                RowChange.Kind fresh = paired ? RowChange.Kind.UPDATE_POSTIMAGE : RowChange.Kind.INSERT;
                changes.accept(new RowChange(row.values(), cn, opened == 1 ? fresh : old));
            });
        }
    }
}
