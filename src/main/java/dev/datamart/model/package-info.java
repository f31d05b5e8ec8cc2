/**
 * Entities, columns, types, names and physical tables, as immutable values.
 * Knows neither Kubernetes nor any DBMS.
 */
@NullMarked
package dev.datamart.model;

import org.jspecify.annotations.NullMarked;
