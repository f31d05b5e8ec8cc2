package dev.datamart.engine.postgres;

import dev.datamart.engine.Driver;
import dev.datamart.engine.Engine;
import dev.datamart.engine.EngineSettings;

/** PostgreSQL 12 and later. */
public final class PostgresDriver implements Driver {
    @Override
    public int defaultPort() {
        return 5432;
    }

    @Override
    public Engine open(EngineSettings settings) {
        return new PostgresEngine(settings, new PostgresFlavour());
    }
}
