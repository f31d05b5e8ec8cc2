package dev.datamart.engine.greenplum;

import dev.datamart.engine.Driver;
import dev.datamart.engine.Engine;
import dev.datamart.engine.EngineSettings;
import dev.datamart.engine.postgres.PostgresEngine;

/** Greenplum 6 and later. */
public final class GreenplumDriver implements Driver {
    @Override
    public int defaultPort() {
        return 5432;
    }

    @Override
    public Engine open(EngineSettings settings) {
        return new PostgresEngine(settings, Greenplum.V7);
    }
}
