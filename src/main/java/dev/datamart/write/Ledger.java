package dev.datamart.write;

import dev.datamart.converge.Holder;
import dev.datamart.converge.Holders;
import dev.datamart.converge.Obstacle;
import dev.datamart.converge.Problem;
import dev.datamart.engine.Claim;
import dev.datamart.engine.Cutoff;
import dev.datamart.engine.Operation;
import dev.datamart.model.Reason;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** An entity's datasources during a write, and the one place where an operation's phase is recorded on them. */
final class Ledger {
    private final Map<String, Holder> holders = new LinkedHashMap<>();
    private final boolean filling;

    /** A datasource that is yet to be filled takes no part: it gets every commit with the rest of the history. */
    Ledger(List<Holder> all) {
        all.stream().filter(holder -> !holder.isUnfilled()).forEach(holder -> holders.put(holder.name(), holder));
        filling = holders.size() < all.size();
        if (holders.isEmpty()) {
            throw filling();
        }
    }

    static Obstacle filling() {
        return new Obstacle(Problem.of(Reason.APPLYING, "a datasource of the table is being filled"));
    }

    boolean isFilling() {
        return filling;
    }

    List<Holder> holders() {
        return List.copyOf(holders.values());
    }

    Optional<Holder> holder(String name) {
        return Optional.ofNullable(holders.get(name));
    }

    /** Those of the operation's datasources that the table still has, its intake first. */
    List<Holder> targets(Operation operation) {
        return holders.values().stream()
                .filter(holder -> operation.datasources().contains(holder.name()))
                .sorted(Comparator.comparing(holder -> !holder.name().equals(operation.intake())))
                .toList();
    }

    List<Operation> unfinished() {
        return Holders.unfinished(holders());
    }

    /** Above every cn ever given out, whatever the clock says. */
    long nextCn(Instant now) {
        long highest = holders.values().stream()
                .flatMap(holder -> holder.claims().stream())
                .mapToLong(claim ->
                        Math.max(claim.progress().lastCn(), claim.operations().lastTaken()))
                .max()
                .orElse(0);
        return Math.max(Cutoff.micros(now), highest + 1);
    }

    /** Always in the same order, so of two actors that decide differently, the second is fenced at the first node. */
    Operation record(Operation operation) {
        targets(operation)
                .forEach(holder ->
                        update(holder, claim -> claim.with(claim.operations().with(operation))));
        return operation;
    }

    void update(Holder holder, UnaryOperator<Claim> change) {
        holders.put(holder.name(), holder.update(change));
    }
}
