package dev.datamart.engine.tarantool.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.datamart.engine.tarantool.data.Cells;
import dev.datamart.engine.tarantool.ddl.FieldType;
import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import dev.datamart.model.type.NativeType;
import dev.datamart.spi.schema.TypeCatalog;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The field types that every supported version has beside the layout's, and whose values the operator can write. */
public record TarantoolTypeCatalog() implements TypeCatalog {
    @Override
    public Dbms dbms() {
        return Dbms.TARANTOOL;
    }

    @Override
    public Optional<NativeType> find(String schema, String name) {
        FieldType field = FieldType.parse(name);
        String type = field.type().toLowerCase(Locale.ROOT);
        return Optional.ofNullable(
                        Map.of("unsigned", Kind.BIGINT, "uuid", Kind.UUID).get(type))
                .map(kind -> new NativeType(
                        type, LogicalType.parse(requireNonNullElse(field.logicalType(), kind.name())), true));
    }

    @Override
    public boolean keepsDefault(Column column, NativeType type) {
        return Cells.holds(Datum.parse(column.type(), requireNonNull(column.defaultValue())));
    }

    /** The layout stores no defaults. */
    @Override
    public Column withDefault(Column column, String observed) {
        return column;
    }
}
