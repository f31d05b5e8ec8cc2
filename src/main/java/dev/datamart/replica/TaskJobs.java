package dev.datamart.replica;

import dev.datamart.error.BlockedException;
import dev.datamart.model.Entity;
import dev.datamart.state.RowTask;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Runs row tasks in processes of their own. No method waits for one, and each may throw {@link BlockedException}. */
public interface TaskJobs {
    /**
     * What a Job needs to know beyond the stored task.
     *
     * @param replicas the datasources whose states hold the task
     * @param source the table whose versions it reads, which may be the task's own
     * @param datasources all that it connects to
     */
    record Order(Entity table, List<String> replicas, Entity source, Set<String> datasources, RowTask.Work work) {}

    /**
     * A Job that has ended or will never start.
     *
     * @param why a phrase that follows the Job's name
     * @param kept whether it stays for now, so that a person can read its log before the next attempt
     */
    record Ending(String why, boolean kept) {}

    /** Returns whether a task of so many versions is worth a Job. */
    boolean takes(long versions);

    /** Returns whether a Job could log in to all of these datasources. */
    default boolean reaches(Entity table, Set<String> datasources) {
        return true;
    }

    /** Returns a name that no Job has had. Throws while too many are running on the table's datasources. */
    String reserve(Entity table);

    void start(String job, Order order);

    /** Returns empty while the Job runs, or may still start. */
    Optional<Ending> ending(Entity table, String job, boolean started);

    void delete(Entity table, String job);
}
