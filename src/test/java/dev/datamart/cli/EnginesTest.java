package dev.datamart.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.cli.manifest.ResourceJson;
import dev.datamart.cli.manifest.YamlText;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.contract.DesignContract;
import dev.datamart.engine.contract.EngineFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.engine.tarantool.TarantoolFixture;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.schema.importer.ImportedSchema;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Spec;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code import} and {@code plan --offline} print, tried on each DBMS. */
class EnginesTest {
    private static final String[] COLUMNS = {
        "flag BOOLEAN required =true",
        "id BIGINT",
        "no INT32 =10",
        "ratio FLOAT",
        "weight DOUBLE",
        "code VARCHAR(3) #it's: \"@|red x|@\" ]=] é =010",
        "ref UUID",
        "day DATE =2026-01-31",
        "at TIME",
        "seen TIMESTAMP",
        "sent TIMESTAMPTZ",
        "fare DECIMAL(8,2) =1.5",
        "doc JSON",
        "blob BYTES",
        "small SMALLINT =7",
        "tags VARCHAR[] required =[]",
        "kind VARCHAR {postgresql:character(2)} {clickhouse:LowCardinality(String)}",
        "count BIGINT {tarantool:unsigned}"
    };

    static EngineFixture fixture(String server) {
        return switch (server) {
            case "adp" -> PostgresFixture.of("adp");
            case "adqm" -> ClickHouseFixture.shared();
            default -> TarantoolFixture.SHARED;
        };
    }

    private static Mart mart(String... servers) {
        return new Mart(
                "test",
                Stream.of(servers)
                        .collect(Collectors.toMap(
                                name -> name, name -> fixture(name).engine())));
    }

    private static Spec spec(EntityKind kind, String table, String schema, String... servers) {
        return Spec.of(kind, COLUMNS)
                .key("id", "no")
                .distributedBy("id")
                .indexes("by_code code day")
                .described("Two\nlines")
                .in(schema)
                .table(table)
                .declaredBy(kind, "default", table.replace('_', '-'))
                .on(servers);
    }

    /** Imports, prints, reads the text back, and checks that applying it would change nothing. */
    static ImportedSchema imported(Mart mart, String schema, String... servers) {
        ImportedSchema found = ImportedSchema.of(
                "default", schema, Stream.of(servers).map(mart::get).toList(), ResourceJson::asDeclared);
        for (Entity entity : found.entities()) {
            Entity read =
                    Run.entities(YamlText.of(ResourceJson.manifest(entity))).get(0);
            assertThat(read.shape()).isEqualTo(entity.shape());
            assertThat(read.policy().management()).isEqualTo(Policy.Management.OBSERVE);
            Mart.expect(Reason.CONVERGED, mart.preview(new Spec(read)));
        }
        return found;
    }

    @Test
    void designComesBackAsItWasDeclared() {
        Mart mart = mart("adp", "adqm");
        Spec spec = DesignContract.sales(EntityKind.LOGICAL_TABLE)
                .designed(DesignContract.MONTHLY)
                .on("adp", "adqm");
        mart.ready(spec);
        assertThat(imported(mart, spec.schema(), "adp", "adqm").entities())
                .extracting(Entity::shape)
                .containsExactly(spec.shape());
    }

