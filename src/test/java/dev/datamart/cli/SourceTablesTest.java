package dev.datamart.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.cli.manifest.ResourceJson;
import dev.datamart.cli.manifest.YamlText;
import dev.datamart.engine.clickhouse.ClickHouseFixture;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.model.Entity;
import dev.datamart.model.EntityKind;
import dev.datamart.schema.importer.ImportedSchema;
import dev.datamart.schema.importer.NewTables;
import dev.datamart.schema.importer.SourceTables;
import dev.datamart.support.Resources;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A source's own tables become a mart's. */
class SourceTablesTest {
    private final PostgresFixture adp = PostgresFixture.of("adp");
    private final ClickHouseFixture adqm = ClickHouseFixture.shared();
    private final Mart mart = new Mart("test", Map.of("adp", adp.engine(), "adqm", adqm.engine()));
    private final String source = Spec.newSchema();
    private final NewTables target = new NewTables(
            EntityKind.LOGICAL_TABLE, "default", Spec.newSchema(), List.of("adp", "adqm"), ResourceJson::asDeclared);

    @AfterEach
    void tidy() {
        adqm.tidy();
    }

    @Test
    void tablesOfPostgresNeedNoEdit() {
        adp.sql(source, Resources.text(TakeOverTest.class, "existing-tables.sql"));
        adp.sql(source, """
                CREATE TABLE $S.events (at date, "Sign" text, "Цена" real); COMMENT ON TABLE $S.events IS 'what happened';
                CREATE VIEW $S.report AS SELECT 1""");

        ImportedSchema found = SourceTables.of(mart.get("adp"), source, List.of(), List.of(), target);

        assertThat(found.entities())
                .extracting(Entity::table)
                .containsExactly(
                        "blog_post",
                        "migrations",
                        "accounts",
                        "buyers",
                        "jobs",
                        "order_lines",
                        "payments",
                        "tariffs",
                        "titles");
        assertThat(found.leftOut())
                .satisfiesExactly(
                        line -> assertThat(line).contains("events on adp: it has no primary key"),
                        line -> assertThat(line).contains("report on adp: it is a view"));
        assertThat(found.notes()).singleElement().asString().contains("tariffs: column rate is numeric there");
        assertThat(printed(found))
                .contains(
                        "name: blog-post",
                        "{name: created_at, type: TIMESTAMP, nullable: false}",
                        "{name: country, type: VARCHAR(2), nativeType: {postgresql: character(2)}}",
                        "{name: audience, type: VARCHAR}",
                        "primaryKey: [paid, id]",
                        "datasources: [adp, adqm]")
                .doesNotContain("management", "default:", "defaultFunction", "indexes");

        ImportedSchema keyed =
                SourceTables.of(mart.get("adp"), source, List.of("events", "absent"), List.of("at"), target);
        assertThat(printed(keyed)).contains("what happened", "{name: sign_, type: VARCHAR}", "primaryKey: [at]");
        assertThat(keyed.notes()).singleElement().asString().contains("column Цена is column_3 here");
        assertThat(keyed.leftOut()).singleElement().asString().contains("absent on adp: there is no such table");
    }

    @Test
    void plainTableOfClickHouseKeepsItsValues() {
        adqm.everywhere(source, "CREATE DATABASE $S");
        adqm.everywhere(source, """
                CREATE TABLE $S.hits (id UInt32, level UInt8, page LowCardinality(String), at Nullable(DateTime('UTC')),
                  twice UInt64 MATERIALIZED id * 2) ENGINE = MergeTree ORDER BY id""");

        ImportedSchema found = SourceTables.of(mart.get("adqm"), source, List.of(), List.of(), target);

        assertThat(printed(found))
                .contains(
                        "{name: id, type: BIGINT}",
                        "{name: level, type: SMALLINT, nullable: false}",
                        "{name: page, type: VARCHAR, nullable: false}",
                        "{name: at, type: TIMESTAMPTZ}");
        assertThat(found.notes())
                .satisfiesExactly(
                        note -> assertThat(note).contains("it lacks column twice"),
                        note -> assertThat(note).contains("need not be unique"));
    }

    /** Returns the manifests, once each has been read back and created. */
    private String printed(ImportedSchema found) {
        StringBuilder all = new StringBuilder();
        for (Entity entity : found.entities()) {
            String text = YamlText.of(ResourceJson.manifest(entity));
            mart.ready(new Spec(Run.entities(text).get(0)));
            all.append(text);
        }
        return all.toString();
    }
}
