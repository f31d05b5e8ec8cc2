package dev.datamart.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** The last value of each annotation that the operator has acted on. */
@ApiObject
public record Handled(
        @JsonPropertyDescription("Of " + Annotations.APPROVE + ", which releases a held plan.") @Nullable
        String approve,

        @JsonPropertyDescription("Of " + Annotations.RECONCILE + ", which asks for a look at the tables now.") @Nullable
        String reconcile,

        @JsonPropertyDescription("Of " + Annotations.TAKE_OVER + ", which claims tables from another owner.") @Nullable
        String takeOver) {}
