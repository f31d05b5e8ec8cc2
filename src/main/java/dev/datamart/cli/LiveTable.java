package dev.datamart.cli;

import dev.datamart.api.EntityResource;
import dev.datamart.converge.Holder;
import dev.datamart.converge.Job;
import dev.datamart.converge.Memory;
import dev.datamart.engine.Owner;
import dev.datamart.model.Requests;
import dev.datamart.write.Comparison;
import java.util.Optional;

/** A table of the cluster, and this machine's connections to its datasources. */
final class LiveTable implements AutoCloseable {
    private final EntityResource<?> resource;
    private final LiveSources sources;

    private LiveTable(EntityResource<?> resource, LiveSources sources) {
        this.resource = resource;
        this.sources = sources;
    }

    /** Takes {@code NAME} or {@code KIND/NAME}. */
    static LiveTable find(Kube kube, String name) {
        return new LiveTable(
                EntityName.find(kube.client(), kube.namespace(), name),
                new LiveSources(kube.client(), kube.namespace(), datasource -> Optional.empty()));
    }

    EntityResource<?> resource() {
        return resource;
    }

    Holder holder(String datasource) {
        return Holder.read(job(), owner(), datasource);
    }

    Comparison compare() {
        return Comparison.of(job(), owner());
    }

    private Job job() {
        return new Job(resource.toEntity(), Requests.NONE, Memory.NONE, sources);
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
    }
}
