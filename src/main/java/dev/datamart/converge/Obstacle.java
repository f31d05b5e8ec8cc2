package dev.datamart.converge;

/** Stops work on a datasource, or on the whole entity. */
public final class Obstacle extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Problem problem;

    public Obstacle(Problem problem) {
        super(problem.message());
        this.problem = problem;
    }

    public Problem problem() {
        return problem;
    }
}
