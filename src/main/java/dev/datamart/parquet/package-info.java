/** Writes typed rows as zstd Parquet, and reads back exactly what it wrote. Files of other programs are read by {@code ingest}. */
@NullMarked
package dev.datamart.parquet;

import org.jspecify.annotations.NullMarked;
