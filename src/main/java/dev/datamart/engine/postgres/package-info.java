/**
 * PostgreSQL: layout, types, catalog reader, DDL and row movement.
 * Every setting and lock lasts for one transaction, so a transaction pooler may sit in between.
 */
@NullMarked
package dev.datamart.engine.postgres;

import org.jspecify.annotations.NullMarked;
