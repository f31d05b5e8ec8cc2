package dev.datamart.commit;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.RowValues;
import dev.datamart.data.Sink;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.replica.Reach;
import dev.datamart.replica.TableReplica;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Operation;
import dev.datamart.state.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * Takes an erasure's keys along the table's {@link Reach} while they are still staged. It deletes only from the table's own
 * tables, since the erasure's author need have no right to any other. A copy is searched, and a view follows by itself.
 */
final class ErasureTrail {

    private final Operation operation;
    private final List<TableReplica> targets;
    private final ErasedKeys keys;
    private final Reach reach;

    /** The table's own places that are skipped, and get the erasure when they catch up. */
    private final List<Place> lagging;

    ErasureTrail(Participant participant) {
        this.operation = participant.operation();
        this.targets = participant.targets();
        TableReplica intake = targets.get(0);
        this.keys = ErasedKeys.read(
                intake.shape(),
                rows -> intake.run(store -> store.staging().readStaged(operation.cn(), Receiver.of(rows::accept))));
        Map<String, Problem> away = new HashMap<>(participant.table().skipped());
        away.keySet().removeIf(name -> !participant.table().isAway(name));
        this.lagging = away.keySet().stream()
                .map(name -> Place.of(name, participant.entity()))
                .toList();
        this.reach = new Reach(
                participant.table().context().without(away),
                targets.stream().map(TableReplica::name).toList());
    }

    /** Counts the keys that have a version in the table's own tables. */
    int count() {
        Set<List<Datum>> absent = new HashSet<>(keys.values());
        for (TableReplica target : targets) {
            if (!absent.isEmpty()) {
                findStaged(target, true, absent);
            }
        }
        for (Reach.Holder holder : others()) {
            if (!absent.isEmpty() && reach.isOwn(holder)) {
                // A place that fails here is named when the keys are to be erased from it.
                withKeys(holder, () -> findStaged(holder.replica(), holder.hot(), absent));
            }
        }
        return keys.values().size() - absent.size();
    }

    /** Erases on the datasources that are no longer listed, and returns the places that may still hold a key. */
    List<ErasureResult.Missed> follow() {
        List<ErasureResult.Missed> missed = new ArrayList<>();
        reach.unreadable().forEach((place, problem) -> missed.add(new ErasureResult.Missed(place, failed(problem))));
        missed.removeIf(miss -> lagging.contains(miss.place()));
        for (Reach.Holder holder : others()) {
            (reach.isOwn(holder) ? erase(holder) : search(holder))
                    .ifPresent(why -> missed.add(new ErasureResult.Missed(holder.place(), why)));
        }
        return missed;
    }

    private List<Reach.Holder> others() {
        return reach.holders().stream()
                .filter(holder -> !holder.isView())
                .filter(holder -> !reach.isOwn(holder)
                        || targets.stream()
                                .noneMatch(target ->
                                        target.name().equals(holder.place().datasource())))
                .toList();
    }

    private void findStaged(TableReplica replica, boolean hot, Set<List<Datum>> absent) {
        Function<RowValues, List<Datum>> key =
                ErasedKeys.picker(replica.shape(), replica.shape().primaryKey());
        replica.erasing(eraser -> eraser.findStaged(operation, hot, row -> absent.remove(key.apply(row))));
    }

    /** The state stays as it is, so a datasource that is listed again still shows that it has missed commits. */
    private Optional<String> erase(Reach.Holder holder) {
        TableReplica replica = holder.replica();
        if (!holder.hot() && replica.fence().lastErased() >= operation.cn()) {
            return Optional.empty();
        }
        return withKeys(
                holder,
                () -> replica.erasing(eraser -> {
                    eraser.erase(operation, holder.hot());
                    replica.unfinished().stream()
                            .filter(stale -> stale.cn() < operation.cn())
                            .forEach(eraser::discard);
                    eraser.forgetFailures(holder.place().table(), operation);
                }));
    }

    private Optional<String> search(Reach.Holder copy) {
        Shape shape = copy.replica().shape();
        Optional<List<String>> columns = keys.columnsIn(shape);
        if (columns.isEmpty() || copy.resource().kind() == EntityKind.PROXY_TABLE) {
            return Optional.of(copy.resource() + " is a copy whose rows cannot be traced to the keys");
        }
        Function<RowValues, List<Datum>> key = ErasedKeys.picker(shape, columns.get());
        AtomicBoolean found = new AtomicBoolean();
        try {
            copy.replica()
                    .erasing(eraser -> eraser.scanAll(copy.hot(), row -> {
                        if (keys.values().contains(key.apply(row))) {
                            found.set(true);
                        }
                    }));
        } catch (BlockedException blocked) {
            return Optional.of(failed(blocked.problem()));
        }
        return found.get() ? Optional.of(copy.resource() + " is a copy that had some of the keys") : Optional.empty();
    }

    /** Runs work while the keys are staged there, and returns why it could not. */
    private Optional<String> withKeys(Reach.Holder holder, Runnable work) {
        TableReplica replica = holder.replica();
        Optional<List<Row>> deletes = keys.deletesIn(replica.shape());
        if (deletes.isEmpty()) {
            return Optional.of("the key's columns have changed since it was unlisted");
        }
        try {
            try {
                try (Sink<Row> sink = replica.erasedKeys(operation.cn())) {
                    deletes.get().forEach(sink::accept);
                    sink.finish();
                }
                work.run();
            } finally {
                replica.erasing(eraser -> eraser.discard(operation));
            }
            return Optional.empty();
        } catch (BlockedException blocked) {
            return Optional.of(failed(blocked.problem()));
        } catch (BadBatchException unfit) {
            return Optional.of("a key does not fit the columns that it has");
        }
    }

    /** Gives only the reason, since a server's message may quote a key. */
    private static String failed(Problem problem) {
        return "it could not be searched: " + problem.reason().label();
    }
}
