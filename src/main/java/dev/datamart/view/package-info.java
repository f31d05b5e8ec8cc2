/**
 * Keeps a materialized view's rows equal to its query's result, by write operations on the view.
 * Free of Kubernetes and of any one DBMS.
 */
@NullMarked
package dev.datamart.view;

import org.jspecify.annotations.NullMarked;
