package dev.datamart.api;

/** Words that several of the CRDs' rules and columns share. */
final class Rules {
    static final String IMMUTABLE =
            "is immutable, and cannot be set or removed later: put it back as it was, or create another resource";
    static final String READY = ".status.conditions[?(@.type==\"Ready\")]";

    private Rules() {}
}
