package dev.datamart.spi.data;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.error.BadQueryException;
import dev.datamart.model.Entity;
import dev.datamart.model.Shape;
import dev.datamart.state.FencingToken;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs materialized views' queries, on a DBMS that can be their source. Each method throws {@link BadQueryException}. */
public interface QueryStore {
    /**
     * What a query reads.
     *
     * @param passedThrough for a query that makes at most one row from each row of one table, whatever the other rows and
     *     the time are: the result columns that are plain columns of that table, with their names there. Otherwise empty.
     */
    record Analysis(List<Read> reads, Map<String, String> passedThrough) {}

    /**
     * A read view of the view's schema.
     *
     * @param storage tells a table from another that has since been made under its name
     */
    record Read(String table, List<String> columns, String storage) {}

    /**
     * Limits a sync to the keys of one logical table that were written after a cn.
     *
     * @param keyColumns the table's name for each key column of the view
     */
    record Delta(FencingToken source, long since, List<String> keyColumns) {}

    /** Reads no rows. */
    Analysis analyse(Entity view);

    /**
     * Puts the query's result, from one consistent state, into a load table of this same database. With a delta it gives an
     * upsert for each changed key that is in the result, and a delete for each that is not.
     */
    void fill(Entity view, Optional<Delta> delta, String loadTable);

    /** The same rows as {@link #fill}, streamed. */
    void read(Entity view, Optional<Delta> delta, Receiver<Row> rows);

    /**
     * Takes keys of a view that has its source's key. On finishing it hands on those that had no version in the source up to the
     * delta's cn, each once.
     *
     * @param key the view's key columns alone
     */
    Sink<Row> keysWithoutVersions(Delta source, Shape key, Supplier<Sink<Row>> found);
}
