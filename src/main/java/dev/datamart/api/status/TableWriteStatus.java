package dev.datamart.api.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import org.jspecify.annotations.Nullable;

/** One table of a write. */
@ApiObject
public record TableWriteStatus(
        @JsonPropertyDescription("The resource's name.") String name,

        @JsonPropertyDescription("Where to load its rows, while the operation is open.") @Nullable
        Staging staging,

        @JsonPropertyDescription("How many of its rows got a new version.") @Nullable
        Long upserted,

        @JsonPropertyDescription("How many of its current rows were deleted.") @Nullable
        Long deleted,

        @JsonPropertyDescription("As status.target, for this table.") @Nullable
        WriteTarget target) {}
