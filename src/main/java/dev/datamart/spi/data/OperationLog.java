package dev.datamart.spi.data;

import dev.datamart.state.format.OperationRow;
import java.util.List;
import java.util.Optional;

/** How past operations ended. */
public interface OperationLog {

    /**
     * Writes rows of one sort to {@link OperationRow#TABLE} in place of their earlier entries, and forgets those of that sort
     * below the first one's {@link OperationRow#keepFrom}.
     */
    void append(List<OperationRow> rows);

    Optional<OperationRow> find(long cn);

    /** The newest entries of committed operations up to a cn, newest first. Needs no fence. */
    default List<OperationRow> commits(long upTo, int limit) {
        return commits(upTo, limit, "");
    }

    /** As {@link #commits(long, int)}, of those whose {@link OperationRow#state} contains the text. The server does the search. */
    List<OperationRow> commits(long upTo, int limit, String text);
}
