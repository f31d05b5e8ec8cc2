package dev.datamart.plan;

import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.Structure;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One entity's side of a node's catalog.
 *
 * @param recorded the shape last applied here. It tells apart logical types that the DBMS stores alike.
 */
public record Observed(
        Structure structure,
        OwnedObjects ownedObjects,
        @Nullable Shape recorded,
        List<Dependent> dependents,
        List<Leftover> leftovers) {
    public static final Observed NOTHING = new Observed(Structure.EMPTY, OwnedObjects.NONE, null, List.of(), List.of());

    public Observed {
        dependents = List.copyOf(dependents);
        leftovers = List.copyOf(leftovers);
    }

    /** The column as it was last applied, under its present or its former name. */
    public Optional<Column> recordedColumn(Column declared) {
        return recorded == null ? Optional.empty() : declared.find(recorded::column);
    }
}
