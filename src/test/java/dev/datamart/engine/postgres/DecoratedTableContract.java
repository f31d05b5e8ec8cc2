package dev.datamart.engine.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.plan.Hazard;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.state.Operation;
import dev.datamart.testing.Batches;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A change alters only what it names, whatever others hung on the table. */
public interface DecoratedTableContract {
    String DECORATIONS = """
            ALTER TABLE $S.sales_actual ALTER login SET STORAGE MAIN, ALTER login SET STATISTICS 321,
              ALTER login SET (n_distinct = 7), ALTER price SET STORAGE EXTERNAL, ALTER made SET DEFAULT now(),
              ADD CONSTRAINT positive CHECK (units > 0 AND price > 0), SET (fillfactor = 70), ENABLE ROW LEVEL SECURITY;
            CREATE SEQUENCE $S.numbers AS integer OWNED BY $S.sales_actual.units;
            ALTER TABLE $S.sales_actual ALTER units SET DEFAULT nextval('$S.numbers');
            CREATE INDEX by_login ON $S.sales_actual (lower(login) text_pattern_ops, units DESC) WITH (fillfactor = 60);
            CREATE STATISTICS $S.together ON login, units FROM $S.sales_actual;
            CREATE POLICY known ON $S.sales_actual USING (id > 0);
            CREATE FUNCTION $S.pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
            CREATE TRIGGER passing BEFORE INSERT ON $S.sales_actual FOR EACH ROW EXECUTE FUNCTION $S.pass();
            GRANT SELECT (login) ON $S.sales_actual, $S.sales TO PUBLIC;
            ALTER VIEW $S.sales SET (security_barrier = true);
            ALTER VIEW $S.sales ALTER price SET DEFAULT 5;
            REVOKE EXECUTE ON FUNCTION $S.sales_as_of FROM PUBLIC;
            COMMENT ON COLUMN $S.sales_actual.login IS 'on the table';
            COMMENT ON COLUMN $S.sales.login IS 'it''s {column} $1 %s';
            COMMENT ON VIEW $S.sales IS 'on the view';
            COMMENT ON FUNCTION $S.sales_as_of IS 'on the function';
            COMMENT ON INDEX $S.by_login IS 'on the index';
            COMMENT ON CONSTRAINT positive ON $S.sales_actual IS 'the constraint''s {column}';
            COMMENT ON CONSTRAINT pk_$S_sales_actual ON $S.sales_actual IS 'on the key'""";

    /** Without the names and types of columns, which the changes name. */
    String FACTS = """
            SELECT concat_ws(' ', relname, reloptions, relrowsecurity, obj_description(oid, 'pg_class'))
            FROM pg_class
                  WHERE relnamespace = '$S'::regnamespace AND relname !~ '^_|staging|fresh|versions'
            UNION ALL
            SELECT concat_ws(' ', c.relname, a.attnum, nullif(a.attcollation, t.typcollation)::bigint, nullif(a.attstorage, t.typstorage),
                nullif(to_json(a) ->> 'attcompression', ''), a.attstattarget, a.attoptions, a.attacl,
                col_description(c.oid, a.attnum), pg_get_expr(d.adbin, d.adrelid))
            FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
            LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
            WHERE c.oid IN ('$S.sales'::regclass, '$S.sales_actual'::regclass) AND a.attnum BETWEEN 1 AND 5
            UNION ALL
            SELECT concat_ws(' ', conname, convalidated, obj_description(oid, 'pg_constraint')) FROM pg_constraint
            WHERE conrelid = '$S.sales_actual'::regclass AND contype <> 'n'
            UNION ALL SELECT tgname FROM pg_trigger WHERE tgrelid = '$S.sales_actual'::regclass
            UNION ALL SELECT polname FROM pg_policy WHERE polrelid = '$S.sales_actual'::regclass
            UNION ALL SELECT stxname FROM pg_statistic_ext WHERE stxrelid = '$S.sales_actual'::regclass
            UNION ALL
            SELECT concat_ws(' ', proname, has_function_privilege('public', oid, 'EXECUTE'), obj_description(oid, 'pg_proc'))
            FROM pg_proc WHERE pronamespace = '$S'::regnamespace AND proname NOT IN ('sales_changes', 'sales_as_of_cn')""";

