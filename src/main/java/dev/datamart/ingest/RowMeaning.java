package dev.datamart.ingest;

import dev.datamart.model.RowScope;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a source's rows are for, and which of its fields say more than a column's value.
 *
 * @param opColumn says of each row whether it upserts or deletes
 * @param rankColumn orders the rows of one key
 * @param cursorColumn is read by the extract, so the table need not have it
 * @param scope in which every row must lie
 * @param period the fields that give {@link Timeline#FROM} and {@link Timeline#TO}; empty unless the rows are a history
 */
public record RowMeaning(
        Purpose purpose,
        @Nullable String opColumn,
        @Nullable String rankColumn,
        @Nullable String cursorColumn,
        RowScope scope,
        List<String> period) {

    /** What a row does to its key. */
    public enum Purpose {
        UPSERT,
        /** Upserts in which a column that a row lacks keeps its current value, so it may be a required one. */
        UPSERT_KEEPING,
        /** Only the key's columns are read. The table's others may be in the file. */
        DELETE,
        /** Rows have the key and some columns, the same in each. The others are null. */
        PATCH;

        boolean upserts() {
            return this == UPSERT || this == UPSERT_KEEPING;
        }
    }

    public static RowMeaning of(Purpose purpose) {
        return new RowMeaning(purpose, null, null, null, RowScope.ALL, List.of());
    }

    /** Returns the fields that are wanted whether or not the table has such columns. */
    Stream<String> namedFields() {
        return Stream.concat(
                Stream.of(opColumn, rankColumn, cursorColumn).flatMap(Stream::ofNullable), period.stream());
    }
}
