package dev.datamart.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.datamart.api.Annotations;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Durations;
import dev.datamart.api.validation.Items;
import dev.datamart.api.validation.KeyedBy;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.LiteralReader;
import dev.datamart.api.validation.OneOf;
import dev.datamart.api.validation.Rules;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.DeleteLimit;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A write as a manifest declares it. */
@ApiObject
@ValidationRule(
        value = "has(self.tables) || has(self.table)",
        fieldPath = ".table",
        message = "is required, unless spec.tables lists the tables")
@ValidationRule(
        value = "has(self.tables) || self.table == oldSelf.table",
        fieldPath = ".table",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value =
                "!has(self.tables) || !(has(self.table) || has(self.intake) || has(self.mode) || has(self.columns) || has(self.expectedRows))",
        fieldPath = ".tables",
        message = "takes the place of table, intake, mode, columns and expectedRows: give those in each entry")
@ValidationRule(
        value = "!has(self.missing) || !has(self.tables)",
        fieldPath = ".missing",
        message = WriteOperationSpec.FOR_EACH)
@ValidationRule(
        value = "!has(self.maxDeleted) || !has(self.tables)",
        fieldPath = ".maxDeleted",
        message = WriteOperationSpec.FOR_EACH)
@ValidationRule(
        value =
                "!has(self.tables) || (has(oldSelf.tables) && self.tables.map(t, t.name) == oldSelf.tables.map(t, t.name))",
        fieldPath = ".tables",
        message = "must keep its entries and their order: put them back, or create another resource")
@ValidationRule(
        value = "has(self.intake) == has(oldSelf.intake) && (!has(self.intake) || self.intake == oldSelf.intake)",
        fieldPath = ".intake",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.mode) == has(oldSelf.mode) && (!has(self.mode) || self.mode == oldSelf.mode)",
        fieldPath = ".mode",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "!has(oldSelf.state) || oldSelf.state == 'Open' || (has(self.state) && self.state == oldSelf.state)",
        fieldPath = ".state",
        message = "cannot change once it is Commit or Abort: create another WriteOperation")
@ValidationRule(
        value = "!has(self.timeout) || self.timeout.matches('" + Durations.FORM + "')",
        fieldPath = ".timeout",
        message = Durations.FIX)
@ValidationRule(
        value = "!has(self.ttlAfterFinished) || self.ttlAfterFinished.matches('" + Durations.FORM + "')",
        fieldPath = ".ttlAfterFinished",
        message = Durations.FIX)
@ValidationRule(
        value = "!has(self.heartbeatTimeout) || self.heartbeatTimeout.matches('" + Durations.FORM + "')",
        fieldPath = ".heartbeatTimeout",
        message = Durations.FIX)
@ValidationRule(
        value = "!has(self.failure) || (has(self.state) && self.state == 'Abort')",
        fieldPath = ".failure",
        message = "goes only with state: Abort")
@ValidationRule(
        value = "has(self.where) == has(oldSelf.where) && (!has(self.where) || self.where == oldSelf.where)",
        fieldPath = ".where",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value =
                "has(self.spareKeys) == has(oldSelf.spareKeys) && (!has(self.spareKeys) || self.spareKeys == oldSelf.spareKeys)",
        fieldPath = ".spareKeys",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.id) == has(oldSelf.id) && (!has(self.id) || self.id == oldSelf.id)",
        fieldPath = ".id",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "has(self.dryRun) == has(oldSelf.dryRun) && (!has(self.dryRun) || self.dryRun == oldSelf.dryRun)",
        fieldPath = ".dryRun",
        message = Rules.IMMUTABLE)
@ValidationRule(
        value = "!has(self.where) || !has(self.tables)",
        fieldPath = ".where",
        message = WriteOperationSpec.FOR_EACH)
@ValidationRule(
        value = "!has(self.spareKeys) || !has(self.tables)",
        fieldPath = ".spareKeys",
        message = WriteOperationSpec.FOR_EACH)
@ValidationRule(
        value = "!has(self.cursor) || !has(self.tables)",
        fieldPath = ".cursor",
        message = WriteOperationSpec.FOR_EACH)
