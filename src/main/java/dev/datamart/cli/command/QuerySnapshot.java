package dev.datamart.cli.command;

import dev.datamart.cli.console.CommandException;
import dev.datamart.ingest.SourceField;
import dev.datamart.model.type.SourceValue;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.schema.importer.SourceTypes;
import dev.datamart.spi.data.QuerySource;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One snapshot of a Datasource, in which all queries of a load run. It begins with the first of them. */
final class QuerySnapshot implements AutoCloseable {
    private final ConnectedDatasource from;
    private final QuerySource source;
    private final ReentrantLock reading = new ReentrantLock();
    private QuerySource.@Nullable Snapshot begun;
    private volatile boolean closed;

    QuerySnapshot(ConnectedDatasource from) {
        from.requireHealthy();
        this.from = from;
        this.source = from.engine()
                .querySource()
                .orElseThrow(() -> new CommandException("--from: " + from.name()
                        + " runs no SQL; name a PostgreSQL, Greenplum or ClickHouse Datasource"));
    }

    String name() {
        return from.name();
    }

    QuerySource source() {
        return source;
    }

    /** Only its values can tell the digits of a number that has no precision. */
    List<SourceField> fields(String query) {
        SourceTypes types = new SourceTypes(from);
        return from.guard(() -> source.columns(query)).stream()
                .map(given -> new SourceField(
                        given.name(),
                        types.column("public", given).filter(column -> !types.guessesDigits(given, column))))
                .toList();
    }

    void read(String query, SourceValue.Reader rows) {
        from.run(() -> {
            reading.lock();
            try {
                if (begun == null) {
                    begun = source.begin();
                }
                begun.read(query, rows);
            } finally {
                reading.unlock();
                if (closed) {
                    close();
                }
            }
        });
    }

    /** A reader that was abandoned still has the connection, and ends the snapshot when it returns. */
    @Override
    public void close() {
        closed = true;
        if (reading.tryLock()) {
            try {
                if (begun != null) {
                    begun.close();
                    begun = null;
                }
            } finally {
                reading.unlock();
            }
        }
    }
}
