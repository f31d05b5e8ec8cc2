package dev.datamart.bench;

import dev.datamart.engine.postgres.PostgresDriver;
import dev.datamart.engine.postgres.PostgresFixture;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Server;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A database of its own on a PostgreSQL server of the sandbox. A copy of a filled one gives each round the same start. */
final class Scratch extends PostgresFixture implements AutoCloseable {
    private static final Path PSQL = Sandbox.shared().tool("psql");

    private final String server;

    private Scratch(String server, String database) {
        super(new PostgresDriver(), Settings.of(asServer(server, database)));
        this.server = server;
    }

    static Scratch empty(String server) {
        return create(server, "template0");
    }

    Scratch copy() {
        admin(
                server,
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '"
                        + settings().database() + "'");
        return create(server, settings().database());
    }

    /** With statistics, hint bits and no pending writes, as a table that has been there for a while. */
    void settle() {
        sql("", "VACUUM (FREEZE, ANALYZE)");
        sql("", "CHECKPOINT");
    }

    long count(String schema, String from) {
        return Long.parseLong(lines(schema, "SELECT count(*) FROM $S." + from).get(0));
    }

    ProcessBuilder psql(String... arguments) {
        ProcessBuilder psql = new ProcessBuilder(
                PSQL.toString(),
                "-Xq",
                "-v",
                "ON_ERROR_STOP=1",
                "postgresql://" + settings().login().username() + "@"
                        + settings().endpoints().get(0) + "/" + settings().database());
        psql.command().addAll(List.of(arguments));
        psql.environment().put("PGPASSWORD", settings().login().password());
        return psql;
    }

    ProcessBuilder dump(String schema) {
        ProcessBuilder dump = psql();
        String address = dump.command().get(dump.command().size() - 1);
        return dump.command(PSQL.resolveSibling("pg_dump").toString(), "--schema-only", "--schema", schema, address);
    }

    /** As a Datasource names it. */
    Server asServer() {
        return asServer(server, settings().database());
    }

    @Override
    public void close() {
        engine().close();
        admin(server, "DROP DATABASE " + settings().database() + " WITH (FORCE)");
    }

    private static Scratch create(String server, String template) {
        String name = Spec.newSchema();
        admin(server, "CREATE DATABASE " + name + " TEMPLATE " + template + " STRATEGY FILE_COPY");
        return new Scratch(server, name);
    }

    private static void admin(String server, String sql) {
        PostgresFixture.of(server).sql("", sql);
    }

    private static Server asServer(String name, String database) {
        Server server = Sandbox.shared().server(name);
        return new Server(
                name,
                server.type(),
                server.endpoints(),
                server.username(),
                server.password(),
                Map.of("database", database));
    }
}
