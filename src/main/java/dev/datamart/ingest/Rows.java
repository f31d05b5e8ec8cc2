package dev.datamart.ingest;

import java.io.IOException;
import java.util.Optional;

/** The rows of a file in one format. */
interface Rows {
    Optional<InputRow> next() throws IOException;

    long line();
}
