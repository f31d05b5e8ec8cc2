package dev.datamart.bench;

import dev.datamart.testing.Sandbox;
import java.util.stream.Stream;

/** What a person would run on one DBMS in place of a command. Each method returns its seconds, and checks nothing. */
sealed interface ByHand {
    /** Takes the first file into a new table that has a key. */
    double firstLoad(Orders orders);

    /** Takes the second file into that table, and keeps the replaced rows where the DBMS can. */
    double secondLoad(Orders orders);

    /** Writes all changes of our table to a file. */
    double changes(String schema, String table);

    /** Hashes every version of our table. */
    double hash(String schema, String table);

    long count(String schema, String table);

    void drop();

    /** PostgreSQL, through psql. */
    record Postgres(Scratch database) implements ByHand {
        @Override
        public double firstLoad(Orders orders) {
            database.sql(
                    "",
                    "CREATE TABLE bulk (%s, sys_from bigint DEFAULT 1, sys_to bigint, PRIMARY KEY (id, sys_from))"
                            .formatted(orders.definitions(Orders.Field::postgres)));
            return psql("\\copy bulk (%s) FROM '%s' CSV HEADER".formatted(orders.names(), orders.csv(0)));
        }

        @Override
        public double secondLoad(Orders orders) {
            return psql(
                    "CREATE TEMPORARY TABLE batch (" + orders.definitions(Orders.Field::postgres) + ")",
                    "\\copy batch FROM '" + orders.csv(1) + "' CSV HEADER",
                    "ANALYZE batch (id)",
                    "UPDATE bulk a SET sys_to = 1 FROM batch s WHERE a.id = s.id AND a.sys_to IS NULL; INSERT INTO bulk SELECT *, 2 FROM batch");
        }

        @Override
        public double changes(String schema, String table) {
            return psql("\\copy (SELECT * FROM %s.%s_changes(0) ORDER BY _cn) TO '%s' CSV HEADER"
                    .formatted(schema, table, Programs.file("changes.csv", "")));
        }

        @Override
        public double hash(String schema, String table) {
            return psql("SELECT sum(('x' || left(md5(a::text), 16))::bit(64)::bigint) FROM %s.%s_actual a"
                    .formatted(schema, table));
        }

        @Override
        public long count(String schema, String table) {
            return database.count(schema, table);
        }

        @Override
        public void drop() {
            database.sql("", "DROP TABLE bulk");
        }

        private double psql(String... commands) {
            return Programs.seconds(database.psql(Stream.of(commands)
                    .flatMap(command -> Stream.of("-c", command))
                    .toArray(String[]::new)));
        }
    }

    /** One ClickHouse node, through curl. */
    record ClickHouse() implements ByHand {
        @Override
        public double firstLoad(Orders orders) {
            Sandbox.shared()
                    .sql(
                            "adqm",
                            "CREATE TABLE bulk (%s) ENGINE = ReplacingMergeTree ORDER BY id"
                                    .formatted(orders.definitions(Orders.Field::clickHouse)));
            return Programs.seconds(Programs.clickHouseInsert("bulk", orders.csv(0)));
        }

        @Override
        public double secondLoad(Orders orders) {
            return Programs.seconds(Programs.clickHouseInsert("bulk", orders.csv(1)));
        }

        @Override
        public double changes(String schema, String table) {
            return Programs.seconds(Programs.clickHouse(
                    "SELECT * FROM %s.%s_changes(from_cn = 0, to_cn = %d) ORDER BY _cn FORMAT CSVWithNames"
                            .formatted(schema, table, Long.MAX_VALUE),
                    "--output",
                    Programs.file("changes.csv", "").toString()));
        }

        @Override
        public double hash(String schema, String table) {
            return Programs.seconds(Programs.clickHouse(
                    "SELECT sum(halfMD5(toString(tuple(*)))) FROM %s.%s_actual FINAL".formatted(schema, table)));
        }

        @Override
        public long count(String schema, String table) {
            return Long.parseLong(Sandbox.shared().sql("adqm", "SELECT count() FROM " + schema + "." + table));
        }

        @Override
        public void drop() {
            Sandbox.shared().sql("adqm", "DROP TABLE bulk");
        }
    }

    /** Lua inside Tarantool. It makes the rows that it writes, and so parses nothing. */
    record Tarantool() implements ByHand {
        @Override
        public double firstLoad(Orders orders) {
            lua("box.schema.space.create('bulk'):create_index('id')");
            return replace(orders, 0);
        }

        @Override
        public double secondLoad(Orders orders) {
            return replace(orders, 1);
        }

        @Override
        public double changes(String schema, String table) {
            return eachVersion(
                    schema,
                    table,
                    "local file = io.open([[" + Programs.file("changes.csv", "") + "]], 'w')",
                    "file:write(require('json').encode(tuple), '\\n')");
        }

        @Override
        public double hash(String schema, String table) {
            return eachVersion(
                    schema,
                    table,
                    "local md5, pack = require('digest').md5, require('msgpack').encode",
                    "md5(pack(tuple))");
        }

        @Override
        public long count(String schema, String table) {
            return Long.parseLong(
                    Sandbox.shared().sql("adg", "return box.space." + schema + "__" + table + "_actual:len()"));
        }

        @Override
        public void drop() {
            lua("box.space.bulk:drop()");
        }

        private static double replace(Orders orders, int edition) {
            return lua("""
                    local space, price = box.space.bulk, require('decimal').new('19.99')
                    box.begin()
                    for id = %d, %d do
                        space:replace({%s})
                        if id %% 1000 == 0 then box.commit() box.begin() end
                    end
                    box.commit()""".formatted(orders.firstId(edition), orders.lastId(edition), orders.each(Orders.Field::lua)));
        }

        private static double eachVersion(String schema, String table, String before, String statement) {
            return lua("""
                    %s
                    local seen = 0
                    for _, part in ipairs({'actual', 'history'}) do
                        for _, tuple in box.space['%s__%s_' .. part]:pairs() do
                            %s
                            seen = seen + 1
                            if seen %% 10000 == 0 then require('fiber').yield() end
                        end
                    end""".formatted(before, schema, table, statement));
        }

        private static double lua(String code) {
            return Bench.seconds(() -> Sandbox.shared().sql("adg", code));
        }
    }
}
