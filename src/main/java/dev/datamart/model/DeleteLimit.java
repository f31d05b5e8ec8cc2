package dev.datamart.model;

import java.util.Optional;
import java.util.function.LongSupplier;

/** How many current rows one commit may delete from a table. */
public sealed interface DeleteLimit {

    /** What a manifest or an option may say. */
    String FORM = "^([0-9]{1,15}|(100|[0-9]{1,2})%)$";

    /** At most this many rows. */
    record Rows(long rows) implements DeleteLimit {
        @Override
        public String toString() {
            return Long.toString(rows);
        }
    }

    /** At most this share of the rows that the table had. */
    record Percent(int percent) implements DeleteLimit {
        @Override
        public String toString() {
            return percent + "%";
        }
    }

    /** What holds where the writer gives no limit. */
    enum Default implements DeleteLimit {
        NONE,
        /** The commit must leave a row, and may delete half of the table or ten rows, whichever is more. */
        REPLACE
    }

    /** Throws {@link IllegalArgumentException} for text that is not of the {@link #FORM}. */
    static DeleteLimit parse(String text) {
        if (!text.matches(FORM)) {
            throw new IllegalArgumentException(
                    "'" + text + "' is neither a number of rows, such as 500, nor a whole percentage, such as 20%");
        }
        return text.endsWith("%")
                ? new Percent(Integer.parseInt(text.substring(0, text.length() - 1)))
                : new Rows(Long.parseLong(text));
    }

    /**
     * Says why a commit with these counts is refused, if it is.
     *
     * @param whole the word for what the rows are counted in: the table, or a scope
     * @param currentRows counts those rows before the commit, and is called only if the answer depends on them
     */
    default Optional<String> refusal(long upserted, long deleted, String whole, LongSupplier currentRows) {
        int few = 10;
        if (deleted == 0
                || this == Default.NONE
                || (this instanceof Rows limit && deleted <= limit.rows())
                || (this == Default.REPLACE && deleted <= few && upserted > 0)) {
            return Optional.empty();
        }
        long rows = currentRows.getAsLong();
        if ((this instanceof Percent limit && deleted * 100 <= rows * limit.percent())
                || (this == Default.REPLACE && deleted < rows && deleted <= Math.max(few, rows / 2))) {
            return Optional.empty();
        }
        return Optional.of(
                "it would delete %d of the %s's %d rows, and %s; if that is meant, give --max-deleted %1$d, or maxDeleted: %1$d in the WriteOperation"
                        .formatted(
                                deleted,
                                whole,
                                rows,
                                this == Default.REPLACE
                                        ? "by default a Replace neither empties a " + whole
                                                + " nor deletes more than half of it"
                                        : "the limit is " + this));
    }
}
