package dev.datamart.engine.postgres;

import dev.datamart.engine.Catalog;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Resources;
import dev.datamart.engine.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reads a schema's structure and bookkeeping from the system catalogs. */
final class CatalogReader {
    private static final String QUERIES =
            Resources.text(CatalogReader.class, "catalog.sql").replaceAll("(?m)^--.*$", "");

    /** Schemas whose bookkeeping was there at the last look, so that it can be asked for in the same round trip. */
    private final Set<String> kept = ConcurrentHashMap.newKeySet();

    /** Reads one consistent state, in a transaction of its own. */
    Catalog read(Connections connections, Scope scope) {
        boolean expected = kept.contains(scope.schema());
        try (Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ)) {
            CatalogRows rows = read(transaction, scope, expected);
            if (rows.hasBookkeeping() && !expected) {
                kept.add(scope.schema());
                transaction.query(Bookkeeping.select(scope), Bookkeeping::claim).forEach(rows::add);
            }
            return rows.catalog();
        } catch (EngineException failure) {
            if (expected && failure.kind() == EngineException.Kind.REJECTED) {
                // Someone dropped the bookkeeping, or the whole schema.
                kept.remove(scope.schema());
                return read(connections, scope);
            }
            throw failure;
        }
    }

    /** Reads within a transaction that has made sure of the bookkeeping. */
    Catalog read(Transaction transaction, Scope scope) {
        return read(transaction, scope, true).catalog();
    }

    /** The batch whose results {@link CatalogRows} takes. */
    static String queries(Flavour flavour, Scope scope) {
        String schema = Sql.literal(scope.schema());
        String relations = "c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = " + schema + ")"
                + " AND c.relkind IN ('r', 'p', 'v', 'm', 'f', 'S', 'c') AND " + within(scope, "c.relname");
        String functions = "p.pronamespace = (SELECT oid FROM pg_namespace WHERE nspname = " + schema + ")"
                + " AND p.proname ~ '^[^_].*_as_of$' AND p.pronargs = 1 AND p.proargtypes[0] = 'timestamptz'::regtype AND "
                + within(scope, "p.proname");
        return QUERIES.replace("${relations}", relations)
                        .replace("${functions}", functions)
                        .replace("${schema}", schema)
                + ";\n" + flavour.placementQuery(relations).orElse("SELECT 1 WHERE false");
    }

    private static CatalogRows read(Transaction transaction, Scope scope, boolean withClaims) {
        String sql = queries(transaction.flavour(), scope);
        CatalogRows rows = new CatalogRows();
        List<Transaction.RowConsumer> consumers = new ArrayList<>(rows.consumers());
        if (withClaims) {
            sql += ";\n" + Bookkeeping.select(scope);
            consumers.add(row -> rows.add(Bookkeeping.claim(row)));
        }
        transaction.queryAll(sql, consumers);
        return rows;
    }

    /** As ranges in byte order, which an index finds: the backtick follows the underscore. */
    static String within(Scope scope, String column) {
        if (scope.isAll()) {
            return "substr(" + column + ", 1, 9) <> '_datamart'";
        }
        return "(%1$s = %2$s OR %1$s >= %3$s AND %1$s < %4$s)"
                .formatted(
                        column,
                        Sql.literal(scope.root()),
                        Sql.literal(scope.root() + "_"),
                        Sql.literal(scope.root() + "`"));
    }
}
