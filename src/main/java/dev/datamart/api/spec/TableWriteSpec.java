package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Items;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.LiteralReader;
import dev.datamart.api.validation.OneOf;
import dev.datamart.api.validation.Rules;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.DeleteLimit;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table of a write to several. */
@ApiObject
@ValidationRule(value = "self.kind == oldSelf.kind", fieldPath = ".kind", message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.intake) == has(oldSelf.intake) && (!has(self.intake) || self.intake == oldSelf.intake)",
        fieldPath = ".intake",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.mode) == has(oldSelf.mode) && (!has(self.mode) || self.mode == oldSelf.mode)",
        fieldPath = ".mode",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.where) == has(oldSelf.where) && (!has(self.where) || self.where == oldSelf.where)",
        fieldPath = ".where",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value =
                "has(self.spareKeys) == has(oldSelf.spareKeys) && (!has(self.spareKeys) || self.spareKeys == oldSelf.spareKeys)",
        fieldPath = ".spareKeys",
        message = Rules.IMMUTABLE)
public record TableWriteSpec(
        @Required
        @OneOf(TableReference.TableKind.class)
        @JsonPropertyDescription("LogicalTable or SnapshotTable. Immutable.")
        @Nullable
        String kind,

        @Required
        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.RESOURCE_NAME_FORM)
        @JsonPropertyDescription("The resource's name. Immutable.")
        @Nullable
        String name,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.RESOURCE_NAME_FORM)
        @JsonPropertyDescription("As spec.intake, for this table.")
        @Nullable
        String intake,

        @OneOf(WriteOperationSpec.Mode.class) @JsonPropertyDescription("As spec.mode, for this table.") @Nullable
        String mode,

        @Size(min = 1, max = Limits.COLUMNS)
        @Items(maxLength = Limits.IDENTIFIER, pattern = Syntax.IDENTIFIER_FORM)
        @JsonPropertyDescription("As spec.columns, for this table.")
        @Nullable
        List<String> columns,

        @OneOf(WriteOperationSpec.Missing.class) @JsonPropertyDescription("As spec.missing, for this table.") @Nullable
        String missing,

        @Min(0) @Max(1e15) @JsonPropertyDescription("As spec.expectedRows, for this table.") @Nullable
        Long expectedRows,

        @JsonDeserialize(using = LiteralReader.class)
        @Size(max = Limits.WORD)
        @Pattern(DeleteLimit.FORM)
        @JsonPropertyDescription("As spec.maxDeleted, for this table.")
        @Nullable
        String maxDeleted,

        @Size(min = 1, max = Limits.CONDITIONS)
        @Items(maxLength = Limits.CONDITION, pattern = WriteOperationSpec.CONDITION)
        @JsonPropertyDescription("As spec.where, for this table.")
        @Nullable
        List<String> where,

        @JsonPropertyDescription("As spec.spareKeys, for this table.") @Nullable
        Boolean spareKeys,

        @JsonPropertyDescription("As spec.cursor, for this table.") @Nullable
        CursorSpec cursor) {}
