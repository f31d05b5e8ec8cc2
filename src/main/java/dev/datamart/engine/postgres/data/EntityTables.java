package dev.datamart.engine.postgres.data;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.catalog.Publications;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.ddl.PostgresLayout;
import dev.datamart.engine.postgres.ddl.PostgresTypes;
import dev.datamart.engine.postgres.ddl.ValueSql;
import dev.datamart.model.Column;
import dev.datamart.model.Digest;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.state.Fence;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The names of an entity's tables and columns, as the statements on its rows need them.
 *
 * @param versions the bare name of {@code t_actual}, or of its draft
 */
public record EntityTables(Entity entity, String versions) {
    public EntityTables(Entity entity) {
        this(entity, TableNames.actual(entity.table()));
    }

    /** The tables of one operation. Each has the declared columns and {@code sys_op}. */
    enum Batch {
        /** What the writer fills. */
        LOAD,
        /** The load table under a name that no writer knows. */
        SEALED,
        /** One checked row for each key. It may delete keys that are absent. */
        STAGED
    }

    public Shape shape() {
        return entity.shape();
    }

    public String qualified(String table) {
        return Sql.name(entity.schema(), table);
    }

    public String actual() {
        return qualified(versions);
    }

    /** Returns the tables that hold this datasource's own versions. A draft stands alone, without the cold table. */
    Stream<String> withOwnColdTable(Fence fence) {
        boolean isDraft = !versions.equals(TableNames.actual(entity.table()));
        return Stream.concat(
                Stream.of(actual()), isDraft ? Stream.empty() : fence.ownColdTable().map(this::qualified).stream());
    }

    /** Returns the select list of a delete: the key's columns, and NULL for each other. */
    String keyAndNulls() {
        return each(shape().columns(), ", ", column -> isKey(column) ? Sql.name(column.name()) : "NULL");
    }

    String bare(Batch batch, long cn) {
        if (batch == Batch.LOAD && entity.kind() == EntityKind.SNAPSHOT_TABLE) {
            return TableNames.staging(entity.table()) + "_" + cn;
        }
        return Digest.shorten(
                "_datamart_" + batch.name().toLowerCase(Locale.ROOT) + "_" + cn + "_" + entity.table(),
                PostgresLayout.MAX_NAME);
    }

    String of(Batch batch, long cn) {
        return qualified(bare(batch, cn));
    }

    boolean exists(Transaction transaction, Batch batch, long cn) {
        String sql = """
                SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE n.nspname = %s AND c.relname = %s""".formatted(Sql.literal(entity.schema()), Sql.literal(bare(batch, cn)));
        return !transaction.query(sql, row -> true).isEmpty();
    }

    /** Makes the table if it is missing. Its columns are typed as those of {@code t_actual}, so that they compare. */
    void create(Transaction transaction, Batch batch, long cn) {
        Map<String, String> types = types(transaction);
        create(
                transaction,
                batch,
                cn,
                each(shape().columns(), ", ", column -> Sql.name(column.name()) + " " + types.get(column.name())));
    }

    /** Takes the definitions of the declared columns. */
    void create(Transaction transaction, Batch batch, long cn, String columns) {
        Publications.requireNone(transaction, entity.schema());
        transaction.execute("CREATE TABLE IF NOT EXISTS %s (%s, sys_op integer DEFAULT 0)%s"
                .formatted(of(batch, cn), columns, transaction.flavour().batchClauses(shape().distributedBy())));
    }

    /** The type of each declared column in a batch. */
    Map<String, String> types(Transaction transaction) {
        Map<String, String> types = nativeTypes(transaction);
        shape().columns().forEach(column -> types.putIfAbsent(column.name(), PostgresTypes.of(column.type())));
        return types;
    }

    /** Not of JSON, which only {@code jsonb} respells; and without a domain that would refuse the NULLs of a delete. */
    public Map<String, String> nativeTypes(Transaction transaction) {
        List<String> names = shape().columns().stream()
                .filter(column ->
                        column.isNative(Dbms.POSTGRESQL) && column.type().kind() != LogicalType.Kind.JSON)
                .map(Column::name)
                .toList();
        Map<String, String> types = new HashMap<>();
        if (!names.isEmpty()) {
            String sql = """
                    SELECT attname, CASE WHEN typnotnull THEN format_type(typbasetype, typtypmod) ELSE format_type(atttypid, atttypmod) END
                    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = %s::regclass AND attname IN (%s)""";
            transaction.queryAll(
                    sql.formatted(Sql.literal(actual()), Sql.literals(names)),
                    List.of(row -> types.put(row.getString(1), row.getString(2))));
        }
        return types;
    }

    /** The query's rows, each once. A native type may have no equality, but every type has a text. */
    String distinct(String query) {
        return "SELECT DISTINCT %s* FROM (%s) _row"
                .formatted(shape().hasNative(Dbms.POSTGRESQL) ? "ON (_row::text) " : "", query);
    }

    String drop(Batch batch, long cn) {
        // A snapshot's staged rows are shown by a view.
        return "DROP TABLE IF EXISTS " + of(batch, cn) + (batch == Batch.LOAD ? "" : " CASCADE");
    }

    String rename(Batch from, Batch to, long cn) {
        return "ALTER TABLE " + of(from, cn) + " RENAME TO " + Sql.name(bare(to, cn));
    }

    List<String> batchColumns() {
        return Stream.concat(shape().columnNames().stream(), Stream.of(SystemColumns.SYS_OP))
                .toList();
    }

    public List<String> versionColumns() {
        return Stream.concat(
                        shape().columnNames().stream(),
                        Stream.of(SystemColumns.SYS_FROM, SystemColumns.SYS_TO, SystemColumns.SYS_OP))
                .toList();
    }

    public List<Column> keyColumns() {
        return shape().keyColumns();
    }

    List<Column> otherColumns() {
        return shape().columns().stream().filter(column -> !isKey(column)).toList();
    }

    boolean isKey(Column column) {
        return shape().isKey(column);
    }

    /** The SQL condition that the rows named {@code a} and {@code s} have the same key. */
    public String sameKey() {
        return each(keyColumns(), " AND ", column -> "a.%1$s = s.%1$s".formatted(Sql.name(column.name())));
    }

    /** The SQL condition that {@code a} and {@code s} are equal outside the key. */
    String sameValues() {
        return otherColumns().stream()
                .map(EntityTables::sameValue)
                .reduce((left, right) -> left + " AND " + right)
                .orElse("true");
    }

    static String sameValue(Column column) {
        return same(column, "a." + Sql.name(column.name()), "s." + Sql.name(column.name()));
    }

    /** Text is compared by its bytes, whatever its collation, and JSON as text, where 1.5 is not 1.50. */
    static String same(Column column, String one, String other) {
        return "%1$s%3$s IS NOT DISTINCT FROM %2$s%3$s"
                .formatted(
                        ValueSql.logical(column, one),
                        ValueSql.logical(column, other),
                        switch (column.type().kind()) {
                            case JSON, VARCHAR -> "::text COLLATE \"C\"";
                            default -> "";
                        });
    }

    public static String each(List<Column> columns, String separator, Function<Column, String> sql) {
        return columns.stream().map(sql).collect(joining(separator));
    }
}
