/** Object storage as a datasource that holds only cold tables. Each is a directory of Parquet files, which a manifest lists. */
@NullMarked
package dev.datamart.engine.s3;

import org.jspecify.annotations.NullMarked;
