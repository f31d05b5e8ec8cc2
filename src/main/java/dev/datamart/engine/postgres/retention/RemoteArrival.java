package dev.datamart.engine.postgres.retention;

import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.client.CopyFormat;
import dev.datamart.engine.postgres.client.CopyWriter;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.state.Fence;

/** One batch on its way by COPY into a {@link Arrival} on another server. Every failure says that it is the destination's. */
final class RemoteArrival implements AutoCloseable {
    private final String alias;
    private final Transaction transaction;
    private final Arrival table;
    private final CopyWriter writer;

    RemoteArrival(PostgresClient connections, Fence fence, String name, StoredTable source, boolean compares) {
        this.alias = fence.alias();
        Transaction begun = null;
        try {
            begun = connections.begin(Transaction.Isolation.LATEST);
            Bookkeeping.fence(begun, fence);
            this.table = new Arrival(begun, fence, name, source, compares);
            this.writer = new CopyWriter(begun, table.inlet(), source.columns(), CopyFormat.TEXT);
            this.transaction = begun;
        } catch (RuntimeException failure) {
            if (begun != null) {
                begun.close();
            }
            throw blame(fence.alias(), failure);
        }
    }

    void write(byte[] line) {
        try {
            writer.write(line);
        } catch (RuntimeException failure) {
            throw blame(alias, failure);
        }
    }

    /** As {@link Arrival#settle}, and returns once the versions are durable. */
    boolean commit(long given) {
        try {
            long taken = writer.end();
            writer.close();
            boolean met = table.settle(given, taken);
            transaction.commit();
            return met;
        } catch (RuntimeException failure) {
            throw blame(alias, failure);
        }
    }

    @Override
    public void close() {
        writer.close();
        transaction.close();
    }

    private static RuntimeException blame(String alias, RuntimeException failure) {
        String message = "the destination " + alias + " failed, so the versions stay here: " + failure.getMessage();
        if (failure instanceof EngineException server) {
            return new EngineException(server.kind(), message, failure);
        }
        return failure instanceof BadBatchException
                ? new EngineException(EngineException.Kind.REJECTED, message, failure)
                : failure;
    }
}
