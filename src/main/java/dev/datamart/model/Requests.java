package dev.datamart.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a person has asked of an entity through annotations, beside its spec.
 *
 * @param approvedPlans ids of plans that may run
 * @param takeOver the annotation's value, when it has not been handled yet
 * @param rebuild the datasource to refill, when that has not been handled yet
 */
public record Requests(
        List<String> approvedPlans,
        @Nullable String takeOver,
        @Nullable String rebuild) {
    public static final Requests NONE = new Requests(List.of(), null, null);

    public Requests {
        approvedPlans = List.copyOf(approvedPlans);
    }
}
