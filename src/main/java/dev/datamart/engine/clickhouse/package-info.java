/**
 * ClickHouse: layout, types, catalog reader and DDL.
 * Each node is changed by itself, without transactions, so every statement leaves a state that the next pass can finish.
 */
@NullMarked
package dev.datamart.engine.clickhouse;

import org.jspecify.annotations.NullMarked;
