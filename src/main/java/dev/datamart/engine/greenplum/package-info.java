/** Greenplum 6 and 7, as a flavour of the PostgreSQL engine: distribution, storage, and the limits of each version. */
@NullMarked
package dev.datamart.engine.greenplum;

import org.jspecify.annotations.NullMarked;
