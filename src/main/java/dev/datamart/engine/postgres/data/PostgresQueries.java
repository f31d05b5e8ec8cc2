package dev.datamart.engine.postgres.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.engine.postgres.client.ConnectionPool;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.engine.postgres.ddl.ValueSql;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.Shape;
import dev.datamart.spi.data.QueryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs materialized views' queries on PostgreSQL and Greenplum. */
public record PostgresQueries(ConnectionPool connections) implements QueryStore {
    private static final String RESULT = "pg_temp._datamart_result";

    @Override
    public Analysis analyse(Entity view) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            return new ParsedQuery(transaction, view).analyse();
        }
    }

    @Override
    public void fill(Entity view, Optional<Delta> delta, String loadTable) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            EntityTables tables = new EntityTables(view);
            Map<String, String> types = tables.nativeTypes(transaction);
            String values = tables.batchColumns().stream()
                    .map(name -> Sql.name(name)
                            + (types.containsKey(name) ? "::text::" + ValueSql.unsized(types.get(name)) : ""))
                    .collect(joining(", "));
            compute(transaction, view, delta)
                    .run("INSERT INTO %s (%s) SELECT %s FROM %s"
                            .formatted(loadTable, Sql.names(tables.batchColumns()), values, RESULT));
            transaction.execute("DROP VIEW " + ParsedQuery.VIEW);
            transaction.commit();
        }
    }

    @Override
    public void read(Entity view, Optional<Delta> delta, Receiver<Row> rows) {
        try (Transaction transaction = connections.begin(Transaction.Isolation.LATEST)) {
            compute(transaction, view, delta);
            CopyRows.batch(view.shape()).read(transaction, "SELECT * FROM " + RESULT, rows);
        }
    }

    /** CREATE TABLE AS can use parallel workers, which INSERT cannot, and its result can be measured before it is fetched. */
    private static ParsedQuery compute(Transaction transaction, Entity view, Optional<Delta> delta) {
        ParsedQuery query = new ParsedQuery(transaction, view);
        query.analyse();
        query.run("CREATE TEMPORARY TABLE _datamart_result ON COMMIT DROP AS " + select(view, delta));
        return query;
    }

    /** One statement, and so one snapshot of all sources. */
    private static String select(Entity view, Optional<Delta> delta) {
        Shape shape = view.shape();
        if (delta.isEmpty()) {
            return "SELECT %s, 0 AS sys_op FROM %s v"
                    .formatted(EntityTables.each(shape.columns(), ", ", column -> cast("v", column)), ParsedQuery.VIEW);
        }
        List<String> key = shape.primaryKey();
        return "SELECT %s, CASE WHEN v.%s IS NULL THEN 1 ELSE 0 END AS sys_op FROM (%s) k (%s) LEFT JOIN %s v ON %s"
                .formatted(
                        EntityTables.each(
                                shape.columns(), ", ", column -> cast(key.contains(column.name()) ? "k" : "v", column)),
                        Sql.name(key.get(0)),
                        changedKeys(delta.get()),
                        Sql.names(key),
                        ParsedQuery.VIEW,
                        key.stream()
                                .map(name -> "v.%1$s = k.%1$s".formatted(Sql.name(name)))
                                .collect(joining(" AND ")));
    }

    /** A later commit either opened a version after the cn, or closed one at it or later, which may have been cooled since. */
    private static String changedKeys(Delta delta) {
        EntityTables source = new EntityTables(delta.source().entity());
        String select = "SELECT " + Sql.names(delta.keyColumns()) + " FROM %s WHERE %s " + delta.since();
        List<String> parts = new ArrayList<>(List.of(
                select.formatted(source.actual(), "sys_from >"), select.formatted(source.actual(), "sys_to >=")));
        delta.source()
                .ownColdTable()
                .ifPresent(cold -> parts.add(select.formatted(source.qualified(cold), "sys_to >=")));
        return String.join(" UNION ", parts);
    }

    /** A cast to a bounded varchar would cut a long value without a word, so the load table is left to refuse it. */
    private static String cast(String alias, Column column) {
        String type = PostgresTypes.of(column.type());
        return "CAST(%s AS %s) AS %s"
                .formatted(
                        ValueSql.logical(column, alias + "." + Sql.name(column.name())),
                        type.startsWith("varchar") ? PostgresTypes.unbounded(type) : type,
                        Sql.name(column.name()));
    }

    @Override
    public Sink<Row> keysWithoutVersions(Delta source, Shape key, Supplier<Sink<Row>> found) {
        return UnknownKeys.sink(connections, source, key, found);
    }
}
