/**
 * From a Datasource and its Secrets to a pooled engine, and the health checks on it.
 * Holds the one list of engines.
 */
@NullMarked
package dev.datamart.datasource;

import org.jspecify.annotations.NullMarked;
