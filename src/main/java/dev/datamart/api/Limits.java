package dev.datamart.api;

/** The most that a spec may hold. The CRDs and the mapping both enforce these. Lengths count characters. */
final class Limits {
    static final int COLUMNS = 1000;
    static final int KEY_COLUMNS = 32;
    static final int INDEXES = 64;
    static final int DATASOURCES = 16;
    static final int ENDPOINTS = 256;
    static final int ROLES = 128;

    static final int IDENTIFIER = 128;
    static final int RESOURCE_NAME = 253;
    static final int ENDPOINT = 260;
    /** PostgreSQL cuts longer names of roles and databases, which could then mean another one. */
    static final int SERVER_NAME = 63;
    /** A type, a duration or a time. */
    static final int WORD = 64;

    static final int SCHEDULE = 256;
    static final int TEXT = 4096;
    static final int QUERY = 65_536;

    static final int BATCH_SIZE = 10_000_000;
    static final int BUCKETS = 100_000_000;
    static final int MIN_CONNECTIONS = 2;
    static final int MAX_CONNECTIONS = 256;

    private Limits() {}
}
