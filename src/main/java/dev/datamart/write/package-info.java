/**
 * Write operations: one batch of rows goes from a load table into the versioned tables of every datasource.
 * Free of Kubernetes and of any one DBMS.
 */
@NullMarked
package dev.datamart.write;

import org.jspecify.annotations.NullMarked;
