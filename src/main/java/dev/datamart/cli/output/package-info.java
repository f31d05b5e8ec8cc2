/** Writes rows in the formats of {@code export} and {@code changes}, to a stream or to a file that appears only when it is whole. */
@NullMarked
package dev.datamart.cli.output;

import org.jspecify.annotations.NullMarked;
