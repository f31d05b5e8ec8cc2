package dev.datamart.engine.postgres;

import static java.util.stream.Collectors.joining;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.model.Column;
import dev.datamart.model.EntityKind;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import dev.datamart.spi.Driver;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextVersion;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A PostgreSQL server, reached over a plain JDBC connection. */
public class PostgresFixture implements RowsFixture {
    /** Greenplum 6 has no {@code relispartition}. */
    private static final String IS_PARTITION =
            "c.oid IN (SELECT inhrelid FROM pg_inherits JOIN pg_class p ON p.oid = inhparent WHERE p.relkind = 'p')";

    private static final Map<String, PostgresFixture> SHARED = new ConcurrentHashMap<>();

    private final Driver driver;
    private final EngineSettings settings;
    private final Engine engine;
    private Connection console;

    protected PostgresFixture(Driver driver, EngineSettings settings) {
        this.driver = driver;
        this.settings = settings;
        this.engine = (Engine) driver.open(settings);
    }

    /** For a server of the sandbox. */
    public static PostgresFixture of(String server) {
        return SHARED.computeIfAbsent(
                server,
                name -> new PostgresFixture(
                        new PostgresDriver(), Settings.of(Sandbox.shared().server(name))));
    }

    @Override
    public Driver driver() {
        return driver;
    }

    @Override
    public EngineSettings settings() {
        return settings;
    }

