package dev.datamart.engine.postgres;

import dev.datamart.engine.postgres.catalog.AttachmentReader;
import dev.datamart.engine.postgres.catalog.Bookkeeping;
import dev.datamart.engine.postgres.catalog.CatalogReader;
import dev.datamart.engine.postgres.catalog.PostgresTypeCatalog;
import dev.datamart.engine.postgres.catalog.Publications;
import dev.datamart.engine.postgres.catalog.RowProbes;
import dev.datamart.engine.postgres.client.PostgresClient;
import dev.datamart.engine.postgres.client.Product;
import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.engine.postgres.client.Transaction;
import dev.datamart.engine.postgres.data.EntityTables;
import dev.datamart.engine.postgres.data.PostgresDraft;
import dev.datamart.engine.postgres.data.PostgresOperationLog;
import dev.datamart.engine.postgres.data.PostgresProxyWriter;
import dev.datamart.engine.postgres.data.PostgresQueries;
import dev.datamart.engine.postgres.data.PostgresQuerySource;
import dev.datamart.engine.postgres.data.PostgresStaging;
import dev.datamart.engine.postgres.data.PostgresValidator;
import dev.datamart.engine.postgres.data.PostgresVersions;
import dev.datamart.engine.postgres.ddl.PostgresDialect;
import dev.datamart.engine.postgres.ddl.PostgresSession;
import dev.datamart.engine.postgres.retention.PostgresHistory;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.physical.TableSize;
import dev.datamart.plan.Attachment;
import dev.datamart.plan.Attachments;
import dev.datamart.plan.Change;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Probe;
import dev.datamart.spi.Engine;
import dev.datamart.spi.Node;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.ServerInfo;
import dev.datamart.spi.data.Draft;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.spi.data.QuerySource;
import dev.datamart.spi.data.QueryStore;
import dev.datamart.spi.data.TableStore;
import dev.datamart.spi.schema.Catalog;
import dev.datamart.spi.schema.Dialect;
import dev.datamart.spi.schema.Scope;
import dev.datamart.spi.schema.Session;
import dev.datamart.spi.schema.TypeCatalog;
import dev.datamart.state.Fence;
import dev.datamart.state.TableState;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;

/** A PostgreSQL database. Whichever endpoint is the primary, it is one node with one catalog. */
public final class PostgresEngine implements Engine, Node {
    /** The rows of a table up to this size are counted, which takes a few milliseconds. */
    private static final long COUNTED_BYTES = 16 << 20;

    private final PostgresClient connections;
    private final CatalogReader reader = new CatalogReader();
    private volatile String identity = "";

    /** Takes the flavour that holds until a probe has found the version. */
    public PostgresEngine(EngineSettings settings, Flavour flavour) {
        this.connections = new PostgresClient(settings, flavour);
    }

    @Override
    public Dialect dialect() {
        return new PostgresDialect(connections.flavour());
    }

    @Override
    public List<Node> nodes() {
        return List.of(this);
    }

    @Override
    public TableStore table(Fence fence) {
        EntityTables tables = new EntityTables(fence.entity());
        return new TableStore(
                new PostgresStaging(connections, fence, tables),
                new PostgresValidator(connections, fence),
                new PostgresVersions(connections, fence, tables),
                new PostgresOperationLog(connections, fence));
    }

    @Override
    public Optional<ProxyWriter> proxy(Fence fence) {
        return Optional.of(new PostgresProxyWriter(connections, fence));
    }

    @Override
    public Draft draft(Fence fence) {
        return new PostgresDraft(connections, fence);
    }

    @Override
    public List<String> lostInCopy(Entity entity) {
        return connections.read(transaction -> AttachmentReader.lostInCopy(transaction, entity));
    }

    @Override
    public HistoryStore history() {
        return new PostgresHistory(connections);
    }

    @Override
    public Optional<QueryStore> queries() {
        return Optional.of(new PostgresQueries(connections));
    }

    @Override
    public Optional<QuerySource> querySource() {
        return Optional.of(new PostgresQuerySource(connections));
    }

    @Override
    public String name() {
        return PostgresClient.address(connections.settings());
    }

