package dev.datamart.engine.postgres;

import dev.datamart.model.PhysicalIndex;
import dev.datamart.plan.Step;
import java.util.List;

/**
 * What surrounds the column changes of one table, in their transaction.
 *
 * @param liftsKey whether the primary key is dropped first and added again last
 * @param liftedIndexes those that are dropped first and built again last, with their columns' new names
 */
public record Detour(boolean liftsKey, List<PhysicalIndex> liftedIndexes, List<Step> before, List<Step> after) {
    public static final Detour NONE = new Detour(false, List.of(), List.of(), List.of());

    public Detour {
        liftedIndexes = List.copyOf(liftedIndexes);
        before = List.copyOf(before);
        after = List.copyOf(after);
    }
}
