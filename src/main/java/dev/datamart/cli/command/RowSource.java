package dev.datamart.cli.command;

import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Input;
import dev.datamart.cli.console.Terminal;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.InputRow;
import dev.datamart.ingest.RowLayout;
import dev.datamart.ingest.SourceField;
import dev.datamart.ingest.parquet.ParquetPart;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Where a load's rows come from. Another thread may ask how far it has come. */
interface RowSource extends AutoCloseable {
    /**
     * Opens a file, a directory, a pipe or standard input.
     *
     * @param counted whether the caller checks the number of rows, which then stands for a verified end
     */
    static RowSource open(String name, Terminal terminal, FileOptions options, boolean counted) {
        try {
            return !name.equals(Input.STANDARD_INPUT) && ParquetPart.isParquet(Path.of(name))
                    ? new ParquetSource(Path.of(name), options)
                    : new TextSource(Input.open(name, terminal.in()), options, counted);
        } catch (IOException | InvalidPathException e) {
            throw CommandException.unreadable(name, e);
        }
    }

    /** Returns the name of the file that is being read, for messages. */
    String name();

    /** Reads all rows from the first. */
    void read(RowLayout layout, Consumer<InputRow> rows) throws IOException;

    /** Returns its fields, if it can tell them without reading its rows. */
    default Optional<List<SourceField>> fields() throws IOException {
        return Optional.empty();
    }

    /** Returns what notes how far an incremental extract has read. */
    default Optional<Watermark> watermark() {
        return Optional.empty();
    }

    /** Names the place of a mistake for a message. */
    default String place(long row) {
        return name() + (row == 0 ? "" : ", row " + row);
    }

    /** How much of {@link #size} has been read. */
    default long done() {
        return 0;
    }

    /** 0 if it is not known. */
    default long size() {
        return 0;
    }

    /** Whether it can be read only once, and may end because its writer was interrupted. */
    default boolean isPipe() {
        return false;
    }

    /**
     * Whether the source shows by itself that no rows are missing at its end, which only a pipe without gzip does not.
     * The answer is valid once the rows have been read.
     */
    default boolean hasVerifiedEnd() {
        return true;
    }

    /** Whether its rows come in the order in which they were written, as the lines of a text do. */
    default boolean isInOrder() {
        return false;
    }

    /** Makes a pipe readable again and again. */
    default void store() throws IOException {}

    @Override
    default void close() {}
}
