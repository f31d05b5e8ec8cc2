package dev.datamart.cli.cluster;

import static java.util.stream.Collectors.joining;

import dev.datamart.api.Datasource;
import dev.datamart.cli.console.CommandException;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.spi.data.ObjectStore;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** An {@code s3://} address, and a connection through the Datasource of the namespace whose bucket and prefix hold it. */
public final class S3Location implements AutoCloseable {
    private static final String SCHEME = "s3://";

    private final ClusterDatasources sources;
    private final String datasource;
    private final String key;

    public S3Location(ClusterOptions cluster, String url) {
        this.sources = new ClusterDatasources(cluster.client(), cluster.namespace(), cluster::secretNamedFor);
        List<Datasource> holding = sources.all().stream()
                .filter(each -> root(each).filter((url + "/")::startsWith).isPresent())
                .sorted(Comparator.comparing(
                                (Datasource each) -> -root(each).orElseThrow().length())
                        .thenComparing(each -> each.getMetadata().getName()))
                .toList();
        if (holding.isEmpty()) {
            throw new CommandException("no S3 Datasource that you may list in namespace " + cluster.namespace()
                    + " has the bucket and prefix of " + url);
        }
        if (holding.stream().map(each -> each.getSpec().endpoints()).distinct().count() > 1) {
            throw new CommandException(url + " is on several servers, in the Datasources "
                    + holding.stream().map(each -> each.getMetadata().getName()).collect(joining(" and ")));
        }
        this.datasource = holding.get(0).getMetadata().getName();
        this.key = url.substring(
                Math.min(url.length(), root(holding.get(0)).orElseThrow().length()));
    }

    public static boolean isOne(String name) {
        return name.startsWith(SCHEME);
    }

    /** Returns the part of the address below the Datasource's prefix. */
    public String key() {
        return key;
    }

    public ObjectStore store() {
        ConnectedDatasource source = sources.connections().get(datasource);
        source.requireHealthy();
        return source.engine().objects().orElseThrow();
    }

    @Override
    public void close() {
        sources.close();
    }

    private static Optional<String> root(Datasource datasource) {
        return Optional.ofNullable(datasource.getSpec().s3())
                .map(s3 -> SCHEME + s3.bucket() + "/" + (s3.prefix() == null ? "" : s3.prefix() + "/"));
    }
}
