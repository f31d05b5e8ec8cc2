/**
 * Write operations: batches of rows go from load tables into the versioned tables of every datasource, under one cn.
 * Knows neither Kubernetes nor any one DBMS.
 */
@NullMarked
package dev.datamart.commit;

import org.jspecify.annotations.NullMarked;
