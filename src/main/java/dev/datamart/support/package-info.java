/**
 * Threads, class-path resources and wording, for every layer.
 */
@NullMarked
package dev.datamart.support;

import org.jspecify.annotations.NullMarked;
