package dev.datamart.state.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.datamart.model.DeleteLimit;
import dev.datamart.model.EntityKind;
import dev.datamart.model.RowScope;
import dev.datamart.state.CommitInfo;
import dev.datamart.state.Cursor;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Operation;
import dev.datamart.state.Terms;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of an {@link Operation}. The views {@code t_commits} look into it.
 *
 * @param patched the {@link Terms#columns}, in any mode
 */
record StoredOperation(
        long cn,
        String uid,
        String name,
        String mode,
        String intake,
        List<String> datasources,
        String phase,
        @Nullable Long expectedRows,
        Operation.Counts counts,
        String message,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> patched,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String missing,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String maxDeleted,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        String author,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        String comment,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long time,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<StoredMember> others,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ErasureResult erasure,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> skipped,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<String> where,

        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean sparesKeys,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String id,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Cursor cursor,

        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean dryRun) {

    record StoredMember(
            String kind,
            String name,
            String table,
            List<String> datasources,
            boolean keepDeleted,
            Operation.Counts counts) {

        static StoredMember of(CommitInfo.Member m) {
            return new StoredMember(
                    m.kind().label(), m.name(), m.table(), m.datasources(), m.keepDeleted(), m.counts());
        }

        CommitInfo.Member read() {
            return new CommitInfo.Member(EntityKind.ofLabel(kind), name, table, datasources, keepDeleted, counts);
        }
    }

    static StoredOperation of(Operation o) {
        return new StoredOperation(
                o.cn(),
                o.uid(),
                o.name(),
                o.mode().name(),
                o.intake(),
                o.datasources(),
                o.phase().name(),
                o.terms().expectedRows(),
                o.counts(),
                o.message(),
                o.terms().columns(),
                o.terms().missing() == Terms.Missing.REFUSE
                        ? null
                        : o.terms().missing().name(),
                o.terms().maxDeleted() == DeleteLimit.Default.NONE
                        ? null
                        : o.terms().maxDeleted().toString(),
                o.info().author(),
                o.info().comment(),
                o.info().time() == 0 ? null : o.info().time(),
                o.info().others().stream().map(StoredMember::of).toList(),
                o.info().erasure(),
                o.info().skipped(),
                o.terms().scope().texts(),
                o.terms().sparesKeys(),
                o.terms().id(),
                o.terms().cursor(),
                o.terms().dryRun());
    }

    private DeleteLimit limit() {
        if (maxDeleted == null) {
            return DeleteLimit.Default.NONE;
        }
        return maxDeleted.equals(DeleteLimit.Default.REPLACE.name())
                ? DeleteLimit.Default.REPLACE
                : DeleteLimit.parse(maxDeleted);
    }

    Operation read() {
        return new Operation(
                cn,
                uid,
                name,
                Operation.Mode.valueOf(mode),
                intake,
                datasources,
                Operation.Phase.valueOf(phase),
                new Terms(
                        expectedRows,
                        requireNonNullElse(patched, List.of()),
                        missing == null ? Terms.Missing.REFUSE : Terms.Missing.valueOf(missing),
                        limit(),
                        RowScope.parse(requireNonNullElse(where, List.of())),
                        sparesKeys,
                        id,
                        cursor,
                        dryRun),
                counts,
                message,
                new CommitInfo(
                        requireNonNullElse(author, ""),
                        requireNonNullElse(comment, ""),
                        requireNonNullElse(time, 0L),
                        Stream.ofNullable(others)
                                .flatMap(List::stream)
                                .map(StoredMember::read)
                                .toList(),
                        erasure,
                        requireNonNullElse(skipped, List.of())));
    }
}
