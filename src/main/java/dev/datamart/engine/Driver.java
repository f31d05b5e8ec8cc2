package dev.datamart.engine;

/** One DBMS, as the list of engines knows it. */
public interface Driver {
    int defaultPort();

    /**
     * Reaches no server.
     *
     * @throws EngineException {@code MISCONFIGURED} for settings that this DBMS cannot honour
     */
    Engine open(EngineSettings settings);
}
