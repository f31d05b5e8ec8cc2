package dev.datamart.replica;

import dev.datamart.state.Cursor;
import dev.datamart.state.Operation;
import dev.datamart.state.format.OperationRow;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads the commits that a table's copy has had, newest first and only as far as the caller goes. */
public final class CommitLog {

    private static final int PAGE = 200;

    private CommitLog() {}

    /** With those that are past their commit point but not yet logged. */
    public static Stream<Operation> of(TableReplica replica) {
        List<Operation> ending = replica.unfinished().stream()
                .filter(operation ->
                        operation.phase() == Operation.Phase.APPLYING || operation.phase() == Operation.Phase.COMMITTED)
                .sorted(Comparator.comparingLong(Operation::cn).reversed())
                .toList();
        return Stream.concat(
                ending.stream(),
                pages(replica)
                        .flatMap(List::stream)
                        .filter(row -> ending.stream().noneMatch(operation -> operation.cn() == row.cn()))
                        .map(OperationRow::toOperation));
    }

    public static Optional<Operation> find(TableReplica replica, long cn) {
        return replica.get(store -> store.log().find(cn))
                .filter(OperationRow::isCommit)
                .map(OperationRow::toOperation);
    }

    /** Returns the logged commit that has the id. */
    public static Optional<Operation> withId(TableReplica replica, String id) {
        return newest(replica, Long.MAX_VALUE, OperationRow.textOfId(id));
    }

    /** Returns the cursor as the logged commits up to a cn have left it. */
    public static Cursor cursor(TableReplica replica, String name, long upTo) {
        return newest(replica, upTo, OperationRow.textOfCursor(name))
                .map(commit -> commit.terms().cursor())
                .orElse(new Cursor(name, null));
    }

    /** A quote in a writer's text is escaped in the entry, so no comment can pass for the text that is looked for. */
    private static Optional<Operation> newest(TableReplica replica, long upTo, String text) {
        return replica.get(store -> store.log().commits(upTo, 1, text)).stream()
                .findFirst()
                .map(OperationRow::toOperation);
    }

    /**
     * Returns the highest cn up to which all logged commits had happened by a time. A table with history opens an operation only
     * after its last commit, so only the last one that was opened by then can be later. A cn that the log lacks is its own time.
     */
    public static long cnAt(TableReplica replica, long micros) {
        return replica.get(store -> store.log().commits(micros, 1)).stream()
                .filter(row -> row.toOperation().info().time() > micros)
                .mapToLong(row -> row.cn() - 1)
                .findFirst()
                .orElse(micros);
    }

    /** Returns the cns of the logged commits. */
    public static LongStream cns(TableReplica replica) {
        return pages(replica).flatMap(List::stream).mapToLong(OperationRow::cn);
    }

    /** The entries as they are stored. */
    public static Stream<List<OperationRow>> pages(TableReplica replica) {
        return Stream.iterate(
                page(replica, Long.MAX_VALUE),
                page -> !page.isEmpty(),
                page -> page.size() < PAGE
                        ? List.of()
                        : page(replica, page.get(PAGE - 1).cn() - 1));
    }

    private static List<OperationRow> page(TableReplica replica, long upTo) {
        return replica.get(store -> store.log().commits(upTo, PAGE));
    }
}
