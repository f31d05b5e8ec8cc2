package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Rules;
import dev.datamart.api.validation.Syntax;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The settings that only S3 has. */
@ApiObject
@ValidationRule(value = "self.bucket == oldSelf.bucket", fieldPath = ".bucket", message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.prefix) ? has(oldSelf.prefix) && self.prefix == oldSelf.prefix : !has(oldSelf.prefix)",
        fieldPath = ".prefix",
        message = Rules.IMMUTABLE)
public record S3Spec(
        @Required
        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.KEY_FORM)
        @JsonPropertyDescription("The existing bucket. Immutable.")
        @Nullable
        String bucket,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.DIRECTORY_FORM)
        @JsonPropertyDescription(
                "The directory in the bucket that all files are under, such as marts/prod. Immutable. Default: none.")
        @Nullable
        String prefix,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.KEY_FORM)
        @JsonPropertyDescription("The bucket's region, for which requests are signed. Default: us-east-1.")
        @Nullable
        String region) {}
