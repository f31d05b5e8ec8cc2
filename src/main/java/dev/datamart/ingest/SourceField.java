package dev.datamart.ingest;

import dev.datamart.model.Column;
import java.util.Optional;

/**
 * A field of a source that has a schema, such as a query or a Parquet file.
 *
 * @param column one that holds its type; empty where only its values can tell
 */
public record SourceField(String name, Optional<Column> column) {}
