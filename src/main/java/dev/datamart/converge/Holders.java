package dev.datamart.converge;

import static java.util.Objects.requireNonNull;

import dev.datamart.engine.Operation;
import dev.datamart.engine.Owner;
import dev.datamart.model.Reason;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** All datasources that hold an entity's own tables, read for a flow of rows. */
public final class Holders {
    private Holders() {}

    /**
     * Those of the structure that is really applied, so that flows go on while a plan is held. Throws {@link Obstacle}
     * unless all are up, have the same columns, and have had the same commits or are yet to be filled.
     */
    public static List<Holder> read(Job job, Owner me) {
        List<Holder> holders = readAsTheyAre(job, me);
        long latest = holders.stream()
                .flatMap(holder -> holder.claims().stream())
                .mapToLong(claim -> claim.progress().lastCn())
                .max()
                .orElse(0);
        for (Holder holder : holders) {
            long expected = Math.max(latest, job.memory().lastCnOn(holder.name()));
            if (!holder.isUnfilled() && holder.claims().stream().anyMatch(claim -> claim.isBehind(expected))) {
                throw new Obstacle(new Problem(
                        holder.name(), Reason.DIVERGED, "it lacks commits that were made; see the table's status"));
            }
        }
        return holders;
    }

    /** Whether one holder lacks a commit that another has, or that it was seen to have. Those that cannot be read are left out. */
    public static boolean hasDiverged(Job job, Owner me, Holder holder) {
        long latest = job.memory().lastCnOn(holder.name());
        for (String name : holder.applied().datasources()) {
            try {
                latest = name.equals(holder.name())
                        ? latest
                        : Math.max(latest, Holder.read(job, me, name).tenure().lastCn());
            } catch (Obstacle unreadable) {
                // The table's own status tells of that.
            }
        }
        // Read again and last, since a commit may have passed while the others were read.
        long expected = latest;
        return holder.tenure().lastCn() < expected
                && Holder.read(job, me, holder.name()).claims().stream().anyMatch(claim -> claim.isBehind(expected));
    }

    /** As {@link #read}, whatever commits they have had. */
    public static List<Holder> readAsTheyAre(Job job, Owner me) {
        Holder first = any(job, me);
        List<Holder> holders = first.applied().datasources().stream()
                .map(name -> name.equals(first.name()) ? first : Holder.read(job, me, name))
                .toList();
        for (Holder holder : holders) {
            if (!holder.tenure()
                            .entity()
                            .shape()
                            .storesRowsLike(first.tenure().entity().shape())
                    || !Set.copyOf(holder.applied().datasources())
                            .equals(Set.copyOf(first.applied().datasources()))) {
                throw new Obstacle(new Problem(
                        holder.name(), Reason.APPLYING, "its table is not yet like that of " + first.name()));
            }
        }
        return holders;
    }

    /** The spec's first datasource may be a new one that a held plan has yet to reach. */
    private static Holder any(Job job, Owner me) {
        Obstacle failure = null;
        for (String name : job.entity().datasources()) {
            try {
                return Holder.read(job, me, name);
            } catch (Obstacle obstacle) {
                failure = failure == null ? obstacle : failure;
            }
        }
        throw requireNonNull(failure);
    }

    /** Each unfinished operation in the latest phase that any node shows, by cn. */
    public static List<Operation> unfinished(List<Holder> holders) {
        SortedMap<Long, Operation> latest = new TreeMap<>();
        holders.stream()
                .flatMap(holder -> holder.claims().stream())
                .flatMap(claim -> claim.operations().unfinished().stream())
                .forEach(operation -> latest.merge(
                        operation.cn(), operation, (a, b) -> a.phase().compareTo(b.phase()) >= 0 ? a : b));
        return List.copyOf(latest.values());
    }
}
