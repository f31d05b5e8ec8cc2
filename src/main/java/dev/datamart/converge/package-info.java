/**
 * Observes, plans and applies for one entity across its datasources.
 * Knows neither Kubernetes nor any one DBMS, so the operator and the commands share it.
 */
@NullMarked
package dev.datamart.converge;

import org.jspecify.annotations.NullMarked;
