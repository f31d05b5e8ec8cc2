package dev.datamart.engine.contract;

import static dev.datamart.engine.contract.SchemaCase.Expected.hazards;
import static dev.datamart.engine.contract.SchemaCase.Expected.refused;
import static dev.datamart.plan.Hazard.Kind.BLOCKS_WRITERS;
import static dev.datamart.plan.Hazard.Kind.DELETES_DATA;
import static dev.datamart.plan.Hazard.Kind.MAY_LOSE_PRECISION;
import static dev.datamart.plan.Hazard.Kind.REWRITES_TABLE;

import dev.datamart.engine.contract.SchemaCase.Expected;
import dev.datamart.model.EntityKind;
import dev.datamart.plan.Hazard;
import dev.datamart.testing.Spec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The edits that every engine is held to. Expectations are PostgreSQL's; a fixture lists where its DBMS differs. */
public final class SchemaCases {
    private static final Expected SAFE = hazards();
    private static final Expected REWRITE = hazards(REWRITES_TABLE, BLOCKS_WRITERS);
    private static final Expected NARROWING = hazards(MAY_LOSE_PRECISION, REWRITES_TABLE, BLOCKS_WRITERS);
    private static final Expected DROP = hazards(DELETES_DATA);
    private static final String HOSTILE = "it's \"; DROP TABLE x; -- \\ ]] $$ ? {fn x} %s \n я 🙂";

    private final List<SchemaCase> cases = new ArrayList<>();

    private SchemaCases() {}

    /** Rows are written {@code 1|a;2|NULL}. */
    public static List<List<String>> rows(String text) {
        return text.isEmpty()
                ? List.of()
                : Arrays.stream(text.split(";(?=-?\\d+(\\||$))", -1))
                        .map(row -> Arrays.stream(row.split("\\|", -1))
                                .map(value -> value.equals("NULL") ? null : value)
                                .toList())
                        .toList();
    }

    public static List<SchemaCase> all() {
        SchemaCases all = new SchemaCases();
        all.additions();
        all.dropsAndRenames();
        all.types();
        all.attributes();
        all.indexes();
        all.nativeTypes();
        all.rules();
        all.keys();
        Arrays.stream(EntityKind.values()).forEach(all::everythingAtOnce);
        return all.cases;
    }

    private void additions() {
        edit("add nullable", "a BIGINT", "1|5", "a BIGINT, b VARCHAR", "1|5|NULL", SAFE);
        edit(
                "add in the middle",
                "a BIGINT, c VARCHAR",
                "1|5|x;2|NULL|NULL",
                "a BIGINT, b BIGINT, c VARCHAR",
                "1|5|NULL|x;2|NULL|NULL|NULL",
                SAFE);
        edit("add two", "a BIGINT", "1|5", "a BIGINT, b DATE, c BYTES", "1|5|NULL|NULL", SAFE);
        edit("add nullable with default", "a BIGINT", "1|NULL", "a BIGINT, b INT32 =-1", "1|NULL|-1", SAFE);
        edit(
                "add required with default",
                "a BIGINT",
                "1|NULL;2|7",
                "a BIGINT, b VARCHAR required =it's",
                "1|NULL|it's;2|7|it's",
                SAFE);
        edit("add required to empty", "a BIGINT", "", "a BIGINT, b BIGINT required", "", SAFE);
        edit(
                "add required to filled",
                "a BIGINT",
                "1|5",
                "a BIGINT, b BIGINT required",
                "",
                refused("give it a default"));
        edit("add with description", "a BIGINT", "1|5", "a BIGINT, b BIGINT #it's new", "1|5|NULL", SAFE);
        edit("reorder", "a BIGINT, b VARCHAR", "1|5|x", "b VARCHAR, a BIGINT", "1|x|5", SAFE);
        Map<String, String> defaults = new TreeMap<>(Map.ofEntries(
                Map.entry("BOOLEAN", "true"),
                Map.entry("BIGINT", "-9223372036854775808"),
                Map.entry("SMALLINT", "-32768"),
                Map.entry("VARCHAR[]", "[\"it's\",null,\"\\\"{,}\\\\\"]"),
                Map.entry("FLOAT", "0.1"),
                Map.entry("DOUBLE", "-1.5E300"),
                Map.entry("DECIMAL(38,10)", "-9999999999999999999999999999.9999999999"),
                Map.entry("VARCHAR", HOSTILE),
                Map.entry("VARCHAR(5)", ""),
                Map.entry("UUID", "123e4567-e89b-12d3-a456-426614174000"),
                Map.entry("DATE", "1900-01-01"),
                Map.entry("TIME", "23:59:59.999999"),
                Map.entry("TIMESTAMP", "2200-12-31 23:59:59.000001"),
                Map.entry("TIMESTAMPTZ", "2026-01-31 20:00:00.000000+00"),
                Map.entry("JSON", "{\"a\": [1.50, \"it's\"], \"bb\": null}"),
                Map.entry("BYTES", "\\x00ff275c")));
        defaults.forEach((type, value) -> {
            Spec before = Spec.logical("id BIGINT");
            cases.add(new SchemaCase(
                    "add " + type + " with default",
                    before,
                    rows("1"),
                    before.plus("a " + type + " required =" + value),
                    List.of(List.of("1", value)),
                    SAFE));
        });
    }

