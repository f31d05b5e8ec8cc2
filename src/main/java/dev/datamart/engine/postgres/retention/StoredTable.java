package dev.datamart.engine.postgres.retention;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.model.Partitioning;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A table as the catalog describes it, which may differ from its recorded state.
 *
 * @param types by column, in the table's order
 * @param durable whether its rows outlive a crash
 */
record StoredTable(Map<String, String> types, Set<String> key, boolean durable) {
    /** Locks the table first, so that the answer holds for the rest of the transaction. */
    static StoredTable lock(Transaction transaction, String table) {
        // Where rows are selected and deleted in two statements, nobody may change them in between.
        String mode = transaction.flavour().addressesRows() ? "ROW EXCLUSIVE" : "EXCLUSIVE";
        String sql = """
                LOCK TABLE %1$s IN %2$s MODE;
                SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attnum = ANY (k.conkey)
                FROM pg_attribute a LEFT JOIN pg_constraint k ON k.conrelid = a.attrelid AND k.contype = 'p'
                WHERE a.attrelid = %3$s::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum;
                SELECT relpersistence = 'p' FROM pg_class WHERE oid = %3$s::regclass""".formatted(table, mode, Sql.literal(table));
        Map<String, String> types = new LinkedHashMap<>();
        Set<String> key = new HashSet<>();
        List<Boolean> durable = new ArrayList<>();
        transaction.queryAll(
                sql,
                List.of(
                        row -> {
                            String type = PostgresTypes.normalise(row.getString(2));
                            types.put(row.getString(1), type.equals("text") ? "varchar" : type);
                            if (row.getBoolean(3)) {
                                key.add(row.getString(1));
                            }
                        },
                        row -> durable.add(row.getBoolean(1))));
        return new StoredTable(types, key, durable.get(0));
    }

    List<String> columns() {
        return List.copyOf(types.keySet());
    }

    StoredTable only(List<String> wanted) {
        Map<String, String> some = new LinkedHashMap<>(types);
        some.keySet().retainAll(wanted);
        return new StoredTable(some, key, durable);
    }

    /** Why this table could lose or duplicate the source's versions; empty if it cannot. */
    Optional<String> unfitFor(StoredTable source, Shape shape) {
        for (Map.Entry<String, String> column : source.types.entrySet()) {
            String type = types.get(column.getKey());
            if (type == null) {
                return Optional.of("lacks the source's column " + column.getKey());
            }
            if (!type.equals(column.getValue())) {
                return Optional.of("has column %s as %s, and the source as %s"
                        .formatted(column.getKey(), type, column.getValue()));
            }
        }
        Set<String> versionKey = new HashSet<>(shape.primaryKey());
        versionKey.add(SystemColumns.SYS_FROM);
        // The key of a partitioned table has the column that it is partitioned by, too.
        Optional.ofNullable(shape.design().partitioning())
                .map(Partitioning::column)
                .filter(key::contains)
                .ifPresent(versionKey::add);
        if (!key.equals(versionKey)) {
            return Optional.of("lacks its primary key");
        }
        return durable ? Optional.empty() : Optional.of("is unlogged, so a crash would empty it");
    }
}
