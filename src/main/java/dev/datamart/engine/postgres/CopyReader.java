package dev.datamart.engine.postgres;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** The lines of one COPY out of a transaction. Closing it before the last line ends the transaction too. */
final class CopyReader implements AutoCloseable {
    private final Transaction transaction;
    private final Watch watch;
    private final CopyOut copy;
    private boolean ended;

    CopyReader(Transaction transaction, String query) {
        this.transaction = transaction;
        this.watch = transaction.watch();
        try {
            copy = watch.connection().unwrap(PGConnection.class).getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT");
        } catch (SQLException e) {
            watch.close();
            throw transaction.failure(e);
        }
    }

    /** One row in the text format, with its line feed; null after the last. */
    byte @Nullable [] next() {
        try {
            byte[] line = copy.readFromCopy();
            ended = line == null;
            return line;
        } catch (SQLException e) {
            throw transaction.failure(e);
        }
    }

    @Override
    public void close() {
        if (!ended) {
            watch.cut();
        }
        watch.close();
    }
}
