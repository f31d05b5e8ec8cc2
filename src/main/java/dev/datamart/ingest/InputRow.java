package dev.datamart.ingest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.data.Row;
import java.util.Optional;

/** What one record of a file or a query turns out to be. */
public sealed interface InputRow {
    /**
     * An upsert or a delete, with all of the table's columns.
     *
     * @param line where it begins in a text file, or else its number among the rows
     * @param rank of several changes of one key, the highest wins
     */
    record Change(long line, Row row, long rank) implements InputRow {}

    /** The values that a row had before an update, which a batch of changes passes over. */
    record Preimage() implements InputRow {}

    /**
     * A record that cannot be loaded. Those after it can still be read.
     *
     * @param key the delete of its key, if that could be read
     * @param written its values as text
     */
    record Faulty(BadInputException fault, Optional<Row> key, JsonNode written) implements InputRow {}
}
