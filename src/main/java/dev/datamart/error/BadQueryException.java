package dev.datamart.error;

import dev.datamart.model.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view's query that cannot give its rows. The message names the cause. */
public final class BadQueryException extends RuntimeException {
    private final boolean sourceMissing;
    private final transient List<Column> fitting;

    public BadQueryException(String message, boolean sourceMissing) {
        this(message, sourceMissing, null);
    }

    public BadQueryException(String message, boolean sourceMissing, @Nullable Throwable cause) {
        super(message, cause);
        this.sourceMissing = sourceMissing;
        this.fitting = List.of();
    }

    /** For a query whose result has other columns than its view declares. */
    public BadQueryException(String message, List<Column> fitting) {
        super(message);
        this.sourceMissing = false;
        this.fitting = List.copyOf(fitting);
    }

    /** Returns the columns to declare instead, or none if that would not help. */
    public List<Column> fitting() {
        return fitting;
    }

    public BadQueryException(String message) {
        this(message, false);
    }

    /** True if the query's only fault is that it names a table which does not exist yet. */
    public boolean sourceMissing() {
        return sourceMissing;
    }
}
