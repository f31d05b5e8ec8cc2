package dev.datamart.spi.data;

import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.SourceValue;
import java.util.List;

/** Streams the result of a user's query, for a load. */
public interface QuerySource {
    /** Runs queries without the right to write, and all on one state of the data if the DBMS has snapshots. */
    interface Snapshot extends AutoCloseable {
        /** What the reader throws passes through. */
        void read(String query, SourceValue.Reader rows);

        @Override
        default void close() {}
    }

    Snapshot begin();

    /** Returns the columns of a query's result without running it, their types as {@link dev.datamart.spi.schema.TypeCatalog} takes them. */
    List<PhysicalColumn> columns(String query);

    boolean hasSnapshots();

    /**
     * Returns a query for those rows of another in which the column is NULL or at least the value. It must fail for a column
     * of text, which has another order.
     *
     * @param type BIGINT, DATE, TIMESTAMP or TIMESTAMPTZ, of which the value is the canonical text
     */
    String from(String query, String column, LogicalType type, String value);
}
