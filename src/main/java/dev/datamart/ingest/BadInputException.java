package dev.datamart.ingest;

import org.jspecify.annotations.Nullable;

/** A mistake in a file. The message says where it is and how to mend it, but does not know the file's name. */
public final class BadInputException extends RuntimeException {
    private final long line;
    private final String problem;
    private boolean fatal;

    BadInputException(long line, String problem) {
        this(line, problem, null);
    }

    BadInputException(long line, String problem, @Nullable Throwable cause) {
        super("line " + line + ": " + problem, cause);
        this.line = line;
        this.problem = problem;
    }

    /** For a mistake that shows in one row but puts the whole source in doubt, so that rejecting the row is no remedy. */
    static BadInputException fatal(long line, String problem, @Nullable Throwable cause) {
        BadInputException mistake = new BadInputException(line, problem, cause);
        mistake.fatal = true;
        return mistake;
    }

    public boolean isFatal() {
        return fatal;
    }

    /** For a row, or a Parquet file's group of rows, that the heap cannot hold. */
    public static BadInputException outOfMemory(long line, String what, OutOfMemoryError cause) {
        long mebibytes = Runtime.getRuntime().maxMemory() >> 20;
        return new BadInputException(
                line,
                "%s does not fit in this command's limit of %d MiB of memory; raise it, as with DATAMART_JAVA_OPTS=-Xmx%dg"
                        .formatted(what, mebibytes, 2 * mebibytes / 1024 + 1),
                cause);
    }

    /** Counts from 1. */
    public long line() {
        return line;
    }

    public String problem() {
        return problem;
    }
}