public record WriteOperationSpec(
        @JsonPropertyDescription("The table to write, unless spec.tables lists several. Immutable.") @Nullable
        TableReference table,

        @Size(min = 1, max = Limits.WRITE_TABLES)
        @KeyedBy("name")
        @JsonPropertyDescription(
                "The tables to write in one commit, all of one schema. In place of table, intake, mode, columns, missing, expectedRows, maxDeleted, where, spareKeys and cursor.")
        @Nullable
        List<TableWriteSpec> tables,

        @Size(max = Limits.RESOURCE_NAME)
        @Pattern(Syntax.RESOURCE_NAME_FORM)
        @JsonPropertyDescription(
                "The Datasource that the writer loads; the operator carries the rows to the others. Immutable. Default: the table's first.")
        @Nullable
        String intake,

        @OneOf(Mode.class)
        @JsonPropertyDescription(
                "Merge (default): each loaded row upserts or deletes its key. Replace: the batch is the whole table, so"
                        + " absent keys are deleted. Patch: each row has the key and"
                        + " spec.columns, the other columns keep their values, and an absent key fails the batch."
                        + " Erase: each row is a key with sys_op 1, and all its versions go for good; the table needs allowErase."
                        + " History: each row also has sys_valid_from and sys_valid_to, and becomes a version of a table that never had a row. Immutable.")
        @Nullable
        String mode,

        @Size(min = 1, max = Limits.COLUMNS)
        @Items(maxLength = Limits.IDENTIFIER, pattern = Syntax.IDENTIFIER_FORM)
        @JsonPropertyDescription(
                "The columns that the rows give, if not all. Required for a Patch. Set it with spec.state at the latest.")
        @Nullable
        List<String> columns,

        @OneOf(Missing.class)
        @JsonPropertyDescription(
                "For a Merge or Replace, what a column outside spec.columns does in an existing row. Keep: it keeps its value."
                        + " Reset: it gets its default. Default: the commit fails if it would change. Set it with spec.state at the latest.")
        @Nullable
        String missing,

        @Min(0)
        @Max(1e15)
        @JsonPropertyDescription(
                "How many rows were loaded, repeats included; another count fails the commit. Set it with spec.state at the latest.")
        @Nullable
        Long expectedRows,

        @JsonDeserialize(using = LiteralReader.class)
        @Size(max = Limits.WORD)
        @Pattern(DeleteLimit.FORM)
        @JsonPropertyDescription(
                "How many rows the commit may delete: a number, or a percentage of the table such as 20%. Default: any,"
                        + " but a Replace fails if it would empty the table, or delete more than half of it and more than ten rows."
                        + " Set it with spec.state at the latest.")
        @Nullable
        String maxDeleted,

        @JsonPropertyDescription(
                "Says that the writer checks its values against the declared types, so that the load tables need no wider ones."
                        + " Loading is then faster, and the server may round what does not fit. Read when the operation opens. Default: false.")
        @Nullable
        Boolean valuesChecked,

        @OneOf(State.class)
        @JsonPropertyDescription(
                "Open (default), then Commit or Abort. It never goes back. Commit only once the condition Open is true.")
        @Nullable
        String state,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription("How long it may stay open before it is aborted. Default: 1h.")
        @Nullable
        String timeout,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription("How long after its end this resource is deleted. Default: 24h.")
        @Nullable
        String ttlAfterFinished,

        @Size(max = Limits.RESOURCE_NAME)
        @JsonPropertyDescription(
                "Who writes, for the commit log: the name of the user who makes the request, or absent. Set it with spec.state at the latest.")
        @Nullable
        String author,

        @Size(max = Limits.COMMENT)
        @JsonPropertyDescription(
                "What the commit is for, for the commit log, which readers see. Set it with spec.state at the latest.")
        @Nullable
        String comment,

        @Size(max = Limits.WORD)
        @JsonPropertyDescription(
                "Promises that the writer gives the annotation " + Annotations.HEARTBEAT
                        + " a new value several times within this time. When it stops before the commit, the operation fails. Default: no heartbeat.")
        @Nullable
        String heartbeatTimeout,

        @Size(max = Limits.COMMENT)
        @JsonPropertyDescription(
                "With state Abort, why the writer gave up. The operation then ends as Failed. This goes into logs, so it must quote no row.")
        @Nullable
        String failure,

        @Size(min = 1, max = Limits.CONDITIONS)
        @Items(maxLength = Limits.CONDITION, pattern = WriteOperationSpec.CONDITION)
        @JsonPropertyDescription(
                "For a Replace, conditions such as day=2026-01-31, with = < <= > or >=. Only the rows that meet them all are replaced,"
                        + " a loaded row outside fails the batch, and maxDeleted counts within them. Immutable.")
        @Nullable
        List<String> where,

        @JsonPropertyDescription(
                "For a Replace: a row with sys_op 1 names a key to leave as it is, unless another row upserts it. Immutable. Default: false.")
        @Nullable
        Boolean spareKeys,

        @JsonPropertyDescription(
                "Stored with the commit, and shown by t_commits. Set it with spec.state at the latest.")
        @Nullable
        CursorSpec cursor,

        @Size(min = 1, max = Limits.RESOURCE_NAME)
        @JsonPropertyDescription(
                "If the log has a commit with this id, nothing is written, and the operation ends as Committed with that commit's cn and"
                        + " counts. It may then never open. Immutable.")
        @Nullable
        String id,

        @JsonPropertyDescription(
                "The commit makes every check, and then ends as Aborted with the counts that it would have had. Immutable. Default: false.")
        @Nullable
        Boolean dryRun) {
    static final String CONDITION = "^ *[A-Za-z][A-Za-z0-9_]* *[<=>]";

    static final String FOR_EACH = "belongs in each entry of spec.tables: move it there";

    /** Whether the batch is merged into the table, replaces its rows, changes some of their columns, erases keys, or is its past. */
    public enum Mode {
        MERGE,
        REPLACE,
        PATCH,
        ERASE,
        HISTORY
    }

    /** What a column that the rows lack does in an existing row. */
    public enum Missing {
        KEEP,
        RESET
    }

    /** What the writer asks for. */
    public enum State {
        OPEN,
        COMMIT,
        ABORT
    }
}
