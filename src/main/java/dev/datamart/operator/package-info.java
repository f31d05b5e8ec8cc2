/**
 * Thin reconcilers over one shared flow, with status, events, the drift sweep and metrics.
 * The only user of Quarkus and the Java Operator SDK.
 */
@NullMarked
package dev.datamart.operator;

import org.jspecify.annotations.NullMarked;
