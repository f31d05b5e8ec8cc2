package dev.datamart.converge;

/** The datasources that an entity can name. */
public interface Sources {
    /** Whether a Datasource of this name is declared. */
    boolean exists(String name);

    /** Throws {@link Obstacle} when it is missing or invalid. One that is only down comes back with its problems. */
    Source get(String name);
}