    private void dropsAndRenames() {
        edit("drop last", "a BIGINT, b VARCHAR", "1|5|x", "a BIGINT", "1|5", DROP);
        edit(
                "drop middle",
                "a BIGINT, b VARCHAR, c BYTES",
                "1|5|x|\\x00ff;2|NULL|NULL|NULL",
                "b VARCHAR, c BYTES",
                "1|x|\\x00ff;2|NULL|NULL",
                DROP);
        edit("drop from empty", "a BIGINT, b VARCHAR", "", "a BIGINT", "", DROP);
        edit("drop and add", "a BIGINT, b VARCHAR", "1|5|x", "b VARCHAR, c BIGINT", "1|x|NULL", DROP);
        edit("rename", "a BIGINT", "1|5", "b BIGINT from:a", "1|5", SAFE);
        edit("rename two", "a BIGINT, b VARCHAR =x", "1|5|y", "c BIGINT from:a, d VARCHAR from:b =x", "1|5|y", SAFE);
        edit("rename from the older name", "a BIGINT", "1|5", "c BIGINT from:b,a", "1|5", SAFE);
        edit("rename without hint", "a BIGINT", "1|5", "b BIGINT", "1|NULL", DROP);
        edit("rename from unknown", "a BIGINT", "1|5", "a BIGINT, b BIGINT from:gone", "1|5|NULL", SAFE);
        edit("rename and widen", "a INT32", "1|5", "b BIGINT from:a", "1|5", REWRITE);
        edit("rename and require", "a BIGINT", "1|5", "b BIGINT required from:a", "1|5", SAFE);
    }

    private void types() {
        retype("INT32", "-2147483648", "BIGINT", "-2147483648", REWRITE);
        retype("BIGINT", "-2147483648", "INT32", "-2147483648", NARROWING);
        retype("BIGINT", "2147483648", "INT32", "", refused("do not fit"));
        retype("SMALLINT", "-32768", "INT32", "-32768", REWRITE);
        retype("INT32", "32767", "SMALLINT", "32767", NARROWING);
        retype("INT32", "32768", "SMALLINT", "", refused("do not fit"));
        edit("widen array", "a INT32[]", "1|[1,null];2|[]", "a BIGINT[]", "1|[1,null];2|[]", REWRITE);
        retype("INT32", "7", "DECIMAL(12,2)", "7.00", REWRITE);
        retype("INT32", "7", "DOUBLE", "7.0", REWRITE);
        retype("BIGINT", "-42", "VARCHAR", "-42", REWRITE);
        retype("BIGINT", "-1234", "VARCHAR(4)", "", refused("do not fit"));
        retype("FLOAT", "0.5", "DOUBLE", "0.5", REWRITE);
        retype("DOUBLE", "0.123456789012", "FLOAT", "0.12345679", NARROWING);
        retype("DOUBLE", "1.0E300", "FLOAT", "", refused("do not fit"));
        retype("VARCHAR(5)", "abcde", "VARCHAR(50)", "abcde", SAFE);
        retype("VARCHAR(5)", "abcde", "VARCHAR", "abcde", SAFE);
        retype("VARCHAR", "ёжики", "VARCHAR(5)", "ёжики", NARROWING);
        retype("VARCHAR(9)", "abcde ", "VARCHAR(5)", "", refused("do not fit"));
        retype("UUID", "123e4567-e89b-12d3-a456-426614174000", "VARCHAR", "123e4567-e89b-12d3-a456-426614174000", SAFE);
        retype("DECIMAL(5,2)", "-999.99", "DECIMAL(20,2)", "-999.99", SAFE);
        retype("DECIMAL(5,2)", "1.25", "DECIMAL(8,4)", "1.2500", REWRITE);
        retype("DECIMAL(5,2)", "-1.25", "DECIMAL(5,1)", "-1.3", NARROWING);
        retype("DECIMAL(5,2)", "999.99", "DECIMAL(4,1)", "", refused("do not fit"));
        retype("DECIMAL(5,2)", "2.50", "INT32", "3", NARROWING);
        retype("DATE", "2026-01-31", "TIMESTAMP", "2026-01-31 00:00:00.000000", REWRITE);
        retype("VARCHAR", "5", "BIGINT", "", refused("no safe cast"));
        retype("VARCHAR(36)", "x", "UUID", "", refused("no safe cast"));
        retype("BIGINT", "5", "DATE", "", refused("no safe cast"));
        retype("TIMESTAMP", "2026-01-31 10:00:00.000000", "TIMESTAMPTZ", "", refused("no safe cast"));
        edit("widen with default", "a INT32 =1", "1|5", "a BIGINT =1", "1|5", REWRITE);
        edit("widen empty", "a INT32", "", "a BIGINT", "", SAFE);
        edit("harmless beside impossible", "a VARCHAR", "1|x", "a BIGINT, b BIGINT", "", refused("no safe cast"));
    }

