package dev.datamart.commit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.datamart.data.Checksum;
import dev.datamart.data.Cutoff;
import dev.datamart.data.VersionSums;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableSnapshot;
import dev.datamart.replica.WholeHistory;
import dev.datamart.state.Operation;
import dev.datamart.state.TableState;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Row counts and checksums of one entity on each of its datasources.
 *
 * @param historyFrom the earliest cn about which all of them still have every version
 */
public record ReplicaComparison(long historyFrom, List<Side> sides) {
    /**
     * One datasource's figures.
     *
     * @param older how many versions from before the compared history were read, which is done where some are cooled elsewhere
     */
    public record Side(String datasource, long lastCn, Checksum current, Checksum closed, long older) {}

    /** Reads only. Throws {@link BlockedException} if a datasource cannot be read, or a commit or retention run crosses the reading. */
    public static ReplicaComparison of(TableContext context) {
        List<TableReplica> replicas = context.snapshot().all();
        long from = replicas.stream()
                .mapToLong(replica -> replica.isUnfilled()
                        ? replica.fence().historyFrom()
                        : new WholeHistory(context, replica).keptFrom(0))
                .max()
                .orElse(0);
        List<Side> sides = replicas.stream()
                .map(replica -> side(new WholeHistory(context, replica), from))
                .toList();
        TableSnapshot afterwards = context.snapshot();
        if (!progress(replicas).equals(progress(afterwards.all()))
                || afterwards.all().stream()
                        .anyMatch(replica -> new WholeHistory(context, replica).keptFrom(from) > from)
                || afterwards.unfinished().stream()
                        .anyMatch(operation -> operation.phase() == Operation.Phase.APPLYING)) {
            throw new BlockedException(
                    Problem.of(Reason.WAITING_FOR_WRITE, "the table was written while it was compared; try again"));
        }
        return new ReplicaComparison(from, sides);
    }

    /**
     * A part of the table on which the datasources disagree.
     *
     * @param part {@code current} or {@code history}
     * @param groups the datasources that agree with each other, the smallest group first
     */
    public record Difference(String part, List<List<String>> groups) {}

    /** Empty when all datasources agree. */
    public List<Difference> differences() {
        return Stream.of(grouped("current", Side::current), grouped("history", Side::closed))
                .filter(difference -> difference.groups().size() > 1)
                .toList();
    }

    private Difference grouped(String part, Function<Side, Checksum> figures) {
        return new Difference(
                part,
                sides.stream()
                        .collect(groupingBy(figures, LinkedHashMap::new, mapping(Side::datasource, toList())))
                        .values()
                        .stream()
                        .sorted(Comparator.comparingInt(List::size))
                        .toList());
    }

    private static List<TableState.Progress> progress(List<TableReplica> replicas) {
        return replicas.stream()
                .flatMap(replica -> replica.states().stream())
                .map(TableState::progress)
                .toList();
    }

    private static Side side(WholeHistory history, long from) {
        TableReplica replica = history.replica();
        try {
            VersionSums sums = history.sums(from);
            LongAdder older = new LongAdder();
            if (from > 0 && !replica.isUnfilled() && !history.sent().places().isEmpty()) {
                history.read(Cutoff.upTo(from), version -> older.increment());
            }
            return new Side(replica.name(), replica.fence().lastCn(), sums.current(), sums.closed(), older.sum());
        } catch (BadBatchException unfit) {
            throw new BlockedException(new Problem(
                    replica.name(), Reason.UNSUPPORTED_CHANGE, "its rows cannot be compared: " + unfit.getMessage()));
        }
    }
}