    @ParameterizedTest
    @ValueSource(strings = {"adp", "adqm", "adg"})
    void ownedTablesComeBackAsTheyWereDeclared(String server) {
        String schema = Spec.newSchema();
        Mart mart = mart(server);
        List<Spec> specs = List.of(
                spec(EntityKind.LOGICAL_TABLE, "daily_sales", schema, server),
                spec(EntityKind.SNAPSHOT_TABLE, "stock", schema, server),
                spec(EntityKind.PROXY_TABLE, "notes", schema, server));
        specs.forEach(mart::ready);
        ImportedSchema found = imported(mart, schema, server);
        assertThat(found.leftOut()).isEmpty();
        assertThat(found.entities().stream()
                        .map(entity -> new Spec(entity).with(Policy.DEFAULT).entity()))
                .containsExactlyElementsOf(specs.stream().map(Spec::entity).toList());

        fixture(server).forgetOwners(schema);
        ImportedSchema unowned = imported(mart, schema, server);
        assertThat(unowned.leftOut()).isEmpty();
        assertThat(unowned.entities()).extracting(Entity::table).containsExactly("daily_sales", "stock", "notes");
        assertThat(unowned.entities())
                .extracting(Entity::kind)
                .containsExactly(
                        EntityKind.LOGICAL_TABLE,
                        server.equals("adqm") ? EntityKind.LOGICAL_TABLE : EntityKind.SNAPSHOT_TABLE,
                        EntityKind.PROXY_TABLE);
        assertThat(unowned.entities()).allSatisfy(entity -> {
            assertThat(entity.shape().columnNames())
                    .containsExactlyInAnyOrderElementsOf(specs.get(0).shape().columnNames());
            assertThat(entity.shape().indexes()).isEqualTo(specs.get(0).shape().indexes());
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"adp", "adqm", "adg", "adg adqm adp"})
    void prostoresLayoutIsRecognised(String names) {
        String[] servers = names.split(" ");
        String schema = Spec.newSchema();
        Stream.of(servers).forEach(server -> fixture(server).createAsProstore(schema));
        ImportedSchema found = imported(mart(servers), schema, servers);
        assertThat(found.entities()).singleElement().satisfies(entity -> {
            assertThat(entity.id()).hasToString("LogicalTable default/sales");
            assertThat(entity.datasources()).containsExactly(servers);
            assertThat(entity.shape().columns())
                    .extracting(column -> column.name() + " " + column.type())
                    .containsExactly("id BIGINT", names.contains("adp") ? "name VARCHAR(20)" : "name VARCHAR");
        });
        assertThat(found.leftOut())
                .hasSize(names.contains("adp") ? 1 : 0)
                .allMatch(line -> line.contains("sales_history on adp"));
    }

    @Test
    void datasourcesEachGiveWhatTheyKnowAndOneThatDiffersIsListed() {
        String schema = Spec.newSchema();
        Mart mart = mart("adqm", "adp", "adg");
        Spec spec = spec(EntityKind.LOGICAL_TABLE, "sales", schema, "adqm", "adp");
        mart.ready(spec);
        Stream.of("adqm", "adp").forEach(server -> fixture(server).forgetOwners(schema));
        fixture("adg").createAsProstore(schema);
        ImportedSchema found = imported(mart, schema, "adqm", "adp", "adg");
        assertThat(found.entities()).singleElement().satisfies(entity -> {
            assertThat(entity.datasources()).containsExactly("adqm", "adp");
            assertThat(entity.shape().column("day")).isEqualTo(spec.shape().column("day"));
            assertThat(entity.shape().distributedBy()).containsExactly("id");
        });
        assertThat(found.leftOut()).anyMatch(line -> line.startsWith(schema + ".sales_actual on adg: "));
    }

    @Test
    void partitionsAndChildrenBelongToTheirParent() {
        String schema = Spec.newSchema();
        PostgresFixture.of("adp").sql(schema, """
                CREATE SCHEMA $S;
                CREATE TABLE $S.events (id int, day date) PARTITION BY RANGE (day);
                CREATE TABLE $S.old PARTITION OF $S.events DEFAULT PARTITION BY HASH (id);
                CREATE TABLE $S.old_0 PARTITION OF $S.old FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                CREATE TABLE $S.cities (name text);
                CREATE TABLE $S.capitals (country text) INHERITS ($S.cities)""");
        ImportedSchema found = imported(mart("adp"), schema, "adp");
        assertThat(found.entities()).extracting(Entity::table).containsExactly("cities", "events");
        assertThat(found.leftOut())
                .map(line -> line.replace(schema + ".", ""))
                .containsExactly(
                        "capitals on adp: it is a partition or child of cities",
                        "old on adp: it is a partition or child of events",
                        "old_0 on adp: it is a partition or child of old");

        found.entities()
                .forEach(parent -> mart("adp")
                        .ready(new Spec(parent).with(Policy.DEFAULT).adopting().plus("note VARCHAR")));
        assertThat(PostgresFixture.of("adp").sql(schema, "SELECT a.note FROM $S.old_0 a JOIN $S.capitals USING (note)"))
                .isEmpty();
        assertThat(imported(mart("adp"), schema, "adp").leftOut()).isEqualTo(found.leftOut());
    }

    @Test
    void whatNoManifestCanSayIsListed() {
        String schema = Spec.newSchema();
        PostgresFixture.of("adp").sql(schema, """
                CREATE SCHEMA $S;
                CREATE TABLE $S.log_ (id int PRIMARY KEY, at timestamptz DEFAULT now() + '1 day', mail text);
                CREATE UNIQUE INDEX log__mail_key ON $S.log_ (lower(mail));
                CREATE TABLE $S.mixed ("Full name" text);
                CREATE TABLE $S.half_actual (id int8, sys_from int8, sys_to int8, sys_op int4, PRIMARY KEY (id, sys_from));
                CREATE VIEW $S.recent AS SELECT id FROM $S.log_""");
        ImportedSchema found = imported(mart("adp"), schema, "adp");
        assertThat(found.entities()).extracting(Entity::table).containsExactly("log_");
        assertThat(String.join("\n", found.leftOut()))
                .contains(
                        "mixed on adp: column \"Full name\"",
                        "half_actual on adp: the layout also needs a table half_staging",
                        "the default of at",
                        "index log__mail_key",
                        "recent on adp: it is a view");
    }

    @ParameterizedTest
    @ValueSource(strings = {"adp", "adqm", "adg"})
    void offlineDdlMakesWhatTheOperatorWould(String server) {
        String byScript = Spec.newSchema();
        String byOperator = Spec.newSchema();
        List<EntityKind> kinds = List.of(EntityKind.LOGICAL_TABLE, EntityKind.SNAPSHOT_TABLE, EntityKind.PROXY_TABLE);
        kinds.forEach(kind ->
                mart(server).ready(spec(kind, kind.label().toLowerCase(Locale.ROOT), byOperator, server)));
        String manifests = kinds.stream()
                .map(kind -> spec(kind, kind.label().toLowerCase(Locale.ROOT), byScript, server))
                .map(spec -> YamlText.of(ResourceJson.manifest(spec.entity())))
                .collect(joining("---\n"));
        if (server.equals("adqm")) {
            JsonNode ddl = Run.of(
                            manifests,
                            "plan",
                            "-f",
                            "-",
                            "--offline",
                            "--type",
                            server,
                            "--clickhouse-cluster",
                            "marts",
                            "-o",
                            "json")
                    .expect(0)
                    .json();
            ddl.findValues("statements")
                    .forEach(part -> part.forEach(
                            statement -> ClickHouseFixture.shared().everywhere(byScript, statement.asText())));
        } else {
            Sandbox.shared()
                    .sql(
                            server,
                            Run.of(manifests, "plan", "-f", "-", "--offline", "--type", server)
                                    .expect(0)
                                    .out());
        }
        assertThat(fixture(server).describe(byScript))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(fixture(server).describe(byOperator));
    }
}
