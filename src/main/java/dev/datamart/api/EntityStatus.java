package dev.datamart.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The status of a table or view of any kind. */
public record EntityStatus(
        Long observedGeneration,
        List<StatusCondition> conditions,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonPropertyDescription("The state on each datasource.")
        List<DatasourceState> datasources,

        @JsonPropertyDescription("The changes that wait for approval. Absent when there are none.") @Nullable
        HeldPlan plan,

        @JsonPropertyDescription("The last value of each annotation that the operator has acted on.") @Nullable
        Handled handled)
        implements ResourceStatus {
    public static final EntityStatus EMPTY = new EntityStatus(Api.UNOBSERVED, List.of(), List.of(), null, null);

    public EntityStatus {
        observedGeneration = Objects.requireNonNullElse(observedGeneration, Api.UNOBSERVED);
        conditions = Lists.present(conditions);
        datasources = Lists.present(datasources);
    }
}
