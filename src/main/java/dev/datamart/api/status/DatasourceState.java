package dev.datamart.api.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Lists;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How an entity stands on one datasource. */
@ApiObject
public record DatasourceState(
        @Required @JsonPropertyDescription("The Datasource's name.")
        String name,

        @JsonPropertyDescription("Whether the tables there match the spec.")
        boolean ready,

        @JsonPropertyDescription("What stands in the way, when they do not.") @Nullable
        String message,

        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @JsonPropertyDescription("The physical tables that the resource has there.")
        List<String> tables,

        @JsonPropertyDescription("The number of the last write committed there, in microseconds since 1970.") @Nullable
        Long lastCommittedCn,

        @JsonPropertyDescription("When that write began, in RFC 3339.") @Nullable
        String lastWriteTime,

        @JsonPropertyDescription(
                "About how many rows t_actual has. Except on Tarantool, closed versions count until they are cooled.")
        @Nullable
        Long rows,

        @JsonPropertyDescription("About how much room its tables and indexes take, on all nodes.") @Nullable
        Long bytes,

        @JsonPropertyDescription("About how many versions its cold tables hold. Left out while there are none.")
        @Nullable
        Long coldRows,

        @JsonPropertyDescription("Present while it lacks commits, or commits go on without it.") @Nullable
        LagState lag) {
    public DatasourceState {
        tables = Lists.present(tables);
    }
}
