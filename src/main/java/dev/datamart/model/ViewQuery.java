package dev.datamart.model;

import java.time.Duration;

/** Where a materialized view's rows come from. */
public record ViewQuery(String sql, String sourceDatasource, Duration syncInterval) {}
