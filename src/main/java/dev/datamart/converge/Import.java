package dev.datamart.converge;

import dev.datamart.model.Entity;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The entities that describe the existing tables of a schema. Under {@code management: Observe}, each has an empty plan.
 *
 * @param leftOut what no entity represents, each with the reason
 * @param notes what a person should check
 */
public record Import(List<Entity> entities, List<String> leftOut, List<String> notes) {
    public Import {
        entities = List.copyOf(entities);
        leftOut = leftOut.stream().distinct().toList();
        notes = notes.stream().distinct().toList();
    }

    /**
     * Reads every node, and writes nothing. Throws {@link Obstacle} unless all can be read.
     *
     * @param asDeclared gives the entity that a manifest for this one would declare, or throws {@link InvalidSpecException}
     */
    public static Import of(String namespace, String schema, List<Source> sources, UnaryOperator<Entity> asDeclared) {
        Map<String, String> databases = new HashMap<>();
        for (Source source : sources) {
            for (Source.Member member : source.members()) {
                String twin = databases.putIfAbsent(member.identity(), source.name());
                if (twin != null && !twin.equals(source.name())) {
                    throw new Obstacle(Problem.of(
                            Reason.INVALID_SPEC,
                            twin + " and " + source.name() + " reach the same database; name only one of them"));
                }
            }
        }
        List<ImportSite> sites =
                sources.stream().map(source -> ImportSite.read(source, schema)).toList();
        return new Importer(namespace, schema, sites, asDeclared).run();
    }
}
