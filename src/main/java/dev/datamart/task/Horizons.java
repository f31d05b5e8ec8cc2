package dev.datamart.task;

import dev.datamart.data.Cutoff;
import dev.datamart.replica.ColdPlace;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.WholeHistory;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.state.Cooled;
import dev.datamart.state.RowTask;
import dev.datamart.state.TableState;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Keeps the record of where a replica's history is. It is widened before versions move, and narrowed afterwards from what is really
 * there. The caller holds the table's lock, and the methods throw {@link BlockedException}.
 */
final class Horizons {
    private Horizons() {}

    /** Returns the replica with a record, which a state of format 1 or 2 gets from its cold tables. */
    static TableReplica recorded(TableContext context, TableReplica replica) {
        WholeHistory history = new WholeHistory(context, replica);
        if (history.isRecorded()) {
            return replica;
        }
        Cooled.Sent sent = history.sent();
        sent.places()
                .forEach((name, before) -> context.replica(name)
                        .update(state -> state.with(state.cooled().receiving(replica.coldTable(), before))));
        return replica.update(state -> state.with(sent));
    }

    /** Tells the destination what it is about to get. If it has forgotten what it was sent earlier, it is known to lack that. */
    static void announce(TableContext context, TableReplica replica, RowTask.Removal removal) {
        RowTask.Move move = removal.move();
        if (move != null && !move.to().equals(replica.name())) {
            long earlier = replica.fence().sent().places().getOrDefault(move.to(), 0L);
            context.replica(move.to())
                    .update(state -> state.with(state.cooled()
                            .losing(move.coldTable(), state.cooled().keptFrom(move.coldTable(), earlier))
                            .receiving(
                                    move.coldTable(),
                                    Math.max(earlier, removal.cutoff().before()))));
        }
    }

    /** Returns the change that goes with the start of a task, so that a question about the past fails rather than get half an answer. */
    static UnaryOperator<TableState> before(TableReplica replica, RowTask.Removal removal) {
        long before = removal.cutoff().before();
        RowTask.Move move = removal.move();
        if (move == null) {
            return removal.coldTable().equals(HistoryStore.HOT)
                            || removal.coldTable().equals(replica.coldTable())
                    ? state -> state.withHistoryFrom(before)
                    : state -> state.with(state.cooled().losing(removal.coldTable(), before));
        }
        boolean leaves = move.from().equals(replica.name());
        boolean arrives = move.to().equals(replica.name());
        return found -> {
            TableState state =
                    removal.movesColdVersions() ? found.with(found.sent().moved()) : found;
            if (arrives) {
                return leaves
                        ? state
                        : state.with(state.sent()
                                .gone(Math.min(
                                        state.sent().goneBefore(),
                                        removal.cutoff().from())));
            }
            return leaves
                    ? state.cooling(move.to(), before)
                    : state.with(state.sent().to(move.to(), before));
        };
    }

    /** Lowers the horizon to what is still elsewhere, and forgets the places that are empty. The replica has no task. */
    static void settle(TableContext context, TableReplica found) {
        TableReplica replica = recorded(context, found);
        Cooled.Sent sent = replica.fence().sent();
        long horizon = replica.fence().historyFrom();
        if (sent.places().isEmpty()) {
            return;
        }
        long lowered = new WholeHistory(context, replica).keptFrom(0);
        for (Map.Entry<String, Long> entry : replica.fence().sent().places().entrySet()) {
            Optional<ColdPlace> place = ColdPlace.find(context, replica, entry.getKey());
            OptionalLong newest =
                    place.map(there -> there.newest(Cutoff.upTo(horizon))).orElse(OptionalLong.empty());
            if (newest.isPresent()) {
                lowered = Math.max(lowered, newest.getAsLong() + 1);
            } else if (place.isPresent() && place.get().oldest().isEmpty()) {
                sent = sent.without(
                        entry.getKey(), Math.min(horizon, place.get().keptFrom(entry.getValue())));
            }
        }
        long from = lowered;
        boolean gone = Stream.concat(Stream.of(HistoryStore.HOT), replica.fence().ownColdTable().stream())
                .allMatch(table -> replica.newest(table, Cutoff.upTo(from)).isEmpty());
        sent = sent.gone(gone ? from : Math.min(from, sent.goneBefore()));
        Cooled.Sent settled = from < horizon ? sent.moved() : sent;
        if (replica.states().stream()
                .anyMatch(state ->
                        !settled.equals(state.sent()) || state.progress().historyFrom() != from)) {
            context.leader().confirm();
            replica.update(state -> state.with(settled)
                    .with(new TableState.Progress(state.progress().lastCn(), from)));
        }
    }
}
