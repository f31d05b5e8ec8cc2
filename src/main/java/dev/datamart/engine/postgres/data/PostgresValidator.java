package dev.datamart.engine.postgres.data;

import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.client.ConnectionPool;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.spi.data.BatchValidator;
import dev.datamart.state.FencingToken;
import dev.datamart.state.Operation;
import java.util.List;
import java.util.stream.Stream;

/** Runs the merge in a transaction that is rolled back. */
public record PostgresValidator(ConnectionPool connections, FencingToken token) implements BatchValidator {
    /** A value takes at most 32 bytes of a row's 8160 once it is toasted, so a row of fewer columns always fits. */
    private static final int NARROW = 240;

    @Override
    public void validate(Operation operation) {
        EntityTables tables = new EntityTables(token.entity());
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            if (transaction
                    .query(anyForeignRule(tables), row -> row.getBoolean(1))
                    .contains(true)) {
                Bookkeeping.fence(transaction, token);
                rehearse(transaction, tables, operation.cn());
            }
        }
    }

    private static void rehearse(Transaction transaction, EntityTables tables, long cn) {
        try {
            Merge.run(transaction, tables, cn);
            transaction.executeLong("SET CONSTRAINTS ALL IMMEDIATE");
        } catch (EngineException failure) {
            if (failure.kind() != EngineException.Kind.REJECTED) {
                throw failure;
            }
            throw transaction.refusedRow(failure).orElseGet(() -> new BadBatchException(failure.getMessage(), failure));
        }
    }

    /** A plain index can refuse only a value that is too long for it, which BatchCheck has tested for our own. */
    private String anyForeignRule(EntityTables tables) {
        List<Column> columns = tables.shape().columns();
        String ours = "ARRAY[%s]::text[]"
                .formatted(Sql.literals(
                        token.states().values().iterator().next().ownedObjects().indexes()));
        return """
    SELECT c.relhassubclass OR c.relnatts > %2$d
      OR EXISTS (SELECT 1 FROM pg_constraint k WHERE (k.conrelid = c.oid AND k.contype NOT IN ('p', 'n')) OR k.confrelid = c.oid)
      OR EXISTS (SELECT 1 FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        AND (a.attname NOT IN (%3$s) OR (a.attnotnull AND a.attname NOT IN (%4$s)) OR (a.attlen < 0 AND a.attstorage = 'p')
          OR to_json(a) ->> 'attgenerated' <> '' OR to_json(a) ->> 'attidentity' = 'a'))
      OR EXISTS (SELECT 1 FROM pg_index i JOIN pg_class n ON n.oid = i.indexrelid
        WHERE i.indrelid = c.oid AND NOT i.indisprimary AND substr(n.relname, 1, 9) <> '_datamart' AND c.relname || '.' || n.relname <> ALL (%5$s)
        AND (i.indisunique OR i.indexprs IS NOT NULL OR i.indpred IS NOT NULL
          OR EXISTS (SELECT 1 FROM pg_attribute a WHERE a.attrelid = n.oid AND a.attlen < 0)))
    FROM pg_class c WHERE c.oid = %1$s::regclass""".formatted(
                        Sql.literal(tables.actual()),
                        NARROW,
                        Sql.literals(tables.versionColumns()),
                        Sql.literals(Stream.concat(
                                        Stream.of(SystemColumns.SYS_FROM),
                                        columns.stream()
                                                .filter(column -> !column.nullable())
                                                .map(Column::name))
                                .toList()),
                        ours);
    }
}