    @Override
    public ServerInfo probe() {
        // The start time tells a server from its clones, and reading it needs no privilege.
        String sql =
                "SELECT extract(epoch FROM pg_postmaster_start_time()) || '/' || current_database(), pg_backend_pid()";
        try (Connection connection = connections.direct();
                Statement statement = connection.createStatement()) {
            Product product = Product.of(connection);

            try (ResultSet row = statement.executeQuery(sql)) {
                row.next();
                boolean pooled =
                        row.getInt(2) != connection.unwrap(PGConnection.class).getBackendPID();
                connections.found(product, pooled);
                if (!row.getString(1).equals(identity)) {
                    connections.forgetIdle();
                    identity = row.getString(1);
                }

                return new ServerInfo(
                        product.toString(),
                        connections.settings().tls().label(),
                        row.getString(1),
                        true,
                        Publications.warnings(connection));
            }
        } catch (SQLException e) {
            throw connections.failure(e);
        }
    }

    @Override
    public void succeed(String role, String process) {
        connections.succeed(role, process);
    }

    @Override
    public Catalog read(Scope scope) {
        return reader.read(connections, scope);
    }

    @Override
    public Optional<TableState> state(String schema, String table) {
        return Node.orFullReading(() -> stateAlone(schema, table), () -> Node.super.state(schema, table));
    }

    private Optional<TableState> stateAlone(String schema, String table) {
        return Bookkeeping.state(connections, schema, table);
    }

    @Override
    public List<Attachment> attachments(Migration migration) {
        List<Attachment> found = new ArrayList<>(AttachmentReader.ofNewColumns(connections, migration));
        if (Attachments.concern(migration)) {
            found.addAll(connections.read(transaction -> AttachmentReader.read(transaction, migration)));
        }
        String actual = TableNames.actual(migration.entity().table());
        if (!migration.all(Change.ChangeType.class, actual).isEmpty()
                && lostInCopy(migration.entity()).isEmpty()
                && finds(migration.entity().schema(), new Probe.AnyRow(actual))) {
            found.add(new Attachment(actual, "", Attachment.Edit.RETYPE, Attachment.Effect.ALLOWS_DRAFT, ""));
        }
        return found;
    }

    @Override
    public Optional<TypeCatalog> types() {
        return Optional.of(new PostgresTypeCatalog(connections));
    }

    @Override
    public TableSize size(String schema, String main, List<String> tables) {
        String sql = """
                SELECT coalesce(sum(coalesce(nullif(pg_stat_get_live_tuples(c.oid), 0), greatest(c.reltuples, 0))) FILTER (WHERE t.relname = %s), 0)::bigint,
                       coalesce(sum(pg_total_relation_size(c.oid)), 0)::bigint
                FROM pg_namespace n JOIN pg_class t ON t.relnamespace = n.oid
                LEFT JOIN pg_inherits i ON t.relkind = 'p' AND i.inhparent = t.oid JOIN pg_class c ON c.oid = coalesce(i.inhrelid, t.oid)
                WHERE n.nspname = %s AND t.relname IN (%s)""".formatted(Sql.literal(main), Sql.literal(schema), Sql.literals(tables));
        String table = Sql.name(schema, main);
        return connections.read(transaction -> {
            TableSize estimate = transaction
                    .query(sql, row -> new TableSize(row.getLong(1), row.getLong(2)))
                    .get(0);
            // A session reports a quick write late, and the statistics count it twice if ANALYZE has seen it meanwhile.
            return estimate.bytes() <= COUNTED_BYTES
                            && transaction.finds("SELECT 1 WHERE has_table_privilege(to_regclass(%s), 'SELECT')"
                                    .formatted(Sql.literal(table)))
                    ? new TableSize(
                            transaction.queryOne("SELECT count(*) FROM " + table, row -> row.getLong(1)),
                            estimate.bytes())
                    : estimate;
        });
    }

    @Override
    public boolean finds(String schema, Probe probe) {
        return connections.read(transaction -> RowProbes.finds(transaction, schema, probe));
    }

    @Override
    public Optional<List<String>> overlappingKey(String schema, String table, List<String> key) {
        return connections.read(transaction -> RowProbes.overlappingKey(transaction, schema, table, key));
    }

    @Override
    public long count(String schema, Probe.AnyNull nulls) {
        return connections.read(transaction -> RowProbes.count(transaction, schema, nulls));
    }

    @Override
    public Session lock(String schema, String table) {
        return new PostgresSession(connections.begin(Transaction.Isolation.LATEST), reader, schema, table);
    }

    @Override
    public void close() {
        connections.close();
    }
}
