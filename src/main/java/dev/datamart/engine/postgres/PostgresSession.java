package dev.datamart.engine.postgres;

import dev.datamart.engine.Catalog;
import dev.datamart.engine.Claim;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Scope;
import dev.datamart.engine.Session;
import dev.datamart.plan.Step;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Changes one entity, in transactions that each take its advisory lock and check who owns it. */
final class PostgresSession implements Session {
    private static final Pattern INDEXED_TABLE = Pattern.compile(" ON (\"[^\"]+\"\\.\"[^\"]+\")");

    private final Transaction transaction;
    private final CatalogReader reader;
    private final String schema;
    private final String table;
    private Optional<Claim> tenure = Optional.empty();

    /**
     * Written just before the commit. Where a DELETE locks its whole table, an earlier write would hold up every other
     * entity of the schema for as long as the steps take.
     */
    private Optional<Claim> unwritten = Optional.empty();

    private @Nullable EngineException fencedOut;

    PostgresSession(Transaction transaction, CatalogReader reader, String schema, String table) {
        this.transaction = transaction;
        this.reader = reader;
        this.schema = schema;
        this.table = table;
    }

    @Override
    public Catalog read() {
        Bookkeeping.prepare(transaction, schema);
        transaction.execute(Bookkeeping.lock(schema, table));
        Catalog catalog = reader.read(transaction, Scope.of(schema, table));
        tenure = catalog.claim(table);
        return catalog;
    }

    @Override
    public Optional<Claim> claim(String ofTable) {
        tenure = Bookkeeping.lockedClaim(transaction, schema, ofTable);
        return tenure;
    }

    @Override
    public void record(Claim claim) {
        fenced();
        unwritten = Optional.of(claim);
        tenure = Optional.of(claim);
    }

    @Override
    public void release() {
        fenced().execute(Bookkeeping.release(schema, table));
        unwritten = Optional.empty();
        tenure = Optional.empty();
    }

    @Override
    public void run(Step step) {
        switch (step.mode()) {
            case JOINED -> fenced().executeLong(step.statement());
            case APART -> {
                commit();
                fenced().executeLong(step.statement());
                commit();
            }
            case BACKGROUND -> {
                // The build cannot run in a transaction, so its first lock is tried in one, under the usual timeout.
                Matcher indexed = INDEXED_TABLE.matcher(step.statement());
                if (indexed.find()) {
                    fenced().execute("LOCK TABLE " + indexed.group(1) + " IN SHARE UPDATE EXCLUSIVE MODE");
                }
                commit();
                transaction.executeAlone(step.statement());
            }
        }
    }

    @Override
    public void commit() {
        unwritten.ifPresent(claim -> transaction.execute(Bookkeeping.record(schema, claim)));
        unwritten = Optional.empty();
        transaction.commit();
    }

    @Override
    public void close() {
        transaction.close();
    }

    private Transaction fenced() {
        if (fencedOut != null) {
            throw fencedOut;
        }
        if (!transaction.isOpen()) {
            Optional<Claim> now = Bookkeeping.lockedClaim(transaction, schema, table);
            try {
                Claim.requireHeld(tenure, now, schema + "." + table);
            } catch (EngineException lost) {
                fencedOut = lost;
                throw lost;
            }
        }
        return transaction;
    }
}
