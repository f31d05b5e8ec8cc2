package dev.datamart.commit;

import static java.util.stream.Collectors.joining;

import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableReplica;
import dev.datamart.spi.data.StagedBatch;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Operation;
import dev.datamart.support.Parallel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Applies the staged batches of a commit on all datasources at once. One that fails does not keep them from the others. */
final class BatchApply {
    private final List<Participant> participants = new ArrayList<>();
    private final List<BlockedException> failures = new ArrayList<>();
    private final Map<String, ErasureResult> erasures = new HashMap<>();

    private BatchApply() {}

    /** Takes operations that are all Applying. Throws {@link BlockedException} unless every datasource has them. */
    static CommitEvent.Applied run(List<Participant> applying) {
        return new BatchApply().apply(applying);
    }

    private CommitEvent.Applied apply(List<Participant> applying) {
        for (Participant participant : applying) {
            attempt("", () -> participants.add(begun(participant))).ifPresent(failures::add);
        }
        Map<String, List<Participant>> byDatasource = new LinkedHashMap<>();
        for (Participant participant : participants) {
            for (TableReplica target : participant.targets()) {
                byDatasource
                        .computeIfAbsent(target.name(), name -> new ArrayList<>())
                        .add(participant);
            }
        }
        applying.get(0)
                .table()
                .context()
                .progress()
                .accept("Applying the batch on " + String.join(", ", byDatasource.keySet()));
        Parallel.map(
                        List.copyOf(byDatasource.entrySet()),
                        on -> attempt(on.getKey(), () -> applyOn(on.getKey(), on.getValue())))
                .forEach(failure -> failure.ifPresent(failures::add));
        for (Participant participant : participants) {
            if (participant.operation().erases()) {
                attempt(
                                "",
                                () -> new Erasure(participant)
                                        .follow()
                                        .ifPresent(result -> erasures.put(
                                                participant.entity().table(), result)))
                        .ifPresent(failures::add);
            }
        }
        if (!failures.isEmpty()) {
            throw stuck(applying);
        }
        return new CommitEvent.Applied(erasures);
    }

    /** Does what must come before any datasource records the cn. */
    private static Participant begun(Participant participant) {
        if (participant.operation().loadsHistory()) {
            new HistoryLoad(participant).merge();
        }
        return participant.operation().erases() ? new Erasure(participant).counted() : participant;
    }

    /** Applies the batches of one commit on one datasource, and records its cn there. */
    static void applyOn(String datasource, List<Participant> participants) {
        Function<Participant, TableReplica> replica =
                participant -> participant.table().state(datasource).require();
        List<StagedBatch> batches = participants.stream()
                .filter(participant -> !participant.operation().erases())
                .map(participant -> new StagedBatch(replica.apply(participant).fence(), participant.operation()))
                .toList();
        List<StagedBatch> due = batches.stream()
                .filter(batch -> !batch.isApplied() && !batch.operation().loadsHistory())
                .toList();
        replica.apply(participants.get(0)).run(store -> {
            if (!due.isEmpty()) {
                store.versions().apply(due);
            }
            if (!batches.isEmpty()) {
                store.versions().publish(batches);
            }
        });
        for (Participant participant : participants) {
            Operation operation = participant.operation();
            if (operation.erases() && replica.apply(participant).fence().lastErased() < operation.cn()) {
                replica.apply(participant).run(store -> store.versions().erase(operation, true));
            }
            participant
                    .table()
                    .update(
                            datasource,
                            state -> (operation.erases() ? state.erased(operation.cn()) : state)
                                    .committed(operation.cn()));
        }
    }

    /** Records the causes, which the tables' status shows for as long as the commit is stuck. */
    private BlockedException stuck(List<Participant> applying) {
        BlockedException first = failures.get(0);
        failures.stream().skip(1).forEach(first::addSuppressed);
        String causes =
                failures.stream().map(failure -> failure.problem().toString()).collect(joining(". "));
        for (Participant participant : applying) {
            // It is read again, since an erasure may have recorded its count since.
            Operation recorded = TableFacts.read(
                            participant.table(), participant.operation().cn())
                    .unfinished()
                    .orElse(participant.operation());
            attempt("", participant.with(recorded.heldUp(causes))::record).ifPresent(first::addSuppressed);
        }
        return first;
    }

    private static Optional<BlockedException> attempt(String datasource, Runnable work) {
        try {
            work.run();
            return Optional.empty();
        } catch (BlockedException blocked) {
            return Optional.of(blocked);
        } catch (BadBatchException late) {
            // Other datasources may have the batch, so it must not be reported as failed.
            return Optional.of(new BlockedException(
                    new Problem(datasource, Reason.UNSUPPORTED_CHANGE, String.valueOf(late.getMessage()))));
        }
    }
}
