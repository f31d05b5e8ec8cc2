package dev.datamart.operator.write;

import dev.datamart.api.WriteOperation;
import dev.datamart.api.spec.CursorSpec;
import dev.datamart.api.spec.WriteOperationSpec;
import dev.datamart.commit.Writes;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.spi.data.StagingArea;
import dev.datamart.state.Cursor;
import dev.datamart.state.Operation;
import dev.datamart.state.Terms;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns what a WriteOperation asks for into the terms of the commit protocol. */
final class WriteRequests {

    private WriteRequests() {}

    /** Throws {@link InvalidSpecException} for terms that could never be met, so that nothing is loaded in vain. */
    static Writes.Request opening(WriteOperation resource) {
        terms(resource);
        StagingArea.LoadTypes types =
                resource.valuesChecked() ? StagingArea.LoadTypes.DECLARED : StagingArea.LoadTypes.WIDE;
        return new Writes.Request(
                resource.getMetadata().getUid(),
                resource.getMetadata().getName(),
                resource.tables().stream()
                        .map(table -> new Writes.Load(mode(table.mode()), table.intake(), types))
                        .toList());
    }

    /** Throws {@link InvalidSpecException}. */
    static List<Terms> terms(WriteOperation resource) {
        if (resource.commitId().isPresent() && !resource.erasedTables().isEmpty()) {
            throw new InvalidSpecException(
                    "spec.id", "does not go with mode: Erase, which is safe to repeat: remove it");
        }
        if (resource.dryRun() && !resource.erasedTables().isEmpty()) {
            throw new InvalidSpecException("spec.dryRun", "does not go with mode: Erase: remove it");
        }
        return resource.tables().stream()
                .map(asked -> terms(asked)
                        .marked(resource.commitId().orElse(null), cursor(asked.cursor()))
                        .asDryRun(resource.dryRun()))
                .toList();
    }

    private static @Nullable Cursor cursor(@Nullable CursorSpec asked) {
        return asked == null
                ? null
                : new Cursor(
                        WriteOperation.storable(asked.name()),
                        asked.value() == null ? null : WriteOperation.storable(asked.value()));
    }

    private static Terms terms(WriteOperation.TableWrite asked) {
        if (asked.mode() != WriteOperationSpec.Mode.REPLACE
                && (asked.spareKeys() || !asked.where().isEmpty())) {
            throw new InvalidSpecException(
                    asked.spareKeys() ? "spec.spareKeys" : "spec.where", "goes only with mode: Replace");
        }
        return new Terms(
                        asked.expectedRows(),
                        asked.columns(),
                        asked.missing() == null
                                ? Terms.Missing.REFUSE
                                : Terms.Missing.valueOf(asked.missing().name()),
                        asked.deleteLimit())
                .within(asked.scope(), asked.spareKeys());
    }

    /** Says why the rows cannot be committed. Without {@code spec.columns} they would be taken for whole rows. */
    static Optional<String> incomplete(WriteOperation.TableWrite asked) {
        if (asked.columns().isEmpty()
                && (asked.mode() == WriteOperationSpec.Mode.PATCH
                        || asked.missing() == WriteOperationSpec.Missing.KEEP)) {
            return Optional.of("spec.columns must list the given columns for mode: Patch and for missing: Keep");
        }
        return Optional.empty();
    }

    private static Operation.Mode mode(WriteOperationSpec.Mode asked) {
        return switch (asked) {
            case MERGE -> Operation.Mode.MERGE;
            case REPLACE -> Operation.Mode.REPLACE;
            case PATCH -> Operation.Mode.CHANGES;
            case HISTORY -> Operation.Mode.HISTORY;
            case ERASE -> Operation.Mode.ERASE;
        };
    }
}
