package dev.datamart.ingest;

import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import org.jspecify.annotations.Nullable;

/** The fields of one record, in any format. */
interface SourceRecord {
    /** What the way in which a value is written says of its type. Only JSON says anything. */
    enum Form {
        TEXT,
        STRING,
        /** A number or a boolean. */
        BARE,
        NESTED
    }

    default Form form(int field) {
        return Form.TEXT;
    }

    /** Returns a field as a value of the column, or null for NULL. Throws {@link IllegalArgumentException} with the fix. */
    @Nullable
    Datum value(int field, Column column);

    /** Returns a field as it is written, or null if it is empty. */
    @Nullable
    String text(int field);
}
