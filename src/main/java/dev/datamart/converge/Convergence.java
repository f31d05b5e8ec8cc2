package dev.datamart.converge;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.Owner;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import java.util.List;

/** Brings entities' tables in step with their specs, for one installation. */
public final class Convergence {
    private final String installation;
    private final Locks locks;

    public Convergence(String installation, Locks locks) {
        this.installation = installation;
        this.locks = locks;
    }

    /** Runs whatever may run. */
    public Outcome converge(Job job, PassListener listener) {
        return pass(job, listener, false);
    }

    /** Writes nothing. The outcome has the plan, and its problems are those that would keep the plan from running. */
    public Outcome preview(Job job) {
        return pass(job, PassListener.NONE, true);
    }

    /** Drops the tables that the entity owns, if its policy says so. The outcome has no problems once that is done. */
    public Outcome delete(Job job, PassListener listener) {
        Policy policy = job.entity().policy();
        List<Problem> problems =
                policy.deletion() == Policy.Deletion.DELETE && policy.management() != Policy.Management.OBSERVE
                        ? new Removal(job, owner(job)).run(locks, listener)
                        : List.of();
        if (problems.isEmpty()) {
            return Outcome.NOTHING_LEFT;
        }
        String causes = problems.stream().map(Problem::toString).distinct().collect(joining(". "));
        return Outcome.stopped(
                Problem.of(
                        Reason.DELETION_BLOCKED,
                        "the tables cannot be dropped: " + causes
                                + ". Mend that, or set spec.deletionPolicy to Retain to"
                                + " delete the resource and keep the tables"),
                job.memory());
    }

    private Outcome pass(Job job, PassListener listener, boolean dryRun) {
        try {
            return new Pass(job, owner(job), locks, listener).run(dryRun);
        } catch (Obstacle obstacle) {
            return Outcome.stopped(obstacle.problem(), job.memory());
        } catch (InvalidSpecException invalid) {
            return Outcome.stopped(Problem.of(Reason.INVALID_SPEC, String.valueOf(invalid.getMessage())), job.memory());
        }
    }

    private Owner owner(Job job) {
        return new Owner(installation, job.entity().id());
    }
}
