package dev.datamart.cli.cluster;

import static java.util.stream.Collectors.joining;

import dev.datamart.api.Api;
import dev.datamart.api.EntityResource;
import dev.datamart.api.EntityResources;
import dev.datamart.cli.console.CommandException;
import dev.datamart.model.EntityKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** An entity as kubectl names it on a command line: {@code KIND/NAME}. */
public record EntityName(EntityKind kind, String name) {
    /** Takes a kind in any case, its plural or its short name, with or without the group. */
    private static EntityName parse(String text) {
        String[] parts = text.split("/", -1);
        if (parts.length != 2 || parts[1].isEmpty()) {
            throw new CommandException("'" + text + "' is not KIND/NAME, such as logicaltable/trips");
        }
        String word = parts[0].toLowerCase(Locale.ROOT).replace("." + Api.GROUP, "");
        for (EntityKind kind : EntityKind.values()) {
            Class<? extends EntityResource<?>> type = EntityResources.typeOf(kind);
            ShortNames brief = type.getAnnotation(ShortNames.class);
            if (word.equals(HasMetadata.getSingular(type))
                    || word.equals(HasMetadata.getPlural(type))
                    || (brief != null && List.of(brief.value()).contains(word))) {
                return new EntityName(kind, parts[1]);
            }
        }
        throw new CommandException("unknown kind '" + parts[0] + "': use "
                + EntityResources.TYPES.stream().map(HasMetadata::getSingular).collect(joining(", ")));
    }

    /** Also takes a bare name, if only one kind has it. A kind that the user may not read is skipped. */
    public static EntityResource<?> find(ClusterOptions cluster, String text) {
        if (text.contains("/") || text.isBlank()) {
            return parse(text).require(cluster.client(), cluster.namespace());
        }
        KubernetesClient client = cluster.client();
        String namespace = cluster.namespace();
        List<EntityResource<?>> found = new ArrayList<>();
        RuntimeException absent = new CommandException("there is no table " + text + " in namespace " + namespace
                + "; give the resource's name, as 'kubectl get datamart' lists it");
        for (EntityKind kind : EntityKind.values()) {
            try {
                new EntityName(kind, text).get(client, namespace).ifPresent(found::add);
            } catch (KubernetesClientException refused) {
                if (refused.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
                    throw refused;
                }
                absent = refused;
            }
        }
        if (found.isEmpty()) {
            throw absent;
        }
        if (found.size() > 1) {
            throw new CommandException("several tables are named " + text + "; write "
                    + found.stream()
                            .map(table -> table.getSingular() + "/" + text)
                            .collect(joining(" or ")));
        }
        return found.get(0);
    }

    private EntityResource<?> require(KubernetesClient client, String namespace) {
        return get(client, namespace)
                .orElseThrow(() -> new CommandException(
                        "there is no " + kind.label() + " " + name + " in namespace " + namespace));
    }

    private Optional<EntityResource<?>> get(KubernetesClient client, String namespace) {
        return Optional.ofNullable(client.resources(EntityResources.typeOf(kind))
                .inNamespace(namespace)
                .withName(name)
                .get());
    }
}
