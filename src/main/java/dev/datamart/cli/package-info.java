/**
 * The {@code datamart} command, with a plain {@code main} that starts no framework.
 * It reads manifests as kubectl does, and plans with the code that the operator runs.
 */
@NullMarked
package dev.datamart.cli;

import org.jspecify.annotations.NullMarked;
