package dev.datamart.view;

import dev.datamart.converge.Job;
import java.util.List;
import java.util.Optional;

/** The other tables and views that are declared in a view's schema. */
public interface Neighbours {
    /** Empty when nothing declares a table of this name. Throws {@link Obstacle} while its rows cannot be trusted. */
    Optional<Job> table(String name);

    /** The tables that the materialized view of this name is known to read; none for anything else. */
    List<String> readBy(String name);
}