    @Override
    public Engine engine() {
        return engine;
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://" + settings.endpoints().get(0) + "/" + settings.database(),
                settings.login().username(),
                settings.login().password());
    }

    /** A connection of its own, with these statements run and their transaction still open. */
    public Connection begin(String schema, String text) throws SQLException {
        Connection connection = connect();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute(text.replace("$S", schema));
        }
        return connection;
    }

    /** Runs statements, with {@code $S} standing for the schema, and returns the rows of the first. */
    public synchronized List<List<String>> sql(String schema, String text) {
        try {
            if (console == null || !console.isValid(5)) {
                console = connect();
                try (Statement statement = console.createStatement()) {
                    statement.execute("SET extra_float_digits = 3");
                }
            }
            try (Statement statement = console.createStatement()) {
                List<List<String>> rows = new ArrayList<>();
                if (statement.execute(text.replace("$S", schema))) {
                    ResultSet result = statement.getResultSet();
                    while (result.next()) {
                        List<String> row = new ArrayList<>();
                        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                            row.add(result.getString(i));
                        }
                        rows.add(row);
                    }
                }
                return rows;
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Ends the session of {@link #sql}. The next call starts another. */
    synchronized void closeConsole() {
        try {
            console.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The {@link #lines} that a statement gives to this role. */
    public synchronized List<String> as(String role, String schema, String text) {
        sql(schema, "SET ROLE " + role);
        try {
            return lines(schema, text);
        } finally {
            sql(schema, "RESET ROLE");
        }
    }

    /** The rows of {@link #sql}, each as one line. */
    public List<String> lines(String schema, String text) {
        return sql(schema, text).stream().map(row -> String.join(" ", row)).toList();
    }

    @Override
    public List<String> expectedTables(EntityKind kind) {
        return switch (kind) {
            case LOGICAL_TABLE, MATERIALIZED_VIEW -> List.of("sales_staging", "sales_actual");
            case SNAPSHOT_TABLE -> List.of("sales_actual");
            case PROXY_TABLE -> List.of("sales");
        };
    }

    @Override
    public List<String> tables(String schema) {
        return lines(schema, """
                SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = '$S' AND relkind IN ('r', 'p')
                AND relname !~ '^_datamart_(entities|operations)$' AND NOT (%s AND relname ~ '^_datamart')""".formatted(IS_PARTITION));
    }

    @Override
    public List<String> describe(String schema) {
        return lines(schema, """
                WITH t AS (SELECT c.oid, relname, relkind FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                           WHERE nspname = '$S' AND relkind IN ('r', 'p', 'v') AND NOT %s
                             AND relname !~ '^_datamart_(entities|operations)$|_(commits|versions)$')
                SELECT concat_ws(' ', relname, relkind, obj_description(oid, 'pg_class')) FROM t
                UNION ALL
                SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attnotnull,
                                 pg_get_expr(adbin, adrelid), col_description(t.oid, attnum))
                FROM t JOIN pg_attribute ON attrelid = t.oid AND attnum > 0 AND NOT attisdropped
                LEFT JOIN pg_attrdef ON adrelid = t.oid AND adnum = attnum
                UNION ALL
                SELECT concat_ws(' ', relname, indisprimary, indisvalid, substring(pg_get_indexdef(indexrelid) FROM 'USING .*'))
                FROM t JOIN pg_index ON indrelid = t.oid
                UNION ALL
                SELECT concat_ws(' ', relname, pg_get_constraintdef(k.oid))
                FROM t JOIN pg_constraint k ON conrelid = t.oid AND contype = 'c'
                UNION ALL
                SELECT 'function ' || proname FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
                WHERE nspname = '$S' AND proname !~ '^_datamart'
                ORDER BY 1""".formatted(IS_PARTITION));
    }

    @Override
    public void insert(Spec spec, List<List<String>> rows) {
        EntityKind kind = spec.entity().kind();
        List<String> versions = kind == EntityKind.PROXY_TABLE
                ? List.of("")
                : kind.keepsHistory() ? List.of(", 1, 1, 0", ", 2, NULL, 0") : List.of(", 2, NULL, 0");
        for (List<String> row : rows) {
            String values = literals(spec, row);
            for (String version : versions) {
                sql(
                        spec.schema(),
                        "INSERT INTO $S.\"%s\" (%s%s) VALUES (%s%s)"
                                .formatted(
                                        spec.mainTable(),
                                        columns(spec),
                                        version.isEmpty() ? "" : ", sys_from, sys_to, sys_op",
                                        values,
                                        version));
            }
        }
    }

    @Override
    public List<List<String>> rows(Spec spec) {
        return select(spec, "\"" + spec.entity().table() + "\"");
    }

    @Override
    public List<List<String>> history(Spec spec) {
        return select(spec, "\"" + spec.mainTable() + "\" WHERE sys_to IS NOT NULL");
    }

    /** The declared columns of whatever follows the schema's name in a FROM clause. */
    public List<List<String>> select(Spec spec, String from) {
        return sql(spec.schema(), "SELECT " + texts(spec) + " FROM $S." + from).stream()
                .map(row -> canonical(spec, row))
                .toList();
    }

    /** A float is left for the coordinator to print, since the segments of Greenplum 6 would round it. */
    private static String texts(Spec spec) {
        List<LogicalType.Kind> floats = List.of(LogicalType.Kind.FLOAT, LogicalType.Kind.DOUBLE);
        return spec.shape().columns().stream()
                .map(column -> "\"" + column.name()
                        + (floats.contains(column.type().element().kind()) ? "\"" : "\"::text"))
                .collect(joining(", "));
    }

    private static List<String> canonical(Spec spec, List<String> row) {
        List<Column> columns = spec.shape().columns();
        return IntStream.range(0, columns.size())
                .mapToObj(i -> row.get(i) == null
                        ? null
                        : Values.canonical(columns.get(i).type(), row.get(i)))
                .toList();
    }

    @Override
    public List<TextVersion> versions(Spec spec) {
        return versions(spec, spec.mainTable());
    }

    @Override
    public List<TextVersion> versions(Spec spec, String table) {
        int first = spec.shape().columns().size();
        return sql(spec.schema(), "SELECT " + texts(spec) + ", sys_from, sys_to, sys_op FROM $S.\"" + table + "\"")
                .stream()
                .map(row -> new TextVersion(
                        canonical(spec, row),
                        Long.parseLong(row.get(first)),
                        row.get(first + 1) == null ? RowVersion.CURRENT : Long.parseLong(row.get(first + 1)),
                        row.get(first + 2).equals("1")))
                .toList();
    }

    @Override
    public void insertVersions(Spec spec, List<TextVersion> versions) {
        insertVersions(spec, spec.mainTable(), versions);
    }

    public void insertVersions(Spec spec, String table, List<TextVersion> versions) {
        String values = versions.stream()
                .map(version -> "(%s, %s, %s, %s)"
                        .formatted(
                                literals(spec, version.values()),
                                version.from(),
                                version.isCurrent() ? "NULL" : version.to(),
                                version.deleted() ? 1 : 0))
                .collect(joining(", "));
        sql(
                spec.schema(),
                "INSERT INTO $S.\"%s\" (%s, sys_from, sys_to, sys_op) VALUES %s"
                        .formatted(table, columns(spec), values));
    }

    @Override
    public Optional<List<List<String>>> asOfCn(Spec spec, long cn) {
        return Optional.of(
                select(spec, "\"%s_as_of_cn\"(%d)".formatted(spec.entity().table(), cn)));
    }

    @Override
    public Optional<List<List<String>>> asOf(Spec spec, long micros) {
        return Optional.of(select(
                spec,
                "\"%s_as_of\"('%s')".formatted(spec.entity().table(), Instant.EPOCH.plus(micros, ChronoUnit.MICROS))));
    }

    @Override
    public void loadByHand(String loadTable, Long id, String name, Integer sysOp) {
        String values = id + ", " + literals(Collections.singletonList(name));
        sql(
                "",
                "INSERT INTO " + loadTable
                        + (sysOp == null
                                ? " (id, name) VALUES (" + values + ")"
                                : " (id, name, sys_op) VALUES (" + values + ", " + sysOp + ")"));
    }

    @Override
    public void loadByPosition(String loadTable, String values) {
        sql("", "INSERT INTO " + loadTable + " VALUES (" + values + ", 0)");
    }

    @Override
    public Optional<List<String>> stagedIds(Spec spec, String table) {
        return Optional.of(lines(spec.schema(), "SELECT id FROM $S." + table + " ORDER BY id"));
    }

    @Override
    public boolean insertStray(Spec spec, long id) {
        sql(spec.schema(), "INSERT INTO $S.sales_staging (id) VALUES (" + id + ")");
        return true;
    }

    private static String literals(Spec spec, List<String> row) {
        return literals(IntStream.range(0, row.size())
                .mapToObj(i -> row.get(i) != null
                                && spec.shape().columns().get(i).type().array()
                        ? "{" + row.get(i).substring(1, row.get(i).length() - 1) + "}"
                        : row.get(i))
                .toList());
    }

    private static String literals(List<String> values) {
        return values.stream()
                .map(value -> value == null ? "NULL" : "$v$" + value + "$v$")
                .collect(joining(", "));
    }

    @Override
    public void addColumnByHand(Spec spec, String column) {
        sql(spec.schema(), "ALTER TABLE $S." + spec.mainTable() + " ADD COLUMN " + column + " varchar");
    }

    @Override
    public void dropLastColumnByHand(Spec spec) {
        List<String> columns = spec.shape().columnNames();
        sql(
                spec.schema(),
                "ALTER TABLE $S." + spec.mainTable() + " DROP COLUMN " + columns.get(columns.size() - 1) + " CASCADE");
    }

    @Override
    public void addIndexByHand(Spec spec, String column) {
        sql(spec.schema(), "CREATE INDEX by_hand ON $S." + spec.mainTable() + " (" + column + ")");
    }

    @Override
    public void dropTableByHand(Spec spec) {
        sql(spec.schema(), "DROP TABLE $S." + spec.mainTable() + " CASCADE");
    }

    @Override
    public void createAsProstore(String schema) {
        sql(schema, """
                CREATE SCHEMA $S;
                CREATE TABLE $S.sales_actual (id int8 NOT NULL, name varchar(20), sys_from int8, sys_to int8, sys_op int4,
                  CONSTRAINT pk_$S_sales_actual PRIMARY KEY (id, sys_from))%1$s;
                CREATE TABLE $S.sales_history (id int8 NOT NULL, name varchar(20), sys_from int8, sys_to int8, sys_op int4,
                  CONSTRAINT pk_$S_sales_history PRIMARY KEY (id, sys_from))%1$s;
                CREATE TABLE $S.sales_staging (id int8, name varchar(20), sys_from int8, sys_to int8, sys_op int4)%1$s;
                CREATE INDEX sales_actual_sys_from_idx ON $S.sales_actual (sys_from)""".formatted(prostoreTableSuffix()));
    }

    protected String prostoreTableSuffix() {
        return "";
    }

    @Override
    public void forgetOwners(String schema) {
        sql(schema, "DROP TABLE $S._datamart_entities, $S._datamart_operations CASCADE");
    }

    @Override
    public Login loginWith(String password) {
        String role = Spec.newSchema();
        sql(
                role,
                "CREATE ROLE $S LOGIN PASSWORD $v$" + password + "$v$; GRANT CREATE ON DATABASE " + settings.database()
                        + " TO $S");
        return new Login(role, password);
    }

    private static String columns(Spec spec) {
        return spec.shape().columnNames().stream()
                .map(name -> "\"" + name + "\"")
                .collect(joining(", "));
    }
}
