package dev.datamart.plan;

/** A question about a table's rows: is there one like this? Names are those from before the plan. */
public sealed interface Probe {
    String table();

    /** Any row at all. */
    record AnyRow(String table) implements Probe {}

    /** A row with NULL in the column. */
    record AnyNull(String table, String column) implements Probe {}

    /** A value that, once rounded, is outside the new type's range or length. */
    record AnyMisfit(String table, String column, Conversion conversion) implements Probe {}
}
