/**
 * The small interfaces that a DBMS implements, and what all engines share:
 * connection settings, the bookkeeping format, and failures sorted by what a person can do about them.
 */
@NullMarked
package dev.datamart.engine;

import org.jspecify.annotations.NullMarked;
