/**
 * Tarantool: layout, types, catalog reader and DDL, as Lua sent over the binary protocol.
 * Nothing is installed on the server, and names and values reach the Lua only as arguments.
 */
@NullMarked
package dev.datamart.engine.tarantool;

import org.jspecify.annotations.NullMarked;
