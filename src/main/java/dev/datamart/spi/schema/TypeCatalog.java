package dev.datamart.spi.schema;

import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.NativeType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The types of one node, for the columns that name a native one. */
public interface TypeCatalog {
    Dbms dbms();

    /** Looks a type up by a name that has passed its driver's {@code TypeNames}, or one that the catalog gave. */
    Optional<NativeType> find(String schema, String name);

    /** Returns the logical type that takes such values as a query gives them. */
    default LogicalType queried(NativeType type) {
        return type.plainest();
    }

    /** Whether a column of the native type would store the declared default exactly as it is. */
    boolean keepsDefault(Column column, NativeType type);

    /** The column with the default that a catalog shows in this form, if a spec can state that. */
    Column withDefault(Column column, String observed);

    /** The entity with its native types as the catalog spells them. Throws {@link InvalidSpecException} for a wrong one. */
    default Entity resolve(Entity entity) {
        Map<String, Optional<NativeType>> found = new HashMap<>();
        List<Column> columns = new ArrayList<>();
        for (Column column : entity.shape().columns()) {
            String field = "spec.columns[" + columns.size() + "].nativeType." + dbms().key();
            columns.add(column.nativeType(dbms())
                    .map(name -> found.computeIfAbsent(name, any -> find(entity.schema(), name))
                            .orElseThrow(() -> new InvalidSpecException(
                                    field, "the server has no type " + name, "create it, or correct the name")))
                    .map(type -> column.withNativeType(dbms(), checked(entity, column, type, field)))
                    .orElse(column));
        }
        return entity.withShape(entity.shape().withColumns(columns));
    }

    private String checked(Entity entity, Column column, NativeType type, String field) {
        if (!type.carries(column.type())) {
            throw new InvalidSpecException(
                    field,
                    "the values of " + type.name() + " cannot travel as " + column.type(),
                    "make the type " + type.plainest());
        }
        // The default reaches existing rows without passing a commit's checks.
        if (column.defaultValue() != null && entity.kind() != EntityKind.PROXY_TABLE && !keepsDefault(column, type)) {
            throw new InvalidSpecException(
                    field, type.name() + " would refuse or change the default", "write that as it is to be stored");
        }
        Shape shape = entity.shape();
        boolean identifies = shape.isKey(column)
                || shape.uniqueIndexes().stream()
                        .anyMatch(index -> index.columns().contains(column.name()));
        if (identifies
                && entity.kind() != EntityKind.PROXY_TABLE
                && !(type.identifies()
                        && (column.type().isText() == type.plainest().isText()))) {
            throw new InvalidSpecException(
                    field,
                    type.name() + " does not compare values as " + column.type() + " does on other datasources",
                    "use another type in a key or a unique index");
        }
        return type.name();
    }
}