    private void attributes() {
        edit("require", "a BIGINT", "1|5", "a BIGINT required", "1|5", SAFE);
        edit("require with nulls", "a BIGINT", "1|5;2|NULL", "a BIGINT required", "", refused("A default fills them"));
        edit(
                "fill nulls",
                "a BIGINT, b BYTES, c DATE",
                "1|5|NULL|NULL;2|NULL|\\x01|2000-01-01",
                "d BIGINT required from:a =1, b BYTES required =\\x00ff, c DATE required =2026-01-31",
                "1|5|\\x00ff|2026-01-31;2|1|\\x01|2000-01-01",
                hazards(Hazard.Kind.FILLS_NULLS));
        edit("fill nulls of a new type", "a INT32", "1|NULL", "a BIGINT required =1", "", refused("holds NULLs"));
        edit("allow nulls", "a BIGINT required", "1|5", "a BIGINT", "1|5", SAFE);
        edit("set default", "a BIGINT", "1|NULL", "a BIGINT =3", "1|NULL", SAFE);
        edit("change default", "a VARCHAR =x", "1|y", "a VARCHAR =it's", "1|y", SAFE);
        edit("remove default", "a BIGINT =3", "1|3", "a BIGINT", "1|3", SAFE);
        edit("remove default of a SMALLINT", "a SMALLINT =3", "1|3", "a SMALLINT", "1|3", SAFE);
        edit("describe column", "a BIGINT", "1|5", "a BIGINT #" + HOSTILE, "1|5", SAFE);
        edit("undescribe column", "a BIGINT #old", "1|5", "a BIGINT", "1|5", SAFE);
        Spec plain = spec("a BIGINT");
        add("describe table", plain, "1|5", plain.described(HOSTILE), "1|5", SAFE);
        add("undescribe table", plain.described("old"), "1|5", plain, "1|5", SAFE);
    }

    private void indexes() {
        Spec plain = spec("a INT32, b VARCHAR");
        Spec indexed = plain.indexes("by_a a");
        String rows = "1|5|x;2|5|NULL;3|NULL|x";
        add("add index", plain, rows, indexed, rows, SAFE);
        add("add index of two", plain, rows, plain.indexes("by_ba b a"), rows, SAFE);
        add("drop index", indexed, rows, plain, rows, SAFE);
        add("change index", indexed, rows, plain.indexes("by_a b"), rows, SAFE);
        add("rename index", indexed, rows, plain.indexes("other a"), rows, SAFE);
        add("swap indexes", plain.indexes("x a", "y b"), rows, plain.indexes("x b", "y a"), rows, SAFE);
        add("index new column", plain, "1|5|x", plain.plus("c DATE").indexes("by_c c"), "1|5|x|NULL", SAFE);
        add("drop indexed column", indexed, "1|5|x", spec("b VARCHAR"), "1|x", DROP);
        add(
                "rename indexed column",
                indexed,
                rows,
                spec("c INT32 from:a, b VARCHAR").indexes("by_a c"),
                rows,
                SAFE);
        add("widen indexed column", indexed, rows, spec("a BIGINT, b VARCHAR").indexes("by_a a"), rows, REWRITE);
        add(
                "require indexed column",
                indexed,
                "1|5|x",
                spec("a INT32 required, b VARCHAR").indexes("by_a a"),
                "1|5|x",
                SAFE);
    }

