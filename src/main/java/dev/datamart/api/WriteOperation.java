package dev.datamart.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.datamart.api.mapping.Field;
import dev.datamart.api.spec.CursorSpec;
import dev.datamart.api.spec.TableReference;
import dev.datamart.api.spec.TableReference.TableKind;
import dev.datamart.api.spec.TableWriteSpec;
import dev.datamart.api.spec.WriteOperationSpec;
import dev.datamart.api.spec.WriteOperationSpec.Missing;
import dev.datamart.api.spec.WriteOperationSpec.Mode;
import dev.datamart.api.spec.WriteOperationSpec.State;
import dev.datamart.api.status.WriteOperationStatus;
import dev.datamart.api.validation.ApiObject;
import dev.datamart.api.validation.Durations;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Lists;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.DeleteLimit;
import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.RowScope;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.AdditionalSelectableField;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One commit of upserts and deletes. */
@ApiObject
@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("wop")
@Categories(Api.CATEGORY)
@JsonClassDescription(
        "One commit of upserts and deletes into one or several LogicalTables and SnapshotTables, used like a Job: create it,"
                + " wait for the condition Open, fill the load tables that the status names, and set spec.state to Commit.")
@AdditionalSelectableField(jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Table", jsonPath = ".spec..name")
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "Upserted", jsonPath = ".status.upserted", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Deleted", jsonPath = ".status.deleted", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.message", priority = 1)
public final class WriteOperation extends CustomResource<WriteOperationSpec, WriteOperationStatus>
        implements Namespaced {
    /** The condition of an erasure, and its reasons while a view, or any other place, needs a person. */
    public static final String ERASED = "Erased";

    public static final String VIEW_STOPPED = "ViewStopped";
    public static final String OUT_OF_REACH = "OutOfReach";

    private static final int MAX_LABEL = 63;

    /** What is asked for one table. */
    public record TableWrite(
            EntityId table,
            Mode mode,
            @Nullable String intake,
            List<String> columns,
            @Nullable Missing missing,
            @Nullable Long expectedRows,
            @Nullable String maxDeleted,
            List<String> where,
            boolean spareKeys,
            @Nullable CursorSpec cursor) {
        /** Throws {@link InvalidSpecException}. */
        public RowScope scope() {
            return new RowScope(Field.SPEC
                    .child("where")
                    .list(
                            where,
                            Limits.CONDITIONS,
                            (field, text) -> field.parsed(text, Limits.CONDITION, RowScope.Condition::parse)));
        }

        /** Throws {@link InvalidSpecException}. */
        public DeleteLimit deleteLimit() {
            if (maxDeleted == null) {
                return mode == Mode.REPLACE ? DeleteLimit.Default.REPLACE : DeleteLimit.Default.NONE;
            }
            return Field.SPEC.child("maxDeleted").parsed(maxDeleted, Limits.WORD, DeleteLimit::parse);
        }
    }

    /** Returns the tables of {@code spec.tables}, or the one of {@code spec.table}. */
    public List<TableWrite> tables() {
        WriteOperationSpec spec = Field.SPEC.required(getSpec());
        if (spec.tables() != null) {
            return Field.SPEC.child("tables").list(spec.tables(), Limits.WRITE_TABLES, this::tableWrite);
        }
        Field field = Field.SPEC.child("table");
        TableReference table = field.required(spec.table());
        return List.of(tableWrite(
                field,
                new TableWriteSpec(
                        table.kind(),
                        table.name(),
                        spec.intake(),
                        spec.mode(),
                        spec.columns(),
                        spec.missing(),
                        spec.expectedRows(),
                        spec.maxDeleted(),
                        spec.where(),
                        spec.spareKeys(),
                        spec.cursor())));
    }

    /** Returns the tables that it erases from. */
    public List<EntityId> erasedTables() {
        return tables().stream()
                .filter(table -> table.mode() == Mode.ERASE)
                .map(TableWrite::table)
                .toList();
    }

    public List<EntityId> tableIds() {
        return tables().stream().map(TableWrite::table).toList();
    }

    private TableWrite tableWrite(Field field, TableWriteSpec spec) {
        TableKind kind = field.child("kind").choice(field.child("kind").required(spec.kind()), TableKind.LOGICAL_TABLE);
        return new TableWrite(
                new EntityId(
                        EntityKind.valueOf(kind.name()),
                        getMetadata().getNamespace(),
                        field.child("name").required(spec.name())),
                field.child("mode").choice(spec.mode(), Mode.MERGE),
                spec.intake(),
                Lists.present(spec.columns()).stream().map(Syntax::fold).toList(),
                spec.missing() == null ? null : field.child("missing").choice(spec.missing(), Missing.KEEP),
                spec.expectedRows(),
                spec.maxDeleted(),
                Lists.present(spec.where()),
                Boolean.TRUE.equals(spec.spareKeys()),
                spec.cursor());
    }

    /** Returns the author, which like the comment is empty if there is none. */
    public String author() {
        return storable(getSpec().author());
    }

    public String comment() {
        return storable(getSpec().comment());
    }

    /** PostgreSQL refuses JSON with a NUL or half a surrogate pair, so one such entry would make the whole log unreadable. */
    public static String storable(@Nullable String text) {
        return requireNonNullElse(text, "").replaceAll("[\\x00\\p{Cs}]", "?");
    }

    /** Why the writer gave up, if it has and says so. */
    public Optional<String> failure() {
        return Optional.ofNullable(getSpec().failure()).map(WriteOperation::storable);
    }

    /** One label for each table, since a field selector cannot look into {@code spec.tables}. A long name is cut to fit. */
    public Map<String, String> tableLabels() {
        return tableIds().stream()
                .collect(Collectors.toMap(
                        id -> "table." + Api.GROUP + "/"
                                + id.name()
                                        .substring(0, Math.min(id.name().length(), MAX_LABEL))
                                        .replaceAll("[.-]+$", ""),
                        id -> id.kind().label(),
                        (first, second) -> first));
    }

    public Optional<String> commitId() {
        return Optional.ofNullable(getSpec().id()).map(WriteOperation::storable);
    }

    public boolean dryRun() {
        return Boolean.TRUE.equals(getSpec().dryRun());
    }

    public boolean valuesChecked() {
        return Boolean.TRUE.equals(getSpec().valuesChecked());
    }

    public State state() {
        return Field.SPEC.child("state").choice(getSpec().state(), State.OPEN);
    }

    /** Throws {@link InvalidSpecException}, like {@link #ttlAfterFinished}. */
    public Duration timeout() {
        return duration("timeout", getSpec().timeout(), Duration.ofHours(1));
    }

    /** Empty for a writer that sends no heartbeat. */
    public Optional<Duration> heartbeatTimeout() {
        return Optional.ofNullable(getSpec().heartbeatTimeout())
                .map(text -> duration("heartbeatTimeout", text, Duration.ZERO));
    }

    public Duration ttlAfterFinished() {
        return duration("ttlAfterFinished", getSpec().ttlAfterFinished(), Duration.ofHours(24));
    }

    private static Duration duration(String field, @Nullable String text, Duration byDefault) {
        return text == null ? byDefault : Field.SPEC.child(field).parsed(text, Limits.WORD, Durations::parse);
    }
}
