package dev.datamart.engine.postgres;

import dev.datamart.engine.postgres.client.Product;

/** PostgreSQL itself, whose supported versions differ in one function. */
public record PostgresFlavour(boolean hasRandomUuid) implements Flavour {
    /** The first version in which SET NOT NULL relies on a validated check. */
    private static final int OLDEST_MAJOR = 12;

    public PostgresFlavour() {
        this(true);
    }

    @Override
    public Flavour recognise(Product server) {
        server.require(Product.POSTGRESQL, OLDEST_MAJOR);
        return new PostgresFlavour(server.major() >= 13);
    }
}
