package dev.datamart.operator;

import dev.datamart.converge.Outcome;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The retention flows of all tables that have, or had, a rule. */
final class Retentions implements Entities.Listener {
    private static final int RUNS_PER_LANE = 2;

    private final Services services;
    private final Lanes lanes = new Lanes("retention", RUNS_PER_LANE);
    private final Map<EntityFlow, RetentionFlow> flows = new ConcurrentHashMap<>();

    Retentions(Services services) {
        this.services = services;
    }

    @Override
    public void passed(EntityFlow table, Outcome outcome) {
        if (table.hasRetention()
                || Conditions.find(table.status().conditions(), RetentionFlow.CONDITION)
                        .isPresent()) {
            flows.computeIfAbsent(table, unused -> new RetentionFlow(table, services, lanes))
                    .wake();
        }
    }

    @Override
    public void gone(EntityFlow table) {
        Optional.ofNullable(flows.remove(table)).ifPresent(RetentionFlow::stop);
    }
}
