package dev.datamart.converge;

import dev.datamart.engine.BadBatchException;
import dev.datamart.engine.Claim;
import dev.datamart.engine.Operations;
import dev.datamart.engine.Owner;
import dev.datamart.engine.RowStore;
import dev.datamart.engine.Sink;
import dev.datamart.model.Reason;
import dev.datamart.model.RowVersion;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** Fills the datasources that are marked as unfilled, from the one with the fullest history. */
final class Backfill {
    private Backfill() {}

    /** The caller holds the entity's lock, so no commit falls between the reading and the record of how far it went. */
    static void run(Job job, Owner me, PassListener listener) {
        List<Holder> holders = Holders.readAsTheyAre(job, me);
        List<Holder> filled =
                holders.stream().filter(holder -> !holder.isUnfilled()).toList();
        if (!Holders.unfinished(filled).isEmpty()) {
            throw new Obstacle(Problem.of(
                    Reason.WAITING_FOR_WRITE, "a datasource will be filled once the open writes have ended"));
        }
        Holder donor = filled.stream()
                .min(Comparator.comparingLong(
                                (Holder holder) -> -holder.tenure().lastCn())
                        .thenComparingLong(holder -> holder.tenure().historyFrom()))
                .orElseThrow(() -> new Obstacle(Problem.of(
                        Reason.DIVERGED,
                        "no datasource is left to fill the new ones from; list the former one again, or set the annotation"
                                + " schema.datamart.dev/rebuild to one of them to start from what it has")));
        for (Holder target : holders) {
            if (target.isUnfilled()) {
                listener.filling(target.name());
                // Marking the claim fences out a process that had begun to fill it.
                fill(donor, target.update(claim -> claim), () -> Holder.read(job, me, donor.name()));
            }
        }
    }

    private static void fill(Holder donor, Holder target, Supplier<Holder> donorNow) {
        // A restored backup can bring back operations that have long ended.
        Holders.unfinished(List.of(target)).forEach(stale -> target.run((rows, tenure) -> rows.discard(tenure, stale)));
        try (Sink<RowVersion> sink = target.sink(RowStore::refill)) {
            donor.run((rows, tenure) -> rows.scan(tenure, sink::accept));
            sink.finish();
        } catch (BadBatchException unfit) {
            throw new Obstacle(new Problem(
                    target.name(),
                    Reason.UNSUPPORTED_CHANGE,
                    "it cannot hold the table's rows: " + unfit.getMessage()));
        }
        // A retention Job may have taken history while it was read.
        Claim.Progress progress = new Claim.Progress(
                donor.tenure().lastCn(), donorNow.get().tenure().historyFrom());
        target.update(claim -> claim.with(progress)
                .with(new Operations(List.of(), claim.operations().lastTaken(), null)));
    }
}
