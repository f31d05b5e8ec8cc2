package dev.datamart.model;

import java.time.Duration;

/**
 * Where a materialized view's rows come from.
 *
 * @param exposesHistory whether its readers get its past, as those of a logical table do
 */
public record ViewQuery(String sql, String sourceDatasource, Duration syncInterval, boolean exposesHistory) {

    public ViewQuery(String sql, String sourceDatasource, Duration syncInterval) {
        this(sql, sourceDatasource, syncInterval, false);
    }
}
