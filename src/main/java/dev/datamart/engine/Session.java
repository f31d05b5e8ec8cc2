package dev.datamart.engine;

import dev.datamart.plan.Step;
import java.util.Optional;

/**
 * Changes to one entity on one node. Where the DBMS has transactions, each of them takes the entity's lock, and passes
 * {@link Claim#requireHeld} for the claim that this session last read or recorded.
 */
public interface Session extends AutoCloseable {
    /** The entity's part of the catalog, read under the lock. Called before anything else. */
    Catalog read();

    /** In place of {@link #read}, for a session that changes only a claim that exists. */
    default Optional<Claim> claim(String table) {
        return read().claim(table);
    }

    /** Writes the entity's row of the bookkeeping. */
    void record(Claim claim);

    /** Removes the entity's rows from the bookkeeping. */
    void release();

    void run(Step step);

    /** Makes durable whatever is not yet. */
    void commit();

    /** Rolls back what was not committed, where the DBMS can. Never throws. */
    @Override
    void close();
}
