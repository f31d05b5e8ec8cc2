package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Syntax;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** Where a Datasource's login is kept. */
@ApiObject
public record CredentialsSpec(
        @Required
        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.RESOURCE_NAME_FORM)
        @JsonPropertyDescription(
                "The Secret, in this namespace, that holds the user name and password; for S3, the access key id and the secret key.")
        @Nullable
        String secretName,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.RESOURCE_NAME_FORM)
        @JsonPropertyDescription(
                "The Secret with which the datamart command logs in, under the same keys, unless --secret names another. Default: secretName.")
        @Nullable
        String commandSecretName,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.KEY_FORM)
        @JsonPropertyDescription("The Secret's key for the user name. Default: username.")
        @Nullable
        String usernameKey,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.KEY_FORM)
        @JsonPropertyDescription("The Secret's key for the password. Default: password.")
        @Nullable
        String passwordKey) {}
