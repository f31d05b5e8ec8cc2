package dev.datamart.operator.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.datamart.api.EntityResource;
import dev.datamart.api.WriteOperation;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.ViewReader;
import dev.datamart.model.Entity;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.operator.runtime.Conditions;
import dev.datamart.operator.table.ManagedTable;
import dev.datamart.operator.table.Tables;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Tells whether the materialized views have followed a committed erasure. */
record ErasureProgress(Tables tables, WriteReport write) {

    /** Whether it is a committed erasure whose condition is not yet true. */
    boolean isPending() {
        return write.status().currentPhase() == WriteOperation.Phase.COMMITTED
                && erased().findAny().isPresent()
                && Conditions.find(write.status().conditions(), WriteOperation.ERASED)
                        .filter(condition -> condition.status().equals("True"))
                        .isEmpty();
    }

    void report() {
        long cn = requireNonNull(write.status().cn());
        Map<EntityResource<?>, EntityStatus> views = tables.viewsIn(
                        write.resource().getMetadata().getNamespace())
                .collect(toMap(ManagedTable::resource, ManagedTable::status));
        SortedMap<String, Optional<String>> behind = new TreeMap<>();
        erased().flatMap(table -> ViewReader.of(table, views).stream())
                .filter(reader -> !reader.hasFollowed(cn))
                .forEach(reader -> behind.put(reader.view().id().name(), obstacle(reader)));
        if (behind.isEmpty()) {
            write.erased(
                    true, WriteOperation.ERASED, "The keys are gone from every datasource and every materialized view");
        } else {
            write.erased(
                    false,
                    behind.values().stream().anyMatch(Optional::isPresent)
                            ? WriteOperation.VIEW_STOPPED
                            : Reason.WAITING_FOR_VIEW.label(),
                    behind.entrySet().stream()
                            .map(view -> view.getKey()
                                    + view.getValue()
                                            .map(why -> " (" + why + ")")
                                            .orElse(""))
                            .collect(joining(", ", "Yet to follow: MaterializedView ", "")));
        }
    }

    /** Only the reason, since a view's message may quote a row. */
    private static Optional<String> obstacle(ViewReader reader) {
        if (reader.view().policy().management() != Policy.Management.FULL) {
            return Optional.of("not under management: Full");
        }
        return Conditions.reason(reader.status().conditions())
                .filter(reason -> reason == Reason.PAUSED || reason.state() == Reason.State.STALLED)
                .map(Reason::label);
    }

    private Stream<Entity> erased() {
        return write.resource().tables().stream()
                .filter(table -> table.mode() == WriteOperation.Mode.ERASE)
                .flatMap(table ->
                        write
                                .target(table.table())
                                .map(target -> tables.withoutResource(table.table(), target)
                                        .entity())
                                .stream());
    }
}
