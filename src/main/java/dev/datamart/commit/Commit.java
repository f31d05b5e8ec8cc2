package dev.datamart.commit;

import dev.datamart.commit.CommitDecision.Statement;
import dev.datamart.data.Cutoff;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableSnapshot;
import dev.datamart.state.Operation;
import dev.datamart.state.Operation.Phase;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Drives a commit to its end: it asks {@link CommitDecision} what comes next, records that, and does it. Any step may be the last
 * before a crash.
 *
 * @param tables in the order in which they are locked
 * @param reasonToAbort is asked once, as the last thing before the commit point
 */
record Commit(List<TableSnapshot> tables, long cn, Supplier<Optional<String>> reasonToAbort, Clock clock) {

    /** Returns the last decision. Its step is to clear up, which is done, or to include more tables. */
    CommitDecision run(CommitEvent first) {
        CommitEvent event = first;
        while (true) {
            CommitDecision decision = CommitDecision.of(
                    tables.stream().map(table -> TableFacts.read(table, cn)).toList(), event);
            List<Participant> participants = record(decision);
            if (decision.step() instanceof Statement.Await await) {
                throw Writes.waitingFor(await.earlier());
            } else if (decision.step() instanceof Statement.Stage) {
                event = stage(participants);
            } else if (decision.step() instanceof Statement.Apply) {
                event = BatchApply.run(participants.stream()
                        .filter(participant -> participant.operation().phase() == Phase.APPLYING)
                        .toList());
            } else {
                participants.forEach(Participant::clearUp);
                return decision;
            }
        }
    }

    /** The first record of Applying is the commit point. */
    private List<Participant> record(CommitDecision decision) {
        List<Participant> participants = tables.stream()
                .flatMap(table -> Stream.ofNullable(
                                decision.toRecord().get(table.entity().table()))
                        .map(operation -> new Participant(table, operation)))
                .toList();
        participants.stream()
                .filter(participant -> !participant.operation().phase().isFinal())
                .forEach(participant -> participant.table().requireQuorum());
        participants.forEach(Participant::record);
        return participants;
    }

    private CommitEvent stage(List<Participant> participants) {
        // Earlier operations have ended by now, and later ones wait for this one.
        if (participants.stream().anyMatch(Commit::isRepeat)) {
            return new CommitEvent.GivenUp(Phase.ABORTED, "Aborted because another commit has its id");
        }
        Map<String, Operation.Counts> counts = new HashMap<>();
        for (Participant participant : participants) {
            try {
                counts.put(participant.entity().table(), BatchStaging.run(participant));
            } catch (BadBatchException bad) {
                return new CommitEvent.GivenUp(
                        Phase.FAILED,
                        CommitDecision.about(
                                participant.entity(), participant.operation(), String.valueOf(bad.getMessage())));
            } catch (BlockedException blocked) {
                participants.forEach(each -> unstage(each, blocked));
                throw blocked;
            }
        }
        long time = commitTime(participants);
        return reasonToAbort
                .get()
                .<CommitEvent>map(why -> new CommitEvent.GivenUp(Phase.ABORTED, why))
                .orElseGet(() -> new CommitEvent.Staged(counts, time));
    }

    private static boolean isRepeat(Participant participant) {
        String id = participant.operation().terms().id();
        return id != null && Writes.withId(participant.table(), id).isPresent();
    }

    /**
     * Returns a time after any that {@code t_as_of} has answered for. Every node has recorded Committing by now, and refuses the
     * times from then on, but until then each went by its own clock.
     */
    private long commitTime(List<Participant> participants) {
        long time = Math.max(cn, Cutoff.micros(clock.instant()));
        Set<String> asked = new HashSet<>();
        for (Participant participant : participants) {
            time = Math.max(time, participant.operation().info().time());
            for (TableReplica replica : participant.targets()) {
                if (participant.entity().exposesHistory() && asked.add(replica.name())) {
                    time = Math.max(
                            time, replica.get(store -> store.versions().clock()).orElse(0) + 1);
                }
            }
        }
        return time;
    }

    /** A server that the batches have filled up must not stay full while they wait. The next attempt stages them anew. */
    private static void unstage(Participant participant, BlockedException cause) {
        String datasource = cause.problem().datasource();
        if (cause.problem().reason() == Reason.DATASOURCE_UNAVAILABLE
                && !datasource.equals(participant.operation().intake())) {
            try {
                participant
                        .table()
                        .filled(datasource)
                        .ifPresent(
                                replica -> replica.run(store -> store.staging().discard(participant.operation())));
            } catch (BlockedException stillFailing) {
                cause.addSuppressed(stillFailing);
            }
        }
    }
}
