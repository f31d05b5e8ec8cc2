package dev.datamart.task;

import dev.datamart.data.Cutoff;
import dev.datamart.data.RowVersion;
import dev.datamart.model.RetentionRule;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.state.RowTask;
import java.util.ArrayList;
import java.util.List;

/** The moves that bring a replica's cold versions to where its rule wants them. */
public final class ColdMoves {
    private ColdMoves() {}

    /**
     * Returns first those that restore versions, and then those that take the rest to {@code coolTo}.
     *
     * @param holders the datasources that have the cold table, the rule's own first
     * @param due the versions that the rule wants cold
     * @param horizon the replica's. It still has whatever is elsewhere from there on, as after a rebuild.
     */
    public static List<RowTask.Removal> of(
            RetentionRule rule, String coldTable, List<String> holders, Cutoff due, long horizon) {
        String own = rule.datasource();
        List<RowTask.Removal> moves = new ArrayList<>();
        for (String holder : holders) {
            Cutoff young = new Cutoff(due.before(), holder.equals(own) ? RowVersion.CURRENT : horizon);
            moves.add(new RowTask.Removal(
                    coldTable, young, new RowTask.Move(holder, own, HistoryStore.HOT), rule.batchSize(), false));
        }
        for (String holder : holders) {
            if (!holder.equals(rule.coolTo())) {
                moves.add(new RowTask.Removal(
                        coldTable,
                        Cutoff.upTo(due.before()),
                        new RowTask.Move(holder, rule.coolTo(), coldTable),
                        rule.batchSize(),
                        false));
            }
        }
        return moves;
    }
}
