package dev.datamart.engine.clickhouse;

import static dev.datamart.engine.contract.SchemaCase.Expected.hazards;
import static dev.datamart.engine.contract.SchemaCase.Expected.refused;
import static dev.datamart.plan.Hazard.Kind.DELETES_DATA;
import static dev.datamart.plan.Hazard.Kind.MAY_LOSE_PRECISION;
import static dev.datamart.plan.Hazard.Kind.REWRITES_TABLE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.datamart.engine.contract.EngineFixture;
import dev.datamart.engine.contract.RowsFixture;
import dev.datamart.engine.contract.SchemaCase;
import dev.datamart.model.Column;
import dev.datamart.model.EntityKind;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import dev.datamart.plan.Hazard;
import dev.datamart.spi.Driver;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.testing.CrashPoints;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Server;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The sandbox's two shards, reached over plain HTTP. {@code CLICKHOUSE_URL} names other servers instead:
 * {@code http://user:password@host:8123,host2:8123/cluster}, the cluster being optional for one node. With
 * {@code ?replicated} at its end, the tables are replicated.
 */
public final class ClickHouseFixture implements RowsFixture {
    private static final Pattern URL = Pattern.compile("http://([^:]+):(.*)@([^@/]+)/?(\\w*)(\\?replicated)?");
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String OWN =
            "NOT match(%s, '^_datamart_(entities$|operations$|(rows|even|odd)_)|_(commits|changes|as_of_cn|versions)$')";
    private static final String OPEN = ", 9223372036854775807, 0, 4294967295, ";
    private static ClickHouseFixture shared;
    private static ClickHouseFixture oneShard;

    private final EngineSettings settings;
    private final Engine engine;

    ClickHouseFixture(EngineSettings settings) {
        this.settings = settings;
        this.engine = open(settings);
    }

    public static synchronized ClickHouseFixture shared() {
        if (shared == null) {
            shared = new ClickHouseFixture(
                    Settings.of(usesSandbox() ? Sandbox.shared().server("adqm") : external()));
        }
        return shared;
    }

    static boolean usesSandbox() {
        return System.getenv("CLICKHOUSE_URL") == null;
    }

    private static Server external() {
        Matcher url = URL.matcher(System.getenv("CLICKHOUSE_URL"));
        assertThat(url.matches())
                .as("CLICKHOUSE_URL is http://user:password@host:port,.../cluster")
                .isTrue();
        return new Server(
                "external",
                "ClickHouse",
                List.of(url.group(3).split(",")),
                url.group(1),
                url.group(2),
                Map.of("cluster", url.group(4), "replicated", Boolean.toString(url.group(5) != null)));
    }

    @Override
    public Driver driver() {
        return new ClickHouseDriver();
    }

    @Override
    public EngineSettings settings() {
        return settings;
    }

    @Override
    public Engine engine() {
        return engine;
    }

    /** The first so many nodes, as another Datasource would name them. */
    EngineSettings settings(int nodes, String prefix, String clusterName, boolean replicated) {
        return new EngineSettings(
                settings.endpoints().subList(0, nodes),
                "",
                prefix,
                settings.login(),
                settings.tls(),
                settings.lockTimeout(),
                settings.maxConnections(),
                Map.of("cluster", clusterName, "replicated", Boolean.toString(replicated)));
    }

    /** Runs one statement on one node, with {@code $S} standing for the schema's database. */
    public List<List<String>> sql(int node, String schema, String text) {
        String login = settings.login().username() + ":" + settings.login().password();
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(
                                "http://" + settings.endpoints().get(node)
                                        + "/?wait_end_of_query=1&default_format=JSONCompactEachRow&distributed_foreground_insert=1&async_insert=0"))
                .header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString(login.getBytes(StandardCharsets.UTF_8)))
                .timeout(Duration.ofMinutes(1))
                .POST(HttpRequest.BodyPublishers.ofString(text.replace("$S", database(schema))))
                .build();
        try {
            HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() != 200) {
                throw new IllegalStateException(text + ": " + response.body());
            }
            return JSON.readerFor(new TypeReference<List<List<String>>>() {})
                    .readValue(response.body().lines().collect(joining(",", "[", "]")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** The sorted rows of a statement, each as one line. Fails if the nodes disagree. */
    public List<String> everywhere(String schema, String text) {
        List<List<String>> answers = IntStream.range(0, settings.endpoints().size())
                .mapToObj(node -> sql(node, schema, text).stream()
                        .map(row -> String.join(" ", row))
                        .sorted()
                        .toList())
                .toList();
        assertThat(answers).as("the nodes' answers").containsOnly(answers.get(0));
        return answers.get(0);
    }

    /** Every node runs the same statements, so a second is needed only where the rows of both matter, and for a few of each sort. */
    @Override
    public synchronized EngineFixture forCase(SchemaCase edit) {
        if (!usesSandbox()
                || edit.name().matches(".*(everything|distribute|unique|key|fill nulls|native|too large).*")) {
            return this;
        }
        if (oneShard == null) {
            oneShard = new ClickHouseFixture(settings(1, "", "single", false));
        }
        return oneShard;
    }

    @Override
    public CrashPoints crashPoints() {
        return CrashPoints.sample(4);
    }

    @Override
    public void tidy() {
        for (int node = 0; node < settings.endpoints().size(); node++) {
            for (List<String> database : sql(node, "", "SELECT name FROM system.databases")) {
                if (Spec.isOurs(database.get(0))) {
                    sql(node, "", "DROP DATABASE " + database.get(0));
                }
            }
        }
    }

    @Override
    public List<String> expectedTables(EntityKind kind) {
        return kind == EntityKind.PROXY_TABLE
                ? List.of("sales", "sales_shard")
                : List.of("sales_actual", "sales_actual_shard");
    }

    @Override
    public List<String> tables(String schema) {
        return everywhere(
                schema,
                "SELECT name FROM system.tables WHERE database = '$S' AND engine != 'View' AND position(create_table_query, ' AS cluster(') = 0 AND "
                        + OWN.formatted("name"));
    }

    /** Leaves out the fsync settings, which an adopted table gains. */
    @Override
    public List<String> describe(String schema) {
        return everywhere(schema, """
                SELECT name, replaceRegexpAll(replaceAll(engine_full, '$S', ''), '(, [a-z_]*fsync[a-z_]* = 1)+$|([a-z_]*fsync[a-z_]* = 1, )+', ''), comment
                FROM system.tables WHERE database = '$S' AND %s
                UNION ALL
                SELECT table, name, concat(type, ' ', default_expression, ' ', comment) FROM system.columns
                WHERE database = '$S' AND %2$s
                UNION ALL
                SELECT table, type_full, expr FROM system.data_skipping_indices WHERE database = '$S' AND %2$s""".formatted(OWN.formatted("name"), OWN.formatted("table")));
    }

    /** A closed version is stored as a writer leaves it before any merge: open, cancelled, and closed. */
    @Override
    public void insert(Spec spec, List<List<String>> rows) {
        EntityKind kind = spec.entity().kind();
        List<String> blocks = new ArrayList<>();
        if (kind.keepsHistory()) {
            blocks.add(values(spec, rows, List.of(", 1" + OPEN + 1, ", 2" + OPEN + 1)));
            blocks.add(values(spec, rows, List.of(", 1" + OPEN + -1, ", 1, 1, 0, 0, 1")));
        } else {
            blocks.add(values(spec, rows, List.of(kind == EntityKind.PROXY_TABLE ? "" : ", 2" + OPEN + 1)));
        }
        insertBlocks(spec, blocks);
    }

    private void insertBlocks(Spec spec, List<String> blocks) {
        EntityKind kind = spec.entity().kind();
        String columns = spec.shape().columnNames().stream().collect(joining("`, `", "`", "`"))
                + (kind == EntityKind.PROXY_TABLE ? "" : ", sys_from, sys_to, sys_op, sys_close_date, sign");
        blocks.stream()
                .filter(values -> !values.isEmpty())
                .forEach(values -> sql(
                        0,
                        spec.schema(),
                        "INSERT INTO $S.`%s` (%s) VALUES %s".formatted(spec.mainTable(), columns, values)));
    }

    private static String values(Spec spec, List<List<String>> rows, List<String> versions) {
        return rows.stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(
                                i -> literal(spec, spec.shape().columns().get(i).type(), row.get(i)))
                        .collect(joining(", ")))
                .flatMap(row -> versions.stream().map(version -> "(" + row + version + ")"))
                .collect(joining(", "));
    }

    private static String literal(Spec spec, LogicalType type, String value) {
        if (value == null) {
            return "NULL";
        }
        return switch (type.kind()) {
            case BYTES -> "unhex('" + value.substring(2) + "')";
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
                spec.entity().kind() == EntityKind.PROXY_TABLE && type.kind() != LogicalType.Kind.TIME
                        ? "'" + value.replace("+00", "") + "'"
                        : Long.toString(Values.toEpoch(type, value));
            case VARCHAR, UUID, JSON, ARRAY -> "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'";
            default -> value;
        };
    }

    @Override
    public List<List<String>> rows(Spec spec) {
        return select(spec, "`" + spec.entity().table() + "`");
    }

    @Override
    public List<List<String>> history(Spec spec) {
        return select(spec, "`" + spec.mainTable() + "` FINAL WHERE sys_to < 9223372036854775807");
    }

    @Override
    public List<TextVersion> versions(Spec spec) {
        int declared = spec.shape().columns().size();
        Spec whole = spec.plus("sys_from BIGINT").plus("sys_to BIGINT").plus("sys_op BIGINT");
        return select(whole, "`" + spec.mainTable() + "` FINAL").stream()
                .map(row -> new TextVersion(
                        row.subList(0, declared),
                        Long.parseLong(row.get(declared)),
                        Long.parseLong(row.get(declared + 1)),
                        row.get(declared + 2).equals("1")))
                .toList();
    }

    @Override
    public void insertVersions(Spec spec, List<TextVersion> versions) {
        List<String> opened = new ArrayList<>();
        List<String> closed = new ArrayList<>();
        for (TextVersion version : versions) {
            String open = ", " + version.from() + OPEN;
            opened.add(values(spec, List.of(version.values()), List.of(open + 1)));
            if (!version.isCurrent()) {
                String end = ", %d, %d, %d, 0, 1".formatted(version.from(), version.to(), version.deleted() ? 1 : 0);
                closed.add(values(spec, List.of(version.values()), List.of(open + -1, end)));
            }
        }
        insertBlocks(spec, List.of(String.join(", ", opened), String.join(", ", closed)));
    }

    @Override
    public Optional<List<List<String>>> asOfCn(Spec spec, long cn) {
        return Optional.of(
                select(spec, "`%s_as_of_cn`(cn = %d)".formatted(spec.entity().table(), cn)));
    }

    @Override
    public Optional<List<List<String>>> asOf(Spec spec, long micros) {
        String time = Values.ofEpoch(LogicalType.of(LogicalType.Kind.TIMESTAMP), micros);
        return Optional.of(select(spec, "`" + spec.entity().table() + "_as_of`(ts = '" + time + "')"));
    }

    /** With the server's defaults, under which a row may still be queued when it is acknowledged. */
    @Override
    public void loadByHand(String loadTable, Long id, String name, Integer sysOp) {
        sql(
                settings.endpoints().size() - 1,
                "",
                "INSERT INTO %s (id, name%s) SETTINGS distributed_foreground_insert = 0 VALUES (%s, %s%s)"
                        .formatted(
                                loadTable,
                                sysOp == null ? "" : ", sys_op",
                                id,
                                name == null ? "NULL" : "'" + name + "'",
                                sysOp == null ? "" : ", " + sysOp));
    }

    @Override
    public void loadByPosition(String loadTable, String values) {
        sql(0, "", "INSERT INTO " + loadTable + " VALUES (" + values + ", 0)");
    }

    @Override
    public boolean insertStray(Spec spec, long id) {
        return false;
    }

    private List<List<String>> select(Spec spec, String from) {
        List<Column> columns = spec.shape().columns();
        String list = columns.stream()
                .map(column -> (column.type().kind() == LogicalType.Kind.BYTES ? "hex(`" : "toString(`") + column.name()
                        + "`)")
                .collect(joining(", "));
        return sql(settings.endpoints().size() - 1, spec.schema(), "SELECT " + list + " FROM $S." + from).stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(i -> row.get(i) == null
                                ? null
                                : canonical(columns.get(i).type(), row.get(i), from.contains("FINAL")))
                        .toList())
                .toList();
    }

    private static String canonical(LogicalType type, String text, boolean stored) {
        return switch (type.kind()) {
            case BOOLEAN -> Boolean.toString(text.equals("1"));
            case BYTES -> Values.canonical(type, "\\x" + text);
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
                stored
                        ? Values.ofEpoch(type, Long.parseLong(text))
                        : Values.canonical(type, type.kind() == LogicalType.Kind.TIMESTAMPTZ ? text + "+00" : text);
            default -> Values.canonical(type, text);
        };
    }

    @Override
    public void addColumnByHand(Spec spec, String column) {
        alterBoth(spec, "ADD COLUMN " + column + " Nullable(String)");
    }

    @Override
    public void dropLastColumnByHand(Spec spec) {
        List<String> columns = spec.shape().columnNames();
        alterBoth(spec, "DROP COLUMN " + columns.get(columns.size() - 1));
    }

    private void alterBoth(Spec spec, String action) {
        everywhere(spec.schema(), "ALTER TABLE $S." + spec.mainTable() + "_shard " + action);
        everywhere(spec.schema(), "ALTER TABLE $S." + spec.mainTable() + " " + action);
    }

    @Override
    public void addIndexByHand(Spec spec, String column) {
        everywhere(
                spec.schema(),
                "ALTER TABLE $S." + spec.mainTable() + "_shard ADD INDEX by_hand " + column + " TYPE set(9)");
    }

    @Override
    public void dropTableByHand(Spec spec) {
        everywhere(spec.schema(), "DROP TABLE $S." + spec.mainTable() + "_shard SYNC");
    }

    @Override
    public void createAsProstore(String schema) {
        createAsProstore(schema, "id Int64, name Nullable(String)", "id", "cityHash64(id)");
    }

    void createAsProstore(String schema, String declared, String key, String sharding) {
        String columns =
                "(" + declared + ", sys_from Int64, sys_to Int64, sys_op Int8, sys_close_date DateTime, sign Int8)";
        everywhere(schema, "CREATE DATABASE $S");
        everywhere(
                schema,
                "CREATE TABLE $S.sales_actual_shard %s ENGINE = CollapsingMergeTree(sign) ORDER BY (%s, sys_from)"
                        .formatted(columns, key));
        everywhere(
                schema,
                "CREATE TABLE $S.sales_actual %s ENGINE = Distributed(%s, $S, sales_actual_shard, %s)"
                        .formatted(columns, Topology.of(settings).cluster(), sharding));
    }

    @Override
    public void forgetOwners(String schema) {
        everywhere(schema, "DROP TABLE $S._datamart_entities");
        everywhere(schema, "DROP TABLE $S._datamart_operations");
    }

    @Override
    public Login loginWith(String password) {
        if (usesSandbox()) {
            return new Login("odd", password);
        }
        String user = "u" + Spec.newSchema();
        everywhere("", "CREATE USER " + user + " IDENTIFIED BY '" + password.replace("'", "\\'") + "'");
        everywhere("", "GRANT CURRENT GRANTS ON *.* TO " + user);
        return new Login(user, password);
    }

    @Override
    public Map<String, SchemaCase.Expected> differences() {
        Map<String, SchemaCase.Expected> differences = new HashMap<>();
        // A mutation rewrites the column while writers go on, and a change of nullability or precision is one too.
        Stream.of(
                        "rename and widen",
                        "rename and require",
                        "INT32 to BIGINT",
                        "INT32 to DECIMAL(12,2)",
                        "INT32 to DOUBLE",
                        "BIGINT to VARCHAR",
                        "FLOAT to DOUBLE",
                        "DECIMAL(5,2) to DECIMAL(20,2)",
                        "DECIMAL(5,2) to DECIMAL(8,4)",
                        "widen with default",
                        "SMALLINT to INT32",
                        "to native types",
                        "from native types",
                        "widen under a rule",
                        "require",
                        "allow nulls",
                        "widen indexed column",
                        "require indexed column")
                .forEach(name -> differences.put(name, hazards(REWRITES_TABLE)));
        Stream.of(
                        "BIGINT to INT32",
                        "INT32 to SMALLINT",
                        "DOUBLE to FLOAT",
                        "DECIMAL(5,2) to DECIMAL(5,1)",
                        "DECIMAL(5,2) to INT32")
                .forEach(name -> differences.put(name, hazards(MAY_LOSE_PRECISION, REWRITES_TABLE)));
        Arrays.stream(EntityKind.values())
                .forEach(kind ->
                        differences.put("everything on a " + kind.label(), hazards(DELETES_DATA, REWRITES_TABLE)));
        // Every length is a String.
        differences.put("VARCHAR to VARCHAR(5)", hazards());
        differences.put("fill nulls", hazards(Hazard.Kind.FILLS_NULLS, REWRITES_TABLE));
        differences.put("widen array", hazards());
        differences.put("DATE to TIMESTAMP", refused("add a new column"));
        differences.put("widen key", refused("cannot change the type of key column"));
        differences.put("rename key", refused("cannot rename key column"));
        if (!Topology.of(settings).cluster().isEmpty()) {
            differences.put("redistribute", hazards(Hazard.Kind.REWRITES_TABLE, Hazard.Kind.BLOCKS_WRITERS));
        }
        return differences;
    }

    private String database(String schema) {
        return settings.prefix().isEmpty() ? schema : settings.prefix() + "__" + schema;
    }
}
