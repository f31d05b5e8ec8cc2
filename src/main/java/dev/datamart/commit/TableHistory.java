package dev.datamart.commit;

import dev.datamart.data.Cutoff;
import dev.datamart.data.RowChange;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.replica.CommitLog;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableReplicas;
import dev.datamart.state.Operation;
import dev.datamart.state.Owner;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads a table's log and changes from whichever of its datasources can answer. Writes nothing. */
public record TableHistory(TableContext context, Owner owner) {

    /** Newest first. */
    public Stream<Operation> commits() {
        return CommitLog.of(replicas().get(0));
    }

    public Optional<Operation> commit(long cn) {
        return replicas().stream()
                .flatMap(replica -> CommitLog.find(replica, cn).stream())
                .findFirst();
    }

    /** The columns that the table really has, which may be older than the spec's. */
    public Shape shape() {
        return replicas().get(0).token().entity().shape();
    }

    /**
     * Streams the changes with {@code after < cn <= upTo}. Throws {@link
     * BlockedException} if history that it needs is gone, also after some changes were given.
     *
     * @param shape which the caller takes their values to have
     */
    public void changes(Shape shape, long after, long upTo, Consumer<RowChange> changes) {
        if (!context.entity().kind().keepsHistory()) {
            throw refusal("keeps no history");
        }
        List<TableReplica> all = replicas();
        TableReplica replica =
                all.stream().filter(each -> reaches(each, after)).findFirst().orElseThrow(() -> gone(all));
        if (!replica.token().entity().shape().storesRowsLike(shape)) {
            throw new BlockedException(Problem.of(
                    Reason.APPLYING, "the columns of " + context.entity().id() + " are changing; try again"));
        }
        long last = lastWhole(replica);
        replica.run(store -> store.versions().changes(after, Math.min(upTo, last), changes));
        TableReplica afterwards = TableReplica.read(context, owner, replica.name());
        if (!reaches(afterwards, after)) {
            throw gone(List.of(afterwards));
        }
    }

    /** As {@link #changes}, for a consumer that keeps a copy, and so must not pass an erasure. From 0 it has no copy yet. */
    public void feed(Shape shape, long after, long upTo, Consumer<RowChange> changes) {
        Runnable refuseErasure = () -> {
            long erased = replicas().get(0).token().lastErased();
            if (after > 0 && after < erased && erased <= upTo) {
                throw refusal("had keys erased at cn " + erased + "; drop your copy and read the table again");
            }
        };
        refuseErasure.run();
        changes(shape, after, upTo, changes);
        refuseErasure.run();
    }

    /** The copy that has the most history. */
    public TableReplica fullest() {
        return Collections.min(
                replicas(), Comparator.comparingLong(replica -> replica.token().historyFrom()));
    }

    /** Before the first commit, all versions count that others have left. */
    private static long lastWhole(TableReplica replica) {
        return replica.token().lastCn() > 0
                ? replica.token().lastCn()
                : Math.min(
                        Cutoff.micros(Instant.now()),
                        TableReplicas.unfinished(List.of(replica)).stream()
                                .mapToLong(operation -> operation.cn() - 1)
                                .min()
                                .orElse(Long.MAX_VALUE));
    }

    private static boolean reaches(TableReplica replica, long after) {
        return replica.token().historyFrom() == 0 || replica.token().historyFrom() <= after;
    }

    /** Those that are up and filled: first the furthest, and of those one that has SQL and so reads a snapshot. */
    private List<TableReplica> replicas() {
        List<TableReplica> found = new ArrayList<>();
        BlockedException failure = Participants.filling();
        for (String name : context.entity().datasources()) {
            try {
                Optional.of(TableReplica.read(context, owner, name))
                        .filter(replica -> !replica.isUnfilled())
                        .ifPresent(found::add);
            } catch (BlockedException blocked) {
                failure = blocked;
            }
        }
        if (found.isEmpty()) {
            throw failure;
        }
        found.sort(Comparator.comparingLong(
                        (TableReplica replica) -> -replica.token().lastCn())
                .thenComparing(
                        replica -> replica.source().engine().querySource().isEmpty()));
        return found;
    }

    private BlockedException gone(List<TableReplica> replicas) {
        long from = replicas.stream()
                .mapToLong(replica -> replica.token().historyFrom())
                .min()
                .orElseThrow();
        return refusal("has no history before cn " + from + ": it was deleted, or cooled to another datasource");
    }

    BlockedException refusal(String why) {
        return new BlockedException(
                Problem.of(Reason.UNSUPPORTED_CHANGE, context.entity().id() + " " + why));
    }
}