    private void nativeTypes() {
        String plain = "a UUID, b INT32 =1, c VARCHAR =x";
        String special = "a UUID {postgresql:uuid} {clickhouse:UUID} {tarantool:uuid},"
                + " b INT32 {postgresql:int2} {clickhouse:UInt8} {tarantool:unsigned} =1,"
                + " c VARCHAR {postgresql:char(2)} {clickhouse:LowCardinality(String)} =x";
        String rows = "1|123e4567-e89b-12d3-a456-426614174000|255|x;2|NULL|NULL|NULL";
        edit("to native types", plain, rows, special, rows, REWRITE);
        edit("from native types", special, rows, plain, rows, REWRITE);
        edit("to a native type too small", plain, "1|NULL|-40000|x", special, "", refused("would refuse or change"));
    }

    private void rules() {
        String rows = "1|-5|x;2|7|NULL;3|NULL|NULL";
        Spec plain = spec("a INT32, b VARCHAR");
        add("add rules", plain, rows, spec("a INT32 min:-5 max:7, b VARCHAR in:x/it's"), rows, SAFE);
        add("add broken min", plain, rows, spec("a INT32 min:0, b VARCHAR"), "", refused("not at least 0"));
        add("add broken values", plain, rows, spec("a INT32, b VARCHAR in:X"), "", refused("not one of 'X'"));
        edit("tighten max", "a DATE max:2026-12-31", "1|2026-02-01", "a DATE max:2026-01-31", "", refused("at most"));
        edit("widen under a rule", "a INT32 min:0", "1|5", "b BIGINT from:a min:1", "1|5", REWRITE);
        add("add unique index", plain, rows, plain.indexes("by_b! b"), rows, SAFE);
        add(
                "make index unique",
                plain.indexes("x b"),
                "1|1|x;2|2|x;3|3|y;4|4|z",
                plain.indexes("x! b"),
                "",
                refused("same b"));
        add("unique on a new default", plain, rows, plain.plus("c INT32 =1").indexes("x! c"), "", refused("same c"));
        edit(
                "require a function",
                "a BIGINT",
                "1|5",
                "a BIGINT, b UUID required function",
                "",
                refused("with a default"));
    }

    private void keys() {
        Spec two = spec("k BIGINT required, a BIGINT");
        add("new key", two, "1|1|5", two.key("id", "k"), "", refused("declare a new table"));
        add(
                "redistribute",
                two.key("id", "k"),
                "1|1|5;1|2|6;2|1|7",
                two.key("id", "k").distributedBy("k"),
                "1|1|5;1|2|6;2|1|7",
                SAFE);
        add("widen key", Spec.logical("id INT32"), "1;2", Spec.logical("id BIGINT"), "1;2", REWRITE);
        add("lengthen key", Spec.logical("id VARCHAR(5)"), "1;2", Spec.logical("id VARCHAR(9)"), "1;2", SAFE);
        add(
                "rename key",
                Spec.logical("id BIGINT"),
                "1;2",
                Spec.logical("k BIGINT from:id").key("k"),
                "1;2",
                SAFE);
        add(
                "round key",
                Spec.logical("id DECIMAL(5,2)"),
                "1.25",
                Spec.logical("id DECIMAL(5,1)"),
                "",
                refused("two keys equal"));
    }

    private void everythingAtOnce(EntityKind kind) {
        Spec before = Spec.of(kind, "id BIGINT", "gone VARCHAR", "old INT32", "loose VARCHAR(5)")
                .indexes("by_gone gone");
        Spec after = Spec.of(
                        kind,
                        "id BIGINT",
                        "fresh DATE required =2026-01-31",
                        "new BIGINT from:old",
                        "loose VARCHAR(9) required =x")
                .indexes("by_new new")
                .described("changed");
        add(
                "everything on a " + kind.label(),
                before,
                "1|x|5|a;2|NULL|NULL|b;3|y|6|c",
                after,
                "1|2026-01-31|5|a;2|2026-01-31|NULL|b;3|2026-01-31|6|c",
                hazards(DELETES_DATA, REWRITES_TABLE, BLOCKS_WRITERS));
    }

    private void retype(String from, String value, String to, String valueAfter, Expected expected) {
        String name = from + " to " + to + (expected.refusal().equals("do not fit") ? " too large" : "");
        add(
                name,
                Spec.logical("id BIGINT", "a " + from),
                "1|" + value + ";2|NULL",
                Spec.logical("id BIGINT", "a " + to),
                "1|" + valueAfter + ";2|NULL",
                expected);
    }

    private void edit(String name, String before, String rows, String after, String rowsAfter, Expected expected) {
        add(name, spec(before), rows, spec(after), rowsAfter, expected);
    }

    private void add(String name, Spec before, String rows, Spec after, String rowsAfter, Expected expected) {
        cases.add(new SchemaCase(name, before, rows(rows), after, rows(rowsAfter), expected));
    }

    private static Spec spec(String columns) {
        return Spec.logical(("id BIGINT, " + columns).split(", "));
    }
}
