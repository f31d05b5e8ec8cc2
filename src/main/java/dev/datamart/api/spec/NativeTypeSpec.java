package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Limits;
import dev.datamart.model.type.Dbms;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** A column's own type on each DBMS. */
@ApiObject
public record NativeTypeSpec(
        @Size(max = Limits.RESOURCE_NAME)
        @JsonPropertyDescription("On PostgreSQL and Greenplum, such as uuid, char(2), timestamp(3) or an enum's name. A"
                + " name without a schema is looked up in the table's, and then in public.")
        @Nullable
        String postgresql,

        @Size(max = Limits.TEXT)
        @JsonPropertyDescription(
                "On ClickHouse, such as UUID or LowCardinality(String). The nullable field adds Nullable.")
        @Nullable
        String clickhouse,

        @Size(max = Limits.WORD) @JsonPropertyDescription("On Tarantool: unsigned or uuid.") @Nullable
        String tarantool) {
    public @Nullable String on(Dbms dbms) {
        return switch (dbms) {
            case POSTGRESQL -> postgresql;
            case CLICKHOUSE -> clickhouse;
            case TARANTOOL -> tarantool;
        };
    }
}
