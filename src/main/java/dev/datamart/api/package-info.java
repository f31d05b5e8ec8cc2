/**
 * The custom resources, and their mapping to the model. The CRDs and their reference page are generated from these
 * types; the mapping repeats every check of the CRDs, since a manifest can come from a file.
 */
@NullMarked
package dev.datamart.api;

import org.jspecify.annotations.NullMarked;
