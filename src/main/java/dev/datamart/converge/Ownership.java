package dev.datamart.converge;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.Claim;
import dev.datamart.engine.Owner;
import dev.datamart.model.Entity;
import dev.datamart.model.Reason;
import java.util.ArrayList;
import java.util.List;

/** Decides whether an entity may have the tables that it wants on a node. */
final class Ownership {
    private Ownership() {}

    /** The claim under which the entity may work here, which may not be recorded yet. Throws {@link Obstacle} if there is none. */
    static Claim claim(Job job, Owner me, Site site) {
        Entity entity = job.entity();
        for (Claim other : site.catalog().claims()) {
            if (!other.table().equals(entity.table())) {
                List<String> shared = other.holdings().objects().stream()
                        .filter(site.names()::contains)
                        .toList();
                throw new Obstacle(site.problem(
                        Reason.CONFLICT,
                        qualified(entity, shared) + " belongs to " + other.owner() + "; choose another tableName"));
            }
        }
        Claim claim = site.catalog().claim(entity.table()).orElseGet(() -> Claim.first(entity.table(), me));
        if (!claim.owner().equals(me)) {
            claim = takeOver(job, me, site, claim);
        }
        List<String> unowned = new ArrayList<>(site.catalog().structure().names());
        unowned.removeAll(claim.holdings().objects());
        if (!unowned.isEmpty() && !entity.policy().adopt()) {
            throw new Obstacle(site.problem(
                    Reason.NOT_ADOPTED,
                    "found " + qualified(entity, unowned)
                            + ", which no resource owns; set spec.adopt: true to take over what"
                            + " exists, or spec.management: Observe to only compare"));
        }
        return claim;
    }

    static boolean isOwnedByAnother(Entity entity, Owner me, Site site) {
        return site.catalog()
                .claim(entity.table())
                .filter(claim -> !claim.owner().equals(me))
                .isPresent();
    }

    private static Claim takeOver(Job job, Owner me, Site site, Claim theirs) {
        String request = job.requests().takeOver();
        // A value works once. Two clusters that sync one annotation from Git would otherwise take the tables in turns.
        if (request == null || theirs.takeOvers().contains(request)) {
            throw new Obstacle(site.problem(
                    Reason.CONFLICT,
                    qualified(job.entity(), List.of(theirs.table())) + " belongs to " + theirs.owner()
                            + "; choose another tableName, or give the annotation schema.datamart.dev/take-over a new value"
                            + " to claim it"));
        }
        return theirs.takenOver(me, request);
    }

    private static String qualified(Entity entity, List<String> names) {
        return names.stream().map(name -> entity.schema() + "." + name).collect(joining(", "));
    }
}
