package dev.datamart.engine.postgres.retention;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.Cutoff;
import dev.datamart.data.RowVersion;
import dev.datamart.engine.postgres.client.CopyFormat;
import dev.datamart.engine.postgres.client.CopyReader;
import dev.datamart.engine.postgres.client.CopyText;
import dev.datamart.engine.postgres.client.PlannerSettings;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.EntityTables;
import dev.datamart.error.EngineException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Walks the closed versions within a cutoff, in batches that the caller removes.
 *
 * <p>An index cannot resume among entries with one {@code sys_to}, so each reading steps over those already removed.
 * Reading a large window at a time makes that rare. The window can go stale, so every batch tests the cutoff again.
 */
final class VersionCursor {
    private final Cutoff cutoff;
    private Selection window = new AddressSelection();
    private long from;
    private long windowEnd;
    private int position;
    private int batchEnd;
    private boolean stale;

    VersionCursor(Cutoff cutoff) {
        this.cutoff = cutoff;
        this.from = cutoff.from();
        this.windowEnd = from;
    }

    /** The table, named {@code a}, and the WHERE of the next batch. The cursor stays where it is until {@link #removed}. */
    Optional<String> next(Transaction transaction, EntityTables tables, String table, int limit) {
        // Removing versions in bulk outdates the planner's statistics.
        transaction.execute(PlannerSettings.BY_INDEX);
        // Each partition numbers its own pages.
        if ((!transaction.flavour().addressesRows() || tables.shape().design().partitioning() != null)
                && !(window instanceof KeySelection keys && keys.isFor(tables.keyColumns()))) {
            window = new KeySelection(tables.keyColumns(), tables.nativeTypes(transaction));
            position = 0;
        }
        if (position == 0 || position == window.size()) {
            read(transaction, table);
        }
        if (window.size() == 0) {
            return Optional.empty();
        }
        batchEnd = position + Math.min(limit, window.size() - position);
        // Any plainer test of sys_to lets the planner walk that index again for each batch.
        return Optional.of("%s a WHERE %s AND %s"
                .formatted(
                        table,
                        window.condition(position, batchEnd),
                        within("coalesce(a.sys_to, " + RowVersion.CURRENT + ")", cutoff)));
    }

    /** Called once the batch's removal is committed. */
    void removed(long rows) {
        if (rows == 0 && position == 0) {
            throw new EngineException(
                    EngineException.Kind.REJECTED,
                    "closed versions were found but could not be removed; look for a trigger, rule or row policy on the table");
        }
        stale |= rows < batchEnd - position;
        position = batchEnd;
        if (position == window.size() && !stale) {
            from = windowEnd;
        }
    }

    static String within(String sysTo, Cutoff cutoff) {
        return "%1$s >= %2$s AND %1$s < %3$s".formatted(sysTo, cutoff.from(), cutoff.before());
    }

    private void read(Transaction transaction, String table) {
        window.clear();
        position = 0;
        stale = false;
        String query = "SELECT %s, sys_to FROM %s WHERE %s ORDER BY sys_to LIMIT %s"
                .formatted(
                        window.identity(),
                        table,
                        within("sys_to", new Cutoff(from, cutoff.before())),
                        window.capacity());
        AtomicReference<byte[]> last = new AtomicReference<>();
        CopyReader.read(transaction, query, CopyFormat.TEXT, line -> {
            if (window.add(line)) {
                last.setPlain(line);
            }
        });
        if (window.size() > 0) {
            List<@Nullable String> fields = CopyText.fields(requireNonNull(last.get()));
            windowEnd = Long.parseLong(requireNonNull(fields.get(fields.size() - 1)));
        }
    }
}
