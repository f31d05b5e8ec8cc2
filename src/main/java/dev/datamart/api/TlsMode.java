package dev.datamart.api;

/** How much protection a Datasource demands of its connections. */
public enum TlsMode {
    DISABLE,
    REQUIRE,
    VERIFY_FULL;

    public String label() {
        return Choices.label(this);
    }
}
