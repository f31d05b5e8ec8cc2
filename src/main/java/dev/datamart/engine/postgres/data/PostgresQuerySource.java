package dev.datamart.engine.postgres.data;

import dev.datamart.engine.postgres.client.CopyFormat;
import dev.datamart.engine.postgres.client.CopyReader;
import dev.datamart.engine.postgres.client.CopyText;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.SourceValue;
import dev.datamart.spi.data.QuerySource;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgResultSet;

/** One COPY of a query, in the text format, which the server has for any type. */
public record PostgresQuerySource(PostgresClient connections) implements QuerySource {
    /** For a column of a domain, the server gives the type under it. */
    private record Field(String name, long typeOid, int precision, int scale) {}

    /**
     * @param element the name of the type, or of its elements if it is an array
     * @param listed whether it is an array whose text has commas between the elements, as that of box has not
     */
    private record FieldType(String name, String element, boolean listed, boolean string) {}

    @Override
    public Snapshot begin() {
        Transaction transaction = connections.begin(Transaction.Isolation.SNAPSHOT_READ);
        return new Snapshot() {
            @Override
            public void read(String query, SourceValue.Reader rows) {
                PostgresQuerySource.read(transaction, query, rows);
            }

            @Override
            public void close() {
                transaction.close();
            }
        };
    }

    @Override
    public List<PhysicalColumn> columns(String query) {
        return connections.read(transaction -> describe(transaction, select(query)).stream()
                .map(field -> PhysicalColumn.of(field.name, sized(type(transaction, field.typeOid).name, field), true))
                .toList());
    }

    /** The driver gives no precision, or the largest, where the type has none. */
    private static String sized(String type, Field field) {
        boolean bounded = field.precision > 0 && field.precision <= LogicalType.MAX_LENGTH;
        return switch (type) {
            case "numeric" -> bounded ? "numeric(" + field.precision + "," + field.scale + ")" : type;
            case "character varying" -> bounded ? "varchar(" + field.precision + ")" : "varchar";
            case "character" -> bounded ? "character(" + field.precision + ")" : "bpchar";
            case "character[]" -> "bpchar[]";
            default -> type;
        };
    }

    private static String select(String query) {
        return "SELECT * FROM (\n" + query + "\n) q";
    }

    /** The join gives a row, from which to take the names, without running the query. */
    private static List<Field> describe(Transaction transaction, String select) {
        transaction.execute("SET LOCAL search_path TO DEFAULT");
        return transaction.queryOne(
                "SELECT q.* FROM (SELECT 1) one LEFT JOIN (" + select + " LIMIT 0) q ON true",
                PostgresQuerySource::fields);
    }

    @Override
    public boolean hasSnapshots() {
        return true;
    }

    @Override
    public String from(String query, String column, LogicalType type, String value) {
        return "SELECT * FROM (\n%s\n) q WHERE q.%2$s >= %3$s::%4$s OR q.%2$s IS NULL"
                .formatted(query, Sql.name(column), Sql.literal(value), type);
    }

    private static void read(Transaction transaction, String query, SourceValue.Reader rows) {
        String select = select(query);
        List<Field> fields = describe(transaction, select);
        rows.columns(fields.stream().map(Field::name).toList());
        List<Function<String, SourceValue>> readers = fields.stream()
                .map(field -> rows.typeOf(field.name)
                        .map(target -> reader(type(transaction, field.typeOid), target))
                        .orElse(SourceValue.Literal::new))
                .toList();
        CopyReader.read(transaction, select, CopyFormat.TEXT, line -> {
            List<@Nullable String> texts = CopyText.fields(line);
            List<@Nullable SourceValue> values = new ArrayList<>(readers.size());
            for (Function<String, SourceValue> reader : readers) {
                String text = texts.get(values.size());
                values.add(text == null ? null : reader.apply(text));
            }
            rows.row(values);
        });
    }

    /** Any value may be loaded as its text. Braces and brackets mean something else in each type, so no other is guessed. */
    private static Function<String, SourceValue> reader(FieldType type, LogicalType target) {
        boolean json = type.name.equals("json") || type.name.equals("jsonb");
        if (target.array() && type.listed) {
            return text -> items(type, target, text);
        }
        boolean misread = target.array()
                ? !type.string && !json
                : target.kind() == LogicalType.Kind.JSON && !type.name.equals(type.element);
        if (misread) {
            SourceValue refused =
                    new SourceValue.Unreadable("the query gives the type " + type.name + ", which is no " + target
                            + "; convert it there, " + (target.array() ? "to an array of text, say" : "with to_jsonb"));
            return text -> refused;
        }
        return text -> scalar(type.name, text);
    }

    private static SourceValue items(FieldType type, LogicalType target, String text) {
        List<@Nullable SourceValue> items = new ArrayList<>();
        try {
            // Bounds that do not start at 1 come before the elements, and have no meaning in a list.
            ArrayText.split(text.replaceFirst("^\\[-?\\d+:-?\\d+]=", ""))
                    .forEach(item -> items.add(item == null ? null : scalar(type.element, item)));
        } catch (IllegalArgumentException e) {
            return new SourceValue.Unreadable("an array has one dimension and at most " + ArrayText.MAX_ELEMENTS
                    + " elements, so this one is no " + target + "; load it as JSON, with to_jsonb");
        }
        return new SourceValue.Items(items);
    }

    private static SourceValue scalar(String type, String text) {
        return type.equals("real") || type.equals("double precision")
                ? new SourceValue.Real(text, type.equals("real"))
                : new SourceValue.Literal(text);
    }

    /** The elements of an array may be of a domain, and that of another. */
    private static FieldType type(Transaction transaction, long oid) {
        String sql = """
                WITH RECURSIVE under (oid, depth) AS (
                  SELECT CASE WHEN typcategory = 'A' THEN typelem ELSE oid END, 0 FROM pg_catalog.pg_type WHERE oid = %1$d
                  UNION ALL
                  SELECT t.typbasetype, depth + 1 FROM under JOIN pg_catalog.pg_type t ON t.oid = under.oid WHERE t.typtype = 'd')
                SELECT pg_catalog.format_type(oid, NULL),
                  (SELECT pg_catalog.format_type(oid, NULL) FROM under ORDER BY depth DESC LIMIT 1),
                  typoutput = 'pg_catalog.array_out'::regproc AND typdelim = ',',
                  typcategory IN ('S', 'X')
                FROM pg_catalog.pg_type WHERE oid = %1$d""".formatted(oid);
        return transaction.queryOne(
                sql, row -> new FieldType(row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)));
    }

    private static List<Field> fields(ResultSet row) throws SQLException {
        List<Field> fields = new ArrayList<>();
        for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
            fields.add(new Field(
                    row.getMetaData().getColumnLabel(i),
                    Integer.toUnsignedLong(row.unwrap(PgResultSet.class).getColumnOID(i)),
                    row.getMetaData().getPrecision(i),
                    row.getMetaData().getScale(i)));
        }
        return fields;
    }
}
