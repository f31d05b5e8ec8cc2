package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Limits;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** How far an extract has read. */
@ApiObject
public record CursorSpec(
        @Required
        @Size(min = 1, max = Limits.COMMENT)
        @JsonPropertyDescription("Tells this extract from others into the same table.")
        @Nullable
        String name,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription(
                "The highest value read: a number, or a time that sorts as text. Default: none, so the next run reads all.")
        @Nullable
        String value) {}
