package dev.datamart.write;

import dev.datamart.converge.Holder;
import dev.datamart.converge.Holders;
import dev.datamart.converge.Job;
import dev.datamart.converge.Obstacle;
import dev.datamart.converge.Problem;
import dev.datamart.engine.Checksum;
import dev.datamart.engine.Claim;
import dev.datamart.engine.Operation;
import dev.datamart.engine.Owner;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Row counts and checksums of one entity on each of its datasources.
 *
 * @param historyFrom the earliest cn about which all of them still have every version
 */
public record Comparison(long historyFrom, List<Side> sides) {
    /** One datasource's figures. */
    public record Side(String datasource, long lastCn, Checksum current, Checksum closed) {}

    /** Reads only. Throws {@link Obstacle} if a datasource cannot be read, or a commit or retention run crosses the reading. */
    public static Comparison of(Job job, Owner owner) {
        List<Holder> holders = Holders.readAsTheyAre(job, owner);
        long from = holders.stream()
                .mapToLong(holder -> holder.tenure().historyFrom())
                .max()
                .orElse(0);
        List<Side> sides = holders.stream().map(holder -> side(holder, from)).toList();
        List<Holder> afterwards = Holders.readAsTheyAre(job, owner);
        if (!progress(holders).equals(progress(afterwards))
                || Holders.unfinished(afterwards).stream()
                        .anyMatch(operation -> operation.phase() == Operation.Phase.APPLYING)) {
            throw new Obstacle(
                    Problem.of(Reason.WAITING_FOR_WRITE, "the table was written while it was compared; try again"));
        }
        return new Comparison(from, sides);
    }

    public boolean agrees() {
        return sides.stream()
                        .map(side -> List.of(side.current(), side.closed()))
                        .distinct()
                        .count()
                == 1;
    }

    private static List<Claim.Progress> progress(List<Holder> holders) {
        return holders.stream()
                .flatMap(holder -> holder.claims().stream())
                .map(Claim::progress)
                .toList();
    }

    private static Side side(Holder holder, long from) {
        Shape shape = holder.tenure().entity().shape();
        return holder.get((rows, tenure) -> {
            if (Checksum.isPortable(shape)) {
                return new Side(holder.name(), tenure.lastCn(), rows.current(tenure), rows.closed(tenure, from));
            }
            Map<Boolean, Checksum> byCurrency = new HashMap<>();
            rows.scan(tenure, version -> {
                if (version.to() >= from) {
                    byCurrency.merge(version.isCurrent(), Checksum.of(shape, version), Checksum::plus);
                }
            });
            return new Side(
                    holder.name(),
                    tenure.lastCn(),
                    byCurrency.getOrDefault(true, Checksum.EMPTY),
                    byCurrency.getOrDefault(false, Checksum.EMPTY));
        });
    }
}
