package dev.datamart.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import org.jspecify.annotations.Nullable;

/** Where a writer puts its rows. */
@ApiObject
public record Staging(
        @JsonPropertyDescription("The Datasource to connect to.")
        String datasource,

        @JsonPropertyDescription(
                "The table to fill, as a statement takes it. It has the declared columns, and sys_op: 0 or left out to upsert, 1 to delete.")
        String table,

        @JsonPropertyDescription(
                "Under spec.valuesChecked, the columns that are in force, which a held plan may have left behind the spec's. It is for datamart load, and its form may change.")
        @Nullable
        String shape,

        @JsonPropertyDescription(
                "If spec.cursor had a name when the operation opened, the value that the last commit with that name stored.")
        @Nullable
        String cursor) {}
