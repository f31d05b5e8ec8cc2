package dev.datamart.converge;

import dev.datamart.engine.Dialect;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Node;
import dev.datamart.model.Access;
import java.util.List;

/**
 * A Datasource as its last health check left it.
 *
 * @param members its writable nodes that are up
 * @param problems why others are not, or why none is
 */
public record Source(
        String name, String alias, Access access, Dialect dialect, List<Member> members, List<Problem> problems) {
    public Source {
        members = List.copyOf(members);
        problems = List.copyOf(problems);
    }

    /** A node with its {@link dev.datamart.engine.ServerInfo#identity}. */
    public record Member(Node node, String identity) {}

    Problem problemOf(Node node, EngineException failure) {
        return Problem.of(name, members.size() + problems.size() > 1 ? node.name() : "", failure);
    }
}
