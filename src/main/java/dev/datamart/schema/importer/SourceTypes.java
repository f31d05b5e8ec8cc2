package dev.datamart.schema.importer;

import dev.datamart.model.Column;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.type.LogicalType;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.spi.schema.TypeCatalog;
import java.util.Optional;

/** Gives the columns of a source the types that every DBMS has. */
public final class SourceTypes {
    private final ConnectedDatasource source;
    private final TypeCatalog types;

    public SourceTypes(ConnectedDatasource source) {
        this.source = source;
        this.types = new KnownTypes(source);
    }

    /**
     * Returns a column that takes the source's values, or empty for one that the server computes only when it is asked for. Of the
     * native types only {@code char(n)} stays, without which its padding would be stored as part of each value.
     */
    public Optional<Column> column(String schema, PhysicalColumn column) {
        return types.find(schema, column.type()).map(type -> {
            Column plain = Column.of(column.name(), types.queried(type), column.nullable())
                    .withDescription(column.comment());
            Column stored = plain.withNativeType(types.dbms(), type.name());
            return stored.isPadded() ? stored : plain;
        });
    }

    /** Whether the source's type has no precision of its own, so that the column's is a guess. */
    public boolean guessesDigits(PhysicalColumn given, Column column) {
        return column.type().kind() == LogicalType.Kind.DECIMAL
                && !source.dialect().stores(given.type(), column.type());
    }
}
