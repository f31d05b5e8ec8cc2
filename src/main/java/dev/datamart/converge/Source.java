package dev.datamart.converge;

import dev.datamart.engine.Dialect;
import dev.datamart.engine.Engine;
import dev.datamart.engine.EngineException;
import dev.datamart.engine.Node;
import dev.datamart.model.Access;
import java.util.List;
import java.util.function.Supplier;

/**
 * A Datasource as its last health check left it.
 *
 * @param dialect as of that check
 * @param members its writable nodes that are up
 * @param problems why others are not, or why none is
 */
public record Source(
        String name,
        String alias,
        Access access,
        Engine engine,
        Dialect dialect,
        List<Member> members,
        List<Problem> problems) {
    public Source {
        members = List.copyOf(members);
        problems = List.copyOf(problems);
    }

    /** A node with its {@link dev.datamart.engine.ServerInfo#identity}. */
    public record Member(Node node, String identity) {}

    Problem problemOf(Node node, EngineException failure) {
        return Problem.of(name, members.size() + problems.size() > 1 ? node.name() : "", failure);
    }

    /** Runs work on it, turning a server's failure into an {@link Obstacle} that names this datasource. */
    public <T> T guard(Supplier<T> work) {
        try {
            return work.get();
        } catch (EngineException failure) {
            throw new Obstacle(Problem.of(name, "", failure));
        }
    }
}
