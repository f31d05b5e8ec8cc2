package dev.datamart.cli.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.datamart.api.EntityResource;
import dev.datamart.api.status.Staging;
import dev.datamart.cli.console.CommandException;
import dev.datamart.commit.ReplicaComparison;
import dev.datamart.commit.TableHistory;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Requests;
import dev.datamart.namespace.DeclaredTable;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.LastSeen;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.Worker;
import dev.datamart.state.Owner;
import dev.datamart.state.format.ShapeText;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table of the cluster, and this machine's connections to its datasources. */
public final class ClusterTable implements AutoCloseable {
    private final EntityResource<?> resource;
    private final ClusterDatasources sources;

    /** These are apart so that a Secret which is meant for the table's datasources goes to no other server. */
    private final ClusterDatasources queried;

    private final ClusterOptions cluster;

    /** Takes {@code NAME} or {@code KIND/NAME}. */
    public ClusterTable(ClusterOptions cluster, String name) {
        this(
                cluster,
                name,
                new ClusterDatasources(cluster.client(), cluster.namespace(), cluster::secret),
                new ClusterDatasources(cluster.client(), cluster.namespace(), cluster::secretNamedFor));
    }

    private ClusterTable(ClusterOptions cluster, String name, ClusterDatasources sources, ClusterDatasources queried) {
        this.queried = queried;
        this.cluster = cluster;
        this.resource = EntityName.find(cluster, name);
        this.sources = sources;
    }

    /** Another table, on the connections of this one, which close with it. */
    public ClusterTable beside(String name) {
        return new ClusterTable(cluster, name, sources, queried);
    }

    /** Returns the table's commits, or throws for a table that is written directly. */
    public TableHistory history() {
        if (resource.id().kind() == EntityKind.PROXY_TABLE
                || resource.policy().management() == Policy.Management.OBSERVE) {
            throw new CommandException(resource.id() + " has no commits, since it is written directly");
        }
        Map<String, Long> lastCns =
                new DeclaredTable.Read(resource, resource.status()).lastSeen().lastCns();
        return new TableHistory(context(new LastSeen(Map.of(), lastCns, false)));
    }

    public EntityResource<?> resource() {
        return resource;
    }

    public TableReplica replica(String datasource) {
        return context().replica(datasource);
    }

    /** Returns the intake of an open operation, for a writer, who need not be able to read the bookkeeping. */
    public TableReplica intake(Staging staging) {
        return TableReplica.forLoading(
                sources.connections().get(staging.datasource()),
                resource.toEntity().withShape(ShapeText.read(requireNonNull(staging.shape()))),
                owner());
    }

    /** Connects to a datasource before it is needed; given null, to the table's first. */
    public void connectAhead(@Nullable String datasource) {
        sources.connections()
                .connectAhead(requireNonNullElse(
                        datasource, resource.datasourceNames().get(0)));
    }

    /** Returns any of the namespace, to run a query on. */
    public ConnectedDatasource datasource(String name) {
        return queried.connections().get(name);
    }

    public ReplicaComparison compare() {
        return ReplicaComparison.of(context());
    }

    private TableContext context() {
        return context(LastSeen.NONE);
    }

    private TableContext context(LastSeen lastSeen) {
        return new TableContext(
                resource.toEntity(),
                Requests.NONE,
                lastSeen,
                sources.connections(),
                List.of(),
                Worker.alone(owner().installation()));
    }

    private Owner owner() {
        return new Owner(
                sources.installation(resource.datasourceNames())
                        .orElseThrow(() -> new CommandException(
                                "no operator has seen the Datasources of " + resource.id() + " yet")),
                resource.id());
    }

    @Override
    public void close() {
        sources.close();
        queried.close();
    }
}
