package dev.datamart.state;

import dev.datamart.model.DeleteLimit;
import dev.datamart.model.RowScope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a writer says of the rows that it has loaded, when it asks for their commit.
 *
 * @param expectedRows how many rows must have been loaded, if the writer said so
 * @param columns those that every row gives, with or without the key; empty if the rows give all
 * @param missing what the other columns do to a current row. A patch always keeps them
 * @param scope the rows that a Replace replaces. It is forgotten at the commit point, so the log never has its values
 * @param sparesKeys whether a Replace's rows with {@code sys_op} 1 name keys to leave alone, unless other rows upsert them
 * @param id of which the log takes only one commit
 * @param dryRun whether the operation is aborted in place of its commit point
 */
public record Terms(
        @Nullable Long expectedRows,
        List<String> columns,
        Missing missing,
        DeleteLimit maxDeleted,
        RowScope scope,
        boolean sparesKeys,
        @Nullable String id,
        @Nullable Cursor cursor,
        boolean dryRun) {

    public static final Terms NONE = of(null, List.of());

    /** What happens where an upsert lacks a column, and its current row has another value there than the default. */
    public enum Missing {
        REFUSE,
        KEEP,
        RESET
    }

    public Terms {
        columns = List.copyOf(columns);
    }

    public Terms(@Nullable Long expectedRows, List<String> columns, Missing missing, DeleteLimit maxDeleted) {
        this(expectedRows, columns, missing, maxDeleted, RowScope.ALL, false, null, null, false);
    }

    public Terms within(RowScope rows, boolean sparing) {
        return new Terms(expectedRows, columns, missing, maxDeleted, rows, sparing, id, cursor, dryRun);
    }

    public Terms marked(@Nullable String newId, @Nullable Cursor newCursor) {
        return new Terms(expectedRows, columns, missing, maxDeleted, scope, sparesKeys, newId, newCursor, dryRun);
    }

    public Terms asDryRun(boolean dry) {
        return new Terms(expectedRows, columns, missing, maxDeleted, scope, sparesKeys, id, cursor, dry);
    }

    /** Returns terms under which any number of rows may be deleted. */
    public static Terms of(@Nullable Long expectedRows, List<String> columns) {
        return new Terms(expectedRows, columns, Missing.REFUSE, DeleteLimit.Default.NONE);
    }
}
