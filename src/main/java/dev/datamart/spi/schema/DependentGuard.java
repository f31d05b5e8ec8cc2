package dev.datamart.spi.schema;

import static java.util.stream.Collectors.joining;

import dev.datamart.plan.Dependent;
import dev.datamart.plan.Migration;
import dev.datamart.plan.UnsupportedChangeException;
import java.util.function.Predicate;

/**
 * Refuses a change that would break, or silently take along, what others built.
 *
 * @param consequence what leads up to the dependents' names in the message
 * @param wayRound the advice that ends the message
 */
public record DependentGuard(String consequence, String wayRound) {
    public void refuseAny(Migration migration, String object, String need) {
        refuse(migration, dependent -> dependent.object().equals(object), need);
    }

    public void refuse(Migration migration, Predicate<Dependent> inTheWay, String need) {
        String names = migration.observed().dependents().stream()
                .filter(inTheWay.and(dependent -> !dependent.ours()))
                .map(Dependent::name)
                .distinct()
                .collect(joining(", "));
        if (!names.isEmpty()) {
            throw new UnsupportedChangeException(need + ", " + consequence + " " + names, wayRound);
        }
    }
}
