/**
 * Compares desired with observed structure, giving typed changes and their hazards, and decides which plans may run.
 * Pure: nothing here reaches a server.
 */
@NullMarked
package dev.datamart.plan;

import org.jspecify.annotations.NullMarked;
