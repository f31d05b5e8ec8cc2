package dev.datamart.engine.tarantool;

import dev.datamart.engine.Driver;
import dev.datamart.engine.Engine;
import dev.datamart.engine.EngineSettings;

/** Tarantool 2.6 and later. */
public final class TarantoolDriver implements Driver {
    @Override
    public int defaultPort() {
        return 3301;
    }

    @Override
    public Engine open(EngineSettings settings) {
        return new TarantoolEngine(settings);
    }
}
