package dev.datamart.api.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Lists;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table that a materialized view reads. */
@ApiObject
public record SourceState(
        @JsonPropertyDescription("Its name, after its schema and a dot if that is another.")
        String table,

        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription("The columns that the query uses. A plan that drops, renames or retypes one waits.")
        List<String> columns,

        @JsonPropertyDescription("The table's last commit that the view reflects.") @Nullable
        Long cn) {
    public SourceState {
        columns = Lists.present(columns);
    }
}
