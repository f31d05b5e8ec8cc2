package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.mapping.Field;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Items;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.Access;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The roles to grant access to, on a Datasource or on one entity. */
@ApiObject
public record AccessSpec(
        @Size(max = Limits.ROLES)
        @Items(maxLength = Limits.SERVER_NAME, pattern = Syntax.SERVER_NAME_FORM)
        @JsonPropertyDescription(
                "Existing database roles that may read the tables, with their history. Case matters. Default: none.")
        @Nullable
        List<String> readers,

        @Size(max = Limits.ROLES)
        @Items(maxLength = Limits.SERVER_NAME, pattern = Syntax.SERVER_NAME_FORM)
        @JsonPropertyDescription(
                "Existing database roles that may read, write proxy tables and fill load tables. Case matters. Default: none.")
        @Nullable
        List<String> writers,

        @Size(max = Limits.ROLES)
        @Items(maxLength = Limits.SERVER_NAME, pattern = Syntax.SERVER_NAME_FORM)
        @JsonPropertyDescription(
                "Existing database roles that may read only the current rows: no history, change feed or log. Case matters. Default: none.")
        @Nullable
        List<String> currentReaders) {

    public static Access toAccess(@Nullable AccessSpec spec) {
        Field field = Field.SPEC.child("access");
        return spec == null
                ? Access.NONE
                : new Access(
                        field.child("readers").list(spec.readers, Limits.ROLES, Field::serverName),
                        field.child("writers").list(spec.writers, Limits.ROLES, Field::serverName),
                        field.child("currentReaders").list(spec.currentReaders, Limits.ROLES, Field::serverName));
    }
}
