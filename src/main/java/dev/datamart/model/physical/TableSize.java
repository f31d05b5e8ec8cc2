package dev.datamart.model.physical;

/**
 * As a catalog estimates it.
 *
 * @param rows in the table of the current rows, with any closed versions that it also keeps
 * @param bytes of all of an entity's tables and indexes
 * @param coldRows in its cold tables
 */
public record TableSize(long rows, long bytes, long coldRows) {
    public TableSize(long rows, long bytes) {
        this(rows, bytes, 0);
    }

    public TableSize plus(TableSize other) {
        return new TableSize(rows + other.rows, bytes + other.bytes, coldRows + other.coldRows);
    }
}
