package dev.datamart.data;

import dev.datamart.model.type.Datum;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What one commit did to one row. An update is two of these. */
public record RowChange(List<@Nullable Datum> values, long cn, Kind kind) {

    /** The values are the old ones for the first two, and the new ones for the others. */
    public enum Kind {
        DELETE,
        UPDATE_PREIMAGE,
        UPDATE_POSTIMAGE,
        INSERT;

        /** As the column {@code _change} has it. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public static Kind ofLabel(String label) {
            return valueOf(label.toUpperCase(Locale.ROOT));
        }

        /** Whether the values are those from before the commit. */
        public boolean isOld() {
            return this == DELETE || this == UPDATE_PREIMAGE;
        }
    }
}
