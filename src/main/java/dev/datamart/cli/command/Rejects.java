package dev.datamart.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Progress;
import dev.datamart.ingest.BadInputException;
import dev.datamart.ingest.InputRow;
import dev.datamart.support.Words;
import java.io.BufferedWriter;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** The bad rows of one load, of all its tables. It counts them, and keeps them in the file that the user has named. */
final class Rejects implements AutoCloseable {
    private final long allowed;
    private final @Nullable Path file;
    private final @Nullable Progress listing;
    private @Nullable FileOutputStream stream;
    private Writer out = Writer.nullWriter();
    private long count;
    private boolean fatal;

    /** Given somewhere to list them, as in a dry run, it goes on after any fault. */
    Rejects(long allowed, @Nullable Path file, @Nullable Progress listing) {
        this.allowed = allowed;
        this.file = file;
        this.listing = listing;
    }

    static Rejects refusingAll() {
        return new Rejects(0, null, null);
    }

    boolean listsAll() {
        return listing != null;
    }

    /** Starts afresh. The file is made only now, so a load that its id makes needless leaves that of the real one. */
    void begin() {
        count = 0;
        if (file != null) {
            close();
            writing(() -> {
                stream = new FileOutputStream(file.toFile());
                out = new BufferedWriter(new OutputStreamWriter(stream, UTF_8));
            });
        }
    }

    /** Throws the row's fault if it may not be rejected. */
    void add(String place, InputRow.Faulty row) {
        BadInputException fault = row.fault();
        if (listing != null) {
            listing.say(place + ": " + fault.problem());
            fatal |= fault.isFatal();
        } else if (fault.isFatal() || file == null) {
            throw fault;
        }
        count++;
        ObjectNode line =
                JsonNodeFactory.instance.objectNode().put("place", place).put("cause", fault.problem());
        writing(() -> out.write(line.set("row", row.written()) + "\n"));
        if (listing == null && count > allowed) {
            throw new CommandException(place + ": " + fault.problem() + ". That is more bad rows than --max-errors "
                            + allowed + " allows; " + file + " has those so far")
                    .reportedAs("it met more than " + allowed + " bad rows");
        }
    }

    /** Lists a fault of a dry run that no rejection would mend. */
    void addFatal(String problem) {
        requireNonNull(listing).say(problem);
        fatal = true;
        count++;
    }

    /** The file is the only copy of these rows, so it must be on the disk before anything is committed without them. */
    void save() {
        writing(() -> {
            out.flush();
            if (stream != null && file != null && Files.isRegularFile(file)) {
                stream.getFD().sync();
            }
        });
    }

    /** Throws if a dry run has met what a real one would fail on. */
    void requireFew() {
        if (fatal || count > allowed) {
            throw new CommandException("the dry run found " + Words.count(count, "fault") + ", so the load would fail");
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(out);
    }

    private void writing(IORunnable work) {
        try {
            work.run();
        } catch (IOException e) {
            throw CommandException.plain("--rejects: cannot write " + e.getMessage());
        }
    }
}
