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

    /** Writes the current rows of our table to a file. */
    double export(String schema, String table);

    /** Hashes every version of our table. */
    double hash(String schema, String table);

    /** Gives the decimal of the hand-made table more places. */
    double retype();

    /** Deletes the first keys from that table. */
    double erase(int keys);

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
        public double export(String schema, String table) {
            return psql(
                    "\\copy (TABLE %s.%s) TO '%s' CSV HEADER".formatted(schema, table, Programs.file("rows.csv", "")));
        }

        @Override
        public double hash(String schema, String table) {
            return psql("SELECT sum(('x' || left(md5(a::text), 16))::bit(64)::bigint) FROM %s.%s_actual a"
                    .formatted(schema, table));
        }

        @Override
        public double retype() {
            return psql("ALTER TABLE bulk ALTER amount TYPE numeric(20,4)");
        }

        @Override
        public double erase(int keys) {
            return psql("DELETE FROM bulk WHERE id <= " + keys);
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
        public double export(String schema, String table) {
            return Programs.seconds(Programs.clickHouse(
                    "SELECT * FROM %s.%s FORMAT CSVWithNames".formatted(schema, table),
                    "--output",
                    Programs.file("rows.csv", "").toString()));
        }

        @Override
        public double hash(String schema, String table) {
            return Programs.seconds(Programs.clickHouse(
                    "SELECT sum(halfMD5(toString(tuple(*)))) FROM %s.%s_actual FINAL".formatted(schema, table)));
        }

        @Override
        public double retype() {
            return mutate("MODIFY COLUMN amount Decimal(20,4)");
        }

        @Override
        public double erase(int keys) {
            return mutate("DELETE WHERE id <= " + keys);
        }

        private static double mutate(String action) {
            return Programs.seconds(
                    Programs.clickHouse("ALTER TABLE bulk " + action + " SETTINGS mutations_sync = 1", "--data", ""));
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
            return writeOut(schema + "__" + table, "'actual', 'history'");
        }

        @Override
        public double export(String schema, String table) {
            return writeOut(schema + "__" + table, "'actual'");
        }

        private static double writeOut(String table, String parts) {
            return eachVersion(
                    table,
                    parts,
                    "local file = io.open([[" + Programs.file("rows.csv", "") + "]], 'w')",
                    "file:write(require('json').encode(tuple), '\\n')");
        }

        @Override
        public double hash(String schema, String table) {
            return eachVersion(
                    schema + "__" + table,
                    "'actual', 'history'",
                    "local md5, pack = require('digest').md5, require('msgpack').encode",
                    "md5(pack(tuple))");
        }

        @Override
        public double retype() {
            return lua("""
                    local space, rescale = box.space.bulk, require('decimal').rescale
                    box.begin()
                    for _, tuple in space:pairs() do
                        space:replace(tuple:update({{'=', 5, rescale(tuple[5], 4)}}))
                        if tuple[1] % 1000 == 0 then box.commit() box.begin() end
                    end
                    box.commit()""");
        }

        @Override
        public double erase(int keys) {
            return lua("box.atomic(function() for id = 1, " + keys + " do box.space.bulk:delete(id) end end)");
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

        private static double eachVersion(String table, String parts, String before, String statement) {
            return lua("""
                    %s
                    local seen = 0
                    for _, part in ipairs({%s}) do
                        for _, tuple in box.space['%s_' .. part]:pairs() do
                            %s
                            seen = seen + 1
                            if seen %% 10000 == 0 then require('fiber').yield() end
                        end
                    end""".formatted(before, parts, table, statement));
        }

        private static double lua(String code) {
            return Bench.seconds(() -> Sandbox.shared().sql("adg", code));
        }
    }
}
