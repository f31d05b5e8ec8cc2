package dev.datamart.api.validation;

/** The most that a spec may hold. The CRDs and the mapping both enforce these. Lengths count characters. */
public final class Limits {
    public static final int COLUMNS = 1000;
    public static final int KEY_COLUMNS = 32;
    public static final int VALUES = 1000;
    public static final int FORMER_NAMES = 32;
    public static final int INDEXES = 64;
    public static final int SHARED_SCHEMAS = 64;
    public static final int COPIES = 16;
    public static final int VIEW_SOURCES = 16;
    public static final int DATASOURCES = 16;
    public static final int ENDPOINTS = 256;
    public static final int ROLES = 128;

    public static final int IDENTIFIER = 128;
    public static final int RESOURCE_NAME = 253;
    public static final int ENDPOINT = 260;
    /** PostgreSQL cuts longer names of roles and databases, which could then mean another one. */
    public static final int SERVER_NAME = 63;
    /** A type, a duration or a time. */
    public static final int WORD = 64;

    public static final int SCHEDULE = 256;
    public static final int TEXT = 4096;
    public static final int QUERY = 65_536;

    public static final int WRITE_TABLES = 64;
    public static final int CONDITIONS = 16;
    public static final int CONDITION = 512;
    public static final int COMMENT = 1024;

    public static final int BATCH_SIZE = 10_000_000;
    public static final int BUCKETS = 100_000_000;
    public static final int MIN_CONNECTIONS = 2;
    public static final int MAX_CONNECTIONS = 256;

    private Limits() {}
}
