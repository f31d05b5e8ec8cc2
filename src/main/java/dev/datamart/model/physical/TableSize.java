package dev.datamart.model.physical;

/**
 * As a catalog estimates it.
 *
 * @param rows in the table of the current rows, with any closed versions that it also keeps
 * @param bytes of all of an entity's tables and indexes
 */
public record TableSize(long rows, long bytes) {
    public TableSize plus(TableSize other) {
        return new TableSize(rows + other.rows, bytes + other.bytes);
    }
}
