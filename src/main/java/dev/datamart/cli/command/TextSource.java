package dev.datamart.cli.command;

import dev.datamart.cli.console.Input;
import dev.datamart.ingest.BadInputException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.InputRow;
import dev.datamart.ingest.RowFile;
import dev.datamart.ingest.RowLayout;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A file or pipe of CSV, TSV or JSON Lines. */
final class TextSource implements RowSource {
    private final Input input;
    private final FileOptions options;
    private final boolean counted;
    private volatile boolean verifiedEnd;
    private final AtomicLong done = new AtomicLong();
    private volatile long size;

    TextSource(Input input, FileOptions options, boolean counted) {
        this.counted = counted;
        this.input = input;
        this.options = options;
    }

    @Override
    public String name() {
        return input.name();
    }

    @Override
    public void read(RowLayout layout, Consumer<InputRow> rows) throws IOException {
        size = input.size();
        try (RowFile file = new RowFile(input.read(), layout, options)) {
            try {
                for (Optional<InputRow> next = file.next(); next.isPresent(); next = file.next()) {
                    rows.accept(next.get());
                    done.lazySet(file.bytesRead());
                }
            } catch (OutOfMemoryError e) {
                throw BadInputException.outOfMemory(file.line(), "the row", e);
            }
            verifiedEnd = input.isRegularFile() || file.checksItsEnd();
            if (!verifiedEnd && !counted) {
                file.requireWholeLastRow();
            }
        }
    }

    @Override
    public boolean hasVerifiedEnd() {
        return verifiedEnd;
    }

    @Override
    public String place(long line) {
        return name() + ":" + line;
    }

    @Override
    public long done() {
        return done.get();
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public boolean isPipe() {
        return input.isPipe();
    }

    @Override
    public boolean isInOrder() {
        return true;
    }

    @Override
    public void store() throws IOException {
        input.store();
    }

    @Override
    public void close() {
        input.close();
    }
}
