package dev.datamart.plan;

/** A temporary object that a plan made for a table and was interrupted before removing. It never holds the only copy of a row. */
public record Leftover(String table, String name) {}
