package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Items;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Syntax;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A secondary index as a manifest declares it. */
@ApiObject
public record IndexSpec(
        @Required
        @Size(max = Limits.IDENTIFIER)
        @Pattern(Syntax.IDENTIFIER_FORM)
        @JsonPropertyDescription("The index's name, unique within the table and folded to lower case.")
        @Nullable
        String name,

        @Required
        @Size(min = 1, max = Limits.KEY_COLUMNS)
        @Items(maxLength = Limits.IDENTIFIER, pattern = Syntax.IDENTIFIER_FORM)
        @JsonPropertyDescription("The declared columns to index, in order. None may be JSON or an array.")
        @Nullable
        List<String> columns,

        @JsonPropertyDescription(
                "Whether two current rows with the same values in these columns are refused. A row with"
                        + " NULL in one of them equals no other. Default: false.")
        @Nullable
        Boolean unique) {}
