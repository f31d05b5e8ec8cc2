package dev.datamart.plan;

import java.util.List;

/**
 * What would run for one entity on all its datasources.
 *
 * @param id covers the steps, the observed structure and the last approval used, so it is valid once
 * @param dependents what others built on the tables that the steps change
 */
public record Plan(String id, List<Entry> steps, List<String> dependents) {
    public Plan {
        steps = List.copyOf(steps);
        dependents = List.copyOf(dependents);
    }

    /** A step on one datasource. One that runs on several of its nodes is listed once. */
    public record Entry(String datasource, Step step) {}

    public boolean isEmpty() {
        return steps.isEmpty();
    }

    public List<Hazard.Kind> hazardKinds() {
        return steps.stream()
                .flatMap(entry -> entry.step().hazardKinds().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** Each hazard with its place, in the form in which an approval stores it; those of the given columns left out. */
    public List<String> risksBeyond(List<String> columns) {
        return steps.stream()
                .flatMap(entry -> entry.step().hazards().stream()
                        .filter(hazard -> !columns.contains(hazard.column()))
                        .map(hazard -> String.join(
                                "/",
                                entry.datasource(),
                                hazard.table(),
                                hazard.column(),
                                hazard.kind().label())))
                .distinct()
                .sorted()
                .toList();
    }
}
