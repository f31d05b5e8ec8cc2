package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Items;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.LiteralReader;
import dev.datamart.api.validation.OneOf;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.DefaultFunction;
import dev.datamart.model.type.LogicalType;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column as a manifest declares it. */
@ApiObject
@ValidationRule(
        value = "self.type.replace(' ', '').matches('(?i)^(BOOL|BOOLEAN|INT|INT32|INT64|INTEGER|BIGINT|FLOAT"
                + "|DOUBLE|TEXT|LINK|UUID|DATE|JSON|BYTES|VARCHAR"
                + "|(VAR)?CHAR[(][0-9]+[)]|TIME(STAMP(TZ)?)?([(][0-6][)])?|(DECIMAL|NUMERIC)[(][0-9]+(,[0-9]+)?[)])$')"
                + " || self.type.matches('(?i)^ *(SMALLINT|INT[1248]|REAL|FLOAT[3468]|DOUBLE|STRING|CHAR *(ACTER|VAR)|N(VAR)?CHAR"
                + "|TIME.*ZONE|DATETIME|DEC *[(]|JSONB|BYTEA|BLOB|VARBINARY|ARRAY|.+(]|ARRAY) *$)')",
        fieldPath = ".type",
        message = "unknown type: use " + LogicalType.NAMES)
public record ColumnSpec(
        @Required
        @Size(max = Limits.IDENTIFIER)
        @Pattern(Syntax.IDENTIFIER_FORM)
        @JsonPropertyDescription("The column's name, folded to lower case unless a ProxyTable has it in double quotes."
                + " Except in a ProxyTable, the layout reserves "
                + VersionedSpec.RESERVED + ".")
        @Nullable
        String name,

        @Required
        @Size(max = Limits.WORD)
        @JsonPropertyDescription(LogicalType.NAMES
                + ", in any case. INT, INTEGER and INT64 mean BIGINT; TEXT and LINK mean VARCHAR; CHAR(n) means VARCHAR(n)."
                + " SQL's other spellings work too, such as REAL, INT4, JSONB and TIMESTAMP WITH TIME ZONE. A DECIMAL has up to "
                + LogicalType.MAX_PRECISION + " digits.")
        @Nullable
        String type,

        @JsonPropertyDescription("What the column is stored as, for each DBMS. The type field still says how values"
                + " travel, and as VARCHAR any native type can. Default: the layout's own type.")
        @Nullable
        NativeTypeSpec nativeType,

        @JsonPropertyDescription("Whether the column takes NULL. Default: true, except that a key column never does.")
        @Nullable
        Boolean nullable,

        @JsonProperty("default")
        @Size(max = Limits.TEXT)
        @JsonPropertyDescription("The value for rows that give none: a literal of the column's type in a quoted string,"
                + " such as \"0\" or \"2026-01-31\", and never an expression. Default: none.")
        @Nullable
        String defaultValue,

        @OneOf(DefaultFunction.class)
        @JsonPropertyDescription("In place of default: Now for a TIME, TIMESTAMP or TIMESTAMPTZ, Today for a DATE, both"
                + " in UTC, or RandomUuid for a UUID. All datasources get the same value. Default: none.")
        @Nullable
        String defaultFunction,

        @JsonDeserialize(using = LiteralReader.class)
        @Size(max = Limits.WORD)
        @JsonPropertyDescription("The least value in a current row, for a number, date or time. Default: none.")
        @Nullable
        String min,

        @JsonDeserialize(using = LiteralReader.class)
        @Size(max = Limits.WORD)
        @JsonPropertyDescription("The greatest value in a current row, for a number, date or time. Default: none.")
        @Nullable
        String max,

        @JsonDeserialize(contentUsing = LiteralReader.class)
        @Size(min = 1, max = Limits.VALUES)
        @JsonPropertyDescription("The only values that a current row may have, besides NULL. Not for JSON, BYTES or an"
                + " array. Default: any.")
        @Nullable
        List<String> values,

        @Size(max = Limits.TEXT) @JsonPropertyDescription("Becomes the column's comment. Default: none.") @Nullable
        String description,

        @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
        @Items(maxLength = Limits.IDENTIFIER, pattern = Syntax.IDENTIFIER_FORM)
        @JsonPropertyDescription("The column's former name, or a list of them with the latest first, so that it is"
                + " renamed with its data. Without this, a new name means one column dropped and another added.")
        @Nullable
        List<String> renamedFrom) {}