    PostgresFixture fixture();

    /** Whatever else this version can hang on {@code login}, which must end up with a collation of its own. */
    default String loginDecorations() {
        return "ALTER login TYPE varchar(20) COLLATE \"C\"";
    }

    /** Lets a server that is older than PostgreSQL 12 leave out what it lacks. */
    default String inDialect(String text) {
        return text;
    }

    private List<String> sql(Spec spec, String text) {
        return fixture().lines(spec.schema(), inDialect(text));
    }

    private Spec plain(Mart mart) {
        Spec spec = Spec.logical(
                "id BIGINT",
                "login VARCHAR(20)",
                "units INT32",
                "price DECIMAL(8,2)",
                "made TIMESTAMPTZ",
                "spare DATE");
        mart.ready(spec);
        mart.write(spec, Operation.Mode.MERGE, Batches.upserts("1|Mira|2|3.50|NULL|NULL"));
        return spec;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            login VARCHAR(40);units INT32;price DECIMAL(8,2);made TIMESTAMPTZ;spare DATE
            login VARCHAR(10);units BIGINT;price DECIMAL(12,4);made TIMESTAMPTZ;spare TIMESTAMP
            name VARCHAR from:login;units INT32;cost DECIMAL(9,2) from:price;made TIMESTAMPTZ;spare DATE
            name VARCHAR(20) from:login;units INT32;price DECIMAL(8,2);made TIMESTAMPTZ;spare DATE
            login VARCHAR(20) required;units INT32 required;price DECIMAL(8,2);made TIMESTAMPTZ;spare DATE
            login VARCHAR(20);units INT32;price DECIMAL(8,2);made TIMESTAMPTZ;spare DATE;fresh INT32 =1
            login VARCHAR(20);units INT32;price DECIMAL(8,2);made TIMESTAMPTZ""")
    default void everyKindOfChangeKeepsWhatOthersHungOnTheTable(String columns) {
        Mart mart = new Mart(fixture().engine());
        Spec spec = plain(mart);
        sql(spec, "DROP VIEW $S.sales CASCADE; ALTER TABLE $S.sales_actual " + loginDecorations());
        mart.ready(spec);
        sql(spec, DECORATIONS);
        mart.assertQuiet(spec);
        List<String> before = sql(spec, FACTS);

        Spec changed = spec.columns(("id BIGINT;" + columns).split(";")).indexes("fresh units");
        Outcome preview = mart.preview(changed);
        assertThat(preview.plan().hazardKinds()).doesNotContain(Hazard.Kind.BREAKS_DEPENDENTS);
        mart.ready(changed.approval(Policy.Approval.NEVER));

        assertThat(sql(spec, FACTS)).hasSizeGreaterThan(20).containsExactlyInAnyOrderElementsOf(before);
        boolean narrow = inDialect(DECORATIONS).contains("AS integer") && !columns.contains("units BIGINT");
        assertThat(sql(spec, "SELECT data_type FROM information_schema.sequences WHERE sequence_schema = '$S'"))
                .containsExactly(narrow ? "integer" : "bigint");
        mart.assertQuiet(changed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            drop   | also drops constraint both_known | ALTER TABLE $S.sales_actual ADD CONSTRAINT both_known CHECK (login > '' OR units > 0)
            drop   | also drops index by_both   | CREATE UNIQUE INDEX by_both ON $S.sales_actual (id, login)
            drop   | also drops statistics      | CREATE STATISTICS $S.together ON login, units FROM $S.sales_actual
            rename | may break function         | CREATE FUNCTION $S.logins() RETURNS bigint LANGUAGE sql AS 'SELECT count(LOGIN) FROM $S.sales'
            rename | may break trigger lowering | CREATE FUNCTION $S.f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.login = lower(NEW.login); RETURN NEW; END'; CREATE TRIGGER lowering BEFORE INSERT ON $S.sales_actual FOR EACH ROW EXECUTE FUNCTION $S.f()
            drop   | may break trigger indexing | CREATE TRIGGER indexing BEFORE INSERT ON $S.sales_actual FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', login)""")
    default void planSaysWhatWouldBeLostAndWaitsThoughTheColumnMayBeDropped(String edit, String words, String ddl) {
        Mart mart = new Mart(fixture().engine());
        Spec spec = plain(mart);
        sql(spec, ddl);
        Spec changed = edited(spec, edit);

        Outcome held = Mart.expect(Reason.AWAITING_APPROVAL, mart.converge(changed));
        assertThat(held.plan().steps())
                .filteredOn(entry -> entry.step().hazardKinds().contains(Hazard.Kind.BREAKS_DEPENDENTS))
                .anySatisfy(entry -> assertThat(entry.step().text()).contains("sales_actual.login", words));
        assertThat(sql(spec, "SELECT login FROM $S.sales")).containsExactly("Mira");
        Mart.expect(Reason.CONVERGED, mart.approve(changed, held.plan().id()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            retype | policy own      | CREATE POLICY own ON $S.sales_actual USING (login = current_user)
            drop   | policy own      | CREATE POLICY own ON $S.sales_actual USING (login = current_user)
            retype | trigger watched | CREATE TRIGGER watched BEFORE UPDATE OF login ON $S.sales_actual FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()
            retype | rule quiet      | CREATE RULE quiet AS ON DELETE TO $S.sales DO INSTEAD NOTHING
            retype | function        | CREATE FUNCTION $S.some_of() RETURNS SETOF $S.sales LANGUAGE sql AS 'TABLE $S.sales'""")
    default void changeThatTheServerWouldRefuseIsRefusedBeforeAnythingRuns(String edit, String words, String ddl) {
        Mart mart = new Mart(fixture().engine());
        Spec spec = plain(mart);
        sql(spec, ddl);

        assertThat(Mart.expect(Reason.UNSUPPORTED_CHANGE, mart.converge(edited(spec, edit)))
                        .message())
                .contains(words);
        assertThat(mart.statements()).isEmpty();
    }

    @Test
    default void columnTakesAlongWhatConcernsItAloneAndOurOwnIndex() {
        Mart mart = new Mart(fixture().engine());
        Spec spec = plain(mart);
        mart.ready(spec.indexes("both login units").approval(Policy.Approval.NEVER));
        sql(spec, "CREATE INDEX ON $S.sales_actual (login); ALTER TABLE $S.sales_actual ADD CHECK (login > '')");

        mart.ready(edited(spec, "drop"));
    }

    @Test
    default void generatedColumnChangesItsTypeAndGuardsThoseItReads() {
        Mart mart = new Mart(fixture().engine());
        Spec spec = Spec.of(EntityKind.PROXY_TABLE, "id BIGINT", "units INT32", "twice INT32")
                .adopting()
                .approval(Policy.Approval.NEVER);
        sql(spec, """
                CREATE SCHEMA $S;
                CREATE TABLE $S.sales (id bigint PRIMARY KEY, units integer, twice integer GENERATED ALWAYS AS (units * 2) STORED)""");
        mart.ready(spec.columns("id BIGINT", "units INT32", "twice BIGINT"));

        assertThat(sql(spec, "INSERT INTO $S.sales VALUES (1, 2) RETURNING twice"))
                .containsExactly("4");
        assertThatThrownBy(() -> mart.ready(spec.columns("id BIGINT", "units BIGINT", "twice BIGINT")))
                .hasMessageContainingAll("retype sales.units", "column twice");
    }

    private static Spec edited(Spec spec, String edit) {
        Spec without = spec.columns(spec.shape().columns().stream()
                        .filter(column -> !column.name().equals("login"))
                        .toList())
                .dropping("login");
        return switch (edit) {
            case "rename" -> without.plus("name VARCHAR(20) from:login");
            case "retype" -> without.plus("login VARCHAR(40)");
            default -> without;
        };
    }
}
