package dev.datamart.cli;

import static java.util.stream.Collectors.joining;

import dev.datamart.api.Api;
import dev.datamart.api.EntityResource;
import dev.datamart.api.EntityResources;
import dev.datamart.model.EntityKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import java.util.List;
import java.util.Locale;

/** An entity as kubectl names it on a command line: {@code KIND/NAME}. */
record EntityName(EntityKind kind, String name) {
    /** Takes a kind in any case, its plural or its short name, with or without the group. */
    static EntityName parse(String text) {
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

    EntityResource<?> require(KubernetesClient client, String namespace) {
        EntityResource<?> resource = client.resources(EntityResources.typeOf(kind))
                .inNamespace(namespace)
                .withName(name)
                .get();
        if (resource == null) {
            throw new CommandException("there is no " + kind.label() + " " + name + " in namespace " + namespace);
        }
        return resource;
    }
}
