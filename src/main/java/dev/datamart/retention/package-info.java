/**
 * One run of one retention rule: old versions are cooled, and older ones deleted, in short batches.
 * Free of Kubernetes and of any one DBMS.
 */
@NullMarked
package dev.datamart.retention;

import org.jspecify.annotations.NullMarked;
