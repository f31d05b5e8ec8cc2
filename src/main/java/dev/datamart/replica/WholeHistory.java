package dev.datamart.replica;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.Checksum;
import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.data.VersionSet;
import dev.datamart.data.VersionSums;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.state.Cooled;
import dev.datamart.state.RowTask;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One replica's versions wherever they are: in its own datasource, or cooled to others. It needs no lock, and gives each version
 * once while row tasks move them. The methods throw {@link BlockedException}.
 */
public record WholeHistory(TableContext context, TableReplica replica) {
    private static final int ATTEMPTS = 3;

    /** Takes one table's share of a reading. */
    public interface Parts {
        void read(Consumer<Receiver<RowVersion>> part);
    }

    /** Returns the earliest cn, from this one on, about which every version is kept. It asks only the datasources that matter for that. */
    public long keptFrom(long wanted) {
        long horizon = replica.fence().historyFrom();
        long from = Math.max(wanted, 0);
        return horizon <= from ? from : Math.min(horizon, keptElsewhereFrom(from));
    }

    /** Returns the earliest cn, from this one on, since which other datasources have all that the replica has given up. */
    public long keptElsewhereFrom(long wanted) {
        Cooled.Sent sent = sent();
        long from = Math.max(wanted, sent.keptFrom());
        for (Map.Entry<String, Long> place : sent.places().entrySet()) {
            long before = place.getValue();
            if (before > from) {
                from = Math.max(
                        from,
                        ColdPlace.find(context, replica, place.getKey())
                                .map(found -> isRecorded() ? found.keptFrom(before) : 0)
                                .orElse(before));
            }
        }
        return from;
    }

    /** Returns whether the state says where the history has gone. Formats 1 and 2 did not tell cooling from deleting. */
    public boolean isRecorded() {
        return replica.states().stream()
                .allMatch(state ->
                        state.cooled().sent() != null || state.visible().historyFrom() == 0 || state.isHidden());
    }

    /** Where the state does not say, the history counts as whole from the oldest cold version, since deleting goes by age. */
    public Cooled.Sent sent() {
        if (isRecorded()) {
            return replica.fence().sent();
        }
        long horizon = replica.states().stream()
                .mapToLong(state -> state.visible().historyFrom())
                .max()
                .orElseThrow();
        long from = horizon;
        Map<String, Long> places = new HashMap<>();
        for (String name : ColdPlace.candidates(replica)) {
            OptionalLong oldest = ColdPlace.find(context, replica, name)
                    .map(ColdPlace::oldest)
                    .orElse(OptionalLong.empty());
            if (oldest.isPresent()) {
                from = Math.min(from, Math.max(1, oldest.getAsLong()));
                places.put(name, horizon);
            }
        }
        return new Cooled.Sent(from, places, 0, 0);
    }

    /** Streams the versions within the cutoff, on another thread. The caller checks afterwards that all were still {@link #keptFrom kept}. */
    public void read(Cutoff cutoff, Consumer<RowVersion> versions) {
        readParts(cutoff, part -> Transfer.run(part, () -> Sink.of(versions)));
    }

    /**
     * As {@link #read}, table by table. A version is added to its next table before it leaves the last, so a reading misses none
     * if it takes the tables in that order. That is the replica first, unless a task takes versions out of a cold table.
     */
    public void readParts(Cutoff cutoff, Parts parts) {
        VersionSet seen = new VersionSet(replica.shape());
        Parts unseen = part -> parts.read(versions -> part.accept(versions.only(seen::add)));
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            WholeHistory before = reread();
            Optional<String> first =
                    before.movingCold().map(RowTask.Removal::move).map(RowTask.Move::from);
            before.readElsewhere(cutoff, name -> first.equals(Optional.of(name)), unseen);
            // Only a DBMS with SQL reads a snapshot.
            boolean once = attempt == 0
                    && before.hasAlone(cutoff)
                    && replica.source().engine().querySource().isPresent();
            (once ? parts : unseen)
                    .read(versions ->
                            before.replica.run(store -> store.versions().scan(cutoff, versions)));
            WholeHistory after = reread();
            if (once
                    && (ColdPlace.candidates(after.replica).isEmpty()
                            || after.replica.fence().historyFrom() <= cutoff.from())) {
                return;
            }
            if (once) {
                break;
            }
            after.readElsewhere(cutoff, name -> !first.equals(Optional.of(name)), unseen);
            if (reread().moves().equals(before.moves())) {
                return;
            }
        }
        throw new BlockedException(
                new Problem(replica.name(), Reason.APPLYING, "its history was moved while it was read; try again"));
    }

    /** Returns the sums of the current versions, and of the closed ones from a cn on. Throws {@link BadBatchException} too. */
    public VersionSums sums(long from) {
        long horizon = replica.fence().historyFrom();
        if (horizon == 0 || horizon <= from) {
            VersionSums sums = replica.get(store -> store.versions().sums(replica.shape(), from));
            WholeHistory after = reread();
            return after.replica.fence().historyFrom() > horizon ? after.sums(from) : sums;
        }
        VersionSums own = sums(horizon);
        return new VersionSums(own.current(), own.closed().plus(checksum(new Cutoff(from, horizon))));
    }

    /** Returns the sum of the closed versions within the cutoff, each of which passes through this process. */
    public Checksum checksum(Cutoff cutoff) {
        AtomicReference<Checksum> sum = new AtomicReference<>(Checksum.EMPTY);
        read(
                cutoff,
                version -> sum.setPlain(Checksum.of(replica.shape(), version).plus(requireNonNull(sum.getPlain()))));
        return requireNonNull(sum.get());
    }

    /** Returns what changes whenever versions begin or cease to leave a cold table for another table. */
    public List<Object> moves() {
        return List.of(replica.fence().sent().moves(), movingCold());
    }

    public WholeHistory reread() {
        TableReplica now = context.replicaForTask(replica.name());
        requireAlike(now);
        return new WholeHistory(context, now);
    }

    /** Returns whether no other datasource has versions within the cutoff, and none is likely to get any during a reading. */
    private boolean hasAlone(Cutoff cutoff) {
        return ColdPlace.candidates(replica).isEmpty()
                || cutoff.from()
                        >= Math.max(
                                Math.max(1, replica.fence().historyFrom()),
                                replica.fence().lastCn());
    }

    private Optional<RowTask.Removal> movingCold() {
        return replica.states().stream()
                .flatMap(state -> Stream.ofNullable(state.task()))
                .flatMap(task -> task.work(RowTask.Removal.class).stream())
                .filter(RowTask.Removal::movesColdVersions)
                .findFirst();
    }

    private void readElsewhere(Cutoff cutoff, Predicate<String> wanted, Parts parts) {
        long horizon = replica.fence().historyFrom();
        if (horizon == 0 || horizon <= cutoff.from()) {
            return;
        }
        sent().places().forEach((name, before) -> {
            if (before > cutoff.from() && wanted.test(name)) {
                ColdPlace.find(context, replica, name).ifPresent(place -> {
                    requireAlike(place.holder());
                    if (place.holder().fence().lastErased() < replica.fence().lastErased()) {
                        throw new BlockedException(
                                new Problem(name, Reason.APPLYING, "its cold tables have not had the last erasure"));
                    }
                    parts.read(versions -> place.read(cutoff.notPast(horizon), versions));
                    requireAlike(context.replica(name));
                });
            }
        });
    }

    private void requireAlike(TableReplica other) {
        if (!other.shape().storesRowsLike(replica.shape())) {
            throw new BlockedException(TableSnapshot.halfChanged(other.name()));
        }
    }
}
