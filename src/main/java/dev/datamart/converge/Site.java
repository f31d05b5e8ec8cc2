package dev.datamart.converge;

import dev.datamart.engine.Catalog;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Node;
import dev.datamart.model.Placement;
import dev.datamart.model.Reason;
import dev.datamart.model.Structure;
import java.util.Set;

/**
 * One entity on one node, as just read.
 *
 * @param catalog only what concerns {@code names}
 * @param names every table and view that the entity wants or owns here
 */
record Site(
        Source source,
        Source.Member member,
        Placement placement,
        Structure desired,
        Catalog catalog,
        Set<String> names) {
    Node node() {
        return member.node();
    }

    Problem problem(Reason reason, String message) {
        return new Problem(source.name(), reason, message);
    }

    Problem problem(EngineException failure) {
        return source.problemOf(node(), failure);
    }

    /** Whether a later reading shows the same. Grants are left out, because other entities add to the schema's. */
    boolean stillShows(String table, Catalog later) {
        Catalog now = later.about(table, names);
        return now.claims().equals(catalog.claims())
                && now.structure().tables().equals(catalog.structure().tables())
                && now.structure().views().equals(catalog.structure().views());
    }
}
